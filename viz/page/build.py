"""The stepper as one HTML file. Every number in it is worked out here; the page only shows them."""

import html
import json
import re
from dataclasses import dataclass, replace
from importlib import resources
from typing import Any

from autograd import Trace, Value
from autograd.tracing.passes import as_trace
from autograd.tracing.steps import equation, explain
from autograd.wording.notation import UNICODE
from autograd.wording.text import number
from nn.atomic import PathLike, write_atomically
from nn.structure import passes
from viz import palette
from viz.diagram.dot import digraph
from viz.diagram.drawing import sample_view
from viz.diagram.views.moment import Moment, moment
from viz.diagram.views.scalar import scalar_view
from viz.diagram.views.scene import Scene

MOST_EDGES = 100_000


@dataclass(frozen=True, repr=False)
class Page:
    html: str

    def save(self, path: PathLike) -> None:
        write_atomically(path, self.html.encode())

    def _repr_html_(self) -> str:
        """A frame of its own keeps each stepper's keys, ids and styles from the others."""
        return (
            f'<iframe srcdoc="{html.escape(self.html)}" sandbox="allow-scripts" '
            'title="stepgrad stepper" width="100%" height="640" frameborder="0"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Page, {len(self.html):,} characters>"


def stepper(root: Value | Trace, *, sample: int | None = None) -> Page:
    """A web page that steps through the forward and the backward pass, with no network."""
    trace = as_trace(root)
    if (edges := sum(len(step.edges) for step in trace.steps)) > MOST_EDGES:
        raise ValueError(f"this graph has {edges:,} edges, and a page holds at most {MOST_EDGES:,}")
    now, samples = replace(moment(trace), is_one_of_many=True), passes(trace)
    scenes = {}
    if samples or sample is not None:
        scenes["neuron"] = sample_view(now, samples, sample)
    scenes["scalar"] = scalar_view(now, only=None if sample is None else samples[sample])
    index = {node: i for i, node in enumerate(trace.records)}
    data = {
        "nodes": _nodes(trace),
        "steps": _steps(trace, index),
        "views": [_view(name, scene, now, index) for name, scene in scenes.items()],
    }
    parts = {
        "title": html.escape(f"Backprop from {now.name(trace.root)}"),
        "style": _asset("page.css"),
        "script": _asset("viewport.js") + _asset("panel.js") + _asset("page.js"),
        "data": json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    }
    return Page(re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _asset("page.html")))


def _asset(name: str) -> str:
    return (resources.files("viz.page") / "web" / name).read_text(encoding="utf-8")


def _nodes(trace: Trace) -> list[dict[str, Any]]:
    root = trace.records[trace.root]
    return [
        {
            "kind": record.kind,
            "value": number(record.data),
            "equation": equation(record, trace.records) if record.name else number(record.data),
            "target": UNICODE.derivative(root.symbol, record.symbol),
        }
        for record in trace.records.values()
    ]


def _steps(trace: Trace, index: dict[Value, int]) -> list[dict[str, Any]]:
    steps = []
    for step in trace.steps:
        told = explain(step)
        lines = [
            {
                "input": index[edge.input],
                "symbols": line.symbols,
                "numbers": f"{line.numbers} = {line.contribution}",
                "sum": line.total,
                "total": number(edge.total),
            }
            for edge, line in zip(step.edges, told.lines)
        ]
        operands = (trace.records[x] for x in dict.fromkeys(trace.records[step.node].inputs))
        given = ", ".join(f"{r.shown} = {number(r.data)}" for r in operands if r.name)
        steps.append(
            {"node": index[step.node], "lines": lines, "notes": told.notes, "given": given}
        )
    return steps


def _view(name: str, scene: Scene, now: Moment, index: dict[Value, int]) -> dict[str, Any]:
    """The picture, and what each of its boxes, lines of text and links stands for."""
    scale = now.scale(scene.boxes)
    fills: dict[Value, list[str]] = {box.nodes[0]: [] for box in scene.boxes if box.nodes}
    for edge in (edge for step in now.trace.steps for edge in step.edges):
        if edge.input in fills:
            fills[edge.input].append(palette.fill(edge.total, scale))
    boxes = [
        {
            "nodes": [index[node] for node in box.nodes],
            "lines": [
                line.node and [line.shows, index[line.node], line.prefix] for line in box.lines
            ],
            "fills": fills[box.nodes[0]] if box.nodes else [],
        }
        for box in scene.boxes
    ]
    svg = digraph(scene, now).pipe(encoding="utf-8")
    return {
        "name": name,
        "svg": re.sub(r"<!--.*?-->|<title>.*?</title>", "", svg[svg.index("<svg") :], flags=re.S),
        "boxes": boxes,
        "links": [[index[node] for node, _ in link.hops] for link in scene.links],
    }
