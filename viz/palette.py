"""Colours for sign and size, from Okabe and Ito's palette for colour-blind readers."""

import math
from collections.abc import Iterable

POSITIVE, NEGATIVE, NOT_FINITE = "#e08600", "#0072b2", "#cc79a7"
INK, FAINT, LINE, PAPER = "#1a1a1a", "#4d4d4d", "#8c8c8c", "#ffffff"
CLASSES = [NEGATIVE, POSITIVE, "#009e73", NOT_FINITE, "#56b4e9", "#d55e00", "#f0e442", "#000000"]


def largest(numbers: Iterable[float]) -> float:
    return max((abs(x) for x in numbers if math.isfinite(x)), default=0.0)


def strength(x: float, scale: float) -> float:
    """From 0 to 1. The root keeps small gradients visible beside large ones."""
    return math.sqrt(min(1.0, abs(x) / scale)) if scale and math.isfinite(x) else float(x != 0)


def hue(x: float) -> str:
    return NOT_FINITE if not math.isfinite(x) else POSITIVE if x > 0 else NEGATIVE if x else LINE


def fill(x: float | None, scale: float) -> str:
    """Light enough for dark text to be read on it."""
    return tint(hue(x), 0.08 + 0.44 * strength(x, scale)) if x else PAPER


def stroke(x: float, scale: float) -> str:
    return tint(hue(x), 0.35 + 0.65 * strength(x, scale))


def tint(colour: str, amount: float) -> str:
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(round(255 + amount * (channel - 255)) for channel in channels).hex()
