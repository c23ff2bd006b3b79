"""The table of derivatives.

An op is declared once: a name, a forward function on floats, and its partial derivatives. The
partials are written in ops and never branch on data, so one rule does three jobs. On floats it
gives gradients. On Values it gives a graph, which can be differentiated again, or printed.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from autograd import floats

if TYPE_CHECKING:
    from autograd.value import Value

Partials = Callable[..., Sequence[Any]]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Op:
    """A differentiable function of numbers.

    `partials(out, *inputs)` returns one derivative for each input. Where that rule is written
    for accuracy, `textbook` is the form to show. A `gate` only lets gradients through or stops
    them: where its derivative is 0, nothing passes, not even an inf.
    """

    name: str
    forward: Callable[..., float]
    partials: Partials
    _: KW_ONLY
    textbook: Partials | None = None
    gate: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and callable(self.forward) and callable(self.partials)):
            raise TypeError("an Op takes a name, a forward function and a partials function")
        if getattr(self.partials, "__module__", None) != __name__:  # the table below is tested
            object.__setattr__(self, "partials", partial(_guarded, self.name, self.partials))

    @overload
    def __call__(self, *operands: float) -> float: ...
    @overload
    def __call__(self, first: Value, /, *others: Value | float) -> Value: ...
    @overload
    def __call__(self, *operands: Any) -> Any: ...
    def __call__(self, *operands: Any) -> Any:
        """Give a float for floats, record a node for Values, and map over arrays."""
        for operand in operands:
            if type(operand) is not float:
                break
        else:  # all floats, as in every backward pass
            return self.evaluate(operands)
        if np.ndarray in map(type, operands):
            return _over_arrays(self, operands)
        for operand in operands:
            if hasattr(operand, "_record"):
                return operand._record(self, operands)
        return self.evaluate([floats.real(operand) for operand in operands])

    def evaluate(self, operands: Sequence[float]) -> float:
        """Run the forward function. Outside its domain, name the op and the operands."""
        try:
            return float(self.forward(*operands))
        except OverflowError:
            raise OverflowError(f"{self._written(operands)} overflows") from None
        except ZeroDivisionError:
            raise ZeroDivisionError(f"{self._written(operands)} divides by zero") from None
        except ValueError as error:
            raise ValueError(f"{self._written(operands)} has no real value") from error

    def _written(self, operands: Sequence[float]) -> str:
        if self.name in ("/", "**"):
            return f" {self.name} ".join(f"({x:g})" if x < 0 else f"{x:g}" for x in operands)
        return f"{self.name}({', '.join(f'{x:g}' for x in operands)})"

    def __repr__(self) -> str:
        return f"Op({self.name!r})"

    def __reduce__(self) -> str | tuple[Any, ...]:
        """Pickle an op of this table by its name here, because lambdas cannot be pickled."""
        for name, known in globals().items():
            if known is self:
                return name
        rebuild = partial(Op, textbook=self.textbook, gate=self.gate)
        return rebuild, (self.name, self.forward, self.partials)


def _guarded(name: str, partials: Partials, out: Any, *inputs: Any) -> Sequence[Any]:
    """Hold a user's rule to what the table's rules promise: one number an input, and no error."""
    try:
        found = partials(out, *inputs)
    except (ArithmeticError, ValueError):  # the derivative has no value here
        return [math.nan] * len(inputs)
    if not isinstance(found, (tuple, list)) or len(found) != len(inputs):
        raise TypeError(f"the partials of {name} must be a tuple of {len(inputs)}, got {found!r}")
    return found


def _over_arrays(op: Op, operands: Sequence[Any]) -> Any:
    results = np.frompyfunc(op, len(operands), 1)(*operands)
    return np.array(results.tolist()) if isinstance(results, np.ndarray) else results


add = Op("+", operator.add, lambda out, a, b: (1.0, 1.0))
sub = Op("-", operator.sub, lambda out, a, b: (1.0, -1.0))
mul = Op("*", operator.mul, lambda out, a, b: (b, a))
div = Op("/", operator.truediv, lambda out, a, b: (1 / b, -out / b))
neg = Op("neg", operator.neg, lambda out, x: (-1.0,))
linear = Op("linear", float, lambda out, x: (1.0,))
exp = Op("exp", floats.exp, lambda out, x: (out,))
log = Op("log", math.log, lambda out, x: (1 / x,))
sin = Op("sin", math.sin, lambda out, x: (cos(x),))
cos: Op = Op("cos", math.cos, lambda out, x: (-sin(x),))
softplus = Op("softplus", floats.softplus, lambda out, x: (sigmoid(x),))
absolute = Op("abs", abs, lambda out, x: (sign(x),))

relu = Op("relu", floats.relu, lambda out, x: (positive(x),), gate=True)
step = Op("step", floats.step, lambda out, x: (0.0,), gate=True)
maximum = Op("max", floats.maximum, lambda out, a, b: (wins(a, b), wins(b, a)), gate=True)
minimum = Op("min", floats.minimum, lambda out, a, b: (wins(b, a), wins(a, b)), gate=True)

# 1 - out rounds to 0 beyond x = 37; sigmoid(-x) keeps the tail.
sigmoid: Op = Op(
    "sigmoid",
    floats.sigmoid,
    lambda out, x: (out * sigmoid(-x),),
    textbook=lambda out, x: (out * (1 - out),),
)
tanh = Op(
    "tanh",
    math.tanh,
    lambda out, x: (4 * sigmoid(2 * x) * sigmoid(-2 * x),),
    textbook=lambda out, x: (1 - out**2,),
)

# The textbook forms of these two would raise at 0 or below, where the forward pass worked.
sqrt = Op(
    "sqrt",
    math.sqrt,
    lambda out, x: (monomial(0.5, x, -0.5),),
    textbook=lambda out, x: (1 / (2 * out),),
)
power = Op(
    "**",
    floats.power,
    lambda out, a, b: (monomial(b, a, b - 1), times_log(out, a)),
    textbook=lambda out, a, b: (b * a ** (b - 1), out * log(a)),
)


def _swap_halves(out: Any, *operands: Any) -> tuple[Any, ...]:
    """A weight's derivative is its input, an input's is its weight, and a bias's is 1."""
    n, has_bias = divmod(len(operands), 2)
    return operands[n : 2 * n] + operands[:n] + (1.0,) * has_bias


weighted_sum = Op("dot", floats.weighted_sum, _swap_halves)

# Ops that only the rules above use.
positive: Op = Op("positive", floats.positive, lambda out, x: (0.0,), gate=True)
sign: Op = Op("sign", floats.sign, lambda out, x: (0.0,), gate=True)
wins: Op = Op("wins", floats.wins, lambda out, a, b: (0.0, 0.0), gate=True)
monomial: Op = Op(
    "monomial",
    floats.monomial,
    lambda out, c, a, b: (monomial(1.0, a, b), monomial(c * b, a, b - 1), times_log(out, a)),
)
times_log: Op = Op(
    "times_log", floats.times_log, lambda out, c, a: (times_log(1.0, a), monomial(c, a, -1.0))
)


def dot(ws: Iterable[Value | float], xs: Iterable[Value | float]) -> Any:
    """w₁x₁ + … + wₙxₙ, as one node."""
    ws, xs = tuple(ws), tuple(xs)
    if len(ws) != len(xs):
        raise ValueError(f"dot needs as many weights as inputs, got {len(ws)} and {len(xs)}")
    return weighted_sum(*ws, *xs)
