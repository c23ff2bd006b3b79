"""What a check found, as data and as text."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograd.wording.text import Readable, number, table, visible

Array = NDArray[Any]
Verdict = Literal["correct", "wrong", "inconclusive"]


class Cause(NamedTuple):
    kind: str  # a short name that programs can test for
    message: str


@dataclass(frozen=True)
class Finding:
    """The verdict on one input or one layer."""

    subject: str
    verdict: Verdict
    cause: str = ""
    message: str = ""
    worst: tuple[tuple[str, float, float], ...] = ()  # an entry, its claimed and its true value
    line: int | None = None  # the number, in its file, of the line that is at fault
    fix: str | None = None  # that line's whole text, mended

    def __str__(self) -> str:
        first, *more = self.message.split("\n")
        head = f"  {visible(self.subject)}: {self.verdict}" + (f". {first}" if first else "")
        text = "\n    ".join([head, *more])
        if self.worst:
            rows = [(visible(entry), *_apart(claimed, true)) for entry, claimed, true in self.worst]
            text += "\n" + table([("entry", "yours", "true"), *rows], indent="      ")
        return text


@dataclass(frozen=True, repr=False)
class Report(Readable):
    """True only if the verdict is "correct": an inconclusive check is never a pass."""

    findings: tuple[Finding, ...]
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        found = {finding.verdict for finding in self.findings}
        if "wrong" in found:
            return "wrong"
        return "inconclusive" if "inconclusive" in found else "correct"

    def __bool__(self) -> bool:
        return self.verdict == "correct"

    def __str__(self) -> str:
        notes = (f"  {note}" for note in self.notes)
        return "\n".join([f"Gradient check: {self.verdict}", *map(str, self.findings), *notes])

    __repr__ = __str__  # so that a failed `assert report` shows all of it


def worst_entries(name: str, claimed: Array, true: Array) -> tuple[tuple[str, float, float], ...]:
    if claimed.shape != true.shape:
        return ()
    gaps = np.nan_to_num(np.abs(claimed - true), nan=np.inf).ravel()
    order = np.argsort(-gaps, kind="stable")[:3]
    return tuple(
        (entry_name(name, true.shape, i), float(claimed.flat[i]), float(true.flat[i]))
        for i in order
        if gaps[i] > 1e-6 * gaps[order[0]] or i == order[0]
    )


def entry_name(name: str, shape: tuple[int, ...], flat: int) -> str:
    return f"{name}{[int(i) for i in np.unravel_index(flat, shape)]}" if shape else name


def raised(error: Exception, shapes: Mapping[str, object]) -> Cause:
    """The user's error, the line that raised it, and what that code was given."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not _is_library(Path(frame.filename))]
    place = f" at line {theirs[-1].lineno}" if theirs else ""
    if theirs and theirs[-1].line:
        place += f", `{theirs[-1].line}`"
    given = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
    what = visible(str(error).strip().partition("\n")[0])
    return Cause(
        "raised", f"It raised {type(error).__name__}{place}: {what}\nIt was given {given}."
    )


def _is_library(file: Path) -> bool:
    ours = (Path(__file__).parents[2] / package for package in ("autograd", "nn"))
    return "site-packages" in file.parts or any(map(file.is_relative_to, ours))


def _apart(a: float, b: float) -> tuple[str, str]:
    """Both numbers, with enough digits to show how they differ."""
    digits = next((n for n in range(6, 17, 2) if number(a, n - 2) != number(b, n - 2)), 17)
    return number(a, digits), number(b, digits)
