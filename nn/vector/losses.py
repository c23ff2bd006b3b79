"""Each loss on arrays, with its gradient ∂L/∂Ŷ. Ŷ and Y are (samples, outputs)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nn.architecture import Array
from nn.vector.activations import sigmoid


def squared_error(predicted: Array, Y: Array) -> tuple[float, Array]:
    error = predicted - Y
    return float(np.vdot(error, error)), 2 * error


def binary_cross_entropy(logits: Array, Y: Array) -> tuple[float, Array]:
    losses = Y * np.logaddexp(0, -logits) + (1 - Y) * np.logaddexp(0, logits)
    return float(losses.sum()), sigmoid(logits) - Y


def log_softmax(logits: Array) -> Array:
    shifted = logits - logits.max(axis=1, keepdims=True)  # keeps exp from overflowing
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def softmax_cross_entropy(logits: Array, Y: Array) -> tuple[float, Array]:
    logs = log_softmax(logits)
    # A one-hot row sums to 1, which leaves the familiar softmax - Y.
    return -float(np.vdot(Y, logs)), np.exp(logs) * Y.sum(axis=1, keepdims=True) - Y


class Loss(NamedTuple):
    summed: Callable[[Array, Array], tuple[float, Array]]
    factor: float
    is_mean: bool
    takes_logits: bool = False

    def __call__(self, predicted: Array, Y: Array) -> tuple[float, Array]:
        value, gradient = self.summed(predicted, Y)
        scale = self.factor / len(Y) if self.is_mean else self.factor
        return scale * value, scale * gradient


LOSSES = {
    "sse": Loss(squared_error, 1, is_mean=False),
    "half_sse": Loss(squared_error, 1 / 2, is_mean=False),
    "half_mse": Loss(squared_error, 1 / 2, is_mean=True),
    "bce": Loss(binary_cross_entropy, 1, is_mean=True, takes_logits=True),
    "cross_entropy": Loss(softmax_cross_entropy, 1, is_mean=True, takes_logits=True),
}
