"""What a trace keeps of each node: a name that is its alone, and its numbers at that moment."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from autograd.algebra.terms import Call, Derivative, Number, Symbol, Term, partial_terms
from autograd.handwritten import HandWritten
from autograd.op import Op
from autograd.place import Place
from autograd.value import Constant, Value, floats_of, inputs_of, op_of
from autograd.wording.text import visible


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    name: str  # as typed; empty for a constant with no label, which is shown as its number
    kind: Literal["input", "constant", "inner"]
    data: float
    grad: float
    op: Op | HandWritten | None
    inputs: tuple[Value, ...]
    operands: tuple[float, ...]
    place: Place | None

    @property
    def symbol(self) -> Symbol:
        """The name, with its textbook form if the node still has the name that `nn` gave it."""
        if self.place and self.name.startswith(typed := self.place.typed()):
            suffix = self.name.removeprefix(typed)
            if suffix[:1] in ("", "[", "#"):
                return Symbol(self.name, place=self.place, suffix=suffix)
        return Symbol(self.name)

    @property
    def op_name(self) -> str:
        return self.op.name if self.op else ""

    @property
    def term(self) -> Term:
        return self.symbol if self.name else Number(self.data)

    @property
    def shown(self) -> str:
        """The name for display: w²₁₃ for w2_1_3."""
        return self.symbol.shown


Records = Mapping[Value, Record]


def definition(record: Record, records: Records) -> Term:
    """How an inner node was made: `sigmoid(z)`."""
    op = record.op.name if isinstance(record.op, HandWritten) else record.op or ""
    return Call(op, tuple(records[source].term for source in record.inputs))


def rules(record: Record, records: Records) -> list[Term]:
    """The node's derivative with respect to each input: `a·(1 - a)`."""
    inputs = [records[source] for source in record.inputs]
    found = isinstance(record.op, Op) and partial_terms(
        record.op, record.term, [x.term for x in inputs]
    )
    return found or [Derivative(record.symbol, source.symbol) for source in inputs]


def record_all(root: Value, order: Sequence[Value], grads: Mapping[Value, float]) -> Records:
    """A record of every node, in the order in which the forward pass met them."""
    data: dict[Value, float] = {} if order else {root: root.data}
    for node in order:
        for source, operand in zip(inputs_of(node), floats_of(node)[1:]):
            data.setdefault(source, operand)
        data[node] = floats_of(node)[0]
    return {
        node: Record(
            name,
            kind := "inner"
            if inputs_of(node)
            else "constant"
            if type(node) is Constant
            else "input",
            data[node],
            0.0 if kind == "constant" else grads.get(node, 0.0),
            op_of(node),
            inputs_of(node),
            floats_of(node)[1:],
            _place(node),
        )
        for node, name in zip(data, _names(list(data)))
    }


def _place(node: Value) -> Place | None:
    return node.place if isinstance(node.place, Place) else None


def _names(nodes: list[Value]) -> Iterator[str]:
    """Labels where there are any, else x1, x2 for inputs, v1, v2 for inner nodes, and `out`.

    A second node with the label h is h#2. In a batch, h of the second sample is h[2].
    """
    samples = [place and place.sample for place in map(_place, nodes)]
    labels = [visible(str(node.label)) if node.label not in ("", None) else "" for node in nodes]
    if len(set(samples) - {None}) > 1:
        labels = [
            f"{label}[{sample}]" if label and sample else label
            for label, sample in zip(labels, samples)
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
            yield next(inner) if inputs_of(node) else "" if type(node) is Constant else next(leaves)
        elif label not in uses:
            uses[label] = 1
            yield label
        else:
            name = next(unused(f"{label}#", uses[label] + 1))
            uses[label] = int(name.rpartition("#")[2])
            yield name
