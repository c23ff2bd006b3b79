"""The table of matrix rules: from the gradient `g` of a result to the gradient of each operand.

These are there to be shown. Every number comes from the scalar sweep, and tests hold the two equal.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from autograd import ops
from autograd.algebra.blocks import cut_like, put_back
from autograd.algebra.terms import (
    Call,
    MatrixOp,
    Shape,
    Symbol,
    Term,
    along,
    as_term,
    diag,
    identity,
    ones,
    partial_terms,
    softmax,
    turned,
)
from autograd.algebra.tidy import by_entries, tidy, total
from autograd.op import Op

# Each rule takes g, the result, the call that made it (for its axis or index), and the operands.
RULES: dict[MatrixOp, Callable[..., Sequence[Term]]] = {
    MatrixOp.PRODUCT: lambda g, out, call, a, b: (g @ b.T, a.T @ g),
    MatrixOp.TRANSPOSE: lambda g, out, call, x: (g.T,),
    MatrixOp.SUM: lambda g, out, call, x: (g * ones(x.shape),),
    MatrixOp.MEAN: lambda g, out, call, x: (g * ones(x.shape) / (_count(x) // _count(out)),),
    MatrixOp.TRACE: lambda g, out, call, x: (g * identity(x.shape[0]),),
    MatrixOp.NORM: lambda g, out, call, x: (g * x / out,),
    MatrixOp.DIAG: lambda g, out, call, x: (turned(diag(g), x.shape),),
    MatrixOp.SOFTMAX: lambda g, out, call, x: (out * (g - _sum(g * out, call.axis)),),
    MatrixOp.LOGSUMEXP: lambda g, out, call, x: (g * softmax(x, _softmax_axis(call)),),
    MatrixOp.ENTRY: lambda g, out, call, x: (g * _unit(x.shape, call.index),),
    MatrixOp.JOIN: lambda g, out, call, *blocks: list(cut_like(call, g)),
    MatrixOp.PICK: lambda g, out, call, x: (put_back(g, x.shape, *call.index),),
    MatrixOp.RESHAPE: lambda g, out, call, x: (Call(MatrixOp.RESHAPE, (g,), x.shape),),
    MatrixOp.MAX: lambda g, out, call, x: (g * _shares(ops.equals(x, out), call.axis),),
    MatrixOp.MIN: lambda g, out, call, x: (g * _shares(ops.equals(x, out), call.axis),),
}


def _count(x: Term) -> int:
    return math.prod(x.shape)


def _sum(x: Term, axis: int | None) -> Term:
    return along(MatrixOp.SUM, x, axis)


def _shares(ties: Term, axis: int | None) -> Term:
    return ties / _sum(ties, axis)


def _softmax_axis(call: Call) -> int | None:
    """A vector's logsumexp is along its length."""
    rows, columns = call.operands[0].shape
    return call.axis if call.axis is not None else 0 if columns == 1 else 1 if rows == 1 else None


def _unit(shape: Shape, index: tuple[int, ...]) -> Term:
    unit = np.zeros(shape)
    unit[index] = 1
    return as_term(unit)


def _summed_to(g: Term, shape: Shape) -> Term:
    """An operand that was repeated to fit gets the sum over its copies."""
    axes = [axis for axis in (0, 1) if g.shape[axis] != shape[axis]]
    return _sum(g, axes[0] if len(axes) == 1 else None) if axes else g


def pulled_back(definition: Term, result: Term, g: Term) -> dict[Symbol, Term | None]:
    """What each name in a definition receives, if `g` is the gradient of its `result`.

    A name gets None if it passes through an operation that has no rule in symbols.
    """
    received: dict[Symbol, list[Term | None]] = {}

    def pull(term: Term, out: Term, g: Term | None) -> None:
        if isinstance(term, Symbol):
            received.setdefault(term, []).append(g and tidy(g))
        elif isinstance(term, Call):
            passed = g and _one_step(term, out, g)
            for i, operand in enumerate(term.operands):
                pull(operand, operand, passed[i] if passed else None)

    pull(definition, result, g)
    return {
        name: None if None in terms else by_entries(total(list(filter(None, terms))))
        for name, terms in received.items()
    }


def has_rule(call: Call) -> bool:
    return _one_step(call, call, call) is not None


def _one_step(call: Call, out: Term, g: Term) -> Sequence[Term] | None:
    if isinstance(call.op, MatrixOp):
        return RULES[call.op](g, out, call, *call.operands)
    if isinstance(call.op, Op) and (
        slopes := partial_terms(call.op, out, call.operands, fold=False)
    ):
        return [_summed_to(g * slope, x.shape) for slope, x in zip(slopes, call.operands)]
    return None
