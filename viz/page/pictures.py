"""The page's pictures: their layouts as SVG, and what each box, line and link stands for."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import islice, zip_longest

from autograd import Trace, Value
from autograd.tracing.textbook.book import Book
from nn.structure import Pass, chosen, sample_of
from viz.diagram.dot import digraph
from viz.diagram.drawing import sample_view
from viz.diagram.views.moment import Moment, moment
from viz.diagram.views.scalar import scalar_view
from viz.diagram.views.scene import Box, Line, Link, Part, Scene
from viz.diagram.views.textbook import textbook_view
from viz.page.graph import Index, Json

MOST_SCENES = 300  # of a network. Beyond them, the page says that a node is left out.


class Pictures:
    """Scenes that differ only in their text, such as those of two samples, share one layout."""

    def __init__(self, trace: Trace, index: Index) -> None:
        self.now: Moment = replace(moment(trace), is_one_of_many=True)
        self.index = index
        self.layouts: list[str] = []
        self._layout_of: dict[Hashable, int] = {}
        hops = ((step.node, edge.operand) for step in trace.steps for edge in step.edges)
        self._edges = {hop: number for number, hop in enumerate(hops)}

    def of_nodes(self, only: Pass | None) -> list[Json]:
        return [self.described(scalar_view(self.now, only=only))]

    def of_quantities(self, book: Book, *, with_rules: bool = True) -> list[Json]:
        scene = textbook_view(self.now, book)
        for box in [] if with_rules else scene.boxes:
            box.parts = [part for part in box.parts if not _is_rule(part)]
        return [self.described(scene)]

    def of_neurons(self, samples: dict[int, Pass], first: int | None) -> list[Json]:
        """Enough scenes to show each neuron of each sample."""
        owners = sample_of(self.now.trace, samples)
        order = dict.fromkeys([chosen(samples, first), *samples])
        scenes = ((n, scene) for n in order for scene in self._covering(samples, n))
        described = []
        for number, scene in islice(scenes, MOST_SCENES):
            for box in scene.boxes:  # the box of the loss stands for the terms of this sample
                box.nodes = tuple(node for node in box.nodes if owners.get(node, number) == number)
            described.append(self.described(scene))
        return described

    def _covering(self, samples: dict[int, Pass], number: int) -> Iterator[Scene]:
        """A wide layer is drawn in part, and always with its lit neuron."""
        scene = sample_view(self.now, samples, number)
        drawn = _drawn_in(scene)
        yield scene
        for row in zip_longest(*samples[number]):
            wanted = frozenset(unit.z for unit in row if unit) - drawn
            if wanted:
                scene = sample_view(replace(self.now, lit_nodes=wanted), samples, number)
                if not wanted.isdisjoint(_drawn_in(scene)):
                    yield scene

    def described(self, scene: Scene) -> Json:
        return {
            "layout": self._layout(scene),
            "boxes": [self._box(box) for box in scene.boxes],
            "links": [self._link(link) for link in scene.links],
            "legend": scene.legend,
        }

    def size_of(self, described: Json) -> list[float]:
        """The width and the height of a scene, in points."""
        sides = re.findall(r'(?:width|height)="([\d.]+)pt"', self.layouts[described["layout"]])
        return [float(side) for side in sides[:2]]

    def _layout(self, scene: Scene) -> int:
        places = tuple((box.shape, box.at, box.size, len(box.lines)) for box in scene.boxes)
        routes = tuple(tuple(link.route or ()) for link in scene.links)
        key = (places, routes) if scene.boxes[0].at else object()
        if key not in self._layout_of:
            self._layout_of[key] = len(self.layouts)
            svg = digraph(replace(scene, legend=[]), self.now).pipe(encoding="utf-8")
            unseen = r"<!--.*?-->|<title>.*?</title>"
            self.layouts.append(re.sub(unseen, "", svg[svg.index("<svg") :], flags=re.S))
        return self._layout_of[key]

    def _box(self, box: Box) -> Json:
        trace = self.now.trace
        first = box.nodes[0] if box.nodes else trace.root
        has_gradient = first is not trace.root and trace.records[first].kind != "constant"
        entries = {id(cell) for grid in box.grids for row in grid.rows for cell in row}
        return {
            "nodes": [self.index[node] for node in box.nodes],
            "lines": [self._line(line, id(line) in entries) for line in box.lines],
            "isColoured": has_gradient and not box.grids,
            "isPlaced": box.at is not None,
        }

    def _line(self, line: Line, is_entry: bool) -> Json:
        """An entry of a matrix has the width of its `cell`, in points."""
        if line.node is None:
            return {"text": line.text}
        shown = {"text": line.prefix, "shows": line.shows, "node": self.index[line.node]}
        return shown | ({"cell": round(line.extent) + 6} if is_entry else {})

    def _link(self, link: Link) -> Json:
        edges = (self._edges[hop] for hop in link.hops if hop in self._edges)
        return {
            "nodes": list(dict.fromkeys(self.index[node] for node, _ in link.hops)),
            "edge": next(edges, None),
        } | ({} if link.weight is None else {"weight": self.index[link.weight]})


def _is_rule(part: Part) -> bool:
    return isinstance(part, Line) and part.style == "plain" and part.node is None


def _drawn_in(scene: Scene) -> set[Value]:
    return {node for box in scene.boxes for node in box.nodes}
