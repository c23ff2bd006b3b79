"""Backward passes of a sigmoid network under half_mse, as students write them.

They are plain NumPy, and share no code with stepgrad's catalogue of mistakes.
"""

import numpy as np

from nn import check_backprop


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def sigmoid_prime(z):
    return sigmoid(z) * (1 - sigmoid(z))


def forward(weights, biases, X):
    """Samples are columns."""
    zs, acts = [], [X]
    for W, b in zip(weights, biases):
        zs.append(W @ acts[-1] + b)
        acts.append(sigmoid(zs[-1]))
    return zs, acts


def student(
    error=lambda out, Y, p: (out - Y) / p,
    first_delta=lambda error, z, a: error * a * (1 - a),
    next_delta=lambda W, delta, z, a: (W.T @ delta) * a * (1 - a),
    dW=lambda delta, a: delta @ a.T,
    db=lambda delta: delta.sum(axis=1, keepdims=True),
):
    """The textbook's five equations, of which a student may write any differently."""

    def backprop(weights, biases, X, Y):
        zs, acts = forward(weights, biases, X)
        delta = first_delta(error(acts[-1], Y, X.shape[1]), zs[-1], acts[-1])
        dWs, dbs = [dW(delta, acts[-2])], [db(delta)]
        for k in range(2, len(weights) + 1):
            delta = next_delta(weights[-k + 1], delta, zs[-k], acts[-k])
            dWs.insert(0, dW(delta, acts[-k - 1]))
            dbs.insert(0, db(delta))
        return dWs, dbs

    return backprop


def forgets_to_accumulate(weights, biases, X, Y):
    p = X.shape[1]
    dWs, dbs = [0] * len(weights), [0] * len(weights)
    for k in range(p):
        zs, acts = forward(weights, biases, X[:, [k]])
        upstream = acts[-1] - Y[:, [k]]
        for i in reversed(range(len(weights))):
            delta = upstream * sigmoid_prime(zs[i])
            dWs[i] = delta @ acts[i].T / p  # should be +=
            dbs[i] = delta / p
            upstream = weights[i].T @ delta
    return dWs, dbs


def updates_on_the_way(weights, biases, X, Y):
    zs, acts = forward(weights, biases, X)
    upstream = (acts[-1] - Y) / X.shape[1]
    dWs, dbs = [], []
    for i in reversed(range(len(weights))):
        delta = upstream * sigmoid_prime(zs[i])
        dWs.insert(0, delta @ acts[i].T)
        dbs.insert(0, delta.sum(axis=1, keepdims=True))
        weights[i] -= 0.37 * dWs[0]  # too early
        upstream = weights[i].T @ delta
    return dWs, dbs


def in_rows(backprop):
    """The same pass, for samples as rows."""

    def with_rows(weights, biases, X, Y):
        dWs, dbs = backprop(weights, [b[:, None] for b in biases], X.T, Y.T)
        return dWs, [db[:, 0] if db.shape[1] == 1 else db.T for db in dbs]

    return with_rows


RIGHT = student()

# By the name that the checker should give.
MISTAKEN = {
    "1/p missing": student(error=lambda out, Y, p: out - Y),
    "the sign flipped": student(error=lambda out, Y, p: (Y - out) / p),
    "½ in place of 2": student(error=lambda out, Y, p: 0.5 * (out - Y) / (2 * p)),
    "dW transposed": student(dW=lambda delta, a: a @ delta.T),
    "W in place of Wᵀ": student(next_delta=lambda W, delta, z, a: (W @ delta) * a * (1 - a)),
    "f′ applied to the activation in place of z": student(
        first_delta=lambda error, z, a: error * sigmoid_prime(a),
        next_delta=lambda W, delta, z, a: (W.T @ delta) * sigmoid_prime(a),
    ),
    "f′ left out": student(next_delta=lambda W, delta, z, a: W.T @ delta),
    "the bias gradient not summed over samples": student(db=lambda delta: delta),
    "= in place of += over samples": forgets_to_accumulate,
    "a matrix product in place of ⊙": student(
        next_delta=lambda W, delta, z, a: np.dot(W.T @ delta, sigmoid_prime(z))
    ),
    "backprop through weights that were already updated": updates_on_the_way,
    "z(1 − z) in place of a(1 − a)": student(
        first_delta=lambda error, z, a: error * z * (1 - z),
        next_delta=lambda W, delta, z, a: (W.T @ delta) * z * (1 - z),
    ),
}


def graded(backprop, seed):
    """Odd seeds take samples as rows, and even seeds as columns."""
    if seed % 2:
        return check_backprop(in_rows(backprop), [4, 3, 3, 2], seed=seed, find_line=False)
    return check_backprop(backprop, [4, 3, 3, 2], samples="columns", seed=seed, find_line=False)


def causes(report):
    return [finding.cause for finding in report.findings if finding.cause not in ("", "raised")]
