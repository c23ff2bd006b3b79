"""Nodes whose backward step is a closure, as micrograd and its lecture write them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograd.op import Op


@dataclass(frozen=True, slots=True)
class HandWritten:
    """Stands where an Op would. The closure reads `out.grad` and adds into its inputs' `.grad`."""

    name: str
    closure: Callable[[], None] | None = None
    gate = False

    def stops(self, local: float) -> bool:
        return False

    def measure(self, node: Any, upstream: float) -> list[float]:
        """Find the local derivatives by running the closure, then put every `.grad` back.

        It is given the real upstream gradient where that can be divided out again, so that a
        closure which clips or prints sees what it would see in micrograd.
        """
        given = upstream if upstream and math.isfinite(upstream) else 1.0
        saved = {value: value.grad for value in (node, *node._prev)}
        try:
            for value in saved:
                value.grad = 0.0
            node.grad = given
            if self.closure:
                self.closure()
            found = []
            for source in node._prev:
                found.append(source.grad / given)
                source.grad = 0.0  # an input that is listed twice is counted once
            return found
        finally:
            for value, grad in saved.items():
                value.grad = grad


def push(node: Any, op: Op | HandWritten | None) -> None:
    """What `node._backward()` does: pass `node.grad` one step back, into its inputs' `.grad`."""
    if isinstance(op, HandWritten):
        if op.closure:
            op.closure()
    elif op:
        for source, local in zip(node._prev, op.partials(*node._floats)):
            if not op.stops(local):
                source.grad += node.grad * local
