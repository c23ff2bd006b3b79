"""The `stepgrad` command. Exit status: 0 done, 1 a check did not pass, 2 bad input."""

import click

from viz.cli.check import check
from viz.cli.demo import demo
from viz.cli.derive import derive
from viz.cli.descend import descend
from viz.cli.draw import draw
from viz.cli.endings import Commands
from viz.cli.mark import mark
from viz.cli.models import predict, train
from viz.cli.step import step
from viz.cli.why import why
from viz.terminal.streams import prepare_streams


@click.group(
    cls=Commands,
    commands=[step, draw, why, derive, check, mark, descend, train, predict, demo],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="stepgrad")
def stepgrad() -> None:
    """Step through backpropagation, draw it, and test gradients derived by hand."""


def main() -> None:
    prepare_streams()
    stepgrad(prog_name="stepgrad", windows_expand_args=False)
