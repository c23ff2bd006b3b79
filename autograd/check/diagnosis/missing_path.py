"""Did the formula forget one use of a variable? Cut that use from the graph, and see.

In matrix code one use of W is many edges, one or more for each entry. So nodes that were made
in the same way from the same inputs are taken as one family, and a use joins two families.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from autograd import ops
from autograd.algebra.terms import Call, Number, Symbol, Term
from autograd.check import causes
from autograd.check.agreement import Array, Pair, agree
from autograd.check.report import Cause
from autograd.check.truth.graph import Graph
from autograd.op import Op
from autograd.sweep import local_derivatives
from autograd.value import Value, floats_of, inputs_of, op_of
from autograd.wording.notation import UNICODE
from autograd.wording.text import visible

MOST_WORK = 4_000_000  # over all the cuts that are tried

Use = tuple[int, int, int]  # the source's family, the user's family, and the operand's role
Edges = dict[Use, list[tuple[Value, int]]]

_REDUCTIONS = (ops.total, ops.mean, ops.largest, ops.smallest, ops.norm, ops.logsumexp)


def missing_path(name: str, graphs: Sequence[Graph], pairs: Sequence[Pair]) -> Cause | None:
    if (tries := MOST_WORK // (graphs[0].work + 1)) < 10:
        return None
    families: dict[Hashable, int] = {}  # shared, so that a use means the same at every point
    edges = [_edges_by_use(graph, families) for graph in graphs]
    uses_of: dict[Value, dict[Use, Value]] = defaultdict(dict)
    for use, group in edges[0].items():
        for user, operand in group:
            uses_of[inputs_of(user)[operand]].setdefault(use, user)
    shared = {frozenset(uses): source for source, uses in uses_of.items() if len(uses) > 1}

    for source in shared.values():
        uses = uses_of[source]
        for use, user in uses.items():
            for cut, is_kept in ({use}, False), (set(uses) - {use}, True):
                if (tries := tries - 1) < 0:
                    return None
                if (len(uses) > 2 or not is_kept) and all(
                    agree(pair.claimed, _gradient_without(cut, name, graph, by_use), pair.slack)
                    for pair, graph, by_use in zip(pairs, graphs, edges)
                ):
                    written = UNICODE.write(_sketch(source)), UNICODE.write(_sketch(user))
                    return causes.path(written[0], len(uses), written[1], is_kept)
    return None


def _edges_by_use(graph: Graph, families: dict[Hashable, int]) -> Edges:
    def numbered(key: Hashable) -> int:
        return families.setdefault(key, len(families))

    family = {leaf: numbered(name) for name, leaves in graph.leaves.items() for leaf in leaves.flat}
    edges: Edges = defaultdict(list)
    for node in graph.order:
        sources = tuple(family.get(source, -1) for source in inputs_of(node))
        first, last = sources[0], sources[-1]
        # A long sum is one operation, however many additions it took.
        is_sum = (
            op_of(node) is ops.add
            and inputs_of(node)[0] is not inputs_of(node)[1]
            and (
                first in (last, families.get(("sum", last)))
                or (first < 0 and not floats_of(node)[1])
            )
        )
        roles = [0] * len(sources) if is_sum else _roles(node)
        made_of = frozenset(zip(roles, sources))
        family[node] = numbered(("sum", last) if is_sum else (op_of(node), node.label, made_of))
        for operand, (source, role) in enumerate(zip(sources, roles)):
            if source not in (-1, family[node]):
                edges[source, family[node], role].append((node, operand))
    return edges


def _roles(node: Value) -> Sequence[int]:
    """A dot has weights and inputs, and the operands of a sum or a maximum are all alike."""
    op, count = op_of(node), len(inputs_of(node))
    if op is ops.weighted_sum:
        return [0] * (count // 2) + [1] * (count // 2) + [2] * (count % 2)
    return [0] * count if op in _REDUCTIONS else range(count)


def _gradient_without(cut: set[Use], name: str, graph: Graph, edges: Edges) -> Array:
    gone = {edge for use in cut for edge in edges.get(use, [])}

    def derivatives(node: Value, upstream: float) -> list[float]:
        found = enumerate(local_derivatives(node, upstream))
        return [0.0 if (node, operand) in gone else local for operand, local in found]

    return graph.swept_with(derivatives, name)


def _sketch(node: Value, depth: int = 3) -> Term:
    """A node's name, or the top of its formula."""
    op = op_of(node)
    if node.label:
        return Symbol(visible(str(node.label)))
    if not op:
        return Number(node.data)
    if depth == 0:
        return Symbol("…")
    sources = inputs_of(node)
    if op is ops.weighted_sum and len(sources) > 1:  # one term stands for all
        first, second = sources[0], sources[len(sources) // 2]
        return Call("Σ", (Call(ops.mul, (_sketch(first, depth - 1), _sketch(second, depth - 1))),))
    if op in _REDUCTIONS:
        return Call(op.name, (_sketch(sources[0], depth - 1),))
    operands = tuple(_sketch(source, depth - 1) for source in sources)
    return Call(op if isinstance(op, Op) else op.name, operands)
