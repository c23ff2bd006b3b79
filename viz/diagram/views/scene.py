"""What a view is made of, and the moment of the backward pass that it shows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from autograd import Trace, Value
from autograd.tracing.paths import Why
from autograd.wording.notation import UNICODE
from autograd.wording.text import counted, number, shortened
from nn.structure import Hop
from viz import palette

Point = tuple[float, float]  # in points, with y downwards
Shape = Literal["input", "constant", "inner", "output", "repeat", "text", "tag", "frame", "bar"]


class Line(NamedTuple):
    """A line of text. One that shows a node's number can be filled in by the web page."""

    text: str
    style: Literal["title", "plain", "faint"] = "plain"
    node: Value | None = None
    shows: Literal["", "value", "grad"] = ""
    prefix: str = ""


@dataclass(eq=False)
class Box:
    shape: Shape
    lines: list[Line]
    fill: str = palette.PAPER
    nodes: tuple[Value, ...] = ()  # that it stands for; the first gives it its colour
    at: Point | None = None  # its centre, if the view does its own layout
    size: Point | None = None

    def side(self, dx: int, dy: int = 0) -> Point:
        """The middle of one side: `side(-1)` is on the left, `side(0, 1)` below."""
        assert self.at and self.size
        return self.at[0] + dx * self.size[0] / 2, self.at[1] + dy * self.size[1] / 2


@dataclass(eq=False)
class Link:
    tail: Box
    head: Box
    hops: tuple[Hop, ...] = ()
    label: str = ""
    colour: str = palette.LINE
    width: float = 1.2
    route: list[Point] | None = None


@dataclass
class Scene:
    boxes: list[Box] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    legend: list[list[tuple[str | None, str]]] = field(default_factory=list)  # rows: swatch, text

    def add(self, box: Box) -> Box:
        self.boxes.append(box)
        return box

    def caption(self, text: str) -> None:
        self.legend.append([(None, text)])


@dataclass(frozen=True)
class Moment:
    """A trace, with the gradients known so far and the part to draw the eye to."""

    trace: Trace
    grads: Mapping[Value, float]
    lit_nodes: frozenset[Value]
    lit_hops: frozenset[Hop]
    caption: str
    is_one_of_many: bool  # the layout must then not depend on the numbers shown

    def name(self, node: Value) -> str:
        return shortened(UNICODE.write(self.trace.records[node].term))

    def value_line(self, node: Value, prefix: str, *, title: bool = False) -> Line:
        text = prefix + number(self.trace.records[node].data)
        return Line(text, "title" if title else "plain", node, "value", prefix)

    def grad_line(self, node: Value, prefix: str) -> Line:
        text = prefix + (number(self.grads[node]) if node in self.grads else "…")
        return Line(text, "plain", node, "grad", prefix)

    def scale(self, boxes: Iterable[Box]) -> float:
        """The largest finished gradient among the boxes, so colours agree from step to step."""
        nodes = (box.nodes[0] for box in boxes if box.nodes)
        records = self.trace.records
        return palette.largest(records[n].grad for n in nodes if n is not self.trace.root)

    def colour(self, boxes: list[Box]) -> None:
        scale = self.scale(boxes)
        for box in boxes:
            if box.nodes and box.nodes[0] is not self.trace.root:
                box.fill = palette.fill(self.grads.get(box.nodes[0]), scale)


def moment(trace: Trace, step: int | None = None, paths: Why | None = None) -> Moment:
    grads = trace.totals(len(trace.steps) if step is None else step)
    hops: set[Hop] = set()
    nodes: set[Value] = set()
    captions = []
    if step is not None:
        captions.append(f"after step {step} of {len(trace.steps)}")
    if step:
        current = trace.steps[step - 1]
        nodes.add(current.node)
        hops.update((current.node, edge.operand) for edge in current.edges)
    if paths is not None:
        if not isinstance(paths, Why) or paths.trace.root is not trace.root:
            raise ValueError("paths takes the result of why() for the same root")
        for node, edge in (hop for path in paths.paths for hop in path.hops):
            nodes |= {node, edge.input}
            hops.add((node, edge.operand))
        which = f"the largest {len(paths.paths)} of " * (paths.count > len(paths.paths))
        captions.append(
            f"in bold: {which}{counted(paths.count, 'path')} to {shortened(paths.name)}"
        )
    return Moment(
        trace, grads, frozenset(nodes), frozenset(hops), "; ".join(captions), step is not None
    )


def sign_key(what: str) -> list[tuple[str | None, str]]:
    return [
        (None, what),
        (palette.fill(1, 1), "positive"),
        (palette.fill(-1, 1), "negative"),
    ]
