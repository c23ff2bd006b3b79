"""Formulas as trees of terms: building them, and tidying them as a teacher would."""
