"""A number that remembers how it was made."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from typing import Any

from autograd import ops, sweep
from autograd.floats import REAL, real
from autograd.handwritten import HandWritten, push
from autograd.op import Op
from autograd.ufuncs import apply_ufunc


class _Alias:
    """A slot's public name. Unlike a property, it gives way if a subclass sets that name."""

    def __init__(self, slot: str) -> None:
        self.slot = slot

    def __get__(self, node: object, owner: type) -> Any:
        return self if node is None else getattr(node, self.slot)


class Value:
    """A scalar in a graph. Compute with it, call `backward()` on the result, and read `.grad`.

    It equals a plain number by its data. Two Values with equal data are still two nodes.
    """

    __slots__ = ("__dict__", "_data", "_floats", "_prev", "_rule", "grad", "label", "place")

    _rule: Op | HandWritten | None  # what made this node; None for a leaf
    _prev: tuple[Value, ...]  # its inputs, in order: x*x has two
    _floats: tuple[float, ...]  # its result and operands, as they were in the forward pass
    place: Any  # where it sits: its Place in a network, or the Origin of its array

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

    op = _Alias("_rule")
    inputs = _Alias("_prev")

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

    def __add__(self, other: Value | float) -> Value:
        return _binary(ops.add, self, other)

    def __sub__(self, other: Value | float) -> Value:
        return _binary(ops.sub, self, other)

    def __mul__(self, other: Value | float) -> Value:
        return _binary(ops.mul, self, other)

    def __truediv__(self, other: Value | float) -> Value:
        return _binary(ops.div, self, other)

    def __pow__(self, other: Value | float) -> Value:
        return _binary(ops.power, self, other)

    def __radd__(self, other: float) -> Value:
        return _reflected(ops.add, other, self)

    def __rsub__(self, other: float) -> Value:
        return _reflected(ops.sub, other, self)

    def __rmul__(self, other: float) -> Value:
        return _reflected(ops.mul, other, self)

    def __rtruediv__(self, other: float) -> Value:
        return _reflected(ops.div, other, self)

    def __rpow__(self, other: float) -> Value:
        return _reflected(ops.power, other, self)

    def __neg__(self) -> Value:
        return _unary(ops.neg, self)

    def __abs__(self) -> Value:
        return _unary(ops.absolute, self)

    def exp(self) -> Value:
        return _unary(ops.exp, self)

    def log(self) -> Value:
        return _unary(ops.log, self)

    def sqrt(self) -> Value:
        return _unary(ops.sqrt, self)

    def sin(self) -> Value:
        return _unary(ops.sin, self)

    def cos(self) -> Value:
        return _unary(ops.cos, self)

    def tan(self) -> Value:
        return _unary(ops.tan, self)

    def atan(self) -> Value:
        return _unary(ops.atan, self)

    def sinh(self) -> Value:
        return _unary(ops.sinh, self)

    def cosh(self) -> Value:
        return _unary(ops.cosh, self)

    def tanh(self) -> Value:
        return _unary(ops.tanh, self)

    def log1p(self) -> Value:
        return _unary(ops.log1p, self)

    def expm1(self) -> Value:
        return _unary(ops.expm1, self)

    def log2(self) -> Value:
        return _unary(ops.log2, self)

    def log10(self) -> Value:
        return _unary(ops.log10, self)

    def relu(self) -> Value:
        return _unary(ops.relu, self)

    def leaky_relu(self) -> Value:
        return _unary(ops.leaky_relu, self)

    def gelu(self) -> Value:
        return _unary(ops.gelu, self)

    def step(self) -> Value:
        return _unary(ops.step, self)

    def sigmoid(self) -> Value:
        return _unary(ops.sigmoid, self)

    def softplus(self) -> Value:
        return _unary(ops.softplus, self)

    def arcsin(self) -> Value:
        return _unary(ops.asin, self)

    def arccos(self) -> Value:
        return _unary(ops.acos, self)

    def __pos__(self) -> Value:
        return self

    # On a plain array of Values, NumPy looks for a method of the function's own name.
    arctan, conjugate, fabs = atan, __pos__, __abs__

    def __lt__(self, other: Value | float) -> bool:
        return self._data < _number(other)

    def __le__(self, other: Value | float) -> bool:
        return self._data <= _number(other)

    def __gt__(self, other: Value | float) -> bool:
        return self._data > _number(other)

    def __ge__(self, other: Value | float) -> bool:
        return self._data >= _number(other)

    def __eq__(self, other: object) -> bool:
        return self._data == other if isinstance(other, REAL) else NotImplemented

    __hash__ = object.__hash__

    def __apply__(self, op: Op, operands: Iterable[Value | float]) -> Value:
        return record(op, tuple([x if isinstance(x, Value) else Constant(x) for x in operands]))

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        return apply_ufunc(ufunc, method, operands, **options)

    def __float__(self) -> float:
        raise TypeError(
            "a Value does not turn into a float, because its gradient would be lost: write "
            "x.exp() in place of math.exp(x), or x.data to leave the graph on purpose"
        )

    def __round__(self, digits: int | None = None) -> float:
        raise TypeError("rounding a Value would lose its gradient: write round(x.data, 2)")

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


# How the rest of stepgrad reads a node. Unlike `node.op`, no subclass can take these over.
op_of: Callable[[Value], Op | HandWritten | None] = attrgetter("_rule")
inputs_of: Callable[[Value], tuple[Value, ...]] = attrgetter("_prev")
floats_of: Callable[[Value], tuple[float, ...]] = attrgetter("_floats")


def record(op: Op, inputs: tuple[Value, ...]) -> Value:
    """Apply any op to Values."""
    operands = [x._data for x in inputs]
    return _node(op, inputs, (op.evaluate(operands), *operands))


def _unary(op: Op, a: Value) -> Value:
    x = a._data
    try:
        return _node(op, (a,), (op.forward(x), x))
    except ValueError:
        return record(op, (a,))  # raises again, with the operand in the message


def _binary(op: Op, a: Value, b: Value | float) -> Any:
    if not isinstance(b, Value):
        if not isinstance(b, REAL):
            return NotImplemented  # lets a NumPy array map the operator over its entries
        b = Constant(b)
    x, y = a._data, b._data
    try:
        return _node(op, (a, b), (op.forward(x, y), x, y))
    except (ArithmeticError, ValueError):
        return record(op, (a, b))  # raises again, with the operands in the message


def _reflected(op: Op, a: float, b: Value) -> Any:
    return _binary(op, Constant(a), b) if isinstance(a, REAL) else NotImplemented


def _node(op: Op, inputs: tuple[Value, ...], floats: tuple[float, ...]) -> Value:
    """Make the result of an op. All is known to be valid, so `__init__` is passed over."""
    out = object.__new__(Value)
    out._data = floats[0]
    out.grad = 0.0
    out.label = ""
    out.place = None
    out._rule = op
    out._prev = inputs
    out._floats = floats
    return out


def _number(x: Value | float) -> float:
    return x._data if isinstance(x, Value) else x
