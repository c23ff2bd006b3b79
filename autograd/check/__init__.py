"""The gradient checker. `verdict.py` is the way in."""
