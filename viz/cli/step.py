"""`stepgrad step`: the backward pass on a terminal, as a page, or as a handout."""

import sys

import click

import viz
from autograd.wording.text import listed
from viz.cli import options
from viz.cli.subject import PROGRAM_HELP, Subject, takes_subject
from viz.output import checked_format
from viz.terminal import listing
from viz.terminal.interactive import step_through
from viz.terminal.streams import tell, terminal_notation, wrote


@click.command(cls=options.TakesFormula, epilog=PROGRAM_HELP)
@takes_subject
@click.option("--json", "as_json", is_flag=True, help="Print the pass for programs.")
@click.option(
    "-o", "--output", metavar="FILE", help="Write a page (.html) or a handout (.tex, .md)."
)
@options.sample
def step(subject: Subject, as_json: bool, output: str | None, sample: int | None) -> None:
    """Step through backprop, node by node.

    On a terminal, each key takes one step. In a pipe, the whole pass is printed.
    """
    trace, notation = subject.trace, terminal_notation()
    is_page = output and checked_format(output, ["html", "tex", "md"]) == "html"
    if sample is not None and not is_page:
        raise click.UsageError("--sample goes with -o page.html")
    if output:
        document = viz.stepper(trace, sample=sample) if is_page else viz.handout(trace)
        document.save(output)
        wrote(output)
    if as_json:
        print(listing.trace_as_json(trace, subject.unused))
    elif not output:
        if subject.unused:
            tell(f"note: the output does not depend on {listed(subject.unused)}")
        if sys.stdin.isatty() and sys.stdout.isatty():
            step_through(trace, notation)
        else:
            for text in listing.whole_pass(trace, notation):
                print(text)
