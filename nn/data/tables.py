"""Reading users' tables. The `csv` module does the parsing; this finds the header and the columns.

The caller always knows a column that it needs. So nothing is guessed from the look of the file:
the header is the row that names that column, under the separator that makes it do so.
"""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from autograd.wording.text import counted, decoded, quoted, suggestion
from nn.atomic import PathLike

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 50
MOST_BYTES = 500_000_000


@dataclass(frozen=True)
class Table:
    path: str
    names: list[str]
    columns: list[list[str]]
    lines: list[int]  # each row's line in the file
    separator: str
    titles: int  # the rows above the header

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
            raise _no_column(self.path, name, self.names)
        if len(found) > 1:
            raise ValueError(f"{self.path} has {len(found)} columns named {quoted(name)}")
        return found[0]

    def cells(self, name: str) -> list[str]:
        cells = self.columns[self.index(name)]
        if "" in cells:
            advice = "fill it or remove the row" if any(cells) else "so is its whole column"
            raise self.error(cells.index(""), name, f"the cell is empty: {advice}")
        return cells

    def error(self, row: int, name: str, cause: str) -> ValueError:
        return ValueError(f"{self.path}, line {self.lines[row]}, column {quoted(name)}: {cause}")


def read_table(path: PathLike, wanted: Sequence[str]) -> Table:
    """Read the table whose header names some of the wanted columns. Empty rows are passed over."""
    if Path(path).stat().st_size > MOST_BYTES:
        raise ValueError(f"{path} is larger than {MOST_BYTES:,} bytes, the limit")
    text = decoded(Path(path).read_bytes(), path)
    separator, titles = _find_header(str(path), text, wanted)
    rows = islice(_rows(str(path), text, separator, strict=True), titles, None)
    names = [unicodedata.normalize("NFC", name.strip()) for name in next(rows)[1]]
    width = max(i for i, name in enumerate(names, 1) if name)
    lines: list[int] = []
    columns: list[list[str]] = [[] for _ in range(width)]
    for line, row in rows:
        if len(row) < width or "".join(row[width:]).strip():
            raise ValueError(
                f"{path}, line {line}: this row has {counted(len(row), 'cell')}, "
                f"but the header names {counted(width, 'column')}"
            )
        lines.append(line)
        for column, cell in zip(columns, row):
            column.append(cell.strip())
    if not lines:
        raise ValueError(f"{path} has a header but no rows")
    # A column with no name is a spacer if it is empty. If not, it goes by its number.
    names = [name or f"#{i}" * any(cells) for i, (name, cells) in enumerate(zip(names, columns), 1)]
    return Table(str(path), names, columns, lines, separator, titles)


def _rows(path: str, text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(f"{path}, line {line}: {error}; check its quotes") from None


def _find_header(path: str, text: str, wanted: Sequence[str]) -> tuple[str, int]:
    """Of the first rows, the one with most wanted names, and then with most cells."""
    keys = set(map(name_key, wanted))
    candidates = [
        ((len(keys.intersection(map(name_key, row))), sum(map(bool, row)), -titles), separator, row)
        for separator in SEPARATORS
        for titles, (_, row) in enumerate(
            islice(_rows(path, text[:2_000_000], separator, strict=False), MOST_TITLE_ROWS + 1)
        )
    ]
    if not candidates:
        raise ValueError(f"{path} is empty")
    (matches, _, rank), separator, row = max(candidates, key=lambda candidate: candidate[0])
    if not matches:
        raise _no_column(path, wanted[0], [name.strip() for name in row])
    return separator, -rank


def name_key(name: str) -> str:
    """What is left of a name without its case, its spacing and full-width forms."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()


def _no_column(path: str, name: str, names: Sequence[str]) -> ValueError:
    return ValueError(f"{path} has no column {quoted(name)}{suggestion(name, filter(None, names))}")
