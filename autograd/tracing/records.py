"""What a trace keeps of each node: a name that is its alone, and its numbers at that moment."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from autograd.handwritten import HandWritten
from autograd.ops import Op
from autograd.place import Place
from autograd.value import Constant, Value
from autograd.wording.text import visible


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    name: str  # as typed; empty for a constant with no label, which is shown as its number
    kind: Literal["input", "constant", "inner"]
    data: float
    grad: float
    rule: Op | HandWritten | None
    inputs: tuple[Value, ...]
    operands: tuple[float, ...]
    place: Place | None

    @property
    def suffix(self) -> str | None:
        """For a node that has its textbook name, what follows that name. Otherwise None."""
        if self.place is None or not self.name.startswith(typed := self.place.typed()):
            return None
        rest = self.name.removeprefix(typed)
        return rest if rest[:1] in ("", "[", "#") else None

    @property
    def shown(self) -> str:
        """The name for display: w²₁₃ for w2_1_3."""
        suffix = self.suffix
        return self.name if suffix is None or not self.place else self.place.shown() + suffix


Records = Mapping[Value, Record]


def record_all(root: Value, order: Sequence[Value], grads: Mapping[Value, float]) -> Records:
    """A record of every node, in the order in which the forward pass met them."""
    data: dict[Value, float] = {} if order else {root: root.data}
    for node in order:
        for source, operand in zip(node._prev, node._floats[1:]):
            data.setdefault(source, operand)
        data[node] = node._floats[0]
    return {
        node: Record(
            name,
            kind := "inner" if node._prev else "constant" if type(node) is Constant else "input",
            data[node],
            0.0 if kind == "constant" else grads.get(node, 0.0),
            node._rule,
            node._prev,
            node._floats[1:],
            node.place,
        )
        for node, name in zip(data, _names(list(data)))
    }


def _names(nodes: list[Value]) -> Iterator[str]:
    """Labels where there are any, else x1, x2 for inputs, v1, v2 for inner nodes, and `out`.

    A second node with the label h is h#2. In a batch, h of the second sample is h[2].
    """
    batch = len({node.place.sample for node in nodes if node.place} - {None}) > 1
    labels = [visible(str(node.label)) if node.label not in ("", None) else "" for node in nodes]
    if batch:
        labels = [
            f"{label}[{node.place.sample}]" if label and node.place and node.place.sample else label
            for node, label in zip(nodes, labels)
        ]
    taken = set(labels)
    if not labels[-1] and "out" not in taken:
        labels[-1] = "out"

    def unused(stem: str, start: int = 1) -> Iterator[str]:
        return (name for n in count(start) if (name := f"{stem}{n}") not in taken)

    inner, leaves = unused("v"), unused("x")
    uses = Counter[str]()
    for node, label in zip(nodes, labels):
        if not label:
            yield next(inner) if node._prev else "" if type(node) is Constant else next(leaves)
        elif label not in uses:
            uses[label] = 1
            yield label
        else:
            name = next(unused(f"{label}#", uses[label] + 1))
            uses[label] = int(name.rpartition("#")[2])
            yield name
