"""Cells as numbers, written with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Sequence

import numpy as np

from autograd.text import quoted
from nn.architecture import Array
from nn.tables import Table

_COMMA_NUMBER = re.compile(r"[-+−]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")


def decimal_mark(table: Table, names: Sequence[str]) -> str:
    """A comma if these columns have numbers that can mean nothing else, or else a point."""
    doubtful = None
    for name in names:
        for row, cell in enumerate(table.cells(name)):
            if "," in cell and _COMMA_NUMBER.fullmatch(cell):
                if table.separator == ";" or not _THOUSANDS.fullmatch(cell):
                    return ","
                doubtful = doubtful or table.error(
                    row,
                    name,
                    f"{quoted(cell)} could be a decimal or thousands: "
                    "pass --decimal-comma, or save the numbers without thousands separators",
                )
    if doubtful:
        raise doubtful
    return "."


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
