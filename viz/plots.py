"""Loss curves, decision boundaries and paths of descent. matplotlib loads when one is drawn."""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograd.tracing.descent import Descent
from autograd.wording.text import shortened, visible
from nn.architecture import Array
from nn.atomic import PathLike, write_atomically
from nn.scalar.network import Network
from nn.vector.network import VectorMLP
from viz import palette
from viz.output import checked_format

FORMATS = ["svg", "png", "pdf"]
MARKERS = "os^DvP<X>"
MOST_POINTS = 2_000
LARGEST_DRAWN = 1e100  # near the largest float, matplotlib's own sums overflow
MOST_NODES_REPLAYED = 5_000_000


def plot_training(
    path: PathLike,
    history: Sequence[float],
    model: Network | VectorMLP,
    X: ArrayLike,
    y: ArrayLike,
    *,
    loss: str = "half_mse",
) -> None:
    """Save the loss curve and, if X has two columns, what the model predicts across the plane.

    y has a class number for each row. With one output the two classes are its two values, and
    the `loss` that it was trained with says whether that output is a logit.
    """
    samples, net = np.asarray(X, float), model.to_vector()
    with _panels(path, 1 + (samples.shape[1] == 2)) as (curve, *plane):
        _draw_losses(curve, history, first=1)
        curve.set(xlabel="epoch", title="Training loss", ylim=(0, None))
        for axes in plane:
            _draw_plane(axes, net, samples, np.asarray(y), is_logit=loss == "bce")


def plot_descent(path: PathLike, descent: Descent, names: Sequence[str], loss: str) -> None:
    """Save the losses of a run and, if one or two numbers were learned, the path that they took.

    `names` are those of the descent's leaves, and `loss` is that of its root.
    """
    losses, loss = np.array(descent.losses), _label(loss)
    title = "Loss"
    if too_large := int((abs(losses) > LARGEST_DRAWN).argmax()):
        losses, title = losses[:too_large], f"Loss, until it passes {LARGEST_DRAWN:g}"
    with _panels(path, 2 if descent.path else 1) as (curve, *landscape):
        is_steep = losses.min() > 0 and losses.max() / 1000 > losses.min()
        curve.set(xlabel="round", ylabel=loss, title=title, yscale="log" if is_steep else "linear")
        _draw_losses(curve, losses, first=0)
        for axes in landscape:
            _draw_landscape(axes, descent, len(losses), list(map(_label, names)), loss)


@contextmanager
def _panels(path: PathLike, count: int) -> Iterator[Sequence[Any]]:
    """One or two pairs of axes side by side, which are saved once they have been drawn on."""
    import matplotlib
    from matplotlib.figure import Figure

    file_format = checked_format(path, FORMATS)
    with matplotlib.rc_context({"svg.fonttype": "none", "font.size": 12}):
        figure = Figure(figsize=(10.5 if count == 2 else 6, 4.2), layout="constrained")
        yield figure.subplots(1, count, squeeze=False)[0]
        picture = io.BytesIO()
        figure.savefig(picture, format=file_format, dpi=120)
    write_atomically(path, picture.getvalue())


def _draw_losses(axes: Any, losses: Sequence[float] | Array, first: int) -> None:
    marker = "." * (len(losses) < 20)
    axes.plot(range(first, first + len(losses)), losses, color=palette.NEGATIVE, marker=marker)
    axes.locator_params(axis="x", integer=True, nbins=6)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_landscape(axes: Any, descent: Descent, count: int, names: list[str], loss: str) -> None:
    """The path over the loss: a curve for one learned number, and contours for two."""
    path = np.array(descent.path[:count])  # (count, 1 or 2)
    span = np.ptp(path, axis=0)
    margin = np.where(span > 0, 0.3 * span, np.maximum(1, 0.3 * np.abs(path[0])))
    low, high = path.min(axis=0) - margin, path.max(axis=0) + margin
    # A large graph gets a coarser grid, since each point is one forward pass.
    points = np.clip(MOST_NODES_REPLAYED // len(descent.replay.values), 225, 4900)
    if len(names) == 1:
        xs = np.linspace(low, high, min(points, 400))
        axes.plot(xs, _heights(descent, xs), color=palette.LINE)
        axes.set(xlabel=names[0], ylabel=loss, title="Path on the loss")
        axes.spines[["top", "right"]].set_visible(False)
        path = np.column_stack([path, descent.losses[:count]])
    else:
        grid = np.meshgrid(*np.linspace(low, high, math.isqrt(points)).T)
        heights = _heights(descent, np.column_stack([coordinate.ravel() for coordinate in grid]))
        known = np.append(heights.compressed(), descent.losses[0])
        levels = np.unique(np.quantile(known, np.linspace(0.1, 0.98, 11) ** 2))  # close at the foot
        style = {"colors": palette.LINE, "linewidths": 0.8, "linestyles": "solid"}
        lines = axes.contour(*grid, heights.reshape(grid[0].shape), levels=levels, **style)
        axes.clabel(lines, fmt="%.3g", fontsize=9, colors=palette.FAINT)
        axes.set(xlabel=names[0], ylabel=names[1], title=f"Path over the contours of {loss}")
    marker = "." * (len(path) <= MOST_POINTS)
    axes.plot(*path.T, color=palette.NEGATIVE, marker=marker, linewidth=1)
    axes.plot(*path[0], "o", color=palette.NEGATIVE, markerfacecolor="white", label="start")
    axes.plot(*path[-1], "*", color=palette.POSITIVE, markersize=13, label="end")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _heights(descent: Descent, points: Array) -> Any:
    return np.ma.masked_invalid([descent.loss_at(point) for point in points])


def _draw_plane(axes: Any, net: VectorMLP, X: Array, y: Array, *, is_logit: bool) -> None:
    schema = net.schema
    margin = np.where(np.ptp(X, axis=0) > 0, 0.08 * np.ptp(X, axis=0), 1)
    grid = np.meshgrid(*np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, 300).T)
    rows = np.column_stack([coordinate.ravel() for coordinate in grid])
    rows = schema.inputs(rows) if schema else rows
    pieces = (net(rows[piece]) for piece in net.pieces(len(rows)))
    # The one output, or else the number of the largest: all of many classes would fill the memory.
    outputs = np.concatenate([out if net.sizes[-1] == 1 else out.argmax(axis=1) for out in pieces])
    names = [_label(name) for name in schema.features] if schema else ["x₁", "x₂"]
    axes.set(xlabel=names[0], ylabel=names[1], title="Decision boundary")
    y = y.argmax(axis=1) if y.ndim == 2 and y.shape[1] > 1 else y.ravel()
    shown = np.random.default_rng(0).permutation(len(X))[:MOST_POINTS]
    X, y, classes = X[shown], y[shown], np.unique(y)

    if (schema and not schema.classes) or (net.sizes[-1] == 1 and len(classes) > 2):
        heights = np.reshape(schema.predictions(outputs) if schema else outputs, grid[0].shape)
        surface = axes.contourf(*grid, heights, levels=14, cmap="cividis")
        axes.scatter(*X.T, c=y, cmap="cividis", norm=surface.norm, s=18, edgecolors="white")
        axes.figure.colorbar(surface, label=_label(schema.target) if schema else "y")
        axes.set(title="Prediction")
        return
    if net.sizes[-1] == 1:  # a logit turns at 0; any other output, half way between the targets
        winners = classes[
            (outputs[:, 0] > (0 if is_logit else classes.mean())) * (len(classes) - 1)
        ]
    else:
        winners = outputs
    handles = []
    for k, value in enumerate(classes):
        colour = palette.CLASSES[k % len(palette.CLASSES)]
        region = (winners == value).reshape(grid[0].shape)
        axes.contourf(*grid, region, levels=[0.5, 1.5], colors=[palette.tint(colour, 0.22)])
        style = {"color": colour, "marker": MARKERS[k % len(MARKERS)], "s": 22}
        handles.append(axes.scatter(*X[y == value].T, zorder=2, **style))  # above every region
    labels = [schema.classes[int(k)] if schema and schema.classes else f"{k:g}" for k in classes]
    axes.legend(
        handles[:12], list(map(_label, labels[:12])), loc="upper left", bbox_to_anchor=(1, 1)
    )


def _label(text: str) -> str:
    return shortened(visible(text), 30).replace("$", r"\$")  # else matplotlib reads it as LaTeX
