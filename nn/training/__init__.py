"""One training loop for both paths, and its optimizers."""
