"""Running Graphviz: `dot` from PATH if there is one, else the copy inside pygraphviz."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import graphviz

from nn.atomic import PathLike, write_atomically

TIME_LIMIT = 20  # seconds


def render(source: str, file_format: str, engine: str = "dot") -> bytes:
    settings = ["dpi=144"] if file_format == "png" else []
    if dot := shutil.which("dot"):
        command = [dot, f"-T{file_format}", f"-K{engine}", *(f"-G{s}" for s in settings)]
    else:
        script = Path(__file__).with_name("bundled_dot.py")
        command = [sys.executable, "-P", str(script), file_format, engine, *settings]
    try:
        done = subprocess.run(
            command, input=source.encode(), capture_output=True, timeout=TIME_LIMIT
        )
    except subprocess.TimeoutExpired:
        raise TimeoutError(
            f"Graphviz took more than {TIME_LIMIT} s: draw only the part around one node, "
            "or save the DOT text"
        ) from None
    complaints = done.stderr.decode(errors="replace").splitlines()
    errors = [line for line in complaints if line.startswith("Error")]  # a bad label exits with 0
    if done.returncode or errors:
        cause = (errors or complaints or [f"exit status {done.returncode}"])[-1]
        advice = (
            ""
            if dot
            else ". Install its `dot` program: apt install graphviz, or brew install graphviz"
        )
        raise OSError(f"Graphviz failed: {cause}{advice}")
    return done.stdout


class Digraph(graphviz.Digraph):  # type: ignore[misc]
    """A `graphviz.Digraph` that renders with no system Graphviz too, and within the time limit."""

    def pipe(self, format: str | None = None, *, encoding: str | None = None) -> Any:
        picture = render(self.source, format or self.format, self.engine)
        return picture.decode(encoding) if encoding else picture

    def render(
        self,
        filename: PathLike | None = None,
        directory: PathLike | None = None,
        view: bool = False,
        cleanup: bool = False,
        format: str | None = None,
        *,
        outfile: PathLike | None = None,
    ) -> str:
        """As in graphviz: the source goes to `filename`, and the picture to `filename.format`."""
        format = format or (Path(outfile).suffix[1:] if outfile else self.format)
        default = Path(outfile).with_suffix(".gv") if outfile else self.filename
        source = Path(directory or self.directory, filename or default)
        target = Path(directory or "", outfile) if outfile else Path(f"{source}.{format}")
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, self.pipe(format))
        if not cleanup:
            write_atomically(source, self.source.encode())
        if view:
            graphviz.view(target)
        return str(target)
