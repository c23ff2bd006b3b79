"""Find the error. Each derivation below has a slip that has appeared in print.

Try to spot it before you run this. docs/mathematics.md has the right forms.
"""

import numpy as np

from autograd import check_gradient
from nn import check_backprop

m, n = 5, 3
random = np.random.default_rng(0)
W, b = random.normal(size=(m, n)), random.normal(size=(m, 1))
x, y = random.normal(size=(n, 1)), random.uniform(size=(m, 1))


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


# One sigmoid layer, one sample, and three tries at ∂L/∂W.
def squared_error(W):
    return np.sum((y - sigmoid(W @ x + b)) ** 2)


def first(W):
    a = sigmoid(W @ x + b)
    return (0.5 * (a - y) * a * (1 - a)) @ x.T


def second(W):
    a = sigmoid(W @ x + b)
    return ((a - y) * a * (1 - a)) @ x.T


def third(W):
    a = sigmoid(W @ x + b)
    delta = np.zeros((m, 1))
    for j in range(n):
        delta[j] = 2 * (a[j] - y[j]) * a[j] * (1 - a[j])
    return delta @ x.T


# The same layer on a batch, with samples as columns, under half_mse.
def fourth(weights, biases, X, Y):
    A, p = sigmoid(weights[0] @ X + biases[0]), X.shape[1]
    dW = (A - Y) * A * ((1 - A) @ X.T) / p
    db = ((A - Y) * A * (1 - A)).sum(axis=1, keepdims=True) / p
    return [dW], [db]


# The output layer of a 4-3-3-2 network. This time the gradient is right, and the cost is not.
a3, t = sigmoid(random.normal(size=3)), np.array([1.0, 0.0])


def cost(W4):
    return ((t[0] - a3[0]) ** 2 + (t[1] - t[0]) ** 2) / 2


def fifth(W4):
    a4 = sigmoid(W4 @ a3)
    return np.outer((a4 - t) * a4 * (1 - a4), a3)


reports = [
    *(check_gradient(squared_error, formula, {"W": W}) for formula in (first, second, third)),
    check_backprop(fourth, [n, m], samples="columns"),
    check_gradient(cost, fifth, {"W4": random.normal(size=(2, 3))}),
]
for number, report in enumerate(reports, 1):
    print(f"Derivation {number}\n{report}\n")
