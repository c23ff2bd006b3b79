"""A Trace is the record of one backward pass, and all that any renderer reads."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType

from autograd.sweep import chain_rule, forward_order, local_derivatives
from autograd.tracing.records import Records, record_all
from autograd.tracing.steps import Edge, Pass, Step
from autograd.value import Constant, Value, inputs_of, op_of
from autograd.wording.text import Readable, quoted, suggestion


@dataclass(frozen=True, slots=True, eq=False)
class Trace(Readable):
    root: Value
    steps: tuple[Step, ...]
    records: Records = field(repr=False)

    @property
    def value(self) -> float:
        return self.records[self.root].data

    @property
    def grads(self) -> dict[str, float]:
        """The gradient of each input, by name."""
        return {r.name: r.grad for r in self.records.values() if r.kind == "input"}

    def totals(self, position: int) -> dict[Value, float]:
        """The running totals after that many steps, for the nodes that have one."""
        if not 0 <= position <= len(self.steps):
            raise ValueError(f"there is no step {position}: they run from 0 to {len(self.steps)}")
        edges = (edge for step in self.steps[:position] for edge in step.edges)
        return {self.root: 1.0} | {edge.input: edge.total for edge in edges}

    def find(self, wanted: str | Value) -> Value:
        """The node with this name, as typed or as shown."""
        if isinstance(wanted, Value):
            if wanted not in self.records:
                raise ValueError(f"{wanted!r} is not part of this graph")
            return wanted
        for node, record in self.records.items():
            if wanted and wanted in (record.name, record.shown):
                return node
        names = [record.name for record in self.records.values() if record.name]
        names = [name for name in names if name.startswith(f"{wanted}[")][:1] or names
        raise ValueError(f"no node is named {quoted(wanted)}{suggestion(wanted, names)}")

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.steps))


def trace(root: Value) -> Trace:
    """Record the backward pass from `root`, one step for each inner node. No `.grad` changes."""
    if not isinstance(root, Value):
        raise TypeError(f"expected one Value, such as a loss, got {type(root).__name__}")
    order = forward_order(root)
    derivatives: dict[Value, Sequence[float]] = {}
    passed: dict[Value, list[tuple[float, float]]] = {}

    def remember(node: Value, upstream: float) -> Sequence[float]:
        derivatives[node], passed[node] = local_derivatives(node, upstream), []
        return derivatives[node]

    def watch(node: Value, contribution: float, total: float) -> None:
        passed[node].append((contribution, total))

    records = MappingProxyType(record_all(root, order, chain_rule(root, order, remember, watch)))
    overflow = next((node for node, r in records.items() if not math.isfinite(r.data)), None)
    shared = Pass(root, records, len(order), overflow)
    totals: dict[Value, float] = {}
    steps: list[Step] = []
    finite = True
    for number, node in enumerate(reversed(order), 1):
        reached = node in passed
        locals_ = derivatives.pop(node) if reached else local_derivatives(node, 0.0)
        edges = tuple(_edges(node, locals_, passed.pop(node, []), totals))
        first = finite and not all(math.isfinite(edge.total) for edge in edges)
        finite = finite and not first
        steps.append(Step(node, records[node].grad, edges, number, reached, first, shared))
    return Trace(root, tuple(steps), records)


def _edges(
    node: Value,
    locals_: Sequence[float],
    passed: list[tuple[float, float]],
    totals: dict[Value, float],
) -> Iterator[Edge]:
    """The edges that the sweep took, with its own numbers, and those that it found shut."""
    taken, op = iter(passed), op_of(node)
    for operand, (source, local) in enumerate(zip(inputs_of(node), locals_)):
        before = totals.get(source)
        shut = not passed or (op and op.stops(local))
        contribution, total = (0.0, before or 0.0) if shut else next(taken)
        if type(source) is not Constant:
            totals[source] = total
            yield Edge(source, float(local), contribution, total, before, operand)


def as_trace(subject: Value | Trace) -> Trace:
    return subject if isinstance(subject, Trace) else trace(subject)
