"""A formula as a tree. Operators and ops build it, so a rule that is run on terms writes itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from autograd import ops
from autograd.floats import real
from autograd.op import Op
from autograd.place import Place

Shape = tuple[int, int]
SCALAR: Shape = (1, 1)


class MatrixOp(Enum):
    """What is done to a matrix as a whole. An `Op` goes entry by entry."""

    PRODUCT = "@"
    TRANSPOSE = "T"
    SUM = "sum"
    MEAN = "mean"
    TRACE = "tr"
    NORM = "norm"
    DIAG = "diag"
    SOFTMAX = "softmax"
    LOGSUMEXP = "logsumexp"
    ENTRY = "[]"
    JOIN = "join"
    # Only NumPy code has these.
    PICK = "pick"
    RESHAPE = "reshape"
    MAX = "max"
    MIN = "min"


class Term:
    """A number or a matrix. Terms that are built alike are equal."""

    shape: Shape
    size = 1  # how many terms it is made of

    def __apply__(self, op: Op, operands: Iterable[Term | float]) -> Term:
        return entrywise(op, [as_term(x) for x in operands])

    def __add__(self, other: Term | float) -> Term:
        return ops.add(self, other)

    def __sub__(self, other: Term | float) -> Term:
        return ops.sub(self, other)

    def __mul__(self, other: Term | float) -> Term:
        return ops.mul(self, other)

    def __truediv__(self, other: Term | float) -> Term:
        return ops.div(self, other)

    def __pow__(self, other: Term | float) -> Term:
        return self if other == 1 else ops.power(self, other)

    def __radd__(self, other: float) -> Term:
        return ops.add(other, self)

    def __rsub__(self, other: float) -> Term:
        return ops.sub(other, self)

    def __rmul__(self, other: float) -> Term:
        return ops.mul(other, self)

    def __rtruediv__(self, other: float) -> Term:
        return ops.div(other, self)

    def __rpow__(self, other: float) -> Term:
        return ops.power(other, self)

    def __neg__(self) -> Term:
        return ops.neg(self)

    def __abs__(self) -> Term:
        return ops.absolute(self)

    def __matmul__(self, other: Term) -> Term:
        return Call(MatrixOp.PRODUCT, (self, other), (self.shape[0], other.shape[1]))

    @property
    def T(self) -> Term:
        return self if self.shape == SCALAR else Call(MatrixOp.TRANSPOSE, (self,), self.shape[::-1])

    def __getattr__(self, name: str) -> Callable[[], Term]:
        """A user's rule may say `x.exp()`, and `np.exp(x)` does."""
        if not isinstance(op := getattr(ops, name, None), Op):
            raise AttributeError(name)
        return partial(op, self)


@dataclass(frozen=True)
class Number(Term):
    number: float
    shape: Shape = SCALAR  # with another shape, a matrix that is full of this number


@dataclass(frozen=True)
class Literal(Term):
    """A constant matrix."""

    rows: tuple[tuple[float, ...], ...]
    shape: Shape


@dataclass(frozen=True)
class Symbol(Term):
    name: str  # as typed
    shape: Shape = SCALAR
    place: Place | None = None  # for a textbook name, such as w²₁₃
    suffix: str = ""  # what follows the textbook name

    @property
    def shown(self) -> str:
        return self.place.shown() + self.suffix if self.place else self.name


@dataclass(frozen=True)
class Verbatim(Term):
    """Text that stands in a formula in place of a name: its shape, or its numbers."""

    text: str
    shape: Shape = SCALAR


@dataclass(frozen=True)
class Derivative(Term):
    of: Symbol
    by: Symbol
    shape: Shape = SCALAR


@dataclass(frozen=True)
class Call(Term):
    """An op on terms. A string stands for a function that has only a name."""

    op: Op | MatrixOp | str
    operands: tuple[Term, ...]
    shape: Shape = SCALAR
    axis: int | None = None
    index: tuple[Any, ...] = ()  # an entry's row and column, or those that are picked; from 0
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", 1 + sum(x.size for x in self.operands))
        object.__setattr__(self, "_hash", hash((self.op, self.operands, self.axis, self.index)))

    def __hash__(self) -> int:
        return self._hash


PI = Call("pi", ())


def as_term(x: Any) -> Term:
    """A term as it is, a number, or a constant matrix."""
    if isinstance(x, Term):
        return x
    if not np.ndim(x):
        return Number(real(x))
    if (x == x.flat[0]).all():
        return Number(float(x.flat[0]), x.shape)
    if x.shape[0] == x.shape[1] and (x == np.eye(len(x))).all():
        return identity(len(x))
    return Literal(tuple(map(tuple, x.tolist())), x.shape)


def ones(shape: Shape) -> Term:
    return Number(1.0, shape)


def identity(n: int) -> Term:
    return diag(ones((n, 1)))


def is_identity(term: Term) -> bool:
    return term == identity(term.shape[0])


def diag(x: Term) -> Term:
    """A vector on the diagonal of a matrix, or a square matrix's diagonal as a column."""
    n = max(x.shape)
    return x if n == 1 else Call(MatrixOp.DIAG, (x,), (n, n) if 1 in x.shape else (n, 1))


def entry(x: Term, row: int, column: int) -> Term:
    return x if x.shape == SCALAR else Call(MatrixOp.ENTRY, (x,), index=(row, column))


def softmax(x: Term, axis: int | None) -> Term:
    return Call(MatrixOp.SOFTMAX, (x,), x.shape, axis)


def turned(vector: Term, shape: Shape) -> Term:
    """A row or a column, lying the way that the shape does."""
    return vector if vector.shape == shape else vector.T


def broadcast(shapes: Iterable[Shape]) -> Shape:
    rows, columns = zip(SCALAR, *shapes)
    return max(rows), max(columns)


def entrywise(op: Op | str, operands: Sequence[Term]) -> Term:
    return Call(op, tuple(operands), broadcast(x.shape for x in operands))


def along(op: MatrixOp, x: Term, axis: int | None = None) -> Term:
    """Reduce all entries to a number, each column to one entry (axis 0), or each row (axis 1)."""
    shape = {None: SCALAR, 0: (1, x.shape[1]), 1: (x.shape[0], 1)}[axis]
    return Call(op, (x,), shape, None if shape == SCALAR else axis)


def partial_terms(
    op: Op, out: Term, operands: Sequence[Term], fold: bool = True
) -> list[Term] | None:
    """An op's derivatives as formulas, or None if its rule is not written in ops.

    With `fold`, what is made of numbers alone is worked out: 2 - 1 is 1, and 1/8 is 0.125.
    """
    given = [x.number if fold and isinstance(x, Number) else x for x in operands]
    try:
        found = [as_term(x) for x in (op.textbook or op.partials)(out, *given)]
        return found if op.is_built_in or not _asks_if_equal(op, len(operands)) else None
    except (ArithmeticError, AttributeError, TypeError, ValueError):
        return None


def _asks_if_equal(op: Op, arity: int) -> bool:
    """`a < b` raises on terms, but `out == a` has an answer, which is not the numbers' answer.

    A rule that asks it comes out differently when all of its arguments have one name.
    """
    rule, same = op.textbook or op.partials, Symbol("x")
    apart = rule(*[Symbol(f"x{i}") for i in range(arity + 1)])
    merged = [substituted(as_term(x), lambda t: same if type(t) is Symbol else None) for x in apart]
    return merged != [as_term(x) for x in rule(*[same] * (arity + 1))]


def substituted(term: Term, replacement: Callable[[Term], Term | None]) -> Term:
    """Put others in place of the outermost terms that have a replacement."""
    if (other := replacement(term)) is not None:
        return other
    if isinstance(term, Call):
        return replace(term, operands=tuple(substituted(x, replacement) for x in term.operands))
    return term


def parts(term: Term) -> Iterator[Term]:
    """The term, and every term within it."""
    waiting = [term]
    while waiting:
        yield (part := waiting.pop())
        if isinstance(part, Call):
            waiting += reversed(part.operands)


def unchained(term: Term) -> tuple[Term, list[tuple[Op, Term]]]:
    """A sum's first term, and each later one with its + or -. A loop, as a sum may be long."""
    later = []
    while isinstance(term, Call) and isinstance(term.op, Op) and term.op in (ops.add, ops.sub):
        later.append((term.op, term.operands[1]))
        term = term.operands[0]
    return term, later[::-1]
