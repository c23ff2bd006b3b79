import re

import numpy as np
import pytest

from autograd import from_text, trace
from autograd.wording.notation import TYPED


def value_of(formula, numbers):
    """Formula text at these numbers, in which dL/dW is the name g_W."""
    formula = re.sub(r"dL/d(\w+)", r"g_\1", formula)
    used = {name: x for name, x in numbers.items() if re.search(rf"\b{name}\b", formula)}
    root = from_text(f"R = ({formula}) + 0*zero; S = sum(R)", zero=0, **used)
    return np.atleast_2d(trace(root).find("R").data)


def assert_same(found, expected, about):
    assert found.shape == expected.shape, about
    assert np.allclose(found, expected, rtol=1e-9, atol=1e-11), about


@pytest.fixture
def holds():
    """Fails unless each rule, line and formula, read as text, gives the numbers of the sweep."""

    def check(book, derivation):
        numbers = {q.symbol.name: book.value(q) for q in book.quantities}
        numbers |= {f"g_{q.symbol.name}": book.grad(q) for q in book.quantities}
        numbers |= {f"grad_{q.symbol.name}": book.grad(q) for q in book.quantities}
        for transfer in (transfer for step in book.steps for transfer in step.transfers):
            rule = TYPED.write(book.without_deltas(transfer.rule))
            assert_same(value_of(rule, numbers), transfer.contribution, rule)
            if transfer.is_last:
                assert_same(transfer.total, book.grad(transfer.source), rule)
            if transfer.shortcut and not transfer.shortcut.where:
                shortcut = TYPED.write(book.without_deltas(transfer.shortcut.term))
                assert_same(value_of(shortcut, numbers), transfer.total, shortcut)
        for left, right in (line.split(" = ") for line in derivation.lines):
            assert_same(value_of(right, numbers), value_of(left, numbers), right)
        for quantity in book.inputs:
            formula = derivation.formulas[quantity.symbol.name]
            assert_same(value_of(formula, numbers), book.grad(quantity), formula)

    return check
