"""How a command ends: its notes, its errors and its exit status."""

import sys
import warnings
from typing import Any

import click

from autograd.wording.text import visible
from viz.terminal.streams import flush_output, tell


class EndsCleanly(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Bad input ends in one message on stderr, with no traceback."""
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: _say("note", str(message))
                try:
                    return super().invoke(ctx)
                finally:
                    flush_output()
        except BrokenPipeError:  # as in `| head`; click ends quietly
            raise
        except KeyboardInterrupt:
            tell("")
            sys.exit(130)
        except MemoryError:
            _say("error", "there is not enough memory for this: try a smaller input")
            sys.exit(2)
        except (ArithmeticError, OSError, ValueError) as error:
            if isinstance(error, OSError) and error.filename:
                _say("error", f"{error.filename}: {error.strerror}")
            else:
                _say("error", str(error))
            sys.exit(2)


def _say(kind: str, message: str) -> None:
    tell(f"{kind}: " + "\n".join(map(visible, message.split("\n"))))
