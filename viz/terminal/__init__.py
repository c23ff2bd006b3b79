"""Text, JSON and keys on a terminal."""
