"""A recorded graph as flat data, which can be run again on other numbers."""
