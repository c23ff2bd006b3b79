"""A file as rows of cells. The `csv` module does the parsing."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from autograd.wording.text import decoded

MOST_BYTES = 500_000_000

# What else people take for a table, by its first bytes.
_NOT_CSV = {
    rb"PK\x03\x04": "a workbook, such as .xlsx or .ods, or a zip archive: save its table as CSV",
    rb"\xd0\xcf\x11\xe0": "an .xls workbook: save its table as CSV",
    rb"\x1f\x8b": "compressed with gzip: unpack it",
    rb"PAR1\x15": "a Parquet file: save its table as CSV",
    rb"\xff\xfe|\xfe\xff|(.\0){3}|(\0.){3}": "UTF-16, and not UTF-8: save it as CSV in UTF-8",
}


def read_content(path: str) -> bytes:
    """A file's bytes, checked to be UTF-8. As one string they could take four times the room."""
    if Path(path).stat().st_size > MOST_BYTES:
        raise ValueError(f"{path} is larger than {MOST_BYTES:,} bytes, the limit")
    content = Path(path).read_bytes()
    for signature, kind in _NOT_CSV.items():
        if re.match(signature, content, re.DOTALL):
            raise ValueError(f"{path} is {kind}")
    decoded(content, path)
    return content


def split_rows(
    path: str, content: bytes, separator: str, *, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its line. Unless strict, a misplaced quote is no error."""
    lines = _lines(content, separator)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(
                f"{path}, line {line}: {error}; check its quotes: a cell that starts with one "
                'must end with one, and inside it a quote is written ""'
            ) from None


def _lines(content: bytes, separator: str) -> Iterator[str]:
    """Without any spaces between a quoted cell and the separator, which `csv` would refuse."""
    space = rf"[^\S\n{separator}]"
    padded = re.compile(rf'((?:"[^"]*")+)(?:{space}+(?=[{separator}]|$))?')
    has_padding = re.compile(rf'"{space}').search
    # The content may be the start of a file, cut within a character.
    for line in io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors="ignore"):
        yield padded.sub(r"\1", line) if has_padding(line) else line
