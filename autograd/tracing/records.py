"""What a trace keeps of each node: a name that is its alone, and its numbers at that moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import add
from typing import Literal

from autograd.algebra.terms import Call, Derivative, Number, Symbol, Term, partial_terms
from autograd.arrays import Origin
from autograd.handwritten import HandWritten
from autograd.op import Op
from autograd.place import Place
from autograd.tracing.naming import labelled_arrays, unique_names
from autograd.value import Constant, Value, floats_of, inputs_of, op_of

Kind = Literal["input", "constant", "inner"]


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    name: str  # as typed; empty for a constant with no label, which is shown as its number
    kind: Kind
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


class Snapshot:
    """All that can change in a graph, copied in bulk. Records are made from it when wanted."""

    def __init__(self, root: Value, order: Sequence[Value]) -> None:
        self.order = order
        self.ops = list(map(op_of, order))
        self.inputs = list(map(inputs_of, order))
        self.floats = list(map(floats_of, order))
        self.value = self.floats[-1][0] if order else root.data
        met = chain.from_iterable(map(add, self.inputs, zip(order)))  # a node's inputs, then it
        self.nodes = list(dict.fromkeys(met)) or [root]
        self.labels = [node.label for node in self.nodes]
        self.places = [node.place for node in self.nodes]
        self._labelled, self._aliases = labelled_arrays(self.places)

    @cached_property
    def _names(self) -> dict[Value | Origin, str]:
        return unique_names(self.nodes, self.labels, self.places, self._labelled)

    def arrays(self) -> dict[str, Origin]:
        """The labelled arrays by name. An alias counts only where nothing else has its name."""
        found = {name: x for x, name in self._names.items() if isinstance(x, Origin)}
        taken = set(self._names.values())
        return found | {name: x for name, x in self._aliases if name not in taken and x.shape}

    def records(self, grads: Mapping[Value, float]) -> dict[Value, Record]:
        """A record of every node, in the order in which the forward pass met them."""
        data = {self.nodes[-1]: self.value}
        for node, inputs, floats in zip(self.order, self.inputs, self.floats):
            for source, operand in zip(inputs, floats[1:]):
                data.setdefault(source, operand)
            data[node] = floats[0]
        made = zip(self.ops, self.inputs, self.floats)
        inner, records = set(self.order), {}
        for node, place in zip(self.nodes, self.places):
            op, inputs, floats = next(made) if node in inner else (op_of(node), (), ())
            kind: Kind = "inner" if inputs else "constant" if type(node) is Constant else "input"
            grad = 0.0 if kind == "constant" else grads.get(node, 0.0)
            place = place if isinstance(place, Place) else None
            records[node] = Record(
                self._names[node], kind, data[node], grad, op, inputs, floats[1:], place
            )
        return records
