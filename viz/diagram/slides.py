"""Pictures for a lecture: the view that can be read on a slide, and a frame for each step."""

from pathlib import Path
from typing import Any

from autograd import Trace
from nn.structure import passes
from viz.diagram.drawing import Diagram, draw
from viz.diagram.views.scalar import fits_whole

READABLE = 12  # points
MOST_FRAMES = 1000


def for_a_slide(trace: Trace, in_frames: bool = False) -> Diagram:
    """The most detailed view whose text is readable on a slide, or else the one nearest to it."""
    views = ["scalar"] * fits_whole(trace.records) + ["neuron", "layer"] * bool(passes(trace))
    tried = []
    for view in views or ["scalar"]:
        tried.append(draw(trace, view, step=0 if in_frames else None))
        if tried[-1].text_on_a_slide >= READABLE:
            break
    return max(tried, key=lambda diagram: diagram.text_on_a_slide)


def frames(trace: Trace, view: str = "auto", **choices: Any) -> list[Diagram]:
    """A picture for each step, all in one view. `choices` are those of `draw`."""
    count = len(trace.steps)
    if not count:
        raise ValueError("the output is an input, so there are no steps to draw")
    if count > MOST_FRAMES:
        raise ValueError(
            f"this view has {count:,} steps, and the limit is {MOST_FRAMES:,} frames: "
            "draw single steps with --step N"
        )
    first = draw(trace, view, step=1, **choices)
    return [first, *(draw(trace, first.view, step=n, **choices) for n in range(2, count + 1))]


def frame_names(output: str, count: int) -> list[str]:
    """graph-01.svg to graph-12.svg for graph.svg: names that sort in the order of the steps."""
    path, digits = Path(output), len(str(count))
    return [str(path.with_stem(f"{path.stem}-{n:0{digits}}")) for n in range(1, count + 1)]
