"""Checking a derivation that is written in formula text, line by line.

`reading` makes claims of the text. `working` gives each its value and its truth at a `point`.
`verdicts` asks the checker, `carried` excuses what follows from an earlier slip, and `repair`
looks for the small edit that mends a claim. `lines` puts these together.
"""
