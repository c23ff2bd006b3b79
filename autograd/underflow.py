"""Telling a true zero from a number that was too small for a float."""

import math
import sys
from collections.abc import Sequence

from autograd import ops

SMALLEST = sys.float_info.min  # below this, a float loses digits

# With operands that are finite and not 0, these have a value, or a slope, that is not 0 either.
_NEVER_ZERO = {ops.mul, ops.div, ops.power, ops.exp, ops.sigmoid, ops.softplus, ops.gelu}
_NEVER_FLAT = _NEVER_ZERO - {ops.mul} | {ops.tanh, ops.atan, ops.expm1, ops.logaddexp}


def value_underflowed(op: object, out: float, operands: Sequence[float]) -> bool:
    return abs(out) < SMALLEST and op in _NEVER_ZERO and _ordinary(operands)


def slope_underflowed(op: object, local: float, operands: Sequence[float]) -> bool:
    if op is ops.power and operands[0] == 1:  # 1ᵇ is flat in b
        return False
    return abs(local) < SMALLEST and op in _NEVER_FLAT and _ordinary(operands)


def product_underflowed(upstream: float, local: float) -> bool:
    return value_underflowed(ops.mul, upstream * local, (upstream, local))


def _ordinary(operands: Sequence[float]) -> bool:
    return all(x != 0 and math.isfinite(x) for x in operands)
