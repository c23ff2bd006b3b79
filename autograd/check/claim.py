"""The user's formula at a point, and how much rounding error it may carry."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from autograd.check.calls import Function, Point, arrays_seen_by, as_floats, as_values, call
from autograd.check.report import Array
from autograd.check.truth.differences import EPS
from autograd.check.truth.reference import Reference
from autograd.check.truth.rounding import rounding_bound
from autograd.wording.text import quoted, suggestion


def by_name(result: Any, point: Point) -> dict[str, Any]:
    """What the formula returned, as a dict. With one input, the gradient alone will do."""
    if not isinstance(result, Mapping) and len(point) == 1:
        result = dict.fromkeys(point, result)
    if not isinstance(result, Mapping) or not result:
        raise TypeError(
            f"the formula must return gradients by name, such as {{{next(iter(point))!r}: ...}}, "
            f"got {type(result).__name__ if result != {} else 'an empty dict'}"
        )
    for name in map(str, result):
        if name not in point:
            raise ValueError(
                f"the formula claims {quoted(name)}, which is not in `at`{suggestion(name, point)}"
            )
    return dict(result)


def claims(result: Any, point: Point) -> Point:
    return {n: as_floats(x, f"the gradient of {n}") for n, x in by_name(result, point).items()}


def claim_rounding(
    formula: Function, on_floats: Callable[[Point], Any], at: Reference, name: str
) -> Array:
    point = at.point
    raw = by_name(on_floats(point), point)[name]
    claimed = as_floats(raw, name)
    kinds = {np.asarray(raw).dtype, *(array.dtype for array in arrays_seen_by(formula).values())}
    coarse = [float(np.finfo(kind).eps) for kind in kinds if kind in (np.float32, np.float16)]
    floor = 4 * max(coarse, default=0.0) * np.abs(claimed).max()
    try:
        return floor + rounding_bound(by_name(call(formula, as_values(point)), point)[name])
    except Exception:
        pass
    # The formula only takes floats. Shake the last digits of its inputs, and allow besides for a
    # difference of two numbers of the size of f.
    generator = np.random.default_rng(0)
    shaken = {
        n: np.asarray(x * (1 + 16 * EPS * generator.uniform(-1, 1, x.shape)))
        for n, x in point.items()
    }
    moved = np.abs(claims(on_floats(shaken), point)[name] - claimed).max()
    return np.asarray(
        floor + moved + 16 * EPS * abs(at.value) / max(1.0, np.abs(point[name]).max())
    )
