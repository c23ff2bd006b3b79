"""One gradient as a sum over paths, each a product of local derivatives.

There can be exponentially many paths, so they are counted and ranked without being listed.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any

from autograd.algebra.terms import Number
from autograd.arrays import origin_of
from autograd.tracing.entries import scalar_terms
from autograd.tracing.passes import Trace, as_trace
from autograd.tracing.steps import Edge, obstacle
from autograd.value import Value
from autograd.wording.explanations import Remark, StepNote
from autograd.wording.notation import PRODUCT, UNICODE, Notation
from autograd.wording.text import Readable, counted, number, table, visible

MOST_TERMS = 12  # of an entry, to list

Leads = dict[Value, list[Edge]]  # for each node, the edges by which it leads to the target
Hop = tuple[Value, Edge]


@dataclass(frozen=True)
class Path:
    hops: tuple[Hop, ...]  # from the root down: a node, and the edge taken from it
    product: float


@dataclass(frozen=True)
class Why(Readable):
    """`grad` is the sum of the listed `paths`' products and the `remainder`."""

    trace: Trace = field(repr=False)
    name: str
    grad: float
    count: int
    paths: tuple[Path, ...]  # largest first
    remainder: float
    cause: str | None  # why the gradient is zero, if it is
    target: Value | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.written(UNICODE)

    def written(self, notation: Notation, opened: bool = False) -> str:
        """`opened` adds the scalar terms, which an entry of an array always has."""
        records = self.trace.records
        root = records[self.trace.root].symbol
        name = self.name
        if self.paths and self.paths[0].hops:
            name = notation.name(records[self.paths[0].hops[-1][1].input].symbol)
        heading = f"{notation.partial.format(notation.name(root), name)} = {number(self.grad)}"
        lines = [f"{heading}, the sum over {counted(self.count, 'path')}"]
        if self.cause:
            lines.append(f"It is zero: {self.cause}.")
        lines += self._terms(notation) if opened or self._is_an_entry else []
        for place, path in enumerate(self.paths, 1):
            names = (
                notation.derivative(records[n].symbol, records[e.input].symbol)
                for n, e in path.hops
            )
            factors = (notation.write(Number(e.local), PRODUCT) for _, e in path.hops)
            lines += [
                "",
                f"  path {place}: {number(path.product)}",
                f"    = {f' {notation.dot} '.join(names) or 1}",
                f"    = {f' {notation.cross} '.join(factors) or 1}",
            ]
        if rest := self.count - len(self.paths):
            lines += ["", f"  {counted(rest, 'more path')}: {number(self.remainder)}"]
        return "\n".join(lines)

    @property
    def _is_an_entry(self) -> bool:
        origin = None if self.target is None else origin_of(self.target)
        return origin is not None and len(origin.entries) > 1

    def _terms(self, notation: Notation) -> list[str]:
        if self.target is None:
            return []
        terms, uses = scalar_terms(self.trace, self.target, MOST_TERMS)
        rows = [
            (
                f"{'+' if i else '='} {notation.write(term.symbols)}",
                f"= {number(term.upstream)} {notation.cross} "
                + notation.write(Number(term.local), PRODUCT),
                f"= {number(term.contribution)}",
            )
            for i, term in enumerate(terms)
        ]
        if rest := uses - len(terms):
            remainder = self.grad - sum(term.contribution for term in terms)
            rows.append((f"+ {counted(rest, 'more term')}", "", f"= {number(remainder)}"))
        return ["", "  one term for each use of this entry", table(rows, "    ")] if rows else []


def why(root: Value | Trace, value: Value | str, *, top: int = 5) -> Why:
    """The `top` largest paths behind the gradient of `value`, a node or its name."""
    if top < 1:
        raise ValueError(f"top must be at least 1, got {top}")
    trace = as_trace(root)
    if isinstance(value, Value) and value not in trace.records:
        return unconnected(trace, visible(str(value.label)) or "x")
    target = trace.node(value)
    record = trace.records[target]
    if record.kind == "constant":
        raise ValueError(f"{record.name or record.data} is a constant, so it has no gradient")

    leads: Leads = {target: []}
    best = {target: 0.0}  # the log of the largest product from each node down to the target
    for step in reversed(trace.steps):
        if edges := [edge for edge in step.edges if edge.input in best]:
            edges.sort(key=lambda edge: -_score(edge, best[edge.input]))
            leads[step.node], best[step.node] = edges, _score(edges[0], best[edges[0].input])

    total = _count_paths(trace, leads, target)
    largest = islice(_largest_first(trace.root, leads, best), top)
    paths = tuple(Path(hops, _product(trace, hops)) for hops in largest)
    remainder = record.grad - sum(path.product for path in paths) if total > len(paths) else 0.0
    cause = None
    if record.grad == 0 or abs(record.grad) < 1e-15 * abs(paths[0].product):
        cause = _cause_of_zero(trace, leads, paths[0], best[trace.root])
    return Why(trace, record.name, record.grad, total, paths, remainder, cause, target)


def unconnected(trace: Trace, name: str) -> Why:
    return Why(trace, name, 0.0, 0, (), 0.0, "it is not connected to the output")


def _score(edge: Edge, rest: float) -> float:
    """Products are ranked by their logs, which neither overflow nor vanish."""
    if edge.local == 0 or rest == -math.inf:
        return -math.inf
    return rest + (math.log(abs(edge.local)) if math.isfinite(edge.local) else math.inf)


def _product(trace: Trace, hops: tuple[Hop, ...]) -> float:
    for node, edge in hops:
        if (op := trace.records[node].op) and op.stops(edge.local):
            return 0.0
    return math.prod((edge.local for _, edge in hops), start=1.0)


def _count_paths(trace: Trace, leads: Leads, target: Value) -> int:
    """The backward pass again, with 1 in place of every local derivative."""
    counts = {trace.root: 1}
    for step in trace.steps:
        if step.node is not target and step.node in leads:
            arriving = counts.pop(step.node)
            for edge in leads[step.node]:
                counts[edge.input] = counts.get(edge.input, 0) + arriving
    return counts[target]


def _largest_first(
    root: Value, leads: Leads, best: dict[Value, float]
) -> Iterator[tuple[Hop, ...]]:
    """Follow the best edges to the target, and queue each turning that was not taken."""
    ticket = count()
    # An entry: -(the best that it can reach), a tie-break, its score, its end, its linked hops.
    queue: list[tuple[float, int, float, Value, Any]] = [(0.0, next(ticket), 0.0, root, None)]
    while queue:
        _, _, score, node, chain = heapq.heappop(queue)
        while leads[node]:
            first, *others = leads[node]
            for edge in others:
                turned, rest = _score(edge, score), best[edge.input]
                bound = -math.inf if -math.inf in (turned, rest) else turned + rest
                link = (chain, (node, edge))
                heapq.heappush(queue, (-bound, next(ticket), turned, edge.input, link))
            score, node, chain = _score(first, score), first.input, (chain, (node, first))
        hops = []
        while chain:
            chain, hop = chain
            hops.append(hop)
        yield tuple(reversed(hops))


def _cause_of_zero(trace: Trace, leads: Leads, largest: Path, best: float) -> str:
    if largest.product != 0:
        return "the paths cancel"
    if best > -math.inf:
        return "the product of so many small factors underflows"
    causes, open_ = [], {largest.hops[-1][1].input}
    for node, edges in leads.items():  # each path is blamed on the zero nearest to the target
        record = trace.records[node]
        for edge in (edge for edge in edges if edge.input in open_):
            if edge.local != 0:
                open_.add(node)
            else:
                note = obstacle(record, edge) or StepNote(Remark.ZERO)
                causes.append(f"at {record.name}, {note.cause}")
    causes = list(dict.fromkeys(causes))  # x*x has two edges to x
    return "; ".join(causes[:4]) + (f"; and {len(causes) - 4} more" if len(causes) > 4 else "")
