"""The `graphviz.Digraph` that `draw_dot` gives."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import graphviz

from nn.atomic import PathLike, write_atomically
from viz.diagram.render import render


class Digraph(graphviz.Digraph):  # type: ignore[misc]
    """It renders with no system Graphviz too, and within the time limit.

    `pipe`, `render` and `view` are graphviz's own. They end in these three, which would run `dot`.
    """

    def _pipe_lines(
        self,
        engine: str,
        format: str,
        lines: Iterable[str],
        renderer: str | None = None,
        formatter: str | None = None,
        neato_no_op: int | None = None,
        **_: Any,
    ) -> bytes:
        if neato_no_op and engine == "neato":
            engine = "nop2" if neato_no_op == 2 else "nop"
        return render("".join(lines), ":".join(filter(None, [format, renderer, formatter])), engine)

    def _pipe_lines_string(self, *arguments: Any, encoding: str, **options: Any) -> str:
        return self._pipe_lines(*arguments, **options).decode(encoding)

    def _render(
        self,
        engine: str,
        format: str,
        source: PathLike,
        outfile: PathLike | None,
        raise_if_result_exists: bool,
        overwrite_filepath: bool,
        **options: Any,
    ) -> str:
        endings = filter(None, [options["formatter"], options["renderer"], format])
        target = Path(outfile or ".".join([str(source), *endings]))
        if target.resolve() == Path(source).resolve() and not overwrite_filepath:
            raise ValueError(f"{target} is the source too: pass overwrite_source=True")
        if raise_if_result_exists and target.exists():
            raise graphviz.FileExistsError(f"output file exists: {str(target)!r}")
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, self._pipe_lines(engine, format, self, **options))
        return str(target)
