"""Right gradients of many kinds, on which the checker must raise no false alarm."""

import math

import numpy as np


def right_formulas(seed):
    """name: (f, formula, at), at a random point."""
    normal = np.random.default_rng(seed).normal
    x, v, y = normal(size=4), normal(size=4), normal(size=3)
    W, A, X, s = normal(size=(3, 4)), normal(size=(3, 3)), normal(size=(6, 4)), normal()
    spd, hot, signs = A @ A.T + np.eye(3), np.eye(4)[1], np.array([1.0, -1, 1, 1, -1, -1])

    def sigmoid(z):
        return 1 / (1 + np.exp(-z))

    def softmax(z):
        return np.exp(z) / np.exp(z).sum()

    def filled_in(x):
        out = np.zeros(len(x))
        for i in range(len(x)):
            out[i] = x[i] ** 3
        return out.sum()

    def standardised(x):
        return (x - x.mean()) / np.sqrt(((x - x.mean()) ** 2).mean() + 1e-5)

    def norm_gradient(x):
        z = standardised(x)
        return (v - v.mean() - z * (v * z).mean()) / np.sqrt(((x - x.mean()) ** 2).mean() + 1e-5)

    def layer_gradient(x):
        a = sigmoid(x @ v)
        return np.outer(2 * (a - y) * a * (1 - a), v)

    cases = {
        "polynomial": (lambda x: x**3 - 2 * x, lambda x: 3 * x**2 - 2, s),
        "log near 0": (lambda x: np.log(x), lambda x: 1 / x, 1e-5 * abs(s)),
        "square at 1e12": (lambda x: x * x, lambda x: 2 * x, 1e12 * s),
        "tiny slope": (lambda x: 1e-6 * np.sin(x), lambda x: 1e-6 * np.cos(x), s),
        "large offset": (lambda x: 1e9 + np.sin(x), lambda x: np.cos(x), s),
        "fast wave": (lambda x: np.sin(1e3 * x), lambda x: 1e3 * np.cos(1e3 * x), s),
        "at a minimum": (
            lambda x: (np.exp(x) - np.exp(s)) ** 2,
            lambda x: 2 * np.exp(2 * x) - 2 * np.exp(x + s),
            s,
        ),
        "constant": (lambda x: np.sin(x) ** 2 + np.cos(x) ** 2, lambda x: 0.0, s),
        "x to the x": (lambda x: x**x, lambda x: x**x * (np.log(x) + 1), abs(s)),
        "written with Values": (
            lambda x: (x * x).tanh(),
            lambda x: 2 * x * (1 - (x * x).tanh() ** 2),
            s,
        ),
        "math.erf": (lambda x: math.erf(x), lambda x: 2 * math.exp(-x * x) / math.sqrt(math.pi), s),
        "quadratic form": (lambda x: x @ A @ x, lambda x: (A + A.T) @ x, y),
        "least squares": (
            lambda x: np.mean((X @ x - signs) ** 2),
            lambda x: X.T @ (X @ x - signs) / 3,
            x,
        ),
        "norm": (lambda x: np.sqrt(np.sum(x * x)), lambda x: x / np.linalg.norm(x), x),
        "absolute values": (lambda x: np.sum(np.abs(x)), lambda x: np.sign(x), x),
        "relu": (lambda x: np.sum(np.maximum(X @ x, 0)), lambda x: X.T @ (X @ x > 0), x),
        "hinge": (
            lambda x: np.sum(np.maximum(0, 1 - signs * (X @ x))),
            lambda x: -X.T @ (signs * (signs * (X @ x) < 1)),
            x,
        ),
        "entropy": (lambda x: -np.sum(x * np.log(x)), lambda x: -np.log(x) - 1, softmax(x)),
        "softmax loss": (
            lambda x: -np.sum(hot * np.log(softmax(x))),
            lambda x: softmax(x) - hot,
            x,
        ),
        "layer norm": (lambda x: v @ standardised(x), norm_gradient, x),
        "sigmoid layer": (lambda x: np.sum((y - sigmoid(x @ v)) ** 2), layer_gradient, W),
        "trace": (lambda x: np.trace(x @ A @ x.T), lambda x: x @ (A + A.T), W.T),
        "determinant": (
            lambda x: np.linalg.det(x),
            lambda x: np.linalg.det(x) * np.linalg.inv(x).T,
            A,
        ),
        "log-determinant": (lambda x: np.linalg.slogdet(x)[1], lambda x: np.linalg.inv(x).T, spd),
        "solve": (
            lambda x: y @ np.linalg.solve(spd, x),
            lambda x: np.linalg.solve(spd.T, y),
            x[:3],
        ),
        "logaddexp": (lambda x: np.sum(np.logaddexp(0, X @ x)), lambda x: X.T @ sigmoid(X @ x), x),
        "relu without the engine": (
            lambda x: np.sum(np.log1p(np.maximum(x, 0))) + x[0],
            lambda x: (x > 0) / (1 + abs(x)) + np.eye(4)[0],
            x,
        ),
        "a float array filled in": (filled_in, lambda x: 3 * x**2, x),
        "float32 input": (
            lambda x: np.sum(np.tanh(x)),
            lambda x: 1 - np.tanh(x) ** 2,
            x.astype("f"),
        ),
        "integer input": (lambda x: np.sum(1 / x), lambda x: -1 / x**2, np.arange(1, 5) + seed),
    }
    return {name: (f, formula, {"x": at}) for name, (f, formula, at) in cases.items()}
