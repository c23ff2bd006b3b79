"""What is checked of an output file before any work is done for it."""

import os
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from autograd.wording.text import listed
from nn.atomic import check_writable

STANDARD_INPUT = 0  # its file descriptor


def checked_format(path: str | os.PathLike[str], formats: Sequence[str]) -> str:
    """A file's format is told by its name's ending."""
    if (ending := Path(path).suffix[1:].lower()) not in formats:
        endings = listed(f".{name}" for name in formats)
        raise ValueError(f"cannot tell the format of {path}: the endings are {endings}")
    return ending


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None] = ()) -> None:
    """Refuse an output that cannot be written, or that would replace an input or another output.

    None is an option that was not given, and the input "-" is standard input. An input that
    names no file, such as formula text, is passed over.
    """
    read = {_identity(STANDARD_INPUT if name == "-" else name) for name in inputs if name}
    written = set()
    for output in filter(None, outputs):
        check_writable(output)
        file = _identity(output) or os.path.normcase(os.path.realpath(output))
        if file in read:
            raise ValueError(f"{output} is also an input, and would be lost: choose another name")
        if file in written:
            raise ValueError(f"{output} is named for two outputs: give each a name of its own")
        written.add(file)


def _identity(file: str | int) -> Hashable:
    """What all the spellings of a file and all links to it share. None if there is no such file."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
