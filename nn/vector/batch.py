"""Samples and targets as matrices with one row a sample. Nothing is ever broadcast."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from nn.architecture import Array, look_up
from nn.vector.losses import LOSSES


def as_batch(
    X: ArrayLike, Y: ArrayLike, nin: int, nout: int, loss: str, dtype: DTypeLike = np.float64
) -> tuple[Array, Array]:
    """X as (samples, nin) and Y as (samples, nout). A flat X is one sample."""
    samples, targets = as_numbers(X, "X", dtype), as_numbers(Y, "Y", dtype)
    single = samples.ndim == 1
    samples = as_rows(samples, nin)
    p = len(samples)
    if p == 0:
        raise ValueError("X has no samples")
    one_each = targets.shape == (p,) or (single and targets.shape == ())
    if single and targets.shape == (nout,):
        targets = targets[None]
    elif one_each and loss == "cross_entropy":
        targets = _one_hot(targets.reshape(p), nout)
    elif one_each and nout == 1:
        targets = targets.reshape(p, 1)
    if targets.shape != (p, nout):
        raise ValueError(f"the predictions have shape {(p, nout)}, but Y has shape {np.shape(Y)}")
    for name, array in ("X", samples), ("Y", targets):
        if not np.isfinite(array).all():
            row, column = np.argwhere(~np.isfinite(array))[0]
            raise ValueError(f"{name}[{row}, {column}] is {array[row, column]}")
    if look_up(LOSSES, loss, "loss").takes_logits and not 0 <= targets.min() <= targets.max() <= 1:
        raise ValueError(
            f"{loss} needs targets from 0 to 1, but Y runs from {targets.min():g} "
            f"to {targets.max():g}"
        )
    return samples, targets


def as_numbers(numbers: ArrayLike, name: str, dtype: DTypeLike) -> Array:
    try:
        return np.asarray(numbers, dtype=dtype)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None


def as_rows(samples: Array, nin: int) -> Array:
    if samples.ndim not in (1, 2) or samples.shape[-1] != nin:
        raise ValueError(
            f"the network takes {nin} inputs, with one sample a row, "
            f"but X has shape {samples.shape}"
        )
    return samples.reshape(-1, nin)


def _one_hot(classes: Array, count: int) -> Array:
    rows: Array = classes[:, None] == np.arange(count)
    if not (found := rows.any(axis=1)).all():
        raise ValueError(f"class numbers run from 0 to {count - 1}, got {classes[~found][0]:g}")
    return rows.astype(classes.dtype)
