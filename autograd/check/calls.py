"""Calling the user's functions, and reading what they return or raise."""

import inspect
import sysconfig
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from autograd.check import causes
from autograd.check.agreement import Array
from autograd.check.report import Cause
from autograd.floats import real
from autograd.value import Value

Point = dict[str, Array]  # float64; a scalar has shape ()
Function = Callable[..., Any]

_LIBRARIES = [
    *(Path(__file__).parents[2] / package for package in ("autograd", "nn")),
    Path(np.__file__).parent,
    Path(sysconfig.get_path("stdlib")),
]


def is_tensor(x: Any) -> bool:
    """PyTorch's, known without importing it."""
    return hasattr(x, "detach") and hasattr(x, "new_tensor")


def as_numpy(numbers: Any) -> Array:
    return np.asarray(numbers.detach().cpu().numpy() if is_tensor(numbers) else numbers)


def as_floats(numbers: Any, what: str) -> Array:
    """A float64 copy of numbers or Values."""
    try:
        array = as_numpy(numbers)
        if array.dtype.kind in "biuf":
            return array.astype(np.float64)
        entries = [x.data if isinstance(x, Value) else real(x) for x in array.flat]
    except (TypeError, ValueError) as error:
        raise TypeError(f"{what} must be a number or an array of numbers: {error}") from None
    return np.array(entries).reshape(array.shape)


def one_number(result: Any) -> Any:
    """The number or Value that f returned, perhaps inside an array."""
    if isinstance(result, (float, Value)):
        return result
    if isinstance(result, tuple) and len(result) > 1:
        raise ValueError(
            "f must return one number, got a tuple: if it is (loss, gradients), give no formula"
        )
    if (array := as_numpy(result)).size != 1:
        raise ValueError(f"f must return one number, got shape {array.shape}: sum it first")
    return array.flat[0]


def caller(f: Function, names: Collection[str]) -> Callable[[Function, Mapping[str, Any]], Any]:
    """How to pass these inputs: by name, unless f takes none by name, as `np.tanh` does not."""
    try:
        parameters = inspect.signature(f).parameters.values()
    except ValueError:  # a function written in C
        in_order = True
    else:
        named = [p.name for p in parameters if p.kind not in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL)]
        takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
        first = next(iter(parameters), None)
        in_order = first is not None and first.kind in (first.POSITIONAL_ONLY, first.VAR_POSITIONAL)
        if len(names) == 1 and not takes_any and not set(names) & set(named):
            in_order = first is not None
    if in_order:
        return lambda function, arguments: function(*arguments.values())
    return lambda function, arguments: function(**arguments)


def raised(error: Exception, shapes: Mapping[str, object]) -> Cause:
    """The user's error, the line that raised it, and what that code was given."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not _is_library(frame.filename)]
    line, text = (theirs[-1].lineno, theirs[-1].line or "") if theirs else (None, "")
    return causes.raised(type(error).__name__, first_line(error), line, text, shapes)


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _is_library(filename: str) -> bool:
    file = Path(filename)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    is_compiled = file.suffix == ".pyx" or filename.startswith("<frozen ")
    return is_installed or is_compiled or any(map(file.is_relative_to, _LIBRARIES))


def arrays_seen_by(functions: Sequence[Function]) -> dict[str, Array]:
    """The arrays that these functions, or any that they call, use without being given them."""
    found: dict[str, Array] = {}
    reached = list(functions)
    for function in reached:  # it grows as helpers turn up
        for name, x in _variables_of(function):
            if isinstance(x, np.ndarray):
                found.setdefault(name, x)
            elif _is_users(x) and not any(x is known for known in reached):
                reached.append(x)
    return found


def _is_users(x: object) -> bool:
    if inspect.isfunction(x):
        return not _is_library(x.__code__.co_filename)
    return inspect.ismethod(x) or isinstance(x, partial)


def _variables_of(function: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(function, partial):
        yield from [("", function.func), *function.keywords.items()]
    elif inspect.ismethod(function):
        yield "", function.__func__
        attributes = getattr(function.__self__, "__dict__", {})
        yield from ((f"self.{name}", x) for name, x in attributes.items())
    elif inspect.isfunction(function):
        with suppress(ValueError):  # a variable of its closure that is not set yet
            seen = inspect.getclosurevars(function)
            yield from {**seen.globals, **seen.nonlocals}.items()


def dimensions(arrays: Mapping[str, Array]) -> dict[int, str]:
    """The lengths of these arrays, each with a place where it occurs."""
    found: dict[int, str] = {}
    for name, array in arrays.items():
        found.setdefault(array.size, f"{name}.size")
        found |= {length: f"{name}.shape[{axis}]" for axis, length in enumerate(array.shape)}
    return found
