"""`stepgrad check`: testing gradients that are claimed in formula text."""

import sys

import click

from viz.cli import options
from viz.cli.subject import PROGRAM_HELP, read_program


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
