"""From a table to samples: the kind of task, the held-out rows, and the scaling."""

import unicodedata
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autograd.wording.text import counted, listed, quoted, suggestion
from nn.architecture import Array
from nn.atomic import PathLike
from nn.data.cells import as_number, decimal_mark, numbers, parsed
from nn.data.tables import Table, name_key, read_table
from nn.schema import Schema

MOST_NUMBERED_CLASSES = 20  # a target with more whole numbers than this is a quantity
MOST_CLASSES = 1_000


@dataclass(frozen=True)
class Dataset:
    features: list[str]
    target: str
    classes: list[str] | None
    X: Array  # in the table's units
    y: Array  # class numbers, or numbers in the table's units

    def split(self, fraction: float, seed: int) -> tuple[Array, Array]:
        """The rows to train on and the rows to test on. Each class gives the same share."""
        order = np.random.default_rng(seed).permutation(len(self.y))
        groups = [order]
        if self.classes:
            groups = [order[self.y[order] == k] for k in range(len(self.classes))]
        held = np.zeros(len(order), bool)
        for rows in groups:
            held[rows[: min(round(fraction * len(rows)), len(rows) - 1)]] = True
        return order[~held[order]], order[held[order]]

    def schema(self, rows: Array) -> Schema:
        """Scaling that is measured on these rows alone, so the test rows cannot leak into it."""
        shift, scale = _scaling(self.X[rows])
        target = (0.0, 1.0) if self.classes else map(float, _scaling(self.y[rows]))
        return Schema(
            self.features, shift.tolist(), scale.tolist(), self.target, self.classes, *target
        )


def read_dataset(
    path: PathLike,
    target: str,
    *,
    task: str | None = None,
    ignore: Sequence[str] = (),
    decimal_comma: bool = False,
) -> Dataset:
    """Every column but the target and the ignored ones is a feature."""
    table = _opened(path, [target])
    left_out = set(map(table.index, [target, *ignore]))
    features = [name for i, name in enumerate(table.names) if name and i not in left_out]
    if not features:
        raise ValueError(f"{path} has no column to learn from besides {quoted(target)}")
    if unnamed := [name for i, name in enumerate(table.names, 1) if name == f"#{i}" in features]:
        raise ValueError(
            f"{path}: column {unnamed[0]} has no name: give it one, or pass --ignore '{unnamed[0]}'"
        )
    mark = "," if decimal_comma else decimal_mark(table, [*features, target])
    advice = "; to leave this column out, pass --ignore with its name"
    X = np.column_stack([numbers(table, name, mark, advice) for name in features])
    target = table.names[table.index(target)]
    if (task or _task(table, target, mark)) == "regression":
        return Dataset(features, target, None, X, numbers(table, target, mark))
    labels = _labels(table, target, mark)
    classes = _classes(table, target, labels)
    number_of = {name: k for k, name in enumerate(classes)}
    return Dataset(features, target, classes, X, np.array([number_of[name] for name in labels]))


def read_inputs(path: PathLike, schema: Schema, *, decimal_comma: bool = False) -> Array:
    """A model's features from another table, matched by name and scaled."""
    table = _opened(path, schema.features)
    mark = "," if decimal_comma else decimal_mark(table, schema.features)
    return schema.inputs(np.column_stack([numbers(table, n, mark) for n in schema.features]))


def read_sample(
    path: PathLike, schema: Schema, row: int, *, decimal_comma: bool = False
) -> tuple[Array, float]:
    """One row, counted from 1, as the network's input and target."""
    table = _opened(path, schema.features)
    if not 1 <= row <= len(table.lines):
        raise ValueError(f"{path} has {counted(len(table.lines), 'row')}, so there is no row {row}")
    mark = "," if decimal_comma else decimal_mark(table, [*schema.features, schema.target])
    x = schema.inputs([numbers(table, name, mark)[row - 1] for name in schema.features])
    if not schema.classes:
        return x, schema.targets(numbers(table, schema.target, mark))[row - 1]
    label = _labels(table, schema.target, mark)[row - 1]
    if label not in schema.classes:
        cause = f"the model has no class {quoted(label)}{suggestion(label, schema.classes)}"
        raise table.error(row - 1, schema.target, cause)
    return x, schema.classes.index(label)


def _opened(path: PathLike, wanted: Sequence[str]) -> Table:
    table = read_table(path, wanted)
    if table.titles:
        warnings.warn(
            f"{path}: passed over {counted(table.titles, 'row')} above the header", stacklevel=1
        )
    return table


def _task(table: Table, target: str, mark: str) -> str:
    """Text is a class, and so are a few whole numbers that repeat. Other numbers are quantities."""
    column = parsed(table, target, mark)
    if np.isfinite(column).mean() <= 0.5:
        cells = table.cells(target)
        if len(set(cells)) > max(MOST_NUMBERED_CLASSES, len(cells) / 2):  # such as prices with a $
            row = int(np.isfinite(column).argmin())
            cause = (
                f"{quoted(cells[row])} is not a number, and most rows have a value of their own: "
                "write plain numbers, or pass --task classification"
            )
            raise table.error(row, target, cause)
        return "classification"
    distinct = np.unique(numbers(table, target, mark))  # mostly numbers: the rest are mistakes
    few = len(distinct) <= min(MOST_NUMBERED_CLASSES, max(2, len(column) / 2))
    return "classification" if few and (distinct % 1 == 0).all() else "regression"


def _labels(table: Table, target: str, mark: str) -> list[str]:
    """Class names in one spelling: 1.0 and +1 are 1, and é is é however it is composed."""
    cells = table.cells(target)

    def spelling(cell: str) -> str:
        number = as_number(cell, mark)
        is_whole = number.is_integer() and (mark in cell or cell[0] == "+")
        return str(int(number)) if is_whole else unicodedata.normalize("NFC", cell)

    spellings = {cell: spelling(cell) for cell in set(cells)}
    return [spellings[cell] for cell in cells]


def _classes(table: Table, target: str, labels: list[str]) -> list[str]:
    rows = Counter(labels)
    if not 2 <= len(rows) <= MOST_CLASSES:
        raise ValueError(
            f"{table.path}: classifying needs 2 to {MOST_CLASSES:,} classes, "
            f"but {quoted(target)} has {counted(len(rows), 'distinct value')}"
        )
    if alone := [
        f"{quoted(n)} (line {table.lines[labels.index(n)]})" for n in rows if rows[n] == 1
    ]:
        warnings.warn(
            f"{table.path}: these classes have only one row: {listed(alone)}", stacklevel=1
        )
    folded = Counter(map(name_key, rows))
    if twins := [quoted(name) for name in rows if folded[name_key(name)] > 1]:
        warnings.warn(
            f"{table.path}: these classes differ only in case or spacing: {listed(twins)}",
            stacklevel=1,
        )
    numbered = all(name.isdecimal() for name in rows)
    return sorted(rows, key=lambda name: (len(name) * numbered, name))


def _scaling(columns: Array) -> tuple[Array, Array]:
    """The mean, and half the range. A column that never changes is only shifted.

    The standard deviation would blow up a column that is nearly always 0, like a border pixel.
    """
    with np.errstate(all="ignore"):
        reach = np.ptp(columns, axis=0) / 2
        return columns.mean(axis=0), np.where(reach > 0, reach, 1.0)
