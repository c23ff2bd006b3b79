"""What `x.data` and `x.grad` give: floats, which can be written back into the Values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograd.arrays.entries import Entries, holds_values


class Numbers(np.ndarray[Any, np.dtype[np.float64]]):
    """One attribute of each Value, as it was when it was read.

    A write such as `W.grad[0] = 0` goes on to the Values, where a plain copy would lose it.
    Whatever is computed from it is a plain array.
    """

    _values: Entries | None = None  # None in a copy, which is no longer tied to them
    _attribute = ""

    def _tied(self, view: Any, values: Entries | None) -> Any:
        if not isinstance(view, np.ndarray):
            return view
        if values is None or not np.may_share_memory(view, self):
            return np.asarray(view)
        view = view.view(Numbers)
        view._values, view._attribute = values, self._attribute
        return view

    def __getitem__(self, index: Any) -> Any:
        values = None if self._values is None else self._values[index]
        return self._tied(np.asarray(self)[index], values)

    def __setitem__(self, index: Any, numbers: Any) -> None:
        plain = np.asarray(self)
        plain[index] = numbers
        if self._values is not None:
            write(np.asarray(self._values[index]), self._attribute, plain[index])

    def fill(self, number: Any) -> None:
        self[...] = number

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        targets = options.get("out", ())
        if targets:
            options["out"] = tuple(map(_untied, targets))
        result = getattr(ufunc, method)(*map(_untied, operands), **options)
        for target in operands[:1] if method == "at" else targets:
            if isinstance(target, Numbers):
                target[...] = target
        return targets[0] if len(targets) == 1 else result

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _untied(x: Any) -> Any:
    return np.asarray(x) if isinstance(x, Numbers) else x


def read(values: Entries, attribute: str) -> NDArray[np.float64]:
    found = [getattr(value, attribute) for value in values.flat]
    numbers = np.array(found, dtype=float).reshape(values.shape).view(Numbers)
    numbers._values, numbers._attribute = values, attribute
    return numbers


def write(values: Entries, attribute: str, numbers: Any) -> None:
    if holds_values(numbers):
        raise TypeError(f".{attribute} takes plain numbers, got Values: write x.data to give those")
    spread = np.broadcast_to(np.asarray(numbers, dtype=float), values.shape)
    for value, number in zip(values.flat, spread.ravel().tolist()):
        setattr(value, attribute, number)
