"""The NumPy path: matrix backprop, written by hand.

Nothing here uses Value or the op table. If it did, agreeing with them would prove nothing.
"""
