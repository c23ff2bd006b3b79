"""Moving numbers from the NumPy path to the scalar path, and gradients back."""

from collections.abc import Callable

import numpy as np

from autograd import Value
from nn.architecture import Array
from nn.scalar.network import MLP, Network
from nn.vector.network import VectorMLP


def to_scalar(net: VectorMLP, *, fused: bool = True) -> MLP:
    """A copy on the scalar path."""
    nin, *nouts = net.to_vector().sizes
    *hidden, output = net.activations
    mlp = MLP(nin, nouts, hidden, output, seed=0, fused=fused)  # a seed spares `random`'s state
    copy_parameters(net, mlp)
    mlp.schema = net.schema
    return mlp


def copy_parameters(net: VectorMLP, model: Network) -> None:
    for column, weights, biases in zip(model.columns, net.weights, net.biases):
        for neuron, row, bias in zip(column, weights.tolist(), biases.tolist()):
            neuron.b.data = bias
            for w, number in zip(neuron.w, row):
                w.data = number


def gradient_arrays(
    model: Network, grad: Callable[[Value], float]
) -> tuple[list[Array], list[Array]]:
    """The weights' and the biases' gradients, laid out as on the NumPy path."""
    return (
        [np.array([[grad(w) for w in neuron.w] for neuron in column]) for column in model.columns],
        [np.array([grad(neuron.b) for neuron in column]) for column in model.columns],
    )
