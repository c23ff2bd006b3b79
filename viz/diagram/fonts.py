"""Graphviz draws a box for a character that no font has, and says nothing."""

import re
import warnings
from functools import cache

from autograd.wording.text import listed

# All but Latin, Greek and the signs of mathematics, which any usual font has.
RARE = re.compile(r"[^\u0000-\u03ff\u1d00-\u22ff]")


def note_missing_fonts(text: str) -> None:
    if missing := _in_no_font(frozenset(RARE.findall(text))):
        warnings.warn(
            f"no font on this machine has {listed(sorted(missing))}, so the picture shows boxes "
            "there: install a font such as Noto, or save as SVG, which uses the viewer's fonts",
            stacklevel=2,
        )


@cache
def _in_no_font(characters: frozenset[str]) -> frozenset[str]:
    if not characters:
        return characters
    from matplotlib import font_manager, ft2font  # slow to load

    for path in font_manager.findSystemFonts():
        if "LastResort" in path:  # macOS's font of boxes
            continue
        try:
            font = ft2font.FT2Font(path)
        except (OSError, RuntimeError):  # not a font that FreeType reads, so Graphviz cannot either
            continue
        characters = frozenset(c for c in characters if not font.get_char_index(ord(c)))
        if not characters:
            break
    return characters
