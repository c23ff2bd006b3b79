"""One step in words: the chain rule in names, then in numbers, and what deserves a remark."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from autograd import ops
from autograd.handwritten import HandWritten
from autograd.tracing.records import Record, Records
from autograd.wording.notation import PRODUCT, UNICODE, Notation
from autograd.wording.text import number, table

if TYPE_CHECKING:
    from autograd.tracing.passes import Edge, Step

SATURATED = 1e-3  # a sigmoid is this flat beyond ±6.9, and a tanh beyond ±4.1


class Line(NamedTuple):
    """One edge: target += symbols = numbers = contribution."""

    target: str
    symbols: str
    numbers: str
    contribution: str
    total: str  # the sum so far, where paths meet; otherwise empty


@dataclass(frozen=True)
class Explanation:
    title: str
    definition: str
    gradient: str
    lines: list[Line]
    notes: list[str]

    def __str__(self) -> str:
        rows = [
            (
                f"{line.target} += {line.symbols}",
                f"= {line.numbers}",
                f"= {line.contribution}",
                line.total and f"total {line.total}",
            )
            for line in self.lines
        ]
        heading = f"{self.title}    {self.definition}    {self.gradient}"
        return "\n".join(filter(None, [heading, table(rows), *(f"  ! {n}" for n in self.notes)]))


def explain(step: Step, notation: Notation = UNICODE) -> Explanation:
    records = step._pass.records
    root, record = records[step._pass.root], records[step.node]
    upstream = notation.derivative(root, record)
    rules = notation.rules(record, records)

    def line(edge: Edge) -> Line:
        rule = notation.bound(rules[edge.operand], PRODUCT)
        local = notation.bound(notation.numeral(edge.local), PRODUCT)
        total = ""
        if edge.before is not None:
            terms = [notation.numeral(edge.before), notation.numeral(edge.contribution)]
            total = f"{notation.call('+', terms).text} = {notation.number(edge.total)}"
        return Line(
            notation.derivative(root, records[edge.input]),
            f"{upstream} {notation.dot} {rule}",
            f"{notation.number(step.grad)} {notation.cross} {local}",
            notation.number(edge.contribution),
            total,
        )

    return Explanation(
        f"step {step.number} of {step._pass.length}",
        equation(record, records, notation),
        f"{upstream} = {notation.number(step.grad)}",
        [line(edge) for edge in step.edges],
        _notes(step, record),
    )


def equation(record: Record, records: Records, notation: Notation = UNICODE) -> str:
    """A line of the forward pass: `a = sigmoid(z) = 0.7311`."""
    middle = [notation.definition(record, records)] if record.inputs else []
    return " = ".join([notation.name(record), *middle, notation.number(record.data)])


def obstacle(record: Record, edge: Edge) -> str | None:
    """Why this edge kills a gradient, if its op does."""
    rule, x = record.rule, number(record.operands[edge.operand])
    if rule is ops.step:
        return "a step function is flat, so no gradient passes"
    if rule is ops.relu and edge.local == 0:
        return f"the ReLU is closed: its input is {x}, so no gradient passes"
    if rule in (ops.maximum, ops.minimum) and edge.local == 0:
        return f"{x} lost the {rule.name}, so no gradient passes to it"
    if rule in (ops.sigmoid, ops.tanh) and edge.local < SATURATED:
        return f"the {rule.name} is saturated: its input is {x}, so almost no gradient passes"
    if isinstance(rule, HandWritten) and rule.closure is None:
        return "this node was made by hand and has no _backward, so no gradient passes"
    return None


def _notes(step: Step, record: Record) -> list[str]:
    notes = list(dict.fromkeys(filter(None, (obstacle(record, edge) for edge in step.edges))))
    if not step.reached:
        notes = ["no gradient reached this node: every path to it is shut"]
    if record.rule in (ops.maximum, ops.minimum) and record.operands[0] == record.operands[1]:
        notes.append("a tie: each side gets half")
    if step.node is step._pass.overflow:
        notes.append(f"the first {record.data} of the forward pass arose here")
    if step.first_overflow:
        first = next(edge.total for edge in step.edges if not math.isfinite(edge.total))
        notes.append(f"the first {first} of the backward pass arises here")
    return notes
