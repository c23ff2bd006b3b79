"""`stepgrad step`: the backward pass on a terminal, as a page, or as a handout."""

import sys
from typing import Any

import click
import numpy as np

import viz
from autograd.wording.text import listed
from nn.textbook import chosen_view, textbook_of
from viz.cli import options
from viz.cli.subject import PROGRAM_HELP, Subject, takes_subject
from viz.output import checked_format
from viz.terminal import for_programs
from viz.terminal.interactive import step_through
from viz.terminal.listing import Listing, ScalarListing, TextbookListing, whole_pass
from viz.terminal.streams import tell, terminal_notation, wrote


@click.command(cls=options.TakesFormula, epilog=PROGRAM_HELP)
@takes_subject
@click.option(
    "--view",
    type=click.Choice(["auto", "scalar", "textbook"]),
    default="auto",
    help="A step for each node, or for each named quantity. auto is textbook with matrices.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the pass for programs.")
@click.option(
    "-o", "--output", metavar="FILE", help="Write a page (.html) or a handout (.tex, .md)."
)
@options.sample
@click.option("--learn", metavar="w,b", help="On a page: the inputs that Descend changes.")
@click.option(
    "--lr", type=float, metavar="X", help="On a page: the rate. Alone, a network learns all it has."
)
def step(subject: Subject, view: str, as_json: bool, output: str | None, **page: Any) -> None:
    """Step through backprop.

    On a terminal, each key takes one step. In a pipe, the whole pass is printed.
    """
    is_page = output and checked_format(output, ["html", "tex", "md"]) == "html"
    for name, given in page.items():
        if given is not None and not is_page:
            raise click.UsageError(f"--{name} goes with -o page.html")
    trace = subject.trace
    if output:
        if is_page:
            viz.stepper(trace, view=view, **page).save(output)
        else:
            viz.handout(trace, view=view).save(output)
        wrote(output)
    if as_json:
        print(for_programs.as_json(_as_data(subject, chosen_view(trace, view))))
    elif not output:
        _show(subject, chosen_view(trace, view))


def _show(subject: Subject, view: str) -> None:
    trace, notation = subject.trace, terminal_notation()
    listing: Listing = ScalarListing(trace, notation)
    if view == "textbook":
        listing = TextbookListing(textbook_of(trace), notation)
    if subject.unused:
        tell(f"note: the output does not depend on {listed(subject.unused)}")
    if sys.stdin.isatty() and sys.stdout.isatty():
        step_through(listing)
    else:
        for text in whole_pass(listing):
            print(text)


def _as_data(subject: Subject, view: str) -> dict[str, Any]:
    """Each input's gradient has the shape in which the input was typed."""
    trace = subject.trace
    if view == "textbook":
        book = textbook_of(trace)
        grads = {q.symbol.name: for_programs.plain(book.grad(q)) for q in book.inputs}
        steps = for_programs.textbook_steps(book)
    else:
        grads, steps = trace.grads, for_programs.scalar_steps(trace)
    for name, layout in subject.layouts.items():
        grads[name] = np.reshape(grads[name], layout) if name in grads else np.zeros(layout)
    return {"value": trace.value, "grads": grads, "steps": steps}
