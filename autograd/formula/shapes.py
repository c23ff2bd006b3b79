"""The shape that each operation gives, and what is said when its operands do not fit."""

from collections.abc import Callable
from typing import Any

from autograd.algebra.terms import SCALAR, Shape


class Misfit(ValueError):
    """Shapes that an operation cannot take."""


def shape_of(x: Any) -> Shape:
    return getattr(x, "shape", SCALAR) or SCALAR


def written(shape: Shape) -> str:
    return f"{shape[0]}×{shape[1]}"


def transposed(shape: Shape) -> Shape:
    return shape[1], shape[0]


def repeats_to(small: Shape, large: Shape) -> bool:
    """Whether it is the same shape, or a number, a column or a row that can be repeated to it."""
    return small[0] in (1, large[0]) and small[1] in (1, large[1])


def fit_entrywise(a: Shape, b: Shape) -> bool:
    return repeats_to(a, b) or repeats_to(b, a)


def fit_as_product(a: Shape, b: Shape) -> bool:
    return a[1] == b[0]


def entrywise(name: str, a: Shape, b: Shape = SCALAR) -> Shape:
    if b == SCALAR:
        return a
    if fit_entrywise(a, b):
        return max(a[0], b[0]), max(a[1], b[1])
    cause = f"{name} goes entry by entry, and cannot take a {written(a)} with a {written(b)}"
    if 1 in (a[0], b[0]) and 1 in (a[1], b[1]):
        cause += ", a column with a row"
    advice = _transposing(a, b, fit_entrywise)
    if name == "*" and fit_as_product(a, b):
        advice += "; for the matrix product, write @"
    raise Misfit(cause + advice)


def product(a: Shape, b: Shape) -> Shape:
    if fit_as_product(a, b):
        return a[0], b[1]
    advice = _transposing(a, b, fit_as_product)
    if fit_as_product(b, a):
        advice += "; the other order would fit"
    if a == b or SCALAR in (a, b):
        advice += "; to multiply entry by entry, write *"
    raise Misfit(
        f"@ cannot multiply a {written(a)} by a {written(b)}: "
        f"the inner sizes, {a[1]} and {b[0]}, differ{advice}"
    )


def side_by_side(a: Shape, b: Shape) -> Shape:
    if SCALAR in (a, b):
        return entrywise("*", a, b)
    if a == b:
        raise Misfit(
            f"a {written(a)} and a {written(b)} stand side by side, or have a dot between: "
            "write * to multiply entry by entry, or @ for the matrix product"
        )
    return product(a, b)


def whichever_fits(a: Shape, b: Shape) -> Shape:
    is_entrywise = fit_entrywise(a, b) and not fit_as_product(a, b)
    return entrywise("*", a, b) if is_entrywise else product(a, b)


def reduced(axis: int | None, a: Shape) -> Shape:
    return SCALAR if axis is None else (1, a[1]) if axis == 0 else (a[0], 1)


def trace(a: Shape) -> Shape:
    if a[0] != a[1]:
        raise Misfit(f"tr takes a square matrix, got a {written(a)}")
    return SCALAR


def diagonal(a: Shape) -> Shape:
    if 1 in a:
        return max(a), max(a)
    if a[0] != a[1]:
        raise Misfit(f"diag takes a column, a row or a square matrix, got a {written(a)}")
    return a[0], 1


def entry(index: tuple[int, ...], a: Shape) -> Shape:
    if len(index) == 1 and 1 not in a:
        raise Misfit(f"an entry of a {written(a)} needs a row and a column, as in [1,2]")
    if not all(1 <= i <= size for i, size in zip(index, a if len(index) == 2 else [max(a)])):
        typed = ",".join(map(str, index))
        raise Misfit(f"a {written(a)} has no entry [{typed}]: entries are counted from 1")
    return SCALAR


def listed(layout: Shape, *entries: Shape) -> Shape:
    if len(entries) == 1:  # square brackets that only group
        return entries[0]
    for shape in entries:
        if shape != SCALAR:
            raise Misfit(f"the entries of a list are numbers, got a {written(shape)}")
    return layout


def _transposing(a: Shape, b: Shape, fit: Callable[[Shape, Shape], bool]) -> str:
    sides = [
        side
        for side, pair in (("left", (transposed(a), b)), ("right", (a, transposed(b))))
        if fit(*pair)
    ]
    if sides:
        return f"; a transpose of the {' or the '.join(sides)} side would fit"
    return "; a transpose of both sides would fit" if fit(transposed(a), transposed(b)) else ""
