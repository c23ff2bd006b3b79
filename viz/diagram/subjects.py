"""What can be drawn that has no gradients: several outputs, or a model."""

from collections.abc import Iterable, Iterator

import numpy as np

from autograd import Value, trace
from nn.scalar.network import Network
from nn.vector.network import VectorMLP
from viz.diagram.views.moment import Moment, Showing


def without_gradients(subject: object) -> Moment | None:
    """None for anything else, such as one Value or a 1×1 array."""
    if isinstance(subject, Network | VectorMLP):
        model = subject.to_scalar()
        return _held_together(model.forward([0.0] * model.sizes[0]), Showing.PARAMETERS)
    if isinstance(subject, np.ndarray) and subject.size == 1:
        return None
    if isinstance(subject, Iterable) and not isinstance(subject, str):
        return _held_together(list(_outputs(subject)), Showing.VALUES)
    return None


def _outputs(nested: Iterable[object]) -> Iterator[Value]:
    for item in nested.flat if isinstance(nested, np.ndarray) else nested:
        if isinstance(item, Value):
            yield item
        elif isinstance(item, list | tuple | np.ndarray):
            yield from _outputs(item)
        else:
            raise TypeError(f"outputs to draw must be Values, got {type(item).__name__}")


def _held_together(outputs: list[Value], showing: Showing) -> Moment:
    """A trace has one root, so the outputs get one that no view draws."""
    if not outputs:
        raise ValueError("there are no outputs to draw")
    return Moment(trace(Value(0.0, outputs)), showing=showing)
