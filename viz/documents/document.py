"""Sections of equations, typeset twice: as a LaTeX document, and as Markdown with maths."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import resources
from typing import NamedTuple

from autograd.wording.latex import aligned, in_text
from nn.atomic import PathLike, write_atomically
from viz.output import checked_format


class Section(NamedTuple):
    level: int
    title: str
    rows: Sequence[str] = ()  # of an aligned block of equations
    notes: Sequence[str] = ()  # plain text


@dataclass(frozen=True, repr=False)
class Handout:
    latex: str
    markdown: str

    def save(self, path: PathLike) -> None:
        """Write LaTeX or Markdown, as the name's ending says."""
        text = self.latex if checked_format(path, ["tex", "md"]) == "tex" else self.markdown
        write_atomically(path, text.encode())

    def _repr_markdown_(self) -> str:
        return self.markdown


def typeset(title: str, sections: Iterable[Section]) -> Handout:
    sections = list(sections)
    return Handout(_latex(title, sections), _markdown(title, sections))


def at_sign(equation: str) -> str:
    """Align an equation at its first equals sign."""
    return equation.replace(" = ", " &= ", 1)


def _markdown(heading: str, sections: list[Section]) -> str:
    parts = [f"# {heading}"]
    for level, title, rows, notes in sections:
        parts.append(f"{'#' * (level + 1)} {title}")
        parts += [f"$$\n{block}\n$$" for block in aligned(rows, "aligned")]
        parts += notes
    return "\n\n".join(parts) + "\n"


def _latex(heading: str, sections: list[Section]) -> str:
    parts = []
    for level, title, rows, notes in sections:
        parts.append(f"\\{'sub' * (level - 1)}section*{{{title}}}")
        parts += aligned(rows, "align*")
        parts += [in_text(note) + "\n" for note in notes]
    body = "\n".join(parts)
    # pdfLaTeX stops at a character that its fonts lack, so those are given by their numbers.
    foreign = sorted(ord(c) for c in set(body) if not c.isascii() and c not in "àáäçèéíñóöúüßÄÖÜ")
    fallbacks = "".join(f"  \\DeclareUnicodeCharacter{{{c:04X}}}{{[U+{c:04X}]}}\n" for c in foreign)
    template = (resources.files("viz.documents") / "document.tex").read_text("utf-8")
    filling = [fallbacks, heading + "\n", body + "\n", ""]
    return "".join(fixed + filled for fixed, filled in zip(template.split("%%%\n"), filling))
