"""A progress bar for `nn.fit`."""

import sys

from autograd.wording.text import number

LENGTH = 30


def progress_bar(epoch: int, epochs: int, loss: float) -> None:
    """Pass this as `fit(..., progress=progress_bar)`. A log file gets ten lines and no bar."""
    text = f"epoch {epoch}/{epochs}  loss {number(loss)}"
    live = sys.stderr.isatty() or "ipykernel" in sys.modules
    updates = 200 if live else 10
    if epoch * updates // epochs == (epoch - 1) * updates // epochs:
        return
    if live:
        text = f"\r[{'#' * (LENGTH * epoch // epochs):.<{LENGTH}}] {text:<40}"
    print(text, end="" if live and epoch < epochs else "\n", file=sys.stderr, flush=True)
