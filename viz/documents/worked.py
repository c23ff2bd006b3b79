"""The worked solution, typeset: a LaTeX document, or Markdown with maths."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from itertools import islice
from typing import NamedTuple

from autograd import Trace, Value
from autograd.tracing.passes import as_trace
from autograd.tracing.steps import equation, explain
from autograd.wording.latex import LATEX
from autograd.wording.text import natural
from nn.atomic import PathLike, write_atomically
from viz.output import checked_format

MOST_EDGES = 5_000
ROWS_IN_A_BLOCK = 40  # TeX holds a whole alignment in memory


class Section(NamedTuple):
    level: int
    title: str
    rows: list[str]  # of an aligned block of equations
    notes: list[str]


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


def handout(root: Value | Trace) -> Handout:
    """The forward pass, every step of the backward pass, and the gradients."""
    trace = as_trace(root)
    if (edges := sum(len(step.edges) for step in trace.steps)) > MOST_EDGES:
        raise ValueError(
            f"this graph has {edges:,} edges, and a handout holds at most {MOST_EDGES:,}"
        )
    sections = list(_sections(trace))
    return Handout(_latex(sections), _markdown(sections))


def _sections(trace: Trace) -> Iterator[Section]:
    records = trace.records
    root, named = records[trace.root], [record for record in records.values() if record.name]

    def equations(inner: bool) -> list[str]:
        chosen = (record for record in named if bool(record.inputs) == inner)
        return [equation(record, records, LATEX).replace(" = ", " &= ", 1) for record in chosen]

    yield Section(1, "Inputs", equations(inner=False), [])
    yield Section(1, "Forward pass", equations(inner=True), [])
    yield Section(1, "Backward pass", [], [])
    for step in trace.steps:
        told = explain(step, LATEX)
        rows = [text.replace(" = ", " &= ", 1) for text in (told.definition, told.gradient)]
        for line in told.lines:
            sides = " = ".join([line.symbols, line.numbers, line.contribution])
            rows.append(rf"{line.target} &\mathrel{{+}}= {sides}")
            if line.total:
                rows.append(rf"&\qquad\text{{total: }} {line.total}")
        yield Section(2, told.title.capitalize(), rows, [f"Note: {note}." for note in told.notes])
    inputs = sorted((r for r in named if r.kind == "input"), key=lambda r: natural(r.name))
    yield Section(
        1,
        "Gradients",
        [f"{LATEX.derivative(root.symbol, r.symbol)} &= {LATEX.number(r.grad)}" for r in inputs],
        [],
    )


def _blocks(rows: list[str]) -> Iterator[str]:
    remaining = iter(rows)
    while block := list(islice(remaining, ROWS_IN_A_BLOCK)):
        yield " \\\\\n".join(block)


def _markdown(sections: list[Section]) -> str:
    parts = ["# Backpropagation, step by step"]
    for level, title, rows, notes in sections:
        parts.append(f"{'#' * (level + 1)} {title}")
        parts += [
            f"$$\n\\begin{{aligned}}\n{block}\n\\end{{aligned}}\n$$" for block in _blocks(rows)
        ]
        parts += notes
    return "\n\n".join(parts) + "\n"


def _latex(sections: list[Section]) -> str:
    parts = []
    for level, title, rows, notes in sections:
        parts.append(f"\\{'sub' * (level - 1)}section*{{{title}}}")
        parts += [f"\\begin{{align*}}\n{block}\n\\end{{align*}}" for block in _blocks(rows)]
        parts += [note.replace("_", r"\_") + "\n" for note in notes]
    body = "\n".join(parts)
    # pdfLaTeX stops at a character that its fonts lack, so those are given by their numbers.
    foreign = sorted(ord(c) for c in set(body) if not c.isascii() and c not in "àáäçèéíñóöúüßÄÖÜ")
    fallbacks = "".join(f"  \\DeclareUnicodeCharacter{{{c:04X}}}{{[U+{c:04X}]}}\n" for c in foreign)
    before, between, after = (
        (resources.files("viz.documents") / "worked.tex").read_text("utf-8").split("%%%\n")
    )
    return before + fallbacks + between + body + "\n" + after
