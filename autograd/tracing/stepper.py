"""Moving through a trace. Stepping computes nothing: it is an index."""

from collections.abc import Callable, Iterator

from autograd.tracing.passes import Trace, as_trace
from autograd.tracing.steps import Step
from autograd.value import Value
from autograd.wording.text import Readable


class Stepper(Readable):
    """Walks the backward pass from `root`. Each move returns the step that it lands on."""

    def __init__(self, root: Value | Trace) -> None:
        self.trace = as_trace(root)
        self.position = 0  # how many steps have been taken

    @property
    def current(self) -> Step | None:
        return self.trace.steps[self.position - 1] if self.position else None

    @property
    def grads(self) -> dict[str, float]:
        """The running totals, by name."""
        totals = self.trace.totals(self.position)
        return {self.trace.records[node].name: total for node, total in totals.items()}

    def next(self) -> Step | None:
        """Take one step. At the end, stay there and return None."""
        if self.position == len(self.trace.steps):
            return None
        self.position += 1
        return self.current

    def back(self) -> Step | None:
        """Undo one step. Before the first, return None."""
        self.position = max(0, self.position - 1)
        return self.current

    def until(self, goal: str | Value | Callable[[Step], bool]) -> Step | None:
        """Go to a node's step, ahead or behind, or go on until `goal(step)` holds.

        An input has no step of its own, so this goes to the one that completes its gradient.
        If no step fits, it runs to the end and returns None.
        """
        if callable(goal):
            return next(filter(goal, self), None)
        node = self.trace.find(goal)
        for step in reversed(self.trace.steps):
            if step.node is node or any(edge.input is node for edge in step.edges):
                self.position = step.number
                return step
        raise ValueError(f"no step gives {self.trace.records[node].name or node.data} a gradient")

    def __iter__(self) -> Iterator[Step]:
        return iter(self.next, None)

    def __str__(self) -> str:
        return str(self.current or f"before step 1 of {len(self.trace.steps)}")
