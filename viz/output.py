"""A file's format is told by its name's ending."""

import os
from collections.abc import Sequence
from pathlib import Path

from autograd.wording.text import listed


def checked_format(path: str | os.PathLike[str], formats: Sequence[str]) -> str:
    if (ending := Path(path).suffix[1:].lower()) not in formats:
        endings = listed(f".{name}" for name in formats)
        raise ValueError(f"cannot tell the format of {path}: the endings are {endings}")
    return ending
