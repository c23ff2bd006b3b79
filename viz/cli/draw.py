"""`stepgrad draw`: the graph as a picture."""

from typing import Any

import click

import viz
from viz.cli import options
from viz.cli.subject import PROGRAM_HELP, Subject, takes_subject
from viz.terminal.streams import wrote


@click.command(cls=options.TakesFormula, epilog=PROGRAM_HELP)
@takes_subject
@click.option(
    "-o", "--output", metavar="FILE", default="graph.svg", help="Ends in .svg, .png, .pdf or .dot."
)
@options.view
@click.option("--step", type=int, metavar="N", help="Show the backward pass after N steps.")
@click.option("--around", metavar="NAME", help="Scalar view: draw only the part near this node.")
@click.option("--open", metavar="NAME", help="Neuron view: show this neuron's scalar nodes.")
@click.option(
    "--edges",
    type=click.Choice(["weights", "gradients"]),
    default="weights",
    help="Neuron view: what the lines show.",
)
@options.sample
def draw(subject: Subject, output: str, **choices: Any) -> None:
    """Draw the graph, with its values and gradients."""
    viz.draw(subject.trace, **choices).save(output)
    wrote(output)
