"""Arrays of Values, on which NumPy code runs, and the table of matrix rules."""
