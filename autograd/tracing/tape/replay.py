"""A tape run again, forward and backward, on other numbers in some of its leaves."""

from collections.abc import Sequence

import numpy as np

from autograd.sweep import chain_rule
from autograd.tracing.tape.flat import Tape
from autograd.tracing.tape.forms import Floats
from autograd.tracing.tape.shifts import Shifts
from autograd.tracing.tape.stages import stages_of
from autograd.value import Value


class Replay:
    """The root as a function of some leaves of the tape. The others keep the `.data` of now."""

    def __init__(self, tape: Tape, leaves: Sequence[Value]) -> None:
        self.tape = tape
        self.leaves = np.array([tape.index[leaf] for leaf in leaves], dtype=int)
        self.values = np.array([node.data for node in tape.nodes])
        self.shifts = Shifts(tape)
        varies = [False] * len(tape.nodes)
        for leaf in [*self.leaves, *self.shifts.shifts]:
            varies[leaf] = True
        self.varying: list[int] = []
        constant: list[int] = []
        for node, inputs in enumerate(tape.inputs):
            if inputs:
                varies[node] = any(map(varies.__getitem__, inputs))
                (self.varying if varies[node] else constant).append(node)
        for stage in stages_of(tape, constant, varies):
            stage.forward(self.values)
        self.stages = stages_of(tape, self.varying, varies)

    def value(self, numbers: Floats) -> float:
        """The root with these numbers in the leaves. It raises where the engine would."""
        self.values[self.leaves] = numbers
        while True:  # once, unless a softmax needs a new shift
            try:
                for stage in self.stages:
                    stage.forward(self.values)
            except (ArithmeticError, ValueError):
                if not self.shifts.renew(self.values):
                    raise
            else:
                if not self.shifts.renew(self.values):
                    return float(self.values[-1])

    def gradient(self) -> Floats:
        """The root's derivative by each of the leaves, at the numbers that `value` last took."""
        adjoints = np.zeros(len(self.values))
        adjoints[-1] = 1.0
        with np.errstate(all="ignore"):
            for stage in reversed(self.stages):
                stage.backward(self.values, adjoints)
        found = adjoints[self.leaves]
        return found if np.isfinite(found).all() else self._by_the_sweep()

    def _by_the_sweep(self) -> Floats:
        """Only the sweep tells an adjoint of 0 from none at all, which matters beside an inf."""
        tape, values = self.tape, self.values.tolist()

        def derivatives(node: Value, upstream: float) -> Sequence[float]:
            i = tape.index[node]
            return tape.ops[i].partials(values[i], *[values[k] for k in tape.inputs[i]])

        adjoints = chain_rule(tape.nodes[-1], [tape.nodes[i] for i in self.varying], derivatives)
        return np.array([adjoints.get(tape.nodes[i], 0.0) for i in self.leaves])
