"""The loss curve and the decision boundary. matplotlib is loaded only when one is asked for."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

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
    import matplotlib
    from matplotlib.figure import Figure

    file_format = checked_format(path, FORMATS)
    samples, net = np.asarray(X, float), model.to_vector()
    is_plane = samples.shape[1] == 2
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none", "font.size": 12}):
        figure = Figure(figsize=(10.5 if is_plane else 6, 4.2), layout="constrained")
        curve, *plane = figure.subplots(1, 1 + is_plane, squeeze=False)[0]
        curve.plot(
            range(1, len(history) + 1),
            history,
            color=palette.NEGATIVE,
            marker="." * (len(history) < 20),
        )
        curve.set(xlabel="epoch", title="Training loss", ylim=(0, None))
        curve.spines[["top", "right"]].set_visible(False)
        for axes in plane:
            _draw_plane(axes, net, samples, np.asarray(y), is_logit=loss == "bce")
        picture = io.BytesIO()
        figure.savefig(picture, format=file_format, dpi=120)
    write_atomically(path, picture.getvalue())


def _draw_plane(axes: Any, net: VectorMLP, X: Array, y: Array, *, is_logit: bool) -> None:
    schema = net.schema
    margin = np.where(np.ptp(X, axis=0) > 0, 0.08 * np.ptp(X, axis=0), 1)
    grid = np.meshgrid(*np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, 300).T)
    rows = np.column_stack([coordinate.ravel() for coordinate in grid])
    outputs = net(schema.inputs(rows) if schema else rows)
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
        winners = outputs.argmax(axis=1)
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
    return shortened(visible(text), 30)
