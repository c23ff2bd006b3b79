"""The pass as a textbook tells it: one step for each named quantity, scalar or matrix.

`quantities.py` finds them in a graph, and `book.py` pairs each rule with the sweep's numbers.
"""
