"""Writing terms as text, with only the brackets that they need."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from autograd import ops
from autograd.algebra.terms import Call, Derivative, Number, Symbol, Term
from autograd.op import Op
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

    forms: Mapping[object, Form]  # by the op itself: a user's op may have any name
    name: Callable[[Symbol], str]
    function: Callable[[str], str] = text.visible
    number: Callable[[float], str] = text.number
    partial: str = "∂{}/∂{}"
    brackets: str = "({})"
    dot: str = "·"
    cross: str = "×"
    ellipsis: str = "…"
    over_square: str | None = "{}/{}²"

    def write(self, term: Term, needed: int = SUM) -> str:
        return self.bound(self.formula(term), needed)

    def derivative(self, of: Symbol, by: Symbol) -> str:
        return self.partial.format(self.write(of, ATOM), self.write(by, ATOM))

    def bound(self, formula: Formula, needed: int) -> str:
        return formula.text if formula.binding >= needed else self.brackets.format(formula.text)

    def formula(self, term: Term) -> Formula:
        match term:
            case Number(x):
                written = self.number(x)
                return Formula(
                    written, SUM if x < 0 else PRODUCT if self.cross in written else ATOM
                )
            case Symbol(name):  # a label such as `a*b + c` binds as loosely as it reads
                signs = set(name)
                binding = SUM if signs & set("+-−") else PRODUCT if signs & set("*/·×^") else ATOM
                return Formula(self.name(term), binding)
            case Derivative(of, by):
                return Formula(self.derivative(of, by))
            case Call(ops.div, (a, Call(ops.power, (Symbol(place=None) as b, Number(2))))) if (
                self.over_square
            ):
                sides = self.write(a, PRODUCT), self.write(b, ATOM)
                return Formula(self.over_square.format(*sides), PRODUCT)
            case Call(ops.weighted_sum, operands):
                return self._weighted_sum(operands)
            case Call(op, operands):
                return self._call(op, operands)
        raise TypeError(f"cannot write {term!r}")

    def _call(self, op: object, operands: Sequence[Term]) -> Formula:
        form = self.forms.get(op)
        if form and len(form.needs) == len(operands):
            return Formula(
                form.template.format(*map(self.write, operands, form.needs)), form.binding
            )
        name = op.name if isinstance(op, Op) else str(op)
        arguments = ", ".join(map(self.write, operands))
        return Formula(self.function(name or "f") + self.brackets.format(arguments))

    def _weighted_sum(self, operands: Sequence[Term]) -> Formula:
        n = len(operands) // 2
        shown = range(n) if n <= MOST_TERMS else [0, 1, n - 1]
        terms = [self._call(ops.mul, (operands[i], operands[n + i])).text for i in shown]
        if n > MOST_TERMS:
            terms.insert(2, self.ellipsis)
        return Formula(" + ".join(terms + [self.write(bias) for bias in operands[2 * n :]]), SUM)


UNICODE = Notation(
    forms={
        ops.add: Form("{} + {}", SUM, (SUM, PRODUCT)),
        ops.sub: Form("{} - {}", SUM, (SUM, PRODUCT)),
        ops.mul: Form("{}·{}", PRODUCT, (PRODUCT, PRODUCT)),
        ops.div: Form("{}/{}", PRODUCT, (PRODUCT, POWER)),
        ops.power: Form("{}^{}", POWER, (ATOM, ATOM)),
        ops.neg: Form("-{}", SUM, (PRODUCT,)),
        ops.linear: Form("{}", ATOM, (ATOM,)),
        ops.positive: Form("[{} > 0]", ATOM, (SUM,)),
        ops.wins: Form("[{} > {}]", ATOM, (SUM, SUM)),
    },
    name=lambda symbol: symbol.shown,
)

ASCII = replace(
    UNICODE,
    forms={**UNICODE.forms, ops.mul: Form("{}*{}", PRODUCT, (PRODUCT, PRODUCT))},
    name=lambda symbol: symbol.name,
    partial="d{}/d{}",
    dot="*",
    cross="*",
    ellipsis="...",
    over_square=None,
)
