"""NumPy's functions that are short formulas in other ones. Each part is remembered as itself."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograd.arrays.entries import Axis


def var(a: Any, axis: Axis = None, ddof: float = 0, keepdims: bool = False) -> Any:
    centre = np.mean(a, axis, keepdims=True)
    squares = (a - centre) ** 2
    if not ddof:
        return np.mean(squares, axis, keepdims=keepdims)
    return np.sum(squares, axis, keepdims=keepdims) / max(a.size / centre.size - ddof, 0)


def std(a: Any, axis: Axis = None, ddof: float = 0, keepdims: bool = False) -> Any:
    return var(a, axis, ddof, keepdims) ** 0.5


def clip(a: Any, a_min: Any = None, a_max: Any = None, min: Any = None, max: Any = None) -> Any:
    for bound, limit in (
        (np.maximum, a_min),
        (np.maximum, min),
        (np.minimum, a_max),
        (np.minimum, max),
    ):
        if limit is not None:
            a = bound(a, limit)
    return a


COMPOSITES: dict[Callable[..., Any], Callable[..., Any]] = {
    np.var: var,
    np.std: std,
    np.clip: clip,
}
