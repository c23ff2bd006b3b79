"""`python -m viz` is the `stepgrad` command."""

from viz.cli import main

main()
