"""One sigmoid layer: the textbook's formulas, held against the engine.

Samples are columns here. There are m outputs, n inputs and p samples, and all three differ,
because equal sizes hide mistakes.
"""

import numpy as np

from autograd import check_gradient

m, n, p = 3, 4, 5
random = np.random.default_rng(0)
X, Y = random.normal(size=(n, p)), random.uniform(size=(m, p))


def predict(W, b):
    return 1 / (1 + np.exp(-(W @ X + b)))


def half_mse(W, b):
    error = Y - predict(W, b)
    return np.trace(error @ error.T) / (2 * p)


def gradients(W, b):
    Yhat = predict(W, b)
    delta = (Yhat - Y) / p * Yhat * (1 - Yhat)  # (m, p)
    return {"W": delta @ X.T, "b": delta.sum(axis=1, keepdims=True)}


at = {"W": random.normal(size=(m, n)), "b": random.normal(size=(m, 1))}
print(check_gradient(half_mse, gradients, at))
