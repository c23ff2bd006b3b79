"""The functions of one number as methods: `x.exp()` is `exp(x)`."""

from typing import Any, Self

from autograd import ops
from autograd.op import Op


class Methods:
    """Part of Value. On a plain array of Values, `np.exp` calls each entry's `exp`."""

    __slots__ = ()

    def _unary(self, op: Op) -> Self:
        raise NotImplementedError

    def exp(self) -> Self:
        return self._unary(ops.exp)

    def log(self) -> Self:
        return self._unary(ops.log)

    def sqrt(self) -> Self:
        return self._unary(ops.sqrt)

    def sin(self) -> Self:
        return self._unary(ops.sin)

    def cos(self) -> Self:
        return self._unary(ops.cos)

    def tan(self) -> Self:
        return self._unary(ops.tan)

    def atan(self) -> Self:
        return self._unary(ops.atan)

    def sinh(self) -> Self:
        return self._unary(ops.sinh)

    def cosh(self) -> Self:
        return self._unary(ops.cosh)

    def tanh(self) -> Self:
        return self._unary(ops.tanh)

    def log1p(self) -> Self:
        return self._unary(ops.log1p)

    def expm1(self) -> Self:
        return self._unary(ops.expm1)

    def log2(self) -> Self:
        return self._unary(ops.log2)

    def log10(self) -> Self:
        return self._unary(ops.log10)

    def relu(self) -> Self:
        return self._unary(ops.relu)

    def leaky_relu(self) -> Self:
        return self._unary(ops.leaky_relu)

    def gelu(self) -> Self:
        return self._unary(ops.gelu)

    def step(self) -> Self:
        return self._unary(ops.step)

    def sigmoid(self) -> Self:
        return self._unary(ops.sigmoid)

    def softplus(self) -> Self:
        return self._unary(ops.softplus)

    def arcsin(self) -> Self:
        return self._unary(ops.asin)

    def arccos(self) -> Self:
        return self._unary(ops.acos)

    arctan = atan

    def clip(self, min: Any = None, max: Any = None, out: None = None) -> Any:
        """What `np.clip` calls. Without it NumPy would compare, and might return a plain bound."""
        above = self if min is None else ops.maximum(self, min)
        return above if max is None else ops.minimum(above, max)

    def sum(self, *axis: object, **options: object) -> Self:
        """`x @ x` is a Value where NumPy gives a scalar, and NumPy's scalars have these methods."""
        return self

    mean = squeeze = item = sum
