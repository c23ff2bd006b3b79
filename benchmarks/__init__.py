"""Measurements of stepgrad: its speed beside its peers, its accuracy, and its checker."""
