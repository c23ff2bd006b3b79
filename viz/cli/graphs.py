"""The commands that work on a graph: step, draw, why and check."""

import sys
from typing import Any

import click

import autograd
import viz
from autograd.tracing.paths import unconnected
from autograd.wording.text import listed
from viz.cli import options
from viz.cli.subject import PROGRAM_HELP, Subject, read_program, takes_subject
from viz.output import checked_format
from viz.terminal import listing as terminal
from viz.terminal.interactive import step_through

_view = click.option(
    "--view",
    type=click.Choice(["auto", "scalar", "neuron", "layer"]),
    default="auto",
    help="auto is the most detailed view that stays readable.",
)
_sample = click.option("--sample", type=int, metavar="N", help="Show this sample of the batch.")


def wrote(path: str) -> None:
    terminal.tell(f"wrote {path}")


@click.command(cls=options.TakesFormula, epilog=PROGRAM_HELP)
@takes_subject
@click.option("--json", "as_json", is_flag=True, help="Print the pass for programs.")
@click.option(
    "-o", "--output", metavar="FILE", help="Write a page (.html) or a handout (.tex, .md)."
)
@_sample
def step(subject: Subject, as_json: bool, output: str | None, sample: int | None) -> None:
    """Step through backprop, node by node.

    On a terminal, each key takes one step. In a pipe, the whole pass is printed.
    """
    trace, notation = subject.trace, terminal.terminal_notation()
    is_page = output and checked_format(output, ["html", "tex", "md"]) == "html"
    if sample is not None and not is_page:
        raise click.UsageError("--sample goes with -o page.html")
    if output:
        document = viz.stepper(trace, sample=sample) if is_page else viz.handout(trace)
        document.save(output)
        wrote(output)
    if as_json:
        print(terminal.trace_as_json(trace, subject.unused))
    elif not output:
        if subject.unused:
            terminal.tell(f"note: the output does not depend on {listed(subject.unused)}")
        if sys.stdin.isatty() and sys.stdout.isatty():
            step_through(trace, notation)
        else:
            for text in terminal.whole_pass(trace, notation):
                print(text)


@click.command(cls=options.TakesFormula, epilog=PROGRAM_HELP)
@takes_subject
@click.option(
    "-o", "--output", metavar="FILE", default="graph.svg", help="Ends in .svg, .png, .pdf or .dot."
)
@_view
@click.option("--step", type=int, metavar="N", help="Show the backward pass after N steps.")
@click.option("--around", metavar="NAME", help="Scalar view: draw only the part near this node.")
@click.option("--open", metavar="NAME", help="Neuron view: show this neuron's scalar nodes.")
@click.option(
    "--edges",
    type=click.Choice(["weights", "gradients"]),
    default="weights",
    help="Neuron view: what the lines show.",
)
@_sample
def draw(subject: Subject, output: str, **choices: Any) -> None:
    """Draw the graph, with its values and gradients."""
    viz.draw(subject.trace, **choices).save(output)
    wrote(output)


@click.command(cls=options.TakesFormula, epilog=PROGRAM_HELP)
@takes_subject
@click.option(
    "--of", "name", required=True, metavar="NAME", help="The node whose gradient to explain."
)
@click.option(
    "--top", type=click.IntRange(1, 1000), default=5, metavar="N", help="How many paths to list."
)
@click.option(
    "-o", "--output", metavar="FILE", help="Also draw the graph, with these paths in bold."
)
@_view
def why(subject: Subject, name: str, top: int, output: str | None, view: str) -> None:
    """Write one gradient as a sum over paths."""
    trace = subject.trace
    found = (
        unconnected(trace, name) if name in subject.unused else autograd.why(trace, name, top=top)
    )
    print(found.written(terminal.terminal_notation()))
    if output:
        viz.draw(trace, view, paths=found).save(output)
        wrote(output)


@click.command(cls=options.TakesFormula, epilog=PROGRAM_HELP)
@click.argument("words", nargs=-1, metavar="PROGRAM [NAME=VALUE]...")
@click.option(
    "--claim",
    "claims",
    required=True,
    multiple=True,
    metavar="TEXT",
    help='A gradient, such as "w = 2*(a - y)*x". May be repeated.',
)
@click.option("--tolerance", default=1e-8, help="As a fraction of the gradient's size.")
@options.seed
def check(words: list[str], claims: list[str], tolerance: float, seed: int) -> None:
    """Test a gradient that was derived by hand.

    The exit status is 0 only if every claim is correct.
    """
    from autograd.check.claims.single import check_claims  # the other commands need not wait for it

    report = check_claims(read_program(words), claims, tolerance, seed)
    print(report)
    sys.exit(0 if report else 1)
