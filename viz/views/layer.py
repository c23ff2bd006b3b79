"""The layer view: one box a layer, and a bar for its gradient on a log scale."""

import math
from collections.abc import Iterable
from itertools import pairwise

from autograd import Value
from autograd.text import counted, number
from viz import palette
from viz.views.network import Pass
from viz.views.opened import sized
from viz.views.scene import Box, Line, Link, Moment, Scene

MOST_ROWS = 16
GAP, BAR = 12, 260


def layer_view(moment: Moment, samples: list[Pass]) -> Scene:
    root, layers = moment.name(moment.trace.root), samples[0]

    def norm(nodes: Iterable[Value]) -> float:
        return math.hypot(*(moment.grads.get(node, 0.0) for node in nodes))

    nin = len(layers[0][0].sources)
    heading = f"layer {layers[0][0].place.layer - 1}: input, {len(samples)} × {nin}"
    rows: list[tuple[Box, float | None]] = [(Box("input", [Line(heading, "title")]), None)]
    for depth, layer in enumerate(layers):
        units = [
            unit for sample in samples for units in sample[depth : depth + 1] for unit in units
        ]
        size = norm(weight for unit in layer for weight in unit.weights)
        title = f"layer {layer[0].place.layer}: {layer[0].a._op}"
        shapes = f"W {len(layer)} × {len(layer[0].weights)},  b {len(layer)}"
        norms = (
            f"‖δ‖ = {number(norm(unit.z for unit in units), 2)}     "
            f"‖∂{root}/∂b‖ = {number(norm(unit.bias for unit in layer), 2)}"
        )
        nodes = tuple(node for unit in units for node in (unit.z, unit.a))
        rows.append(
            (Box("inner", [Line(f"{title},  {shapes}", "title"), Line(norms)], nodes=nodes), size)
        )
    if (hidden := len(layers) - MOST_ROWS) > 1:
        gap = Box("text", [Line(f"⋮  {counted(hidden, 'layer')} left out", "faint")])
        rows[1 + MOST_ROWS // 2 : -MOST_ROWS // 2] = [(gap, None)]
    value = moment.value_line(moment.trace.root, f"{root} = ", title=True)
    rows.append((Box("output", [value], nodes=(moment.trace.root,)), None))

    scene = Scene()
    _stack(scene, [sized(box) for box, _ in rows])
    _add_bars(scene, {box: size for box, size in rows if size is not None}, root)
    return scene


def _stack(scene: Scene, boxes: list[Box]) -> None:
    widest = max(box.size[0] for box in boxes if box.size)
    y = 0.0
    for box in boxes:
        assert box.size
        height = box.size[1] - 4
        box.at, box.size = (0, y + height / 2), (widest, height)
        y += height + GAP
        scene.add(box)
    scene.links += [Link(a, b, route=[a.side(0, 1), b.side(0, -1)]) for a, b in pairwise(boxes)]


def _add_bars(scene: Scene, sizes: dict[Box, float], root: str) -> None:
    logs = {box: math.log10(size) for box, size in sizes.items() if 0 < size < math.inf}
    high = math.ceil(max(logs.values(), default=0))
    low = min(math.floor(min(logs.values(), default=0) - 0.1), high - 3)
    left, top = scene.boxes[0].side(1)
    left += 24
    heading = sized(Box("text", [Line(f"‖∂{root}/∂W‖", "title")]))
    scene.add(heading).at = left + heading.size[0] / 2 - 7 if heading.size else left, top
    for box, size in sizes.items():
        length, y = BAR * (logs.get(box, low) - low) / (high - low), box.side(1)[1]
        if length:
            box.fill = palette.tint(palette.POSITIVE, 0.45 * length / BAR)
            scene.add(
                Box(
                    "bar",
                    [Line("")],
                    palette.POSITIVE,
                    at=(left + length / 2, y),
                    size=(length, 22),
                )
            )
        scene.add(sized(Box("text", [Line(number(size, 2))], at=(left + length + 38, y))))
    scene.caption(f"bars: the weights' gradient, on a log scale from 1e{low} to 1e{high}")
