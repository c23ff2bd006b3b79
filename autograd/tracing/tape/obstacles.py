"""Why a tape would not give the numbers that running the Python again would give."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from autograd.handwritten import HandWritten
from autograd.tracing.tape.flat import Tape
from autograd.value import Value
from autograd.wording.text import quoted

Kind = Literal["branch", "hand-written", "overwritten", "own op"]

_SENTENCES: dict[Kind, str] = {
    "branch": (
        "Python compared or tested a Value at {}, and a tape cannot follow Python's branches: "
        "write the choice with relu or maximum, or use the plain loop of rebuild, backward and "
        "update. Only to look at a Value, compare its .data"
    ),
    "hand-written": (
        "the node {} has a hand-written _backward, which a tape cannot run again: "
        "declare it with Op(name, forward, partials)"
    ),
    "overwritten": (
        "the .data of the inner node {} was set by hand, which a tape cannot do again: "
        "clip with maximum or minimum, or use the plain loop of rebuild, backward and update"
    ),
    "own op": "the Op {} is written in Python, which a page cannot run",
}


@dataclass(frozen=True, slots=True)
class Obstacle:
    kind: Kind
    where: str  # the file and line of a branch; else the name of a node or of its op

    def __str__(self) -> str:
        where = self.where if self.kind == "branch" else quoted(self.where)
        return _SENTENCES[self.kind].format(where)


def obstacle(tape: Tape, changing: Iterable[Value], *, in_page: bool = False) -> Obstacle | None:
    """What keeps the tape from being replayed with other numbers in the `changing` leaves."""
    for node, op, data in zip(tape.index, tape.ops, tape.data):
        if op is None:
            continue
        if isinstance(op, HandWritten):
            return Obstacle("hand-written", op.name or node.label or "without a name")
        if in_page and not op.is_built_in:
            return Obstacle("own op", op.name)
        if node.data != data and data == data:
            return Obstacle("overwritten", node.label or op.name)
    return None
