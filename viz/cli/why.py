"""`stepgrad why`: one gradient as a sum over paths."""

import click

import autograd
import viz
from autograd.tracing.paths import unconnected
from viz.cli import options
from viz.cli.subject import PROGRAM_HELP, Subject, takes_subject
from viz.terminal.streams import terminal_notation, wrote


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
@options.view
def why(subject: Subject, name: str, top: int, output: str | None, view: str) -> None:
    """Write one gradient as a sum over paths."""
    trace = subject.trace
    found = (
        unconnected(trace, name) if name in subject.unused else autograd.why(trace, name, top=top)
    )
    print(found.written(terminal_notation()))
    if output:
        viz.draw(trace, view, paths=found).save(output)
        wrote(output)
