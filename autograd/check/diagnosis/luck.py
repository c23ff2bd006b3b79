"""A formula that fails only near the given point: was it lucky, or does it rely on labels?

`2*(a - y)`, with its factor x forgotten, holds at x = 1 by luck. `p - y` for softmax holds at
y = (1, 0) because y is one-hot. Both fail when that input moves a little, but only the second
holds for the other labels too.
"""

from collections.abc import Callable, Sequence

import numpy as np

from autograd.check.calls import Point

MOST_INPUTS = 50

Holds = Callable[[Point], bool | None]  # None where the point shows nothing either way


def relied_on(holds: Holds, given: Point, near: Point, others: Sequence[str]) -> list[str]:
    """Those of the other inputs whose move from `given` to `near` is what breaks the formula."""
    back = near | {name: given[name] for name in others}
    if not 0 < len(others) <= MOST_INPUTS or not holds(back):
        return []
    return [name for name in others if holds(back | {name: near[name]}) is False]


def holds_for_other_labels(holds: Holds, given: Point, names: Sequence[str]) -> bool:
    """Whether each is a 0 or a 1 that can be flipped, or together they are one-hot and can turn.

    ±1 is not tried: x and 1/x agree at both, so a mistake would pass.
    """
    if not names or any(given[name].ndim or given[name] not in (0, 1) for name in names):
        return False
    if all(holds(given | {name: np.asarray(1 - given[name])}) for name in names):
        return True
    labels = [given[name] for name in names]
    turned = dict(zip(names, labels[1:] + labels[:1]))
    return len(names) > 1 and sum(labels) == 1 and bool(holds(given | turned))
