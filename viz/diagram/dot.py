"""A Scene as DOT. This is the one place where users' text is escaped for Graphviz."""

import html
from itertools import pairwise
from typing import Any

from autograd.wording.text import visible
from viz import palette
from viz.diagram.render import Digraph
from viz.diagram.views.scene import Box, Link, Moment, Point, Scene

FONT = {
    "fontname": "Arial,Liberation Sans,Helvetica,sans-serif",
    "fontsize": "16",
    "fontcolor": palette.INK,
}
ANY_GRADIENT = 120  # points: as wide as "grad -1.234e-05"
SHAPES: dict[str, dict[str, str]] = {
    "input": {"style": "filled"},
    "inner": {"style": "filled,rounded"},
    "output": {"style": "filled,rounded", "peripheries": "2"},
    "repeat": {"style": "filled,dashed"},
    "constant": {"style": "filled", "fillcolor": "#eeeeee", "color": "#eeeeee"},
    "text": {"shape": "none"},
    "tag": {"style": "filled", "color": palette.PAPER},
    "frame": {"style": "dashed,rounded", "color": palette.LINE},
    "bar": {"style": "filled", "penwidth": "0"},
}


def digraph(scene: Scene, moment: Moment, rankdir: str = "LR", format: str = "svg") -> Digraph:
    """Box k has the id `box{k}` and link k the id `link{k}`, in DOT and in SVG."""
    if rankdir not in ("LR", "RL", "TB", "BT"):
        raise ValueError(f"rankdir is LR, RL, TB or BT, got {rankdir!r}")
    graph = Digraph("stepgrad", format=format)
    graph.attr(label=_legend(scene, moment), pad="0.15", outputorder="edgesfirst", **FONT)
    if scene.boxes[0].at is not None:
        graph.attr(layout="nop2")  # keep the view's own positions
    else:
        graph.attr(rankdir=rankdir, nodesep="0.18", ranksep="0.25", nslimit="20")
    graph.attr(
        "node", shape="box", color=palette.FAINT, margin="0.08,0.04", width="0", height="0", **FONT
    )
    graph.attr("edge", arrowsize="0.7", **FONT | {"fontsize": "15", "fontcolor": palette.FAINT})
    ids = {box: f"box{k}" for k, box in enumerate(scene.boxes)}
    for box, name in ids.items():
        graph.node(name, _table(box, moment), id=name, **_box_style(box, moment))
    for k, link in enumerate(scene.links):
        graph.edge(ids[link.tail], ids[link.head], id=f"link{k}", **_link_style(link, moment))
    return graph


def escaped(text: str) -> str:
    """Beyond HTML's escapes: Graphviz expands \\N and \\G, and rejects a lone ] or blank text."""
    safe = html.escape(visible(text), quote=False).replace("\\", "\\\\").replace("]", "&#93;")
    return safe if safe.strip() else "&#160;"


def _table(box: Box, moment: Moment) -> str:
    lines = box.lines
    if not any(line.text for line in lines):
        return ""
    styles = {
        "title": "<B>{}</B>",
        "plain": "{}",
        "faint": f'<FONT COLOR="{palette.FAINT}">{{}}</FONT>',
    }
    has_room = moment.is_one_of_many and len(lines) > 1 and box.at is None
    cell = f'<TD ALIGN="LEFT" WIDTH="{ANY_GRADIENT if has_room else 1}">'
    rows = (
        f"<TR>{cell}{styles[line.style].format(escaped(line.text))}</TD></TR>" for line in lines
    )
    return f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0">{"".join(rows)}</TABLE>>'


def _legend(scene: Scene, moment: Moment) -> str:
    def cell(swatch: str | None, text: str) -> str:
        colour = f' BGCOLOR="{swatch}"' if swatch else ""
        return f'<TD{colour}><FONT COLOR="{palette.FAINT}">{escaped(text)}</FONT></TD>'

    legend = scene.legend + ([[(None, moment.caption)]] if moment.caption else [])
    inner = '<TABLE BORDER="0" CELLSPACING="2" CELLPADDING="2">'
    rows = (
        f"<TR><TD>{inner}<TR>{''.join(cell(*item) for item in row)}</TR></TABLE></TD></TR>"
        for row in legend
    )
    space = '<TR><TD HEIGHT="10"></TD></TR>'
    return f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0">{space}{"".join(rows)}</TABLE>>'


def _box_style(box: Box, moment: Moment) -> dict[str, Any]:
    style = {"fillcolor": box.fill} | SHAPES[box.shape]
    if not moment.lit_nodes.isdisjoint(box.nodes):
        style |= {"penwidth": "3.5", "color": palette.INK}
    if box.at and box.size:
        inches = [f"{side / 72:.3f}" for side in box.size]
        style |= {
            "pos": _point(box.at),
            "width": inches[0],
            "height": inches[1],
            "fixedsize": "true",
        }
    return style


def _link_style(link: Link, moment: Moment) -> dict[str, Any]:
    style = {"color": link.colour, "penwidth": f"{link.width:.2f}"}
    if not moment.lit_hops.isdisjoint(link.hops):
        style = {"color": palette.INK, "penwidth": "3.5"}
    elif moment.lit_hops and link.route:
        style["color"] = palette.tint(link.colour, 0.45)
    if link.label:
        style["label"] = f" {link.label} "
    if link.route:  # each straight piece is a Bézier curve with its controls on its ends
        points = [link.route[0], *(p for a, b in pairwise(link.route) if a != b for p in (a, b, b))]
        style |= {"pos": " ".join(map(_point, points)), "dir": "none"}
    return style


def _point(point: Point) -> str:
    return f"{point[0]:.1f},{-point[1] + 0.0:.1f}"
