"""The `stepgrad` command. Exit status: 0 done, 1 a check did not pass, 2 bad input."""

from importlib import import_module

import click

from viz.cli.endings import EndsCleanly
from viz.terminal.streams import prepare_streams

# Each is the function of that name in the module of that name, in the order of use.
COMMANDS = ["step", "draw", "why", "derive", "check", "mark", "descend", "train", "predict", "demo"]


class Commands(EndsCleanly):
    """Loads only the command that is run, so that `step` does not wait for Graphviz."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"viz.cli.{name}"), name) if name in COMMANDS else None


@click.group(
    cls=Commands,
    commands=[click.Command(name) for name in COMMANDS],  # the names that "Did you mean" offers
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="stepgrad")
def stepgrad() -> None:
    """Step through backpropagation, draw it, and test gradients derived by hand."""


def main() -> None:
    prepare_streams()
    stepgrad(prog_name="stepgrad", windows_expand_args=False)
