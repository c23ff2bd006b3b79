"""Samples and targets as matrices with one row a sample. Nothing is ever broadcast."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from nn.architecture import Array, look_up
from nn.vector.losses import LOSSES


@dataclass(frozen=True)
class Samples:
    """Inputs and targets that have been checked, to take batches from."""

    X: Array  # (samples, nin)
    Y: Array  # (samples, nout), or class numbers: as one-hot rows, many classes would fill memory
    nout: int

    def __len__(self) -> int:
        return len(self.X)

    def batch(self, rows: Array | None = None) -> tuple[Array, Array]:
        """These rows, or else all, with Y as (samples, nout)."""
        X, Y = self.X, self.Y
        if rows is not None:
            X, Y = X.take(rows, axis=0), Y.take(rows, axis=0)
        if Y.ndim == 2:
            return X, Y
        one_hot = np.zeros((len(Y), self.nout), X.dtype)
        one_hot[np.arange(len(Y)), Y] = 1
        return X, one_hot


def as_batch(
    X: ArrayLike, Y: ArrayLike, nin: int, nout: int, loss: str, dtype: DTypeLike = np.float64
) -> tuple[Array, Array]:
    """X as (samples, nin) and Y as (samples, nout). A flat X is one sample."""
    return as_samples(X, Y, nin, nout, loss, dtype).batch()


def as_samples(
    X: ArrayLike, Y: ArrayLike, nin: int, nout: int, loss: str, dtype: DTypeLike = np.float64
) -> Samples:
    samples, targets = as_numbers(X, "X", dtype), as_numbers(Y, "Y", dtype)
    single = samples.ndim == 1
    samples = as_rows(samples, nin)
    p = len(samples)
    if p == 0:
        raise ValueError("X has no samples")
    _check_finite("X", samples)
    one_each = targets.shape == (p,) or (single and targets.shape == ())
    if single and targets.shape == (nout,):
        targets = targets[None]
    elif one_each and loss == "cross_entropy":
        return Samples(samples, _class_numbers(targets.reshape(p), nout), nout)
    elif one_each and nout == 1:
        targets = targets.reshape(p, 1)
    if targets.shape != (p, nout):
        raise ValueError(f"the predictions have shape {(p, nout)}, but Y has shape {np.shape(Y)}")
    _check_finite("Y", targets)
    if look_up(LOSSES, loss, "loss").takes_logits and not 0 <= targets.min() <= targets.max() <= 1:
        raise ValueError(
            f"{loss} needs targets from 0 to 1, but Y runs from {targets.min():g} "
            f"to {targets.max():g}"
        )
    return Samples(samples, targets, nout)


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


def _check_finite(name: str, array: Array) -> None:
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise ValueError(f"{name}[{row}, {column}] is {array[row, column]}")


def _class_numbers(classes: Array, count: int) -> Array:
    if not (known := (classes >= 0) & (classes < count) & (classes == np.floor(classes))).all():
        raise ValueError(f"class numbers run from 0 to {count - 1}, got {classes[~known][0]:g}")
    return classes.astype(np.intp)
