"""The worked solution: the forward pass, every step of the backward pass, and the gradients."""

from collections.abc import Iterator

from autograd import Trace, Value
from autograd.tracing.passes import as_trace
from autograd.tracing.steps import equation, explain
from autograd.tracing.textbook import explain as textbook
from autograd.tracing.textbook.book import Book, Matrix
from autograd.wording.blocks import Blocks
from autograd.wording.latex import LATEX, telling_apart
from autograd.wording.notation import UNICODE, Notation
from autograd.wording.text import natural
from nn.textbook import chosen_view, textbook_of
from viz.documents.document import Handout, Section, at_sign, typeset

MOST_EDGES = 5_000
WIDEST_ROW = 80  # characters of numbers that fit across the paper


def handout(root: Value | Trace, *, view: str = "auto") -> Handout:
    """The pass in the scalar or the textbook view. auto is textbook if the graph has matrices."""
    trace = as_trace(root)
    if chosen_view(trace, view) == "textbook":
        book = textbook_of(trace)
        edges, sections = sum(len(step.transfers) for step in book.steps), _textbook(book)
    else:
        edges, sections = sum(len(step.edges) for step in trace.steps), _scalar(trace)
    if edges > MOST_EDGES:
        raise ValueError(
            f"this graph has {edges:,} edges, and a handout holds at most {MOST_EDGES:,}"
        )
    return typeset("Backpropagation, step by step", sections)


def _scalar(trace: Trace) -> Iterator[Section]:
    records = trace.records
    latex = telling_apart(LATEX, [record.symbol for record in records.values()])
    root, named = records[trace.root], [record for record in records.values() if record.name]
    for title, inner in ("Inputs", False), ("Forward pass", True):
        chosen = (record for record in named if bool(record.inputs) == inner)
        yield Section(1, title, [at_sign(equation(record, records, latex)) for record in chosen])
    yield Section(1, "Backward pass")
    for step in trace.steps:
        told = explain(step, latex)
        rows = [at_sign(told.definition), at_sign(told.gradient)]
        for line in told.lines:
            sides = " = ".join([line.symbols, line.numbers, line.contribution])
            rows.append(rf"{line.target} &\mathrel{{+}}= {sides}")
            if line.total:
                rows.append(rf"&\qquad\text{{total: }} {line.total}")
        yield _step(told.title, rows, told.notes)
    inputs = sorted((r for r in named if r.kind == "input"), key=lambda r: natural(r.name))
    rows = [f"{latex.derivative(root.symbol, r.symbol)} &= {latex.number(r.grad)}" for r in inputs]
    yield Section(1, "Gradients", rows)


def _textbook(book: Book) -> Iterator[Section]:
    latex = telling_apart(LATEX, [q.symbol for q in book.quantities])
    for title, is_input in ("Inputs", True), ("Forward pass", False):
        chosen = (q for q in book.quantities if (q.definition is None) == is_input)
        rows = [f"{textbook.equation(q, latex)} = {_numbers(book.value(q))}" for q in chosen]
        yield Section(1, title, list(map(at_sign, rows)))
    yield Section(1, "Backward pass")
    for step in book.steps:
        told = textbook.tell(book, step, latex)
        rows = [at_sign(told.definition)]
        for row in told.rows:
            rows += _transfer(book, row, latex)
        yield _step(told.title, rows, told.notes)
    inputs = sorted(book.inputs, key=lambda q: natural(q.symbol.name))
    rows = [f"{latex.write(book.derivatives[q])} &= {_numbers(book.grad(q))}" for q in inputs]
    yield Section(1, "Gradients", rows)


def _transfer(book: Book, row: textbook.Row, latex: Notation) -> Iterator[str]:
    transfer, blocks = row.transfer, Blocks(UNICODE)
    sign = "=" if row.sign == "=" else r"\mathrel{+}="
    yield f"{row.target} &{sign} {row.rule}" + (
        rf" \qquad {{\scriptstyle {row.shapes}}}" if row.shapes else ""
    )
    sides = [side for side in textbook.in_numbers(book, transfer, latex) if side != row.rule]
    widths = [blocks.width(side) for side in textbook.in_numbers(book, transfer, blocks.notation)]
    if sum(widths) > WIDEST_ROW:
        yield from (f"&= {side}" for side in (sides[-1:] if widths[0] > WIDEST_ROW else sides))
    elif sides:
        yield "&= " + " = ".join(sides)
    if not transfer.is_first:
        yield rf"&\qquad\text{{total: }} {_numbers(transfer.total)}"
    if row.shortcut:
        name = latex.write(book.gradients[transfer.source])
        yield rf"\text{{so }} {name} &= " + r", \quad ".join([row.shortcut, *row.conditions])


def _numbers(numbers: Matrix) -> str:
    return LATEX.write(textbook.as_numbers(numbers, LATEX))


def _step(title: str, rows: list[str], notes: list[str]) -> Section:
    return Section(2, title.capitalize(), rows, [f"Note: {note}." for note in notes])
