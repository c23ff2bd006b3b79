"""The `stepgrad` command. Exit status: 0 done, 1 a check did not pass, 2 bad input."""

import sys
import warnings
from typing import Any

import click

from autograd.wording.text import visible
from viz.cli.demo import demo
from viz.cli.graphs import check, draw, step, why
from viz.cli.models import predict, train
from viz.terminal.listing import prepare_streams, tell


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use, not of the alphabet

    def invoke(self, ctx: click.Context) -> Any:
        """Bad input ends in one message on stderr, with no traceback."""
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: _say("note", str(message))
                return super().invoke(ctx)
        except BrokenPipeError:  # as in `| head`; click ends quietly
            raise
        except KeyboardInterrupt:
            tell("")
            sys.exit(130)
        except (ArithmeticError, OSError, ValueError) as error:
            if isinstance(error, OSError) and error.filename:
                _say("error", f"{error.filename}: {error.strerror}")
            else:
                _say("error", str(error))
            sys.exit(2)


def _say(kind: str, message: str) -> None:
    tell(f"{kind}: " + "\n".join(map(visible, message.split("\n"))))


@click.group(
    cls=_Commands,
    commands=[step, draw, why, check, train, predict, demo],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="stepgrad")
def stepgrad() -> None:
    """Step through backpropagation, draw it, and test gradients derived by hand."""


def main() -> None:
    prepare_streams()
    stepgrad(prog_name="stepgrad", windows_expand_args=False)
