"""Derivatives as functions. The sweep runs on Values, so its result can be differentiated too."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograd import ops
from autograd.branches import note_test
from autograd.floats import real
from autograd.op import Op
from autograd.sweep import chain_rule, forward_order, local_derivatives
from autograd.value import Constant, Value


def grad(f: Callable[..., Any]) -> Callable[..., Any]:
    """The derivative of f with respect to its first argument. `grad(grad(f))` is the second.

    The result is a float, unless it depends on Values from outside: then it is a Value.
    """

    def derivative(x: Value | float, *args: Any, **kwargs: Any) -> Value | float:
        # A node of its own for each call keeps nested derivatives from being confused.
        variable = ops.linear(x) if isinstance(x, Value) else Value(x)
        out = f(variable, *args, **kwargs)
        if isinstance(out, np.ndarray) and out.size == 1:  # as np.where gives
            out = out.item()
        slope: Value | float = 0.0
        if isinstance(out, Value):
            order = _made_from(variable, forward_order(out))
            slope = chain_rule(out, order, derivatives_as_values).get(variable, 0.0)
            for gate in order:  # the slope's graph has each gate as it is now, open or shut
                if gate._rule and gate._rule.gate:
                    note_test(gate, "grad")
        else:
            real(out)  # a number is a constant function; anything else is refused
        if not isinstance(slope, Value):
            return Constant(slope) if isinstance(x, Value) else slope
        return slope if isinstance(x, Value) or _has_other_leaves(slope, variable) else slope.data

    return derivative


def derivatives_as_values(node: Value, upstream: object) -> Sequence[Value | float]:
    """Run the node's rule on the nodes themselves, which records the derivative as a graph."""
    op = node._rule
    if not isinstance(op, Op):
        raise TypeError(
            f"grad cannot differentiate the hand-written _backward of {node._op or 'a node'!r}: "
            "declare it with Op(name, forward, partials)"
        )
    if op.gate:  # open or shut, it stays so nearby: its derivatives are constants
        return local_derivatives(node, 1.0)
    return op.partials(node, *[x.data if type(x) is Constant else x for x in node._prev])


def _made_from(variable: Value, order: list[Value]) -> list[Value]:
    reached = {variable}
    for node in order:
        if not reached.isdisjoint(node._prev):
            reached.add(node)
    return [node for node in order if node in reached and node is not variable]


def _has_other_leaves(root: Value, variable: Value) -> bool:
    sources = (source for node in forward_order(root) for source in node._prev)
    return any(not x._prev and x is not variable and type(x) is not Constant for x in sources)
