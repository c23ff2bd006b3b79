"""Standard output and standard error, whatever they can encode."""

import codecs
import io
import os
import sys
from typing import Any, TextIO

from autograd.wording.notation import ASCII, UNICODE, Notation

_SPELLED = {
    "∂": "d", "δ": "delta", "·": "*", "×": "*", "⊙": "*", "…": "...", "−": "-", "′": "'",
    "½": "1/2", "¼": "1/4", "²": "^2", "ᵀ": ".T", "Ŷ": "Yhat",
}  # fmt: skip


class _News(io.FileIO):
    """Standard error. The work goes on when nobody reads the news, as after `2>&1 | head`."""

    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError:
            return len(content)


def prepare_streams() -> None:
    """Spell out what the output's encoding lacks, and pass each line on as it is printed.

    Held back, results would follow the notes, and meet a closed pipe only as Python exits.
    """

    def spell(error: Any) -> tuple[str, int]:
        lacking = error.object[error.start : error.end]
        return "".join(_SPELLED.get(c, ascii(c)[1:-1]) for c in lacking), error.end

    codecs.register_error("stepgrad", spell)
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # Under PYTHONUNBUFFERED, what a full disk leaves of a write would be lost with no error.
        sys.stdout = _as_text(io.FileIO(sys.stdout.fileno(), "w", closefd=False), sys.stdout)
    is_original = sys.stderr is sys.__stderr__
    if sys.stderr is None:  # closed, and `print` would take standard output in its place
        sys.stderr = io.StringIO()
    elif is_original and not sys.stderr.isatty():
        sys.stderr = _as_text(_News(sys.stderr.fileno(), "w", closefd=False), sys.stderr)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="stepgrad", line_buffering=True)


def _as_text(file: io.FileIO, like: TextIO) -> TextIO:
    return io.TextIOWrapper(io.BufferedWriter(file), like.encoding)


def flush_output() -> None:
    """Fail now if the result cannot be written, and not once more as Python exits."""
    try:
        print(end="", flush=True)
    except OSError as error:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        raise OSError(error.errno, error.strerror, "standard output") from None


def tell(message: str) -> None:
    """News of the work goes to stderr, so that stdout holds the result alone."""
    print(message, file=sys.stderr, flush=True)


def wrote(path: str) -> None:
    tell(f"wrote {path}")


def terminal_notation() -> Notation:
    return UNICODE if "utf" in (sys.stdout.encoding or "").lower() else ASCII
