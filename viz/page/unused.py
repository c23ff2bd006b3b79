"""The entries of named matrices that the root does not depend on, as P[2] in -log(P[1]).

They are on no tape and get no gradient, but their values show, and have to follow an edit.
"""

from autograd import Op, Value
from autograd.sweep import forward_order
from autograd.tracing.tape.flat import Tape, number_as_json
from autograd.tracing.textbook.book import Book
from autograd.value import inputs_of, op_of
from viz.page.graph import Index, Json

MOST_OPERANDS = 100_000  # beyond them, an edit leaves these entries blank


def with_unused(tape: Tape, book: Book) -> Index:
    """The tape's numbers, and further ones for those entries and for what they are made from."""
    index = dict(tape.index)
    entries = [node for q in book.quantities for node in q.entries if node not in index]
    behind = (x for node in forward_order(*entries) for x in (*inputs_of(node), node))
    for node in (*behind, *entries):
        index.setdefault(node, len(index))
    return index


def unused(tape: Tape, index: Index) -> list[Json]:
    nodes = [node for node in index if node not in tape.index]
    fits = sum(len(inputs_of(node)) for node in nodes) <= MOST_OPERANDS
    return [
        {"recorded": number_as_json(node.data), "kind": "inner" if inputs_of(node) else "constant"}
        | (_made(node, index) if fits else {})
        for node in nodes
    ]


def _made(node: Value, index: Index) -> Json:
    if not (isinstance(op := op_of(node), Op) and op.is_built_in):
        return {}
    return {"op": op.name, "operands": [index[source] for source in inputs_of(node)]}
