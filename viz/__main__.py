"""Where the `stepgrad` command starts. `python -m viz` is the same command."""

import sys
from importlib import import_module

import autograd

# HIPS Autograd installs a package of the same name, and pip lets one overwrite the other.
OVERWRITTEN = """\
error: the package `autograd` here is not stepgrad's: HIPS Autograd has overwritten or hidden it.
Run `pip uninstall -y autograd stepgrad`, and then install stepgrad again.
To keep both, give each a virtual environment of its own."""


def start() -> None:
    if not hasattr(autograd, "Value"):
        print(OVERWRITTEN, file=sys.stderr)
        sys.exit(2)
    import_module("viz.cli").main()  # only now: with the other package, it would fail obscurely


if __name__ == "__main__":
    start()
