"""One run of a hand-written backward pass, on inputs that are chosen to expose mistakes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any

import numpy as np

from autograd.check.calls import as_floats
from autograd.check.report import Cause, raised
from nn.architecture import Array, layer_activations
from nn.check.mistakes import CATALOGUE, TOO_EARLY, Mistake, Rules, replay
from nn.vector.losses import LOSSES
from nn.vector.network import VectorMLP

Backprop = Callable[[list[Array], list[Array], Array, Array], Any]


@dataclass(frozen=True)
class Run:
    """Gradients are listed as every dW and then every db, in the shapes that the user works in."""

    net: VectorMLP
    X: Array
    Y: Array
    loss: str
    columns: bool
    tolerance: float
    true: list[Array]
    claimed: list[Array]
    failure: Cause | None

    @property
    def depth(self) -> int:
        return len(self.net.weights)

    def matches(self, claimed: Array, other: Array) -> bool:
        if claimed.shape != other.shape:
            return False
        return bool(np.abs(claimed - other).max() <= self.tolerance * np.abs(other).max())

    @property
    def is_right(self) -> bool:
        return not self.failure and all(map(self.matches, self.claimed, self.true))

    def mistakes(self) -> Iterator[tuple[Mistake, range]]:
        """Each known mistake that gives exactly the claimed gradients, and where it is made."""
        if self.failure or self.is_right:
            return
        single = [range(layer, layer + 1) for layer in range(self.depth)]
        scopes = list(dict.fromkeys([range(self.depth), range(self.depth - 1), *single]))
        for mistake in CATALOGUE:
            if mistake.applies(LOSSES[self.loss]):
                fitting = (s for s in scopes if any(self._fits(form, s) for form in mistake.forms))
                if scope := next(fitting, None):
                    yield mistake, scope

    def _fits(self, rules: Rules, layers: range) -> bool:
        try:
            rate = self._rate(layers) if rules is TOO_EARLY else 0.0
            return all(map(self.matches, self.claimed, self._replay(rules, layers, rate)))
        except ValueError:  # with these shapes the mistake would have raised
            return False

    def _replay(self, rules: Rules, layers: range, rate: float) -> list[Array]:
        found = replay(self.net, self.X, self.Y, LOSSES[self.loss], rules, layers, rate)
        return _laid_out(found, self.columns)

    def _rate(self, layers: range) -> float:
        """The user's learning rate is unknown, but the next layer's dW is linear in it."""
        below = max(layers, default=0) - 1
        if below < 0 or self.claimed[below].shape != self.true[below].shape:
            return 0.0
        change = self._replay(TOO_EARLY, layers, 1.0)[below] - self.true[below]
        error = self.claimed[below] - self.true[below]
        return float(np.vdot(error, change) / np.vdot(change, change))


@dataclass(frozen=True)
class Exam:
    backprop: Backprop
    activation: str
    output: str
    loss: str
    columns: bool
    tolerance: float
    generator: np.random.Generator

    def run(self, sizes: Sequence[int], p: int | None = None) -> Run:
        # A count of samples that is no width, and not 2 or 4, so that 1/p is known when seen.
        p = p or next(n for n in count(5) if n not in sizes)
        for _ in range(20):  # a draw with a dead layer would let mistakes through
            net, X, Y = self._draw(sizes, p)
            found = net.gradients(X, Y, self.loss)
            if self._is_telling(net, X, found.weights):
                break
        true = _laid_out(found.weights + found.biases, self.columns)
        claimed, failure = self._ask(net, X, Y)
        return Run(net, X, Y, self.loss, self.columns, self.tolerance, true, claimed, failure)

    def _draw(self, sizes: Sequence[int], p: int) -> tuple[VectorMLP, Array, Array]:
        def sizeable(*shape: int) -> Array:
            return self.generator.uniform(0.5, 1.5, shape) * self.generator.choice([-1, 1], shape)

        net = VectorMLP.from_arrays(
            [sizeable(m, n) / np.sqrt(n) for n, m in pairwise(sizes)],
            [sizeable(m) / 4 for m in sizes[1:]],
            layer_activations(sizes, self.activation, self.output),
        )
        if self.loss == "cross_entropy":
            Y = (self.generator.permutation(p)[:, None] % sizes[-1] == np.arange(sizes[-1])) * 1.0
        elif self.loss == "bce":
            Y = self.generator.integers(0, 2, (p, sizes[-1])) * 1.0
        else:
            Y = self.generator.uniform(0, 1, (p, sizes[-1]))
        return net, sizeable(p, sizes[0]), Y

    @staticmethod
    def _is_telling(net: VectorMLP, X: Array, dweights: list[Array]) -> bool:
        relus = [z for z, name in zip(net.forward(X)[0], net.activations) if name == "relu"]
        return all(dw.any() for dw in dweights) and all(z.min() < 0 < z[-1].max() for z in relus)

    def _ask(self, net: VectorMLP, X: Array, Y: Array) -> tuple[list[Array], Cause | None]:
        depth = len(net.weights)
        copies = [array.copy() for array in _laid_out(net.weights + net.biases, self.columns)]
        weights, biases = copies[:depth], copies[depth:]
        x, y = (X.T.copy(), Y.T.copy()) if self.columns else (X.copy(), Y.copy())
        shapes = {"weights": [w.shape for w in weights], "biases": [b.shape for b in biases]}
        try:
            result = self.backprop(weights, biases, x, y)
        except Exception as error:
            return [], raised(error, {**shapes, "X": x.shape, "Y": y.shape})
        try:
            dweights, dbiases = map(list, result)
            if len(dweights) == len(dbiases) == depth:
                return [as_floats(array, "a gradient") for array in dweights + dbiases], None
        except (TypeError, ValueError):
            pass
        wanted = f"It must return (dweights, dbiases): two lists of {depth} arrays of numbers."
        return [], Cause("result", wanted)


def _laid_out(arrays: list[Array], columns: bool) -> list[Array]:
    """With samples as columns, the biases in the second half of the list are columns too."""
    depth = len(arrays) // 2
    return arrays[:depth] + [np.atleast_2d(b).T if columns else b for b in arrays[depth:]]
