"""Cells as numbers, written with a decimal point or a decimal comma."""

import math
import re
import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from autograd.wording.text import quoted
from nn.architecture import Array
from nn.data.tables import Table

_FRACTION = re.compile(r"[-+−]?\d*[.,]\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_NO_SEPARATORS = "save the numbers without thousands separators"


def decimal_mark(table: Table, names: Sequence[str]) -> str:
    """A comma if these columns have numbers with one, or else a point.

    Semicolons go with decimal commas and with points for thousands, so they shift the doubt.
    """
    semicolons = table.separator == ";"
    for mark in ",." if semicolons else ",":
        doubt = None
        for name, row, cell in _fractions(table, names, mark):
            if not _THOUSANDS.fullmatch(cell):
                return mark
            doubt = doubt or table.error(
                row, name, f"{quoted(cell)} could be a decimal or thousands"
            )
        if doubt and not semicolons:
            raise ValueError(f"{doubt}: pass --decimal-comma, or {_NO_SEPARATORS}")
        if doubt:
            warnings.warn(
                f"{doubt}. It is read as a decimal; if it is not, {_NO_SEPARATORS}", stacklevel=1
            )
            return mark
    return "."


def _fractions(table: Table, names: Sequence[str], mark: str) -> Iterator[tuple[str, int, str]]:
    for name in names:
        for row, cell in enumerate(table.cells(name)):
            if mark in cell and _FRACTION.fullmatch(cell):
                yield name, row, cell


def as_number(cell: str, mark: str) -> float:
    """The cell's number, or nan if it has none."""
    if "_" in cell or (mark == "," and "." in cell):
        return math.nan
    try:
        return float(cell.replace(mark, ".").replace("−", "-"))
    except ValueError:
        return math.nan


def parsed(table: Table, name: str, mark: str) -> Array:
    return np.array([as_number(cell, mark) for cell in table.cells(name)])


def numbers(table: Table, name: str, mark: str, advice: str = "") -> Array:
    """A column in which every cell must be a finite number."""
    column = parsed(table, name, mark)
    if len(bad := np.flatnonzero(~np.isfinite(column))):
        cell = table.cells(name)[bad[0]]
        cause = f"{quoted(cell)} is not a number"
        if mark == "," and "." in cell:
            cause += " in a file with decimal commas: use one decimal mark, and none for thousands"
        elif len(bad) > len(column) / 2:
            cause += advice
        raise table.error(bad[0], name, cause)
    return column
