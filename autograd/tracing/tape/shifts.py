"""The one constant that a replay keeps up to date: what `nn`'s softmax takes off its logits.

It is the largest logit, read from `.data`. Any shift gives the same loss, but with one that is far
from the logits exp would overflow, where building the graph again would not.
"""

import numpy as np

from autograd.place import Place
from autograd.tracing.tape.flat import Tape
from autograd.tracing.tape.forms import Floats

MOST_DRIFT = 30.0


class Shifts:
    def __init__(self, tape: Tape) -> None:
        shifts = {
            i
            for i, node in enumerate(tape.nodes)
            if isinstance(node.place, Place) and node.place.role == "shift"
        }
        pairs = [inputs for inputs in tape.inputs if inputs and inputs[-1] in shifts]  # z - shift
        self.logits, self.shifts = np.array(pairs, dtype=int).reshape(-1, 2).T
        self.groups = np.unique(self.shifts, return_inverse=True)[1]  # one for each softmax

    def renew(self, values: Floats) -> bool:
        """Move the shifts to their logits if those have drifted off, and say whether they had."""
        if not len(self.shifts):
            return False
        largest = np.full(len(self.shifts), -np.inf)
        np.fmax.at(largest, self.groups, values[self.logits])
        wanted = largest[self.groups]
        if not np.isfinite(wanted).all() or abs(wanted - values[self.shifts]).max() <= MOST_DRIFT:
            return False
        values[self.shifts] = wanted
        return True
