"""What formula text can do. Each operation has a rule for its shape, and a way to compute.

A quantity is a number or a matrix with two axes, of floats or of Values. A 1×1 matrix is always
turned into a number.
"""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from autograd import ops
from autograd.algebra.terms import SCALAR, Shape
from autograd.arrays import array, as_array, logsumexp, softmax
from autograd.formula import shapes
from autograd.op import Op
from autograd.value import Value

Operand = Any


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    arity: int
    shape: Callable[..., Shape]  # from the operands' shapes, or else it raises a Misfit
    compute: Callable[..., Operand]
    op: Op | None = None  # what it applies to each entry, if that is all that it does
    axis: int | None = None
    layout: tuple[int, ...] = ()  # of a list or a new matrix, as typed: (3,) is a flat list
    index: tuple[int, ...] = ()  # of an entry, from 1
    arranges: bool = False  # it only picks or moves entries, and so makes no node

    @property
    def is_for_matrices(self) -> bool:
        return self.name in ("@", "ᵀ", "entry", "tr", "diag", *ALONG_AN_AXIS)

    @property
    def only_groups(self) -> bool:
        return self.name == "list" and self.arity == 1


@cache
def entrywise(op: Op) -> Operation:
    arity = op.partials.__code__.co_argcount - 1
    name = "^" if op is ops.power else op.name
    return Operation(name, arity, partial(shapes.entrywise, name), op, op)


@cache
def slope(op: Op) -> Operation:
    """A function's derivative, as in σ'(z)."""
    return Operation(f"{op.name}'", 1, lambda a: a, lambda x: op.partials(op(x), x)[0] + 0 * x)


def comparison(sign: str, left_is_zero: bool, right_is_zero: bool) -> Operation:
    """An indicator. [z > 0] is a ReLU's slope, and [a > b] is a's share of max(a, b)."""

    def compute(a: Operand, b: Operand) -> Operand:
        larger, smaller = (a, b) if ">" in sign else (b, a)
        if not (left_is_zero or right_is_zero):
            return ops.step(larger - smaller) if "=" in sign else ops.wins(larger, smaller)
        margin = larger if (right_is_zero if ">" in sign else left_is_zero) else -smaller
        return ops.step(margin) if "=" in sign else ops.positive(margin)

    return Operation(sign, 2, partial(shapes.entrywise, sign), compute)


def is_matrix(x: Operand) -> bool:
    return isinstance(x, np.ndarray)


def _multiplied(a: Operand, b: Operand) -> Operand:
    return a @ b if is_matrix(a) and is_matrix(b) else ops.mul(a, b)


def _whichever_fits(a: Operand, b: Operand) -> Operand:
    fits = shapes.fit_as_product(shapes.shape_of(a), shapes.shape_of(b))
    return _multiplied(a, b) if fits else ops.mul(a, b)


def _raised_t(a: Shape) -> Shape:
    if a == SCALAR:
        raise shapes.Misfit(
            '"T" has no value (set it with T=1): only on a matrix is ^T a transpose'
        )
    return shapes.transposed(a)


def _diag(x: Operand) -> Operand:
    if not is_matrix(x):
        return x
    return np.diag(x.reshape(-1)) if 1 in x.shape else np.diag(x).reshape(-1, 1)


PRODUCT = Operation("@", 2, shapes.product, _multiplied)
SIDE_BY_SIDE = Operation("side by side", 2, shapes.side_by_side, _multiplied)
# The matrix product where that fits, and else entry by entry: what a reader of paper assumes.
WHICHEVER_FITS = replace(SIDE_BY_SIDE, shape=shapes.whichever_fits, compute=_whichever_fits)
TRANSPOSE = Operation(
    "ᵀ", 1, shapes.transposed, lambda x: x.T if is_matrix(x) else x, arranges=True
)
RAISED_T = replace(TRANSPOSE, shape=_raised_t)
TRACE = Operation("tr", 1, shapes.trace, lambda x: np.trace(x) if is_matrix(x) else ops.linear(x))
DIAG = Operation("diag", 1, shapes.diagonal, _diag, arranges=True)

# What each does to a matrix, and to a number.
ALONG_AN_AXIS: dict[str, tuple[Callable[..., Operand], Callable[[Operand], Operand]]] = {
    "sum": (np.sum, ops.linear),
    "mean": (np.mean, ops.linear),
    "norm": (np.linalg.norm, ops.absolute),
    "logsumexp": (logsumexp, ops.linear),
    "softmax": (softmax, lambda x: ops.exp(x - x)),
}


@cache
def along(name: str, axis: int | None) -> Operation:
    of_matrix, of_number = ALONG_AN_AXIS[name]
    if axis is None and name in ("softmax", "logsumexp"):
        axis = 0  # a sample is a column
    keeps_shape = name == "softmax"
    options = {} if keeps_shape or axis is None else {"keepdims": True}

    def compute(x: Operand) -> Operand:
        return of_matrix(x, axis=axis, **options) if is_matrix(x) else of_number(x)

    shape = (lambda a: a) if keeps_shape else partial(shapes.reduced, axis)
    return Operation(name, 1, shape, compute, axis=axis)


def entry(index: tuple[int, ...]) -> Operation:
    def compute(x: Operand) -> Operand:
        if not is_matrix(x):
            return x
        row, column = index if len(index) == 2 else (1, *index) if len(x) == 1 else (*index, 1)
        return x[row - 1, column - 1]

    return Operation("entry", 1, partial(shapes.entry, index), compute, index=index, arranges=True)


def listed(layout: tuple[int, ...]) -> Operation:
    """A matrix from its entries, row by row."""
    shape = as_matrix(layout)

    def compute(*entries: Operand) -> Operand:
        if len(entries) == 1:
            return entries[0]
        rows = np.array(entries).reshape(shape)
        return array(as_array(rows)) if any(isinstance(x, Value) for x in entries) else rows

    rule = partial(shapes.listed, shape)
    return Operation("list", math.prod(layout), rule, compute, layout=layout, arranges=True)


def new_matrix(name: str, layout: tuple[int, ...], key: str) -> Operation:
    """ones, zeros, eye or random. The key tells one draw of random numbers from another."""
    shape = as_matrix(layout)
    makers: dict[str, Callable[[], Operand]] = {
        "ones": lambda: np.ones(shape),
        "zeros": lambda: np.zeros(shape),
        "eye": lambda: np.eye(*shape),
        "random": lambda: _random(key, math.prod(shape)).reshape(shape),
    }
    return Operation(name, 0, lambda: shape, makers[name], layout=layout)


def as_matrix(layout: tuple[int, ...]) -> Shape:
    """A flat list is a column."""
    rows, columns, *_ = *layout, 1, 1
    return rows, columns


def _random(key: str, count: int) -> Operand:
    """Numbers from ±0.1 to ±0.9. Printed worksheets rely on them, so this must never change.

    They are read from a standard hash, because no library promises to keep its random streams.
    """
    words = np.frombuffer(hashlib.shake_128(key.encode()).digest(4 * count), dtype=">u4")
    tenths = (words % 18).astype(int) - 9
    return (tenths + (tenths >= 0)) / 10
