"""A pass as plain text, in the scalar view or in the textbook view."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autograd import Stepper, Trace, Value
from autograd.tracing.steps import equation, explain
from autograd.tracing.textbook import text
from autograd.tracing.textbook.book import Book
from autograd.wording.notation import Notation
from autograd.wording.text import natural, number, table


@dataclass(frozen=True)
class ScalarListing:
    trace: Trace
    notation: Notation

    def __len__(self) -> int:
        return len(self.trace.steps)

    def forward_pass(self) -> str:
        records = self.trace.records
        named = [record for record in records.values() if record.name]
        lines = {
            title: [
                f"  {equation(r, records, self.notation)}" for r in named if bool(r.inputs) == inner
            ]
            for title, inner in (("inputs", False), ("forward pass", True))
        }
        return "\n\n".join("\n".join([title, *rows]) for title, rows in lines.items() if rows)

    def step(self, number: int) -> str:
        return str(explain(self.trace.steps[number - 1], self.notation))

    def step_of(self, name: str) -> int:
        stepper = Stepper(self.trace)
        stepper.until(name)
        return stepper.position

    def totals(self, position: int) -> str:
        return self._gradients(self.trace.totals(position))

    def results(self) -> str:
        finished = {node: r.grad for node, r in self.trace.records.items() if r.kind == "input"}
        return "gradients\n" + (self._gradients(finished) or "  none: there are no inputs")

    def _gradients(self, totals: Mapping[Value, float]) -> str:
        """Beside a name such as w²₁₃ stands the way to type it."""
        records, notation = self.trace.records, self.notation
        rows = [
            (
                notation.derivative(records[self.trace.root].symbol, r.symbol),
                f"= {number(totals[node], 9)}",
                r.name * (notation.name(r.symbol) != r.name),
            )
            for node, r in sorted(records.items(), key=lambda item: natural(item[1].name))
            if node in totals
        ]
        return table(rows)


@dataclass(frozen=True)
class TextbookListing:
    book: Book
    notation: Notation

    def __len__(self) -> int:
        return len(self.book.steps)

    def forward_pass(self) -> str:
        return text.forward_text(self.book, self.notation)

    def step(self, number: int) -> str:
        return text.step_text(self.book, self.book.steps[number - 1], self.notation)

    def step_of(self, name: str) -> int:
        """A quantity's own step, or for an input the one that completes its gradient."""
        wanted = self.book.find(name)
        for step in reversed(self.book.steps):
            if wanted in (step.quantity, *(transfer.source for transfer in step.transfers)):
                return step.number
        raise ValueError(f"no step gives {wanted.symbol.name} a gradient")

    def totals(self, position: int) -> str:
        return text.totals_text(self.book, self.book.totals(position), self.notation)

    def results(self) -> str:
        return text.results_text(self.book, self.notation)


Listing = ScalarListing | TextbookListing


def whole_pass(listing: Listing) -> Iterator[str]:
    yield listing.forward_pass()
    for position in range(1, len(listing) + 1):
        yield "\n" + listing.step(position)
    yield "\n" + listing.results()
