"""Checking derivatives that are claimed in formula text."""
