"""One entry of a matrix gradient, opened into the scalar terms that a matrix rule sums."""

from collections import defaultdict
from functools import reduce
from operator import mul
from typing import NamedTuple

from autograd.algebra.terms import Derivative, Number, Term
from autograd.tracing.passes import Trace
from autograd.tracing.records import rules
from autograd.tracing.steps import Edge, Step
from autograd.value import Value

LONGEST_CLIMB = 4  # nodes without a label that a term is taken through


class ScalarTerm(NamedTuple):
    """`symbols` = upstream × local = contribution."""

    symbols: Term
    upstream: float
    local: float
    contribution: float


def scalar_terms(trace: Trace, target: Value, most: int) -> tuple[list[ScalarTerm], int]:
    """The first terms of the target's gradient, one for each use, and how many there are."""
    uses: dict[Value, list[tuple[Step, Edge]]] = defaultdict(list)
    for step in trace.steps:
        for edge in step.edges:
            if edge.input is target or not edge.input.label:
                uses[edge.input].append((step, edge))
    records = trace.records

    def term(step: Step, edge: Edge) -> ScalarTerm:
        """In A = W @ X + b the product has no name, so the term starts from the entry of A."""
        hops = [(step, edge)]
        while len(hops) <= LONGEST_CLIMB and len(above := uses.get(hops[0][0].node, [])) == 1:
            hops.insert(0, above[0])
        if not hops[0][0].node.label:
            hops = hops[-1:]
        top = hops[0][0]
        slopes = [rules(records[s.node], records)[e.operand] for s, e in hops]
        upstream: Term = Derivative(records[trace.root].symbol, records[top.node].symbol)
        symbols = reduce(mul, [slope for slope in slopes if slope != Number(1.0)], upstream)
        return ScalarTerm(
            symbols, top.grad, reduce(mul, [e.local for _, e in hops]), edge.contribution
        )

    direct = uses[target][::-1]  # in the order of the forward pass
    return [term(*use) for use in direct[:most]], len(direct)
