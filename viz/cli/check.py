"""`stepgrad check`: testing gradients that are claimed in formula text."""

import sys

import click

from viz.cli import options
from viz.cli.subject import PROGRAM_HELP, Subject, takes_subject


@click.command(cls=options.TakesFormula, epilog=PROGRAM_HELP)
@takes_subject
@click.option(
    "--claim",
    "claims",
    required=True,
    multiple=True,
    metavar="TEXT",
    help='A gradient, such as "w = 2*(a - y)*x". May be repeated.',
)
@click.option("--tolerance", default=1e-8, help="As a fraction of the gradient's size.")
def check(subject: Subject, claims: list[str], tolerance: float) -> None:
    """Test a gradient that was derived by hand.

    The exit status is 0 only if every claim is correct.
    """
    from autograd.check.claims.single import check_claims  # the other commands need not wait for it

    assert subject.program
    report = check_claims(subject.program, claims, tolerance, subject.seed)
    print(report)
    sys.exit(0 if report else 1)
