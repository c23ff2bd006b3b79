"""A traced network as a program in the textbook's names, so that claims can be made about it."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from autograd import Trace
from autograd.algebra.terms import Call
from autograd.formula.program import Program, parse
from autograd.formula.tokens import plain_name
from autograd.op import Op
from autograd.tracing.textbook.quantities import Quantity
from autograd.wording.notation import TYPED
from nn.textbook import quantities_of

_ONE_NODE = re.compile(r"\b[d∂]?(?:[wbza](?:\d+_|[¹²³⁴-⁹]+)\d|t\d+(?:\b|_))")


def as_program(trace: Trace, claims: Iterable[str]) -> tuple[Program, list[str]]:
    """In matrices (W2, z2), unless the claims name single nodes (w2_1_3, z2_1).

    Also the single targets: a right formula may rely on their being what they are.
    """
    *quantities, y, loss = quantities_of(trace)
    code = plain_name(re.sub("#.*", "", "\n".join(claims)))
    if _ONE_NODE.search(code):
        targets = _names("t", y)
        lines = [*_node_by_node(quantities), *_set(targets, y), f"y = {_literal(targets)}"]
        fixed = list(targets.flat)
    else:
        lines, fixed = list(map(_line, [*quantities, y])), []
    activations = {_activation(a) for a in quantities[4::4]} - {""}
    if len(activations) == 1:  # so that a claim can say f'(z2)
        lines.insert(0, f"f(z) = {activations.pop()}(z)")
    text = "\n".join([*lines, _line(loss)])
    if not fixed and re.search(r"\bt\b", code):  # the targets' other usual name
        text = re.sub(r"\by\b", "t", text)
    return parse(text), fixed


def _line(quantity: Quantity) -> str:
    if quantity.definition:
        return f"{quantity.symbol.name} = {TYPED.write(quantity.definition)}"
    numbers = np.reshape([node.data for node in quantity.entries], quantity.symbol.shape)
    return f"{quantity.symbol.name} = {numbers.tolist()}"


def _node_by_node(quantities: Sequence[Quantity]) -> Iterator[str]:
    """The quantities are a1, and then W, b, z and a of each layer."""
    before = _names("a1_", quantities[0])
    yield from _set(before, quantities[0])
    for layer, first in enumerate(range(1, len(quantities), 4), 2):
        W, b, z, a = quantities[first : first + 4]
        weights = np.array(
            [
                [f"w{layer}_{j}_{i}" for i in _counted(len(before))]
                for j in _counted(W.symbol.shape[0])
            ]
        )
        biases, sums, outputs = (_names(f"{q.symbol.name}_", q) for q in (b, z, a))
        yield from [*_set(weights, W), *_set(biases, b)]
        for (j, sample), name in np.ndenumerate(sums):
            terms = map("{}*{}".format, weights[j], before[:, sample])
            yield f"{name} = {' + '.join(terms)} + {biases[j, 0]}"
            yield f"{outputs[j, sample]} = {_activation(a)}({name})"
        before = outputs
    yield f"{a.symbol.name} = {_literal(before)}"


def _names(stem: str, quantity: Quantity) -> np.ndarray:
    """a2_1 for the first neuron. In a batch, a2_1_3 for it in the third sample."""
    rows, samples = quantity.symbol.shape
    suffixes = [f"_{sample}" for sample in _counted(samples)] if samples > 1 else [""]
    return np.array([[f"{stem}{j}{suffix}" for suffix in suffixes] for j in _counted(rows)], object)


def _set(names: np.ndarray, quantity: Quantity) -> list[str]:
    return [f"{name} = {node.data!r}" for name, node in zip(names.flat, quantity.entries)]


def _literal(names: np.ndarray) -> str:
    return "[" + ", ".join(f"[{', '.join(row)}]" for row in names) + "]"


def _activation(a: Quantity) -> str:
    """Its name in formula text, where a linear one has none."""
    op = a.definition.op if isinstance(a.definition, Call) else None
    return op.name if isinstance(op, Op) and op.name != "linear" else ""


def _counted(count: int) -> range:
    return range(1, count + 1)
