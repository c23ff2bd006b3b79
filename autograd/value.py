"""A number that remembers how it was made."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from typing import Any

from autograd import ops, sweep
from autograd.branches import note_test
from autograd.floats import REAL, real
from autograd.handwritten import HandWritten, push
from autograd.methods import Methods
from autograd.op import Op
from autograd.ufuncs import apply_ufunc

_blank = object.__new__


class _Alias:
    """A slot's public name. Unlike a property, it gives way if a subclass sets that name."""

    def __init__(self, slot: str) -> None:
        self.slot = slot

    def __get__(self, node: object, owner: type) -> Any:
        return self if node is None else getattr(node, self.slot)


class Value(Methods):
    """A scalar in a graph. Compute with it, call `backward()` on the result, and read `.grad`.

    It equals a plain number by its data. Two Values with equal data are still two nodes.
    """

    __slots__ = ("__dict__", "_data", "_floats", "_prev", "_rule", "grad", "place")

    _rule: Op | HandWritten | None  # what made this node; None for a leaf
    _prev: tuple[Value, ...]  # its inputs, in order: x*x has two
    _floats: tuple[float, ...]  # its result and operands, as they were in the forward pass
    place: Any  # where it sits: its Place in a network, or the Origin of its array
    label = ""

    def __init__(
        self, data: float, _children: Iterable[Value] = (), _op: str = "", label: str = ""
    ) -> None:
        self._data = data if type(data) is float else real(data)
        self.grad = 0.0
        self.place = None
        self._prev = self._floats = ()
        self._rule = None
        if label != "":
            self.label = label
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
        return self._unary(ops.neg)

    def __abs__(self) -> Value:
        return self._unary(ops.absolute)

    def __pos__(self) -> Value:
        return self

    conjugate, fabs = __pos__, __abs__  # NumPy's names, as in `Methods`

    # A test leaves the graph for Python's own `if`. It is noted, since a tape cannot follow it.

    def __lt__(self, other: Value | float) -> bool:
        return _tested(self) < _tested(other)

    def __le__(self, other: Value | float) -> bool:
        return _tested(self) <= _tested(other)

    def __gt__(self, other: Value | float) -> bool:
        return _tested(self) > _tested(other)

    def __ge__(self, other: Value | float) -> bool:
        return _tested(self) >= _tested(other)

    def __eq__(self, other: object) -> bool:
        return _tested(self) == other if isinstance(other, REAL) else NotImplemented

    def __bool__(self) -> bool:
        """True even at 0, as any object is."""
        note_test(self, "truth")
        return True

    __hash__ = object.__hash__

    def _unary(self, op: Op) -> Any:
        x = self._data
        try:
            return _node(op, (self,), (op.forward(x), x))
        except ValueError:
            return record(op, (self,))  # raises again, with the operand in the message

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


def _binary(op: Op, a: Value, b: Value | float) -> Any:
    if not isinstance(b, Value):
        if not isinstance(b, REAL):
            return NotImplemented  # lets a NumPy array map the operator over its entries
        b = Constant(b)
    x, y = a._data, b._data
    try:
        result = op.forward(x, y)
    except (ArithmeticError, ValueError):
        result = op.evaluate((x, y))  # raises again, with the operands in the message
    out = _blank(Value)  # `_node`, written out: most nodes are made here, and a call is slow
    out._data, out.grad, out.place = result, 0.0, None
    out._rule, out._prev, out._floats = op, (a, b), (result, x, y)
    return out


def _reflected(op: Op, a: float, b: Value) -> Any:
    return _binary(op, Constant(a), b) if isinstance(a, REAL) else NotImplemented


def _node(op: Op, inputs: tuple[Value, ...], floats: tuple[float, ...]) -> Value:
    """Make the result of an op. All is known to be valid, so `__init__` is passed over."""
    out = _blank(Value)
    out._data, out.grad, out.place = floats[0], 0.0, None
    out._rule, out._prev, out._floats = op, inputs, floats
    return out


def _tested(x: Value | float) -> float:
    if not isinstance(x, Value):
        return x
    note_test(x)
    return x._data


# CPython gives every instance room for each attribute that the first 30 of its class had in their
# `__dict__`, and for one more. These 30 keep that to `label`, whatever users set later.
for _ in range(30):
    Value(0.0)
Value(0.0, label="first")
