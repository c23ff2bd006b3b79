"""The textbook view as plain text, with matrices set out in rows."""

from collections.abc import Mapping

from autograd.algebra.terms import SCALAR
from autograd.tracing.passes import Trace, as_trace
from autograd.tracing.textbook.book import Book, Matrix, QuantityStep
from autograd.tracing.textbook.explain import Row, as_numbers, equation, in_numbers, tell
from autograd.tracing.textbook.quantities import Quantity, find_quantities
from autograd.value import Value
from autograd.wording.blocks import Blocks
from autograd.wording.notation import UNICODE, Notation
from autograd.wording.text import Readable, natural, number, width

COLUMNS = 100


class Textbook(Book, Readable):
    """The backward pass with one step for each named quantity. `str()` gives all of it."""

    def __str__(self) -> str:
        steps = [step_text(self, step) for step in self.steps]
        return "\n\n".join([forward_text(self), *steps, results_text(self)])


def textbook(root: Value | Trace) -> Textbook:
    """The backward pass from `root`, grouped by the Values and arrays that have a label."""
    trace = as_trace(root)
    return Textbook(trace, find_quantities(trace))


def forward_text(book: Book, notation: Notation = UNICODE) -> str:
    sections = []
    for title, is_input in ("inputs", True), ("forward pass", False):
        chosen = [q for q in book.quantities if (q.definition is None) == is_input]
        lines = [_stated(equation(q, notation), book.value(q), notation) for q in chosen]
        sections += ["\n".join([title, *lines])] if lines else []
    return "\n\n".join(sections)


def results_text(book: Book, notation: Notation = UNICODE) -> str:
    finished = totals_text(book, {q: book.grad(q) for q in book.inputs}, notation)
    return "gradients\n" + (finished or "  none: there are no inputs")


def totals_text(book: Book, totals: Mapping[Quantity, Matrix], notation: Notation) -> str:
    ordered = sorted(totals, key=lambda quantity: natural(quantity.symbol.name))
    return "\n".join(
        _stated(notation.write(book.derivatives[q]), totals[q], notation, 9) for q in ordered
    )


def step_text(book: Book, step: QuantityStep, notation: Notation = UNICODE) -> str:
    told = tell(book, step, notation)
    gradient = told.gradient
    if step.quantity.symbol.shape == SCALAR:
        gradient += f" = {number(book.grad(step.quantity).item())}"
    lines = ["    ".join([told.title, told.definition, gradient])]
    for row in told.rows:
        lines += _row_lines(book, row, notation)
    return "\n".join(lines + [f"  ! {note}" for note in told.notes])


def _stated(left: str, numbers: Matrix, notation: Notation, digits: int = 4) -> str:
    if numbers.shape == SCALAR:
        return f"  {left} = {number(numbers.item(), digits)}"
    blocks = Blocks(notation)
    matrix = as_numbers(numbers, blocks.notation)
    return blocks.set(f"  {left} = {notation.write(matrix)}   {notation.shape(matrix.shape)}")


def _row_lines(book: Book, row: Row, notation: Notation) -> list[str]:
    blocks, transfer = Blocks(notation), row.transfer
    start = f"  {row.target} {row.sign} "
    indent = " " * (width(start) - 2)
    sides = [side for side in in_numbers(book, transfer, blocks.notation) if side != row.rule]
    if not row.shapes and width(whole := " = ".join([start + row.rule, *sides])) <= COLUMNS:
        lines = [whole]
    else:
        lines = [start + row.rule + (f"      {row.shapes}" if row.shapes else "")]
        together = indent + "".join(f"= {side} " for side in sides)
        apart = [f"{indent}= {side}" for side in sides]
        fitting = [line for line in apart[:-1] if blocks.width(line) <= COLUMNS] + apart[-1:]
        lines += [together] if sides and blocks.width(together) <= COLUMNS else fitting
    if not transfer.is_first:
        total = notation.write(as_numbers(transfer.total, blocks.notation))
        lines.append(f"{indent}{'total' if transfer.is_last else 'so far'} {total}")
    if row.shortcut:
        conditions = f", as {' and '.join(row.conditions)}" if row.conditions else ""
        name = notation.write(book.gradients[transfer.source])
        lines.append(f"  so {name} = {row.shortcut}{conditions}")
    return [blocks.set(line) for line in lines]
