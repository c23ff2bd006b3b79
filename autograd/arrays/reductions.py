"""Many entries into one: sums, means, maxima and norms. Each result is a single node."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from autograd import ops
from autograd.arrays.entries import Axis, Entries, each, lanes
from autograd.op import Op
from autograd.value import Constant, Value, record


def reduced(op: Op, x: Entries, axis: Axis = None, keepdims: bool = False) -> Entries:
    def of_lane(lane: tuple[Value, ...]) -> Value:
        if lane:
            return record(op, lane)
        if op in (ops.total, ops.norm):
            return Constant(0.0)
        raise ValueError(f"the {op.name} of no entries has no value: the shape is {x.shape}")

    return each(of_lane, lanes(x, axis, keepdims))


def prod(x: Entries, axis: Axis = None, keepdims: bool = False) -> Entries:
    return each(
        lambda lane: reduce(ops.mul, lane) if lane else Constant(1.0), lanes(x, axis, keepdims)
    )


def trace(x: Entries, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Entries:
    return reduced(ops.total, x.diagonal(offset, axis1, axis2), -1)


def cumsum(x: Entries, axis: int | None = None) -> Entries:
    return np.cumsum(x, axis)


def cumprod(x: Entries, axis: int | None = None) -> Entries:
    return np.cumprod(x, axis)


def softmax(x: Entries, axis: Axis = 0) -> Entries:
    # exp(x - logsumexp(x)) is the answer already, but beside 1e16 the logarithm rounds away.
    powers = each(ops.exp, each(ops.sub, x, reduced(ops.logsumexp, x, axis, keepdims=True)))
    return each(ops.div, powers, reduced(ops.total, powers, axis, keepdims=True))


REDUCTIONS: dict[Callable[..., Any], Callable[..., Entries]] = {
    np.sum: partial(reduced, ops.total),
    np.mean: partial(reduced, ops.mean),
    np.max: partial(reduced, ops.largest),
    np.min: partial(reduced, ops.smallest),
    np.linalg.norm: partial(reduced, ops.norm),
    np.prod: prod,
    np.trace: trace,
    np.cumsum: cumsum,
    np.cumprod: cumprod,
}
