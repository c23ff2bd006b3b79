"""Solving, inverting and determinants by Gaussian elimination, whose every step is a node."""

from functools import reduce

import numpy as np

from autograd import ops
from autograd.arrays.entries import Entries, entries_of
from autograd.arrays.meter import charge
from autograd.arrays.refusals import unsupported
from autograd.value import Constant, Value


def solve(a: Entries, b: Entries) -> Entries:
    if b.ndim not in (1, 2) or b.shape[:1] != a.shape[:1]:
        raise ValueError(f"solve: shapes {a.shape} and {b.shape} do not fit")
    rows, _ = _triangular(a, b[:, None] if b.ndim == 1 else b)
    n = len(rows)
    x = rows[:, n:]
    for i in reversed(range(n)):
        x[i] = x[i] / _pivot(rows, i)
        x[:i] = x[:i] - np.outer(rows[:i, i], x[i])
    return x.reshape(b.shape)


def inv(a: Entries) -> Entries:
    return solve(a, entries_of(np.eye(len(a))))


def det(a: Entries) -> Entries:
    rows, sign = _triangular(a, a[..., :0])
    return entries_of(reduce(ops.mul, rows.diagonal(), Constant(sign)))


def _triangular(a: Entries, beside: Entries) -> tuple[Entries, float]:
    """Reduce [a | beside] until a is upper triangular. Each swap of rows flips the sign.

    What stands below the diagonal is never read again, so it is not set to 0.
    """
    if a.ndim != 2 or a.shape[0] != a.shape[1]:
        raise unsupported(f"np.linalg on the shape {a.shape}, which is no square matrix,")
    rows, sign = np.hstack([a, beside]), 1.0
    charge(2 * len(a) * rows.size, 4 * len(a) * rows.size)
    for i in range(len(a) - 1):
        if (best := i + int(np.argmax(abs(rows[i:, i])))) != i:
            rows[[i, best]], sign = rows[[best, i]], -sign
        factors = rows[i + 1 :, i] / _pivot(rows, i)
        rows[i + 1 :, i + 1 :] -= np.outer(factors, rows[i, i + 1 :])
    return rows, sign


def _pivot(rows: Entries, i: int) -> Value:
    if rows[i, i].data == 0:  # only to name the cause: the division would raise anyway
        raise np.linalg.LinAlgError("the matrix is singular")
    return rows[i, i]
