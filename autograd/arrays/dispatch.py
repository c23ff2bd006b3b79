"""Which of NumPy's functions run on an array of Values, and how. Any other is refused by name."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from autograd.arrays import products
from autograd.arrays.comparisons import COMPARISONS
from autograd.arrays.composites import COMPOSITES
from autograd.arrays.entries import entries_of
from autograd.arrays.reductions import REDUCTIONS
from autograd.arrays.values import HANDLERS, as_array, computed, flat_options, moved
from autograd.ufuncs import UFUNCS

Function = Callable[..., Any]

MOVES = {
    np.transpose,
    np.reshape,
    np.diag,
    np.diagonal,
    np.squeeze,
    np.swapaxes,
    np.expand_dims,
    np.take,
    np.repeat,
    np.tile,
    np.broadcast_to,
}


@cache
def _parameters(function: Function) -> list[str]:
    return list(inspect.signature(function).parameters)


def run_function(function: Function, args: Any, options: Any) -> Any:
    if function in (np.shape, np.size, np.ndim):
        return function(np.asarray(args[0]), *args[1:], **options)
    if function in (np.concatenate, np.stack, np.hstack, np.vstack):
        found = function([entries_of(x) for x in args[0]], *args[1:], **options)
        return moved(function, found, args[0], dict(zip(["axis"], args[1:])) | options)
    if function is np.where:
        found = np.where(args[0], *map(entries_of, args[1:]))
        return moved(function, found, args[1:], {"condition": args[0]})
    if function is np.dot:
        return np.matmul(*args)
    if function is np.outer:
        return computed(np.outer, products.outer, args)
    x, options = args[0], dict(zip(_parameters(function)[1:], args[1:])) | options
    if function is np.ravel:
        return moved(np.reshape, np.ravel(entries_of(x)), [x], flat_options(x))
    if function in MOVES:
        return moved(function, function(entries_of(x), **options), [x], options)
    if function in REDUCTIONS:
        return computed(function, partial(REDUCTIONS[function], **options), [x], options)
    if function in COMPARISONS:
        return COMPARISONS[function](entries_of(x), **options)
    if function in COMPOSITES:
        return COMPOSITES[function](as_array(x), **options)
    raise TypeError(f"np.{function.__name__} is not supported on an array of Values")


def run_ufunc(ufunc: np.ufunc, method: str, operands: Any, options: Any) -> Any:
    if "out" in options:
        (out,) = options.pop("out")
        out[...] = run_ufunc(ufunc, method, operands, options)
        return out
    if method == "__call__" and not options:
        if ufunc is np.matmul:
            return computed(np.matmul, products.matmul, operands)
        if ufunc in COMPARISONS:
            return COMPARISONS[ufunc](*map(entries_of, operands))
        if ufunc in UFUNCS:
            return UFUNCS[ufunc](*operands)
    raise TypeError(f"np.{ufunc.__name__} is not supported on an array of Values")


HANDLERS.update(function=run_function, ufunc=run_ufunc)
