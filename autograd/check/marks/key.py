"""The answer key: what each left side means, and its true numbers from the sweep."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from autograd import ops
from autograd.algebra.terms import SCALAR, Call, Shape, Symbol, entry, parts
from autograd.check.agreement import Array
from autograd.formula.tokens import plain_name
from autograd.op import Op
from autograd.sweep import chain_rule, forward_order
from autograd.tracing.passes import Trace
from autograd.tracing.textbook.quantities import Quantity
from autograd.wording.text import quoted, suggestion

MOST_ENTRIES = 5_000  # of all quantities together: nobody works more by hand

_USUAL_ROOTS = {"l", "c", "e", "j", "loss", "cost", "out"}
_LEIBNIZ = re.compile(r"\(?[d∂]\(?([^/()]+)\)?/[d∂]\(?([^/()]+)\)?(\[.*\])?")
_GRADIENT = re.compile(r"(?:∇_?|grad_?|d)\(?([^()]+)\)?|(.+)\.grad")
_ENTRY = re.compile(r"(.+)\[([0-9]{1,9})(?:,([0-9]{1,9}))?\]")


class Asked(NamedTuple):
    """A quantity's value, or the derivative of another by it; all of it, or one entry."""

    of: Quantity | None
    quantity: Quantity
    position: tuple[int, int] | None = None

    @property
    def shape(self) -> Shape:
        return SCALAR if self.position else self.quantity.symbol.shape

    @property
    def part(self) -> tuple[slice, ...]:
        """Picks these entries from the last two axes of an array."""
        return (
            tuple(slice(i, i + 1) for i in self.position) if self.position else (slice(None),) * 2
        )


class Key:
    def __init__(self, trace: Trace, quantities: Sequence[Quantity]) -> None:
        if (entries := sum(len(quantity.entries) for quantity in quantities)) > MOST_ENTRIES:
            raise ValueError(
                f"this has {entries:,} numbers, and work by hand is limited to {MOST_ENTRIES:,}"
            )
        self.trace, self.quantities, self.root = trace, tuple(quantities), quantities[-1]
        self.truth, self.behind = cache(self._truth), cache(self._behind)
        self._entries: dict[str, Quantity] = {}
        self._names: dict[str, Asked] = {}
        for quantity in quantities:
            for index, node in zip(np.ndindex(quantity.symbol.shape), quantity.entries):
                if record := trace.records.get(node):
                    self._learn(record.symbol, Asked(None, quantity, (index[0], index[1])))
        for quantity in quantities:
            self._learn(quantity.symbol, Asked(None, quantity))

    def asked(self, left: str) -> Asked:
        """What `z`, `W[1,2]`, `∂L/∂w`, `da/dz` or `w.grad` asks for."""
        text = re.sub(r"[\s{}]", "", plain_name(left))
        if leibniz := _LEIBNIZ.fullmatch(text):
            by = self._named(leibniz[2] + (leibniz[3] or ""))
            return by._replace(of=self._numerator(leibniz[1], by.quantity))
        gradient = None if self._find(text) else _GRADIENT.fullmatch(text)
        if gradient and (by_name := self._find(gradient[1] or gradient[2])):
            return by_name._replace(of=self.root)
        return self._named(text)

    def subject(self, asked: Asked) -> str:
        """One spelling for it."""
        name = asked.quantity.symbol.name
        if asked.position:
            columns = asked.quantity.symbol.shape[1]
            node = asked.quantity.entries[asked.position[0] * columns + asked.position[1]]
            numbers = ",".join(str(i + 1) for i in asked.position[: 1 if columns == 1 else 2])
            record = self.trace.records.get(node)
            name = record.name if record and record.place else f"{name}[{numbers}]"
        return f"d{asked.of.symbol.name}/d{name}" if asked.of else name

    def _truth(self, of: Quantity | None, quantity: Quantity) -> Array:
        if of is None:
            numbers = [node.data for node in quantity.entries]
        else:  # entry by entry, the derivative of the sum is that of the one entry that counts
            root = ops.total(*of.entries)
            adjoints = chain_rule(root, forward_order(root))
            numbers = [adjoints.get(node, 0.0) for node in quantity.entries]
        return np.reshape(numbers, quantity.symbol.shape)

    def _behind(self, quantity: Quantity) -> tuple[Quantity, ...]:
        """It and all that it is computed from, in the order of the forward pass."""
        needed, found = {quantity.symbol}, []
        for other in reversed(dict.fromkeys([*self.quantities, quantity])):
            if other.symbol in needed:
                found.append(other)
                needed.update(
                    x for x in parts(other.definition or other.symbol) if isinstance(x, Symbol)
                )
        return tuple(reversed(found))

    def _learn(self, symbol: Symbol, asked: Asked) -> None:
        for name in filter(None, (symbol.name, symbol.shown)):
            self._names[plain_name(name)] = asked

    def _find(self, name: str) -> Asked | None:
        if name in self._names:
            return self._names[name]
        if (typed := _ENTRY.fullmatch(name)) and (whole := self._find(typed[1])):
            rows, columns = whole.quantity.symbol.shape
            first, second = int(typed[2]), int(typed[3] or 1)
            row, column = (second, first) if rows == 1 and not typed[3] else (first, second)
            fits = (
                1 <= row <= rows and 1 <= column <= columns and (typed[3] or 1 in (rows, columns))
            )
            return whole._replace(position=(row - 1, column - 1)) if fits else None
        alike = {found for known, found in self._names.items() if _loosely(known) == _loosely(name)}
        return alike.pop() if len(alike) == 1 else None

    def _named(self, name: str) -> Asked:
        if found := self._find(name):
            return found
        names = (quantity.symbol.name for quantity in self.quantities)
        raise ValueError(f"the program has no {quoted(name)}{suggestion(name, names)}")

    def _numerator(self, name: str, by: Quantity) -> Quantity:
        if name not in self._names and name.casefold() in _USUAL_ROOTS:
            return self.root
        of = self._named(name)
        if of.position:
            return self._entry_as_quantity(of)
        if of.shape != SCALAR and not self._goes_entry_by_entry(of.quantity, by):
            raise ValueError("this derivative is neither of a number nor entry by entry")
        return of.quantity

    def _entry_as_quantity(self, asked: Asked) -> Quantity:
        """∂a[1]/∂z[1] is the derivative of a number, and that number needs a name."""
        whole, name = asked.quantity, self.subject(asked)
        if name not in self._entries and asked.position:
            node = whole.entries[asked.position[0] * whole.symbol.shape[1] + asked.position[1]]
            self._entries[name] = Quantity(
                Symbol(name), (node,), entry(whole.symbol, *asked.position)
            )
        return self._entries[name]

    def _goes_entry_by_entry(self, of: Quantity, by: Quantity) -> bool:
        reached = {by.symbol}
        for quantity in self.behind(of):
            for call in parts(quantity.definition or quantity.symbol):
                if isinstance(call, Call) and not reached.isdisjoint(parts(call)):
                    if not (isinstance(call.op, Op) and call.shape == by.symbol.shape):
                        return False
                    reached.add(quantity.symbol)
        return True


def _loosely(name: str) -> str:
    """W_1 for w1."""
    return name.casefold().replace("_", "")
