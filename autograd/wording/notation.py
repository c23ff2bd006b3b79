"""Writing nodes and their derivatives as formulas, in the user's own names.

There is no second table of rules here. To print a derivative, the op's partials are run on
named stand-ins, and the little graph that this records is read back as text.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from autograd.ops import Op
from autograd.tracing.records import Record, Records
from autograd.value import Value
from autograd.wording import text

SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a formula holds together
MOST_TERMS = 6  # of a weighted sum, before the middle ones are left out


class Formula(NamedTuple):
    text: str
    binding: int = ATOM


class Form(NamedTuple):
    """How an op is written, how tightly that binds, and what each operand needs."""

    template: str
    binding: int
    needs: tuple[int, ...]


@dataclass(frozen=True)
class Notation:
    """One way to write mathematics: for a terminal, for ASCII, or for LaTeX."""

    forms: Mapping[str, Form]
    name: Callable[[Record], str]
    function: Callable[[str], str] = text.visible
    number: Callable[[float], str] = text.number
    partial: str = "∂{}/∂{}"
    brackets: str = "({})"
    dot: str = "·"
    cross: str = "×"
    ellipsis: str = "…"

    def bound(self, formula: Formula, needed: int) -> str:
        return formula.text if formula.binding >= needed else self.brackets.format(formula.text)

    def numeral(self, x: float) -> Formula:
        written = self.number(x)
        return Formula(written, SUM if x < 0 else PRODUCT if self.cross in written else ATOM)

    def mention(self, record: Record) -> Formula:
        """A node's name. A label such as `a*b + c` binds as loosely as it reads."""
        if not record.name:
            return self.numeral(record.data)
        signs = set(record.name)
        binding = SUM if signs & set("+-−") else PRODUCT if signs & set("*/·×^") else ATOM
        return Formula(self.name(record), binding)

    def derivative(self, of: Record, by: Record) -> str:
        return self.partial.format(*(self.bound(self.mention(r), ATOM) for r in (of, by)))

    def call(self, op: str, operands: Sequence[Formula]) -> Formula:
        """An op applied to its operands, with only the brackets that it needs."""
        form = self.forms.get(op)
        if form and len(form.needs) == len(operands):
            parts = map(self.bound, operands, form.needs)
            return Formula(form.template.format(*parts), form.binding)
        if op == "dot":
            n = len(operands) // 2
            terms = [self.call("*", pair).text for pair in zip(operands[:n], operands[n:])]
            if n > MOST_TERMS:
                terms[2:-1] = [self.ellipsis]
            return Formula(" + ".join(terms + [bias.text for bias in operands[2 * n :]]), SUM)
        arguments = ", ".join(operand.text for operand in operands)
        return Formula(self.function(op or "f") + self.brackets.format(arguments))

    def definition(self, record: Record, records: Records) -> str:
        """How an inner node was made: `sigmoid(z)`."""
        operands = [self.mention(records[source]) for source in record.inputs]
        return self.call(record.rule.name if record.rule else "", operands).text

    def rules(self, record: Record, records: Records) -> list[Formula]:
        """The node's derivative with respect to each input: `a·(1 - a)`."""
        inputs = [records[source] for source in record.inputs]
        try:
            return self._run_partials(record, inputs)
        except (ArithmeticError, AttributeError, TypeError, ValueError):  # not written in ops
            return [Formula(self.derivative(record, source)) for source in inputs]

    def _run_partials(self, record: Record, inputs: list[Record]) -> list[Formula]:
        op = record.rule
        if not isinstance(op, Op):
            raise TypeError("a closure has no formula")
        known: dict[Value, Formula] = {}

        def stand_in(original: Record) -> Value | float:
            if not original.name:
                return original.data  # stays a number, so that 2 - 1 is worked out
            value = Value(math.nan if op.textbook else original.data)  # nan is in every domain
            known[value] = self.mention(original)
            return value

        def read(value: Value | float) -> Formula:
            if not isinstance(value, Value):
                return self.numeral(value)
            if value in known:
                return known[value]
            if not value._prev:
                return self.numeral(value.data)
            operands = [read(source) for source in value._prev]
            if value._op == "**" and operands[1] == self.numeral(1):
                return operands[0]
            return self.call(value._op, operands)

        return [
            read(rule) for rule in (op.textbook or op.partials)(*map(stand_in, [record, *inputs]))
        ]


UNICODE = Notation(
    forms={
        "+": Form("{} + {}", SUM, (SUM, PRODUCT)),
        "-": Form("{} - {}", SUM, (SUM, PRODUCT)),
        "*": Form("{}·{}", PRODUCT, (PRODUCT, PRODUCT)),
        "/": Form("{}/{}", PRODUCT, (PRODUCT, POWER)),
        "**": Form("{}^{}", POWER, (ATOM, ATOM)),
        "neg": Form("-{}", SUM, (PRODUCT,)),
        "linear": Form("{}", ATOM, (ATOM,)),
        "positive": Form("[{} > 0]", ATOM, (SUM,)),
        "wins": Form("[{} > {}]", ATOM, (SUM, SUM)),
    },
    name=lambda record: record.shown,
)

ASCII = replace(
    UNICODE,
    forms={**UNICODE.forms, "*": Form("{}*{}", PRODUCT, (PRODUCT, PRODUCT))},
    name=lambda record: record.name,
    partial="d{}/d{}",
    dot="*",
    cross="*",
    ellipsis="...",
)
