"""Standard output and standard error, whatever they can encode."""

import codecs
import io
import sys
from typing import Any

from autograd.wording.notation import ASCII, UNICODE, Notation

_SPELLED = {
    "∂": "d", "δ": "delta", "·": "*", "×": "*", "⊙": "*", "…": "...", "−": "-", "′": "'",
    "½": "1/2", "¼": "1/4", "²": "^2", "ᵀ": ".T", "Ŷ": "Yhat",
}  # fmt: skip


def prepare_streams() -> None:
    """Spell out what the output's encoding lacks, and pass each line on as it is printed.

    Held back, results would follow the notes, and meet a closed pipe only as Python exits.
    """

    def spell(error: Any) -> tuple[str, int]:
        lacking = error.object[error.start : error.end]
        return "".join(_SPELLED.get(c, ascii(c)[1:-1]) for c in lacking), error.end

    codecs.register_error("stepgrad", spell)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="stepgrad", line_buffering=True)


def tell(message: str) -> None:
    """News of the work goes to stderr, so that stdout holds the result alone."""
    print(message, file=sys.stderr, flush=True)


def wrote(path: str) -> None:
    tell(f"wrote {path}")


def terminal_notation() -> Notation:
    return UNICODE if "utf" in (sys.stdout.encoding or "").lower() else ASCII
