"""`stepgrad why`: one gradient as a sum over paths."""

import click

import autograd
import viz
from autograd.tracing.paths import unconnected
from nn.textbook import network_entry
from viz.cli import options
from viz.cli.subject import PROGRAM_HELP, Subject, takes_subject
from viz.terminal.streams import terminal_notation, wrote


@click.command(cls=options.TakesFormula, epilog=PROGRAM_HELP)
@takes_subject
@click.option(
    "--of", "name", required=True, metavar="NAME", help="The node or entry, such as W[1,2]."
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
    entry = None if subject.program else network_entry(trace, name)
    if name.partition("[")[0] in subject.unused:
        found = unconnected(trace, name)
    else:
        found = autograd.why(trace, name if entry is None else entry, top=top)
    print(found.written(terminal_notation(), opened=entry is not None))
    if output:
        viz.draw(trace, view, paths=found).save(output)
        wrote(output)
