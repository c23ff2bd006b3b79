"""How much of a result may be rounding error.

`a * (1 - a)` is the right slope for a sigmoid, yet at z = 40 it gives 0. To tell that from a
mistake, each node's own rounding is carried forward through the sizes of the local derivatives.
"""

import math
from typing import Any

import numpy as np

from autograd.check.report import Array
from autograd.check.truth.differences import EPS
from autograd.sweep import forward_order, local_derivatives
from autograd.value import Value, inputs_of


def rounding_bound(results: Any) -> Array:
    """A first-order bound on the error of each entry, a Value or a plain number."""
    entries = np.array(results, object)
    errors: dict[Value, float] = {}
    for node in forward_order(*(x for x in entries.flat if isinstance(x, Value))):
        inherited = (
            abs(local) * errors[source]
            for source, local in zip(inputs_of(node), local_derivatives(node, 1.0))
            if local and source in errors
        )
        errors[node] = sum(inherited) + max(EPS * abs(node.data), math.ulp(0))
    bounds = [errors.get(x, 0.0) if isinstance(x, Value) else EPS * abs(x) for x in entries.flat]
    return np.where(np.isnan(bounds), math.inf, bounds).reshape(entries.shape)
