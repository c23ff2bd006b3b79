"""Calling the user's functions, on floats or on Values, always with copies."""

import inspect
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

import numpy as np

from autograd.check.report import Array
from autograd.floats import real
from autograd.value import Value

Point = dict[str, Array]  # float64; a scalar has shape ()
Function = Callable[..., Any]

MOST_PRODUCTS = 1_000_000


def as_floats(numbers: Any, what: str) -> Array:
    """A float64 copy of numbers or Values."""
    try:
        array = np.array(numbers)
        if array.dtype.kind in "biuf":
            return array.astype(np.float64)
        entries = [x.data if isinstance(x, Value) else real(x) for x in array.flat]
    except (TypeError, ValueError) as error:
        raise TypeError(f"{what} must be a number or an array of numbers: {error}") from None
    return np.array(entries).reshape(array.shape)


def as_values(point: Point) -> Point:
    """The point as object arrays of Values."""
    products = count()

    def meter() -> None:
        if next(products) > MOST_PRODUCTS:
            raise MemoryError(f"it multiplies its inputs more than {MOST_PRODUCTS:,} times")

    class Input(Value):
        """Counts its products, because one `W @ X` can ask for more nodes than memory holds."""

        __slots__ = ()

        def __mul__(self, other: Any) -> Value:
            meter()
            return super().__mul__(other)

        def __rmul__(self, other: Any) -> Value:
            meter()
            return super().__rmul__(other)

    return {
        name: np.array([Input(x, label=name) for x in array.flat], object).reshape(array.shape)
        for name, array in point.items()
    }


def call(f: Function, point: Point) -> Any:
    return f(**{name: array.copy()[()] for name, array in point.items()})


def taking_floats(f: Function, point: Point) -> Callable[[Point], Any]:
    """f as a function of a point. One that is written with `x.tanh()` is given Values."""
    try:
        call(f, point)
    except (AttributeError, TypeError) as on_floats:
        try:
            call(f, as_values(point))
        except Exception:
            raise on_floats from None
        return lambda other: call(f, as_values(other))
    return lambda other: call(f, other)


def one_number(result: Any) -> Any:
    """The number or Value that f returned, perhaps inside an array."""
    if np.size(result) != 1:
        raise ValueError(f"f must return one number, got shape {np.shape(result)}: sum it first")
    return np.asarray(result).flat[0]


def arrays_seen_by(f: Function) -> dict[str, Array]:
    """The arrays that f uses without being given them."""
    if not inspect.isfunction(f):
        return {}
    seen = inspect.getclosurevars(f)
    return {
        n: x for n, x in {**seen.globals, **seen.nonlocals}.items() if isinstance(x, np.ndarray)
    }


def dimensions(f: Function, point: Mapping[str, Array]) -> dict[int, str]:
    """The lengths of the arrays that f is given or can see, each with a place where it occurs."""
    found: dict[int, str] = {}
    for name, array in {**arrays_seen_by(f), **point}.items():
        found.setdefault(array.size, f"{name}.size")
        found |= {length: f"{name}.shape[{axis}]" for axis, length in enumerate(array.shape)}
    return found
