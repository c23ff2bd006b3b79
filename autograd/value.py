"""A number that remembers how it was made."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from autograd import ops, sweep
from autograd.floats import REAL, real
from autograd.handwritten import HandWritten, push

if TYPE_CHECKING:
    from autograd.place import Place

_blank = object.__new__
Operator = Callable[["Value", "Value | float"], "Value"]


def _method(op: ops.Op) -> Callable[[Value], Value]:
    """Make `x.exp()` and its like."""
    forward = op.forward

    def method(a: Value) -> Value:
        x = a._data
        try:
            out = forward(x)
        except ValueError:
            out = op.evaluate((x,))  # raises again, with the operand in the message
        return _node(op, (a,), (out, x))

    return method


def _operators(op: ops.Op) -> tuple[Operator, Operator]:
    """Make `a + b` and its like: one for a Value on the left, one for a number on the left."""
    forward = op.forward

    def left(a: Value, b: Value | float) -> Value:
        if not isinstance(b, Value):
            if not isinstance(b, REAL):
                return NotImplemented  # lets a NumPy array map the operator over its entries
            b = Constant(b)
        x, y = a._data, b._data
        try:
            out = forward(x, y)
        except (ArithmeticError, ValueError):
            out = op.evaluate((x, y))  # raises again, with the operands in the message
        return _node(op, (a, b), (out, x, y))

    def right(b: Value, a: Value | float) -> Value:
        return left(Constant(a), b) if isinstance(a, REAL) else NotImplemented

    return left, right


def _comparison(holds: Callable[[float, Any], bool]) -> Callable[[Value, Value | float], bool]:
    return lambda a, b: holds(a._data, b._data if isinstance(b, Value) else b)


class Value:
    """A scalar in a graph. Compute with it, call `backward()` on the result, and read `.grad`.

    `==` and `hash` go by identity, because two nodes with equal data are still two nodes.
    """

    __slots__ = ("_data", "_floats", "_prev", "_rule", "grad", "label", "place")

    _rule: ops.Op | HandWritten | None  # what made this node; None for a leaf
    _prev: tuple[Value, ...]  # its inputs, in order: x*x has two
    _floats: tuple[float, ...]  # its result and operands, as they were in the forward pass
    place: Place | None  # where it sits, if it is part of a network

    def __init__(
        self, data: float, _children: Iterable[Value] = (), _op: str = "", label: str = ""
    ) -> None:
        self._data = data if type(data) is float else real(data)
        self.grad = 0.0
        self.label = label
        self.place = None
        self._prev = self._floats = ()
        self._rule = None
        if children := tuple(_children):
            self._prev, self._rule = children, HandWritten(_op)
            self._floats = (self._data, *[x.data for x in children])

    @property
    def data(self) -> float:
        return self._data

    @data.setter
    def data(self, number: float) -> None:
        self._data = real(number)

    def backward(self) -> None:
        """Find this node's derivative with respect to everything that it was made from.

        Leaves add it to their `.grad`, so batches can accumulate. Inner nodes are overwritten.
        """
        order = sweep.forward_order(self)
        adjoints = sweep.chain_rule(self, order)
        for inner in order:
            inner.grad = adjoints.pop(inner, 0.0)
        for leaf, adjoint in adjoints.items():
            if type(leaf) is not Constant:
                leaf.grad += adjoint

    __add__, __radd__ = _operators(ops.add)
    __sub__, __rsub__ = _operators(ops.sub)
    __mul__, __rmul__ = _operators(ops.mul)
    __truediv__, __rtruediv__ = _operators(ops.div)
    __pow__, __rpow__ = _operators(ops.power)
    __neg__ = _method(ops.neg)
    __abs__ = _method(ops.absolute)

    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)

    # NumPy looks these up by name, which is why np.exp works on an array of Values.
    exp = _method(ops.exp)
    log = _method(ops.log)
    sqrt = _method(ops.sqrt)
    sin = _method(ops.sin)
    cos = _method(ops.cos)
    tanh = _method(ops.tanh)
    relu = _method(ops.relu)
    step = _method(ops.step)
    sigmoid = _method(ops.sigmoid)
    softplus = _method(ops.softplus)

    @staticmethod
    def _record(op: ops.Op, operands: Iterable[Value | float]) -> Value:
        """Apply any op to Values and numbers."""
        return record(op, tuple([x if isinstance(x, Value) else Constant(x) for x in operands]))

    def __pos__(self) -> Value:
        return self

    conjugate = __pos__  # np.var and np.std ask for it

    def __float__(self) -> float:
        raise TypeError(
            "a Value does not turn into a float, because its gradient would be lost: write "
            "x.exp() in place of math.exp(x), or x.data to leave the graph on purpose"
        )

    def __format__(self, spec: str) -> str:
        return format(self._data, spec) if spec else repr(self)

    def __repr__(self) -> str:
        label = f", label={self.label!r}" if self.label else ""
        return f"Value(data={self._data}, grad={self.grad}{label})"

    # Code written for micrograd reads `_op`, and calls or replaces `_backward`.

    @property
    def _op(self) -> str:
        return self._rule.name if self._rule else ""

    @property
    def _backward(self) -> Callable[[], None]:
        return partial(push, self, self._rule)

    @_backward.setter
    def _backward(self, closure: Callable[[], None]) -> None:
        self._rule = HandWritten(self._op, closure)


class Constant(Value):
    """A plain number that met a Value, like the 2 in `2 * x`. It gets no gradient."""

    __slots__ = ()


def record(op: ops.Op, inputs: tuple[Value, ...]) -> Value:
    """Apply any op to Values."""
    operands = [x._data for x in inputs]
    return _node(op, inputs, (op.evaluate(operands), *operands))


def _node(op: ops.Op, inputs: tuple[Value, ...], floats: tuple[float, ...]) -> Value:
    """Make the result of an op. All is known to be valid, so `__init__` is passed over."""
    out = _blank(Value)
    out._data = floats[0]
    out.grad = 0.0
    out.label = ""
    out.place = None
    out._rule = op
    out._prev = inputs
    out._floats = floats
    return out
