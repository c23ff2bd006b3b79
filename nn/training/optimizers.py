"""Rules for turning gradients into updates.

An optimizer holds only its settings. `start(parameters)` gives a function that takes one step,
in place, and remembers what it needs for the length of one training run.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import count

import numpy as np

from nn.architecture import Array

Update = Callable[[Sequence[Array]], None]


@dataclass(frozen=True)
class SGD:
    """θ ← θ - lr·v, where v ← momentum·v + ∂L/∂θ."""

    lr: float = 0.1
    _: KW_ONLY
    momentum: float = 0.0

    def __post_init__(self) -> None:
        _check(self.lr, momentum=self.momentum)

    def start(self, parameters: Sequence[Array]) -> Update:
        velocities = [np.zeros_like(parameter) for parameter in parameters]

        def update(gradients: Sequence[Array]) -> None:
            for parameter, gradient, velocity in zip(parameters, gradients, velocities):
                if self.momentum:
                    velocity *= self.momentum
                    velocity += gradient
                    gradient[...] = velocity
                gradient *= self.lr  # in place: a new array would cost more than the arithmetic
                parameter -= gradient

        return update


@dataclass(frozen=True)
class Adam:
    """Steps by the gradient's running mean over its running size (Kingma and Ba, 2015)."""

    lr: float = 0.001
    _: KW_ONLY
    beta1: float = 0.9
    beta2: float = 0.999
    eps: float = 1e-8

    def __post_init__(self) -> None:
        _check(self.lr, beta1=self.beta1, beta2=self.beta2)

    def start(self, parameters: Sequence[Array]) -> Update:
        means = [np.zeros_like(parameter) for parameter in parameters]
        squares = [np.zeros_like(parameter) for parameter in parameters]
        steps = count(1)

        def update(gradients: Sequence[Array]) -> None:
            t = next(steps)
            # Both averages start at 0; dividing by 1 - βᵗ takes that bias out.
            rate, correction = self.lr / (1 - self.beta1**t), 1 - self.beta2**t
            for parameter, gradient, mean, square in zip(parameters, gradients, means, squares):
                mean += (1 - self.beta1) * (gradient - mean)
                square += (1 - self.beta2) * (gradient * gradient - square)
                parameter -= rate * mean / (np.sqrt(square / correction) + self.eps)

        return update


def _check(lr: float, **fractions: float) -> None:
    if not 0 < lr < math.inf:
        raise ValueError(f"the learning rate must be a positive number, got {lr}")
    for name, fraction in fractions.items():
        if not 0 <= fraction < 1:
            raise ValueError(f"{name} must be at least 0 and below 1, got {fraction}")
