"""The neuron view: the textbook's picture, with layers as columns.

It does its own layout. Boxes lie in columns and slanted lines only in the gaps between them,
so no line can cross a box, and the neurons keep their order.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from autograd import Value
from autograd.wording.text import number, width
from nn.structure import Pass, Unit
from viz import palette
from viz.diagram.views.opened import Opened, sized
from viz.diagram.views.scene import Box, Line, Link, Moment, Point, Scene, sign_key

Item = TypeVar("Item")

MOST_ROWS, MOST_COLUMNS = 8, 8
MOST_LABELLED = 6  # weights between two columns; more numbers than this would overlap
GAP, LABELLED_GAP, LOSS_GAP, SPACING = 80, 170, 36, 38


@dataclass
class _Column:
    heading: list[str]
    cells: list[Box | Opened] = field(default_factory=list)
    by_node: dict[Value, Box | Opened] = field(default_factory=dict)
    units: list[Unit] = field(default_factory=list)  # those that are drawn
    left: float = 0.0

    @property
    def width(self) -> float:
        return max(_size(cell)[0] for cell in self.cells)

    @property
    def right(self) -> float:
        return self.left + self.width

    def exit(self, node: Value) -> tuple[Box, list[Point]]:
        """The box that holds a node, and the way from it to the column's edge."""
        cell = self.by_node[node]
        box = cell.output if isinstance(cell, Opened) else cell
        return box, [box.side(1), (self.right, box.side(1)[1])]


def neuron_view(moment: Moment, layers: Pass, edges: str, opened: Value | None) -> Scene:
    scene = Scene()
    units = [unit for layer in layers for unit in layer]
    chosen = next((unit for unit in units if opened in (unit.a, unit.z)), None)
    if opened is not None and chosen is None:
        raise ValueError(
            f"{moment.name(opened)} is not a neuron: name one such as {units[0].place.typed()}"
        )
    stop = len(layers)
    if chosen:
        position = next(i for i, layer in enumerate(layers) if chosen in layer)
        stop = min(stop, max(position + 2, MOST_COLUMNS))
    start = max(0, stop - MOST_COLUMNS)

    columns = [_input_column(moment, layers[start][0])]
    for layer in layers[start:stop]:
        columns.append(_layer_column(moment, layer, chosen, columns[-1]))
    _lay_out(scene, columns)
    _connect(scene, moment, columns, edges)
    if stop == len(layers):
        _add_loss(scene, moment, columns[-1])
    moment.colour(scene.boxes)

    quantity = "weight" if edges == "weights" else "weight's gradient"
    root = moment.name(moment.trace.root)
    scene.legend.append(sign_key(f"box: δ = ∂{root}/∂z      line: {quantity}     "))
    scene.legend[-1].append((None, "stronger is larger"))
    if hidden := len(layers) - (stop - start):
        scene.caption(f"{hidden} of {len(layers)} layers left out: see the layer view")
    return scene


def _some(items: Sequence[Item], wanted: Sequence[bool]) -> list[Item | int]:
    """All the items, or the ends and the wanted ones, with a count for each run left out."""
    if len(items) <= MOST_ROWS:
        return list(items)
    kept = {0, 1, len(items) - 1, *[i for i, is_wanted in enumerate(wanted) if is_wanted][:3]}
    rows: list[Item | int] = []
    last = -1
    for i in sorted(kept if len(kept) > 3 else kept | {2, len(items) - 2}):
        rows += [i - last - 1, items[i]] if i - last > 1 else [items[i]]
        last = i
    return rows


def _ellipsis(count: int) -> Box:
    return sized(Box("text", [Line(f"⋮  {count:,} more", "faint")]))


def _input_column(moment: Moment, first: Unit) -> _Column:
    layer = first.place.layer - 1
    column = _Column([f"layer {layer}", "input" if layer == 1 else ""])
    lit = [not moment.lit_nodes.isdisjoint((s, w)) for s, w in zip(first.sources, first.weights)]
    for source in _some(first.sources, lit):
        if isinstance(source, int):
            column.cells.append(_ellipsis(source))
            continue
        title = moment.value_line(source, f"{_bare_name(moment, source)} = ", title=True)
        column.cells.append(sized(Box("input", [title], nodes=(source,))))
        column.by_node[source] = column.cells[-1]
    return column


def _layer_column(
    moment: Moment, layer: list[Unit], opened: Unit | None, before: _Column
) -> _Column:
    column = _Column([f"layer {layer[0].place.layer}", moment.trace.records[layer[0].a].op_name])
    for unit in _some(layer, [unit is opened or unit.z in moment.lit_nodes for unit in layer]):
        if isinstance(unit, int):
            column.cells.append(_ellipsis(unit))
            continue
        if unit is opened:
            drawn = [i for i, source in enumerate(unit.sources) if source in before.by_node]
            column.cells.append(Opened(moment, unit, drawn))
        else:
            lines = [
                moment.value_line(unit.a, f"{_bare_name(moment, unit.a)} = ", title=True),
                moment.grad_line(unit.z, "δ = "),
                Line(f"b = {number(moment.trace.records[unit.bias].data)}", "faint"),
            ]
            nodes = unit.z, unit.a, *unit.products, *unit.sums
            is_root = unit.a is moment.trace.root
            column.cells.append(sized(Box("output" if is_root else "inner", lines, nodes=nodes)))
        column.by_node[unit.a] = column.cells[-1]
        column.units.append(unit)
    return column


def _bare_name(moment: Moment, node: Value) -> str:
    """Without the sample's number, which the caption gives once."""
    record = moment.trace.records[node]
    return record.place.shown() if record.place and record.symbol.place else moment.name(node)


def _size(cell: Box | Opened) -> Point:
    assert cell.size
    return cell.size


def _is_labelled(columns: list[_Column]) -> bool:
    is_open = any(isinstance(cell, Opened) for column in columns for cell in column.cells)
    most = max(len(before.cells) * len(after.cells) for before, after in pairwise(columns))
    return most <= MOST_LABELLED and not is_open


def _lay_out(scene: Scene, columns: list[_Column]) -> None:
    heights = [sum(max(_size(cell)[1], 52) + SPACING for cell in c.cells) for c in columns]
    for i, (column, height) in enumerate(zip(columns, heights)):
        if i:
            gap = LABELLED_GAP if _is_labelled(columns) else GAP
            column.left = columns[i - 1].right + gap
        widest = (
            max(_size(cell)[0] for cell in column.cells if isinstance(cell, Box))
            if len(column.cells) > 1
            else 0
        )
        x, y = column.left + column.width / 2, -height / 2
        for cell in column.cells:
            room = max(_size(cell)[1], 52) + SPACING
            if isinstance(cell, Opened):
                cell.place(scene, (x, y + room / 2))
            else:
                cell.at, cell.size = (
                    (x, y + room / 2),
                    (max(widest, _size(cell)[0]), _size(cell)[1]),
                )
                scene.add(cell)
            y += room
        for row, text in enumerate(filter(None, column.heading)):
            at = x, -max(heights) / 2 - 34 + 20 * row
            scene.add(sized(Box("text", [Line(text, "faint" if row else "title")], at=at)))


def _connect(scene: Scene, moment: Moment, columns: list[_Column], edges: str) -> None:
    records = moment.trace.records
    drawn = [
        (before, column, unit, i)
        for before, column in pairwise(columns)
        for unit in column.units
        for i, source in enumerate(unit.sources)
        if source in before.by_node
    ]
    finished = (records[unit.weights[i]] for _, _, unit, i in drawn)
    scale = palette.largest(r.data if edges == "weights" else r.grad for r in finished)
    is_labelled = _is_labelled(columns)
    for before, column, unit, i in drawn:
        weight, cell = unit.weights[i], column.by_node[unit.a]
        x = records[weight].data if edges == "weights" else moment.grads.get(weight, 0.0)
        tail, way_out = before.exit(unit.sources[i])
        head, way_in = cell.entrance(i) if isinstance(cell, Opened) else (cell, [cell.side(-1)])
        way_in.insert(0, (column.left, way_in[0][1]))
        thickness = 0.8 + 3.2 * palette.strength(x, scale) ** 2
        colour = palette.stroke(x, scale)
        scene.links.append(Link(tail, head, unit.hops(i), "", colour, thickness, way_out + way_in))
        if is_labelled:
            # Nearer to the taller column, where the lines have parted and do not cross.
            rows = len(before.cells), len(column.cells)
            t = 0.5 if 1 in rows else 0.28 if rows[0] >= rows[1] else 0.72
            (x0, y0), (x1, y1) = way_out[-1], way_in[0]
            text = number(x, 3)
            at = x0 + t * (x1 - x0), y0 + t * (y1 - y0)
            scene.add(Box("tag", [Line(text)], at=at, size=(9 * width(text), 18)))


def _add_loss(scene: Scene, moment: Moment, last: _Column) -> None:
    """One box for all that comes after the network."""
    trace = moment.trace
    if trace.root in last.by_node:
        return
    after = dict.fromkeys(last.by_node)
    for node, record in trace.records.items():
        if any(source in after for source in record.inputs):
            after[node] = None
    nodes = [node for node in reversed(after) if node not in last.by_node]
    title = moment.value_line(trace.root, f"{moment.name(trace.root)} = ", title=True)
    loss = scene.add(sized(Box("output", [title], nodes=tuple(nodes))))
    loss.at = last.right + LOSS_GAP + _size(loss)[0] / 2, 0
    for output in last.by_node:
        tail, way_out = last.exit(output)
        uses = ((n, i) for n in nodes for i, s in enumerate(trace.records[n].inputs) if s is output)
        scene.links.append(Link(tail, loss, tuple(uses), route=[*way_out, loss.side(-1)]))
