"""The gradient checker. `verdict.py` is the way in, and `examination.py` runs a check.

`usercode` turns the user's functions into a loss and its gradients, and `truth` finds the true
ones. A `trial` holds the two together at one point, by the one rule in `agreement`. The `judge`
weighs several trials, `diagnosis` looks for the cause of a mistake, and the `report` tells it.

`claims` checks derivations in formula text, and `marks` checks numbers that were worked by hand.
"""
