"""The scalar path's losses. Only the forward pass is written: the engine finds the gradient."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import add

from numpy.typing import ArrayLike

from autograd.place import Place
from autograd.value import Constant, Value
from nn.architecture import look_up
from nn.scalar.network import Network
from nn.vector.batch import as_batch

Values = Sequence[Value]


def total(terms: Iterable[Value]) -> Value:
    """Like `sum`, without a first node that adds 0."""
    return reduce(add, terms)


def squared_error(outputs: Values, targets: Values) -> Value:
    return total((a - t) ** 2 for a, t in zip(outputs, targets))


def binary_cross_entropy(logits: Values, targets: Values) -> Value:
    """-t·log σ(z) - (1 - t)·log(1 - σ(z)), in a form that is finite for every z."""
    return total(t * (-z).softplus() + (1 - t.data) * z.softplus() for z, t in zip(logits, targets))


def softmax_cross_entropy(logits: Values, targets: Values) -> Value:
    """-Σ t·log softmax(z). Softmax ignores a shift, and this one keeps exp from overflowing."""
    largest = max(z.data for z in logits)
    shifted = [z - largest for z in logits]
    log_sum = total(z.exp() for z in shifted).log()
    return total(t * (log_sum - z) for z, t in zip(shifted, targets))


# name: (one sample's term, what the sum over p samples is divided by)
LOSSES: dict[str, tuple[Callable[[Values, Values], Value], Callable[[int], int]]] = {
    "sse": (squared_error, lambda p: 1),
    "half_sse": (squared_error, lambda p: 2),
    "half_mse": (squared_error, lambda p: 2 * p),
    "bce": (binary_cross_entropy, lambda p: p),
    "cross_entropy": (softmax_cross_entropy, lambda p: p),
}


def loss(model: Network, X: ArrayLike, Y: ArrayLike, kind: str = "half_mse") -> Value:
    """The loss of a Neuron, Layer or MLP on a batch, with one sample a row, as a Value named L."""
    if not isinstance(model, Network):
        raise TypeError(f"loss takes a Neuron, Layer or MLP, got {type(model).__name__}")
    term, divisor = look_up(LOSSES, kind, "loss")
    samples, targets = as_batch(X, Y, model.sizes[0], model.sizes[-1], kind)
    terms = [
        term(model.forward(x, sample), [_target(t, j, sample) for j, t in enumerate(y, 1)])
        for sample, (x, y) in enumerate(zip(samples.tolist(), targets.tolist()), 1)
    ]
    result = total(terms) if divisor(len(terms)) == 1 else total(terms) / divisor(len(terms))
    result.label = "L"
    return result


def _target(number: float, neuron: int, sample: int) -> Value:
    target = Constant(number, label=f"t{neuron}")
    target.place = Place("target", 0, neuron, None, sample)
    return target
