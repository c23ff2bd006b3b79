"""Each activation f on arrays, with its slope f′."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nn.architecture import Array


class Activation(NamedTuple):
    apply: Callable[[Array], Array]
    slope: Callable[[Array], Array]


def sigmoid(z: Array) -> Array:
    # 1/(1 + e⁻ᶻ) for z ≥ 0 and eᶻ/(1 + eᶻ) below, so that no exponent is positive.
    return np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))


def sigmoid_slope(z: Array) -> Array:
    # a(1 - a), without the subtraction that rounds the tail to 0.
    small = np.exp(-np.abs(z))
    return small / np.square(1 + small)


ACTIVATIONS = {
    "linear": Activation(lambda z: z, np.ones_like),
    "sigmoid": Activation(sigmoid, sigmoid_slope),
    "relu": Activation(lambda z: np.maximum(z, 0), lambda z: z > 0),
    "step": Activation(lambda z: np.heaviside(z, z.dtype.type(1)), np.zeros_like),
    "tanh": Activation(np.tanh, lambda z: 4 * sigmoid_slope(2 * z)),
}
