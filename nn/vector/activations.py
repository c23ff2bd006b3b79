"""Each activation f on arrays, with its slope f′."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nn.architecture import Array

LEAK = 0.01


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


def leaky_relu_slope(z: Array) -> Array:
    return np.where(z > 0, z.dtype.type(1), z.dtype.type(LEAK))


def normal_cdf(z: Array) -> Array:
    """Φ(z). NumPy has no error function, so this goes entry by entry."""
    tails = map(math.erfc, (z / -math.sqrt(2)).ravel().tolist())
    return np.fromiter(tails, z.dtype, z.size).reshape(z.shape) / 2


def gelu_slope(z: Array) -> Array:
    near = np.clip(z, -40, 40)  # further out the density is 0, and the square could overflow
    return normal_cdf(z) + near * np.exp(-near * near / 2) / math.sqrt(2 * math.pi)


ACTIVATIONS = {
    "linear": Activation(lambda z: z, np.ones_like),
    "sigmoid": Activation(sigmoid, sigmoid_slope),
    "relu": Activation(lambda z: np.maximum(z, 0), lambda z: z > 0),
    "step": Activation(lambda z: np.heaviside(z, z.dtype.type(1)), np.zeros_like),
    "tanh": Activation(np.tanh, lambda z: 4 * sigmoid_slope(2 * z)),
    "leaky_relu": Activation(lambda z: np.maximum(z, LEAK * z), leaky_relu_slope),
    "gelu": Activation(lambda z: z * normal_cdf(z), gelu_slope),
}
