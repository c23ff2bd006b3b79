"""The record of a backward pass, and the ways to walk it. Start at `passes.py`."""
