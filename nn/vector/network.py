"""A network as matrices. Samples are rows, so each product is the textbook's, transposed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from nn.architecture import (
    Array,
    check_activations,
    checked_sizes,
    layer_activations,
    look_up,
    starting_weights,
)
from nn.schema import Schema
from nn.vector.activations import ACTIVATIONS
from nn.vector.batch import as_batch, as_numbers, as_rows
from nn.vector.losses import LOSSES, Loss

MOST_PARAMETERS = 200_000_000
NUMBERS_IN_A_PIECE = 500_000


@dataclass(eq=False)
class Gradients:
    """The loss and its gradients, one entry a layer, from the first hidden layer on."""

    loss: float
    weights: list[Array]  # (out, in)
    biases: list[Array]  # (out,)
    deltas: list[Array]  # (samples, out): δ = ∂L/∂z


class VectorMLP:
    """A multi-layer perceptron. `weights[l]` is (out, in) and `biases[l]` is (out,)."""

    schema: Schema | None = None
    to_scalar: ClassVar[Callable[..., Any]]  # `nn` adds this method, because it needs the engine

    def __init__(
        self,
        nin: int,
        nouts: Iterable[int],
        activation: str | Sequence[str] = "relu",
        output: str = "linear",
        seed: int | None = None,
        dtype: DTypeLike = "float64",
    ) -> None:
        sizes = checked_sizes(nin, nouts, MOST_PARAMETERS)
        check_activations(ACTIVATIONS, activation)
        names = layer_activations(sizes, activation, output)
        self._fill(
            starting_weights(sizes, names, seed), list(map(np.zeros, sizes[1:])), names, dtype
        )

    def forward(self, X: Array) -> tuple[list[Array], list[Array]]:
        """Each layer's weighted sums z, and its activations a. The input is the first a."""
        zs, activations = [], [X]
        for weight, bias, name in zip(self.weights, self.biases, self.activations):
            z = activations[-1] @ weight.T  # (samples, out)
            z += bias
            zs.append(z)
            activations.append(ACTIVATIONS[name].apply(z))
        return zs, activations

    def backprop(self, X: Array, Y: Array, loss: Loss) -> Gradients:
        """The δ recursion, from the output back, on a batch that has been checked."""
        zs, activations = self.forward(X)
        value, upstream = loss(activations[-1], Y)
        dweights, dbiases, deltas = [], [], []
        for layer in reversed(range(len(zs))):
            slope = ACTIVATIONS[self.activations[layer]].slope
            delta = upstream * slope(zs[layer])  # (samples, out)
            dweights.append(delta.T @ activations[layer])  # (out, in)
            dbiases.append(delta.sum(axis=0))  # (out,)
            deltas.append(delta)
            if layer > 0:
                upstream = delta @ self.weights[layer]  # (samples, in)
        return Gradients(value, dweights[::-1], dbiases[::-1], deltas[::-1])

    def __call__(self, X: ArrayLike) -> Array:
        """The outputs, one row for each row of X. One flat sample gives one flat row."""
        self._check()
        samples = as_numbers(X, "X", self.dtype)
        rows = as_rows(samples, self.sizes[0])
        outputs = np.empty((len(rows), self.sizes[-1]), self.dtype)
        for piece in self.pieces(len(rows)):
            outputs[piece] = self.forward(rows[piece])[1][-1]
        return outputs if samples.ndim == 2 else outputs.ravel()

    def pieces(self, rows: int) -> list[slice]:
        """That many rows, cut so that a forward pass on one piece takes little memory."""
        size = max(16, NUMBERS_IN_A_PIECE // sum(self.sizes))
        return [slice(start, start + size) for start in range(0, rows, size)]

    def gradients(self, X: ArrayLike, Y: ArrayLike, loss: str = "half_mse") -> Gradients:
        self._check()
        rule = look_up(LOSSES, loss, "loss")
        return self.backprop(*as_batch(X, Y, self.sizes[0], self.sizes[-1], loss, self.dtype), rule)

    @property
    def sizes(self) -> list[int]:
        return [self.weights[0].shape[1], *map(len, self.weights)]

    @classmethod
    def from_arrays(
        cls,
        weights: Sequence[ArrayLike],
        biases: Sequence[ArrayLike],
        activations: Sequence[str],
        *,
        dtype: DTypeLike = "float64",
        schema: Schema | None = None,
    ) -> VectorMLP:
        """A network with copies of these parameters, and one activation for each layer."""
        net = cls.__new__(cls)
        net._fill(weights, biases, activations, dtype)
        net.schema = schema
        return net

    def _fill(
        self,
        weights: Sequence[ArrayLike],
        biases: Sequence[ArrayLike],
        activations: Sequence[str],
        dtype: DTypeLike,
    ) -> None:
        self.dtype = np.dtype(dtype)
        if self.dtype not in (np.float64, np.float32):
            raise ValueError(f"dtype must be float64 or float32, got {self.dtype}")
        self.weights = [np.array(weight, self.dtype) for weight in weights]
        self.biases = [np.array(bias, self.dtype) for bias in biases]
        self.activations = list(activations)
        self._check()

    def _check(self) -> None:
        """Users assign to `weights` and `biases`, and NumPy would broadcast a wrong shape."""
        for arrays in self.weights, self.biases:
            arrays[:] = [np.asarray(array, self.dtype, order="C") for array in arrays]
        if not len(self.weights) == len(self.biases) == len(self.activations) > 0:
            raise ValueError("each layer needs one weight matrix, one bias and one activation")
        nin = self.weights[0].shape[-1:]
        layers = zip(self.weights, self.biases, self.activations)
        for number, (weight, bias, name) in enumerate(layers, 2):
            look_up(ACTIVATIONS, name, "activation")
            if bias.ndim != 1 or weight.shape != bias.shape + nin or not weight.size:
                raise ValueError(
                    f"layer {number} does not fit: its weights, biases and input must be "
                    f"(out, in), (out,) and (in,), but are {weight.shape}, {bias.shape} and {nin}"
                )
            nin = bias.shape

    def to_vector(self) -> VectorMLP:
        self._check()
        return self

    def __repr__(self) -> str:
        sizes = "-".join(map(str, self.sizes))
        return f"<VectorMLP {sizes}, {' '.join(self.activations)}, {self.dtype}>"
