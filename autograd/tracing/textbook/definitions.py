"""One operation of a graph, as a term. A flat array is a column, as in the textbooks."""

import math
import operator
from collections.abc import Sequence

import numpy as np

from autograd.algebra.terms import (
    SCALAR,
    Call,
    MatrixOp,
    Shape,
    Term,
    along,
    as_term,
    diag,
    entrywise,
    softmax,
    turned,
)
from autograd.arrays import logsumexp as array_logsumexp
from autograd.arrays import softmax as array_softmax
from autograd.arrays.origin import Origin
from autograd.op import Op

_REDUCTIONS = {
    np.sum: MatrixOp.SUM,
    np.mean: MatrixOp.MEAN,
    np.linalg.norm: MatrixOp.NORM,
    array_logsumexp: MatrixOp.LOGSUMEXP,
}


def shown_shape(shape: tuple[int, ...]) -> Shape:
    """An array of three or more axes is shown with all but its last run together."""
    return (math.prod(shape), 1) if len(shape) < 2 else (math.prod(shape[:-1]), shape[-1])


def defined(origin: Origin, operands: Sequence[Term]) -> Term:
    """How the array was made. What has no matrix form is given by its name alone."""
    shape = shown_shape(origin.shape)
    axes = [len(getattr(x, "shape", ())) for x in origin.operands]
    if axes and max(*axes, len(origin.shape)) <= 2:
        found = _as_known(origin, operands, axes) or _as_picked(origin, operands)
        if found and shape in (found.shape, found.shape[::-1]):
            return turned(found, shape)
    name = getattr(origin.operation, "name", None) or getattr(origin.operation, "__name__", "array")
    return Call("select" if origin.operation is operator.getitem else name, tuple(operands), shape)


def _as_known(origin: Origin, operands: Sequence[Term], axes: list[int]) -> Term | None:
    operation, x = origin.operation, operands[0]
    if isinstance(operation, Op):  # beside a matrix, NumPy takes a flat array as a row
        rows = (t.T if n == 1 and max(axes) == 2 else t for t, n in zip(operands, axes))
        return entrywise(operation, list(rows))
    if operation is np.matmul:
        return (x.T if axes[0] == 1 else x) @ operands[1] if axes != [1, 2] else operands[1].T @ x
    if operation is np.outer and all(1 in t.shape for t in operands):
        column, row = (turned(t, (max(t.shape), 1)) for t in operands)
        return column @ row.T
    if operation in _REDUCTIONS and origin.options.get("ord") in (None, 2, "fro"):
        return along(_REDUCTIONS[operation], x, _axis(origin, axes[0]))
    if operation is array_softmax:
        return softmax(x, _axis(origin, axes[0]) if axes[0] == 2 else 0)
    if not any(origin.options.get(shift) for shift in ("k", "offset")):
        is_square = x.shape[0] == x.shape[1]
        if operation is np.trace and is_square:
            return Call(MatrixOp.TRACE, (x,))
        if operation is np.diag and (is_square or axes[0] == 1):
            return diag(x)
    return None


def _axis(origin: Origin, axes: int) -> int | None:
    """The one axis of a matrix that the operation runs along, or None for all entries."""
    given = np.ravel(origin.options.get("axis", None)).tolist()
    return given[0] % 2 if axes == 2 and len(given) == 1 and given != [None] else None


def _as_picked(origin: Origin, operands: Sequence[Term]) -> Term | None:
    """A view, by where its entries lie: the same matrix, its transpose, or one from each row."""
    source, x = origin.operands[0], operands[0]
    if len(operands) > 1 or not isinstance(source, Origin):
        return None
    position = {entry: i for i, entry in enumerate(source.entries)}
    if len(position) < len(source.entries) or any(e not in position for e in origin.entries):
        return None
    picked = np.reshape([position[entry] for entry in origin.entries], shown_shape(origin.shape))
    whole = np.arange(len(position)).reshape(x.shape)
    if np.array_equal(picked, whole):
        return x
    if np.array_equal(picked, whole.T):
        return x.T
    for axis, lanes in zip((1, 0), np.divmod(picked.ravel(), x.shape[1])):
        if 1 in picked.shape != SCALAR and lanes.tolist() == list(range(x.shape[1 - axis])):
            return along(MatrixOp.SUM, as_term(np.isin(whole, picked) * 1.0) * x, axis)
    return None
