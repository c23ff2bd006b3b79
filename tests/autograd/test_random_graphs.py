"""Properties of random graphs whose nodes are shared."""

import math

import mpmath as mp
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograd import Value, grad, trace, why

# Each is written once, for Values and for mpmath's numbers: `m` is where the functions live.
MOVES = [
    lambda m, a, b: a + b,
    lambda m, a, b: a - b,
    lambda m, a, b: m.tanh(a * b),
    lambda m, a, b: a / (2 + b * b),
    lambda m, a, b: m.sin(a) * b,
    lambda m, a, b: m.log(1 + a**2),
    lambda m, a, b: m.exp(m.cos(a)) - b,
]
points = st.lists(st.integers(-200, 200).map(lambda n: n / 97), min_size=1, max_size=4)
plans = st.lists(
    st.tuples(st.sampled_from(MOVES), st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=12
)


def build(m, inputs, plan):
    nodes = list(inputs)
    for move, i, j in plan:
        nodes.append(move(m, nodes[-1 - i % len(nodes)], nodes[-1 - j % len(nodes)]))
    return nodes[-1]


@given(points, plans)
def test_gradients_match_mpmath(point, plan):
    inputs = [Value(x) for x in point]
    build(Value, inputs, plan).backward()
    with mp.workdps(40):
        for i, x in enumerate(inputs):
            orders = [int(i == j) for j in range(len(point))]
            expected = mp.diff(lambda *xs: build(mp, xs, plan), point, orders)
            assert x.grad == pytest.approx(float(expected), rel=1e-10, abs=1e-12)
    assert grad(lambda x: build(Value, [x], plan[:1]))(0.3) == pytest.approx(
        float(mp.diff(lambda x: build(mp, [x], plan[:1]), 0.3)), abs=1e-12
    )


@given(points, plans)
def test_trace_totals_equal_backward_bit_for_bit(point, plan):
    root = build(Value, [Value(x) for x in point], plan).relu()
    recorded = trace(root)
    assert all(node.grad == 0 for node in recorded.records)
    root.backward()
    for node, total in recorded.totals(len(recorded.steps)).items():
        assert total.hex() == node.grad.hex() == recorded.records[node].grad.hex()
    assert all(step.grad == step.node.grad for step in recorded.steps)


@given(points, plans)
def test_the_same_program_gives_the_same_steps(point, plan):
    first, second = (build(Value, [Value(x) for x in point], plan) for _ in range(2))
    assert str(trace(first)) == str(trace(second))


@given(points, plans)
def test_why_finds_what_listing_every_path_finds(point, plan):
    x, *others = [Value(x) for x in point]
    recorded = trace(build(Value, [x, *others], plan[:7]) + x)
    edges = {step.node: step.edges for step in recorded.steps}

    def products(node):
        below = [e.local * p for e in edges.get(node, ()) for p in products(e.input)]
        return [1.0] if node is x else below

    every = products(recorded.root)
    found = why(recorded, x, top=4)
    assert found.count == len(every)
    assert [abs(p.product) for p in found.paths] == pytest.approx(sorted(map(abs, every))[::-1][:4])
    assert sum(p.product for p in found.paths) + found.remainder == pytest.approx(math.fsum(every))
