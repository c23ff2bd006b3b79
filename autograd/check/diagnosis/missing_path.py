"""Did the formula forget one use of a variable? Cut that use from the graph, and see.

In matrix code one use of W is many edges, one or more for each entry. So nodes that were made
in the same way from the same inputs are taken as one family, and a use joins two families.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from autograd import ops
from autograd.algebra.terms import Call, Number, Symbol, Term
from autograd.check.diagnosis.patterns import Pair
from autograd.check.report import Array, Cause
from autograd.check.truth.reference import Graph
from autograd.op import Op
from autograd.sweep import chain_rule, local_derivatives
from autograd.value import Value, floats_of, inputs_of, op_of
from autograd.wording.notation import UNICODE
from autograd.wording.text import visible

MOST_VISITS = 1_000_000  # nodes swept, over all the cuts that are tried

Use = tuple[int, int, int]  # the source's family, the user's family, and which operand
Edges = dict[Use, list[tuple[Value, int]]]


def missing_path(name: str, graphs: Sequence[Graph], pairs: Sequence[Pair]) -> Cause | None:
    families: dict[Hashable, int] = {}  # shared, so that a use means the same at every point
    edges = [_edges_by_use(graph, families) for graph in graphs]
    uses_of: dict[Value, dict[Use, Value]] = defaultdict(dict)
    for use, group in edges[0].items():
        for user, operand in group:
            uses_of[inputs_of(user)[operand]].setdefault(use, user)
    shared = {frozenset(uses): source for source, uses in uses_of.items() if len(uses) > 1}

    tries = MOST_VISITS // (len(graphs[0].order) + 1)
    for source in shared.values():
        uses = uses_of[source]
        for use, user in uses.items():
            for cut, verb in ({use}, "leaves out"), (set(uses) - {use}, "counts only"):
                if (tries := tries - 1) < 0:
                    return None
                if (verb == "leaves out" or len(uses) > 2) and all(
                    pair.matches(pair.claimed, _gradient_without(cut, name, graph, by_use))
                    for pair, graph, by_use in zip(pairs, graphs, edges)
                ):
                    times = "twice" if len(uses) == 2 else f"{len(uses)} times"
                    return Cause(
                        "path",
                        f"A path is missing: {UNICODE.write(_sketch(source))} is used {times}, "
                        f"and the formula {verb} its use in {UNICODE.write(_sketch(user))}.",
                    )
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
        family[node] = numbered(("sum", last) if is_sum else (op_of(node), node.label, sources))
        for operand, source in enumerate(sources):
            if source not in (-1, family[node]):
                edges[source, family[node], 0 if is_sum else operand].append((node, operand))
    return edges


def _gradient_without(cut: set[Use], name: str, graph: Graph, edges: Edges) -> Array:
    gone = {edge for use in cut for edge in edges.get(use, [])}

    def derivatives(node: Value, upstream: float) -> list[float]:
        found = enumerate(local_derivatives(node, upstream))
        return [0.0 if (node, operand) in gone else local for operand, local in found]

    return graph.arranged(chain_rule(graph.root, graph.order, derivatives), name)


def _sketch(node: Value, depth: int = 3) -> Term:
    """A node's name, or the top of its formula."""
    op = op_of(node)
    if node.label:
        return Symbol(visible(str(node.label)))
    if not op:
        return Number(node.data)
    if depth == 0:
        return Symbol("…")
    operands = tuple(_sketch(source, depth - 1) for source in inputs_of(node))
    return Call(op if isinstance(op, Op) else op.name, operands)
