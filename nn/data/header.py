"""Finding a table's header and its separator.

The caller always knows a column that it needs. So the header is the row that names that column,
under the separator that makes it do so. A title or a row of data may hold the name too: in a table
of mail, "spam" is both a column and a class.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from autograd.wording.text import quoted, suggestion
from nn.data.rows import split_rows

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 50
SEARCHED_BYTES = 2_000_000
SEARCHED_ROWS = 5_000  # for a header that is too far down, so that the message can say so

_DATUM = re.compile(r"[-+−]?[.,]?\d[\d.,]*(e[-+]?\d+)?|nan?|n/a|\?", re.IGNORECASE)


class Candidate(NamedTuple):
    separator: str
    titles: int  # the rows above it
    line: int
    cells: list[str]
    matches: int  # the wanted names that it holds

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def is_words(self) -> bool:
        return not any(map(_DATUM.fullmatch, self.cells))


def find_header(path: str, content: bytes, wanted: Sequence[str]) -> Candidate:
    candidates = _candidates(path, content, wanted, MOST_TITLE_ROWS + 1)
    if not candidates:
        raise ValueError(f"{path} is empty")
    best = _likeliest(candidates)
    if best.matches:
        if above := _header_above(best, candidates):
            raise no_column(path, wanted[0], above.cells)
        return best
    late = _likeliest(_candidates(path, content, wanted, SEARCHED_ROWS))
    if late.matches and late.is_words:
        raise ValueError(
            f"{path}, line {late.line}: the header has {late.titles:,} rows above it, "
            f"and the limit is {MOST_TITLE_ROWS}: remove them"
        )
    widest = max(candidates, key=lambda row: (row.filled + row.is_words, -row.titles))
    raise no_column(path, wanted[0], widest.cells)


def _candidates(path: str, content: bytes, wanted: Sequence[str], most: int) -> list[Candidate]:
    keys, start = set(map(name_key, wanted)), content[:SEARCHED_BYTES]
    return [
        Candidate(separator, titles, line, cells, len(keys.intersection(map(name_key, cells))))
        for separator in SEPARATORS
        for titles, (line, cells) in enumerate(
            islice(split_rows(path, start, separator, strict=False), most)
        )
    ]


def _likeliest(candidates: list[Candidate]) -> Candidate:
    """Of the rows with most wanted names: no title, then the one of most words, then the first."""
    most = max(row.matches for row in candidates)
    named = [row for row in candidates if row.matches == most]
    fullest = max(row.filled for row in named)
    full = [row for row in named if row.filled >= max(fullest / 2, min(fullest, 2))]
    return max(full, key=lambda row: (row.filled if row.is_words else 0, -row.titles))


def _header_above(found: Candidate, candidates: list[Candidate]) -> Candidate | None:
    """The true header, if the name that was found is only a value in one of its columns."""
    if found.is_words:
        return None
    alike = [
        row
        for row in candidates
        if (row.separator, len(row.cells)) == (found.separator, len(found.cells))
        and 2 * row.filled > found.filled
    ]
    above = [row for row in alike if row.titles < found.titles]
    recurs = sum(row.matches == found.matches for row in alike) > 1
    is_data = recurs or not all(row.is_words for row in above)
    return next((row for row in above if row.is_words), None) if is_data else None


def name_key(name: str) -> str:
    """What is left of a name without its case, its spacing and full-width forms."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()


def no_column(path: str, name: str, names: Sequence[str]) -> ValueError:
    return ValueError(f"{path} has no column {quoted(name)}{suggestion(name, filter(None, names))}")
