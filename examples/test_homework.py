"""A grading file for teachers. Copy it, import the student's functions, and run pytest.

Replace the two functions below with a line such as `from homework import backprop, softmax_grad`.
"""

import numpy as np
import pytest

from autograd import assert_gradient
from nn import check_backprop


def softmax_grad(z, label):
    return np.exp(z) / np.exp(z).sum() - np.eye(len(z))[label]


def backprop(weights, biases, X, Y):
    """A sigmoid network under half_mse, with samples as rows."""
    activations = [X]
    for W, b in zip(weights, biases):
        activations.append(1 / (1 + np.exp(-(activations[-1] @ W.T + b))))
    upstream = (activations[-1] - Y) / len(X)
    dweights, dbiases = [], []
    for i in reversed(range(len(weights))):
        delta = upstream * activations[i + 1] * (1 - activations[i + 1])
        dweights.insert(0, delta.T @ activations[i])
        dbiases.insert(0, delta.sum(axis=0))
        upstream = delta @ weights[i]
    return dweights, dbiases


def test_the_gradient_of_softmax_cross_entropy():
    assert_gradient(
        lambda z: np.log(np.sum(np.exp(z))) - z[2],
        lambda z: {"z": softmax_grad(z, 2)},
        at={"z": [0.5, -1.2, 2.0, 0.3]},
    )


@pytest.mark.parametrize("sizes", [[4, 3], [4, 3, 3, 2]], ids=["one layer", "three layers"])
def test_backprop(sizes):
    if not (report := check_backprop(backprop, sizes, loss="half_mse", samples="rows")):
        pytest.fail(str(report), pytrace=False)
