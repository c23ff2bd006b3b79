"""A user's table, as named columns of text."""

import unicodedata
import warnings
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, islice

from autograd.wording.text import counted, quoted
from nn.atomic import PathLike
from nn.data.header import find_header, name_key, no_column
from nn.data.rows import read_content, split_rows

MOST_ROWS = 20_000_000
BLOCK = 50_000  # the cells that are held as strings of their own at one time


class Column:
    """Cells, joined in blocks: a string for each would take ten times the size of the file."""

    JOINT = "\r"  # in no cell, because line ends are read as \n

    def __init__(self, cells: Iterable[str] = ()) -> None:
        self.blocks: list[str] = []
        remaining = iter(cells)
        while block := list(islice(remaining, BLOCK)):
            self.extend(block)

    def extend(self, cells: Sequence[str]) -> None:
        self.blocks.append(self.JOINT.join(cells))

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block.split(self.JOINT) for block in self.blocks)

    def at(self, row: int) -> str:
        return next(islice(self, row, None))

    def holds(self, character: str) -> bool:
        return any(character in block for block in self.blocks)


@dataclass(frozen=True)
class Table:
    path: str
    names: list[str]
    columns: list[Column]
    lines: Sequence[int]  # each row's line in the file
    separator: str

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for i, name in enumerate(self.names):
            found[name_key(name)].append(i)
        return found

    def index(self, name: str) -> int:
        """A column by its name, or else by its name in another case or spacing."""
        alike = self._by_key.get(name_key(name), [])
        found = [i for i in alike if self.names[i] == name] or alike
        if not found:
            raise no_column(self.path, name, self.names)
        if len(found) > 1:
            raise ValueError(f"{self.path} has {len(found)} columns named {quoted(name)}")
        return found[0]

    def column(self, name: str) -> Column:
        return self.columns[self.index(name)]

    def only(self, kept: Sequence[bool]) -> "Table":
        """The table of the rows that are marked True."""
        columns = [Column(compress(column, kept)) for column in self.columns]
        return replace(self, columns=columns, lines=array("I", compress(self.lines, kept)))

    def empty_lines_within(self) -> int:
        """Between the first row and the last. A quoted cell may have line breaks of its own."""
        breaks = sum(block.count("\n") for column in self.columns for block in column.blocks)
        return max(0, self.lines[-1] - self.lines[0] + 1 - len(self) - breaks)

    def error(self, row: int, name: str, cause: str) -> ValueError:
        return ValueError(f"{self.path}, line {self.lines[row]}, column {quoted(name)}: {cause}")

    def note(self, message: str) -> None:
        warnings.warn(f"{self.path}: {message}", stacklevel=1)


def read_table(file: PathLike, wanted: Sequence[str]) -> Table:
    """Read the table whose header names some of the wanted columns. Empty rows are passed over."""
    path = str(file)
    content = read_content(path)
    header = find_header(path, content, wanted)
    rows = islice(split_rows(path, content, header.separator), header.titles, None)
    names = [unicodedata.normalize("NFC", name) for name in next(rows)[1]]
    width = max(i for i, name in enumerate(names, 1) if name)
    lines, columns = _columns(path, rows, width)
    # A column with no name is a spacer if it is empty. If not, it goes by its number.
    names = [
        name or (f"#{i}" if any(column) else "")
        for i, (name, column) in enumerate(zip(names, columns), 1)
    ]
    table = Table(path, names, columns, lines, header.separator)
    if header.titles:
        table.note(f"passed over {counted(header.titles, 'row')} above the header")
    return table


def _columns(
    path: str, rows: Iterator[tuple[int, list[str]]], width: int
) -> tuple[Sequence[int], list[Column]]:
    lines, columns = array("I"), [Column() for _ in range(width)]
    while block := list(islice(rows, max(32, BLOCK // width))):
        for line, cells in block:
            if len(cells) < width or any(cells[width:]):
                raise ValueError(
                    f"{path}, line {line}: this row has {counted(len(cells), 'cell')}, "
                    f"but the header names {counted(width, 'column')}"
                )
            lines.append(line)
        if len(lines) > MOST_ROWS:
            raise ValueError(f"{path} has more than {MOST_ROWS:,} rows, the limit")
        for column, part in zip(columns, zip(*(cells for _, cells in block))):
            column.extend(part)
    if not lines:
        raise ValueError(f"{path} has a header but no rows")
    return lines, columns
