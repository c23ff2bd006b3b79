"""An op's partials as a little graph of forward operations, so that a replay needs no calculus."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from autograd.algebra.terms import Call, Number, Symbol, Term, as_term
from autograd.op import Op

Line = float | tuple[Op, tuple[int, ...]]  # a constant, or an op on earlier slots


@dataclass(frozen=True, slots=True)
class Rule:
    """A program on numbered slots. Slot 0 is a node's result, and its operands come next.

    Each line fills one more slot. Then `partials` has the slot of each operand's derivative.
    """

    lines: tuple[Line, ...]
    partials: tuple[int, ...]

    def only(self, operands: Sequence[int]) -> "Rule":
        """The rule for some operands' derivatives. A line that none of them needs becomes 0."""
        partials = tuple(self.partials[k] for k in operands)
        needed, lines = set(partials), list(self.lines)
        first = 1 + len(self.partials)
        for slot in reversed(range(first, first + len(lines))):
            if slot not in needed:
                lines[slot - first] = 0.0
            elif isinstance(line := lines[slot - first], tuple):
                needed.update(line[1])
        return Rule(tuple(lines), partials)


@lru_cache(maxsize=256)
def rule_of(op: Op, arity: int, *, textbook: bool = False) -> Rule:
    """Run an op of the table on names in place of numbers, and write down what it does."""
    given = [Symbol(str(slot)) for slot in range(1 + arity)]
    slots: dict[Term, int] = {symbol: slot for slot, symbol in enumerate(given)}
    lines: list[Line] = []

    def slot_of(term: Term) -> int:
        if term not in slots:
            if isinstance(term, Number):
                lines.append(term.number)
            else:
                assert isinstance(term, Call) and isinstance(term.op, Op)
                lines.append((term.op, tuple(map(slot_of, term.operands))))
            slots[term] = len(slots)
        return slots[term]

    form = op.textbook if textbook and op.textbook else op.partials
    partials = tuple(slot_of(as_term(local)) for local in form(*given))
    return Rule(tuple(lines), partials)
