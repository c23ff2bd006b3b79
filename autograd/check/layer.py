"""A layer's forward and backward pair, as a loss and its gradients.

The loss is the sum of `dout * out` for a random `dout`. Its gradient with respect to `out` is
`dout`, so its gradients with respect to the inputs are just what `backward(dout, ...)` must give.
"""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from autograd.check.agreement import Array
from autograd.check.calls import Function, as_numpy, caller, is_tensor
from autograd.check.problem import Functions, Style


class Layer:
    def __init__(self, forward: Function, backward: Function, at: Mapping[str, Any], seed: int):
        self.style = Style((forward, backward), self._loss, self._gradients)
        self.upstreams: list[Array] = []  # one for each output, drawn when its shape is known
        self._call, self._generator = caller(forward, at), np.random.default_rng(seed)
        self._parameters = list(inspect.signature(backward).parameters.values())

    def _forward(self, functions: Functions, arguments: dict[str, Any]) -> tuple[Any, Any]:
        """The outputs, and a list that holds the cache if there is one."""
        result = self._call(functions[0], arguments)
        has_cache = isinstance(result, tuple) and len(result) > 1
        outputs, cache = (result[:-1], result[-1:]) if has_cache else ([result], [])
        if any(out is None for out in outputs):
            raise TypeError("forward must return out, or (out, cache); got None")
        if not self.upstreams:
            self.upstreams = [self._drawn(as_numpy(out).shape) for out in outputs]
        return outputs, cache

    def _drawn(self, shape: tuple[int, ...]) -> Array:
        """Never near 0, which would hide an output, or all alike, which would hide a mix-up."""
        sizes = (
            self._generator.uniform(0.3, 0.9, shape) + self._generator.integers(0, 2, shape) * 0.8
        )
        return np.asarray(sizes * self._generator.choice([-1, 1], shape))

    def _loss(self, functions: Functions, arguments: dict[str, Any]) -> Any:
        outputs, _ = self._forward(functions, arguments)
        first, *more = (
            np.sum((as_numpy(out) if is_tensor(out) else out) * dout)
            for out, dout in zip(outputs, self.upstreams)
        )
        return sum(more, first)

    def _gradients(self, functions: Functions, arguments: dict[str, Any]) -> Any:
        outputs, cache = self._forward(functions, _copied(arguments))
        douts = [
            out.new_tensor(dout) if is_tensor(out) else dout.copy()[()]
            for out, dout in zip(outputs, self.upstreams)
        ]
        rest = self._parameters[len(douts) :]
        needed = [p for p in rest if p.default is p.empty and p.kind is not p.VAR_KEYWORD]
        if cache and len(needed) == 1 and (needed[0].name not in arguments or len(arguments) > 1):
            return functions[1](*douts, *cache)
        if cache and not needed and rest and rest[0].name == "cache":
            return functions[1](*douts, *cache)
        if any(p.kind is p.VAR_KEYWORD for p in rest):
            return functions[1](*douts, **arguments)
        return functions[1](
            *douts, **{p.name: arguments[p.name] for p in rest if p.name in arguments}
        )


def _copied(arguments: dict[str, Any]) -> dict[str, Any]:
    """So that a forward pass which works in place does not change what backward is given."""
    return {
        name: np.array(x).view(type(x)) if isinstance(x, np.ndarray) else x
        for name, x in arguments.items()
    }
