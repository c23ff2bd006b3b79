"""Choosing a view of a graph, and saving it."""

from dataclasses import dataclass

from autograd import Trace, Value
from autograd.tracing.passes import as_trace
from autograd.tracing.paths import Why
from nn.atomic import PathLike, write_atomically
from nn.structure import Pass, chosen, passes
from viz.diagram.dot import digraph
from viz.diagram.render import Digraph, render
from viz.diagram.views.layer import layer_view
from viz.diagram.views.neuron import MOST_ROWS, neuron_view
from viz.diagram.views.scalar import scalar_view
from viz.diagram.views.scene import Moment, Scene, moment
from viz.output import checked_format

VIEWS = ["auto", "scalar", "neuron", "layer"]
FORMATS = ["svg", "png", "pdf", "dot"]
READABLE_NODES, READABLE_LAYERS = 14, 5  # beyond these, a network's text is too small on a slide


@dataclass(frozen=True, repr=False)
class Diagram:
    view: str
    source: str  # DOT

    def save(self, path: PathLike) -> None:
        """Write SVG, PNG, PDF or DOT, as the name's ending says."""
        file_format = checked_format(path, FORMATS)
        content = self.source.encode() if file_format == "dot" else render(self.source, file_format)
        write_atomically(path, content)

    def _repr_svg_(self) -> str:
        return render(self.source, "svg").decode()

    def __repr__(self) -> str:
        return f"<Diagram, {self.view} view>"


def draw(
    root: Value | Trace,
    view: str = "auto",
    *,
    step: int | None = None,
    paths: Why | None = None,
    around: Value | str | None = None,
    sample: int | None = None,
    open: Value | str | None = None,
    edges: str = "weights",
) -> Diagram:
    """Draw the graph behind `root`, with its gradients. No `.grad` is read or changed.

    step: show the backward pass after this many steps.
    paths: a result of `why`, whose paths are drawn in bold.
    around: in the scalar view, draw only the part near this node.
    sample: draw this sample of a batch, counted from 1.
    open: in the neuron view, show this neuron's scalar nodes.
    edges: in the neuron view, whether lines show "weights" or their "gradients".
    """
    if view not in VIEWS:
        raise ValueError(f"unknown view {view!r}: choose from {', '.join(VIEWS)}")
    if edges not in ("weights", "gradients"):
        raise ValueError(f'edges show "weights" or "gradients", not {edges!r}')
    now = moment(as_trace(root), step, paths)
    samples = passes(now.trace)
    needs = {"scalar": around is not None, "neuron": open is not None or edges != "weights"}
    if view == "auto":
        view = next((name for name in needs if needs[name]), None) or _readable_view(now, samples)
    if any(needed and view != name for name, needed in needs.items()):
        raise ValueError("around belongs to the scalar view; open and edges to the neuron view")

    if view == "scalar":
        only = None if sample is None else samples[chosen(samples, sample)]
        scene = scalar_view(now, None if around is None else now.trace.find(around), only)
    elif view == "neuron":
        scene = sample_view(now, samples, sample, edges, open)
    else:
        first = samples[chosen(samples, sample)]
        scene = layer_view(now, list(samples.values()) if sample is None else [first])
        if sample is not None and len(samples) > 1:
            scene.caption(
                f"δ is that of sample {sample} of {len(samples)}; the rest covers the batch"
            )
    return Diagram(view, digraph(scene, now).source)


def draw_dot(root: Value | Trace, format: str = "svg", rankdir: str = "LR") -> Digraph:
    """The scalar view as a `graphviz.Digraph`, for code written for micrograd."""
    now = moment(as_trace(root))
    return digraph(scalar_view(now), now, rankdir, format)


def sample_view(
    now: Moment,
    samples: dict[int, Pass],
    sample: int | None,
    edges: str = "weights",
    open: Value | str | None = None,
) -> Scene:
    """The neuron view of one sample."""
    number = chosen(samples, sample)
    if isinstance(open, str):  # within one sample, a3_2 needs no [2]
        units = (unit for layer in samples[number] for unit in layer)
        named = (u.a for u in units if open in (u.place.typed(), u.place.shown()))
        open = next(named, None) or now.trace.find(open)
    scene = neuron_view(now, samples[number], edges, open)
    if len(samples) > 1:
        scene.caption(
            f"sample {number} of {len(samples)}; the loss and its gradients cover the batch"
        )
    return scene


def _readable_view(now: Moment, samples: dict[int, Pass]) -> str:
    if not samples or len(now.trace.records) <= READABLE_NODES:
        return "scalar"
    layers = next(iter(samples.values()))
    widest = max(len(layers[0][0].sources), *map(len, layers))
    fits = widest <= MOST_ROWS and len(layers) <= READABLE_LAYERS
    return "neuron" if fits or now.lit_nodes else "layer"
