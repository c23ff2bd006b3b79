"""`descend` against the plain loop, closed forms and a published figure."""

import math
from pathlib import Path

import numpy as np
import pytest

import nn
from autograd import Op, Value, array, descend, relu, trace
from autograd.formula.program import parse
from autograd.tracing.learned import learned_in

X = np.random.default_rng(0).normal(size=(20, 2))
CLASSES = np.eye(2)[(X[:, 0] * X[:, 1] > 0).astype(int)]


def assert_equals_the_plain_loop(build, leaves, lr, rounds=12, learn=None):
    start = [leaf.data for leaf in leaves]
    losses = descend(build(), learn or leaves, lr=lr, rounds=rounds)
    end = [leaf.data for leaf in leaves]
    for leaf, number in zip(leaves, start):
        leaf.data = number
    expected = []
    for _ in range(rounds):
        for leaf in leaves:
            leaf.grad = 0.0
        (loss := build()).backward()
        expected.append(loss.data)
        for leaf in leaves:
            leaf.data -= lr * leaf.grad
    assert losses == pytest.approx([*expected, build().data], rel=1e-11)
    assert end == pytest.approx([leaf.data for leaf in leaves], rel=1e-11)
    assert losses[-1] < losses[0]


def test_one_step_on_mazurs_network():
    text = (Path(__file__).parents[3] / "examples/mazur.txt").read_text()
    root = parse(text, []).graph()[0]
    weights = learned_in(trace(root), "w1,w2,w3,w4,w5,w6,w7,w8")
    losses = descend(root, weights, lr=0.5, rounds=1)
    assert losses == pytest.approx([0.298371109, 0.291027774], abs=5e-10)


def test_a_bowl_shrinks_by_its_closed_form_and_a_second_call_goes_on():
    w = Value(3)
    root = w**2
    losses = descend(root, [w, w], rounds=5)[:-1] + descend(root, w, rounds=5)
    assert losses == pytest.approx([9 * 0.64**k for k in range(11)])
    assert (w.data, w.grad, root.data) == (pytest.approx(3 * 0.8**10), 0, 9)


def test_a_relu_that_opens_and_closes_on_the_way():
    w = Value(-1)
    assert_equals_the_plain_loop(lambda: 3 * relu(w) + (w - 1) ** 2, [w], 0.3)


@pytest.mark.parametrize("fused", [True, False])
@pytest.mark.parametrize(
    ("activation", "kind"), [("relu", "half_mse"), ("tanh", "cross_entropy"), ("gelu", "bce")]
)
def test_a_network_learns_as_in_the_plain_loop(activation, kind, fused):
    model = nn.MLP(2, [4, 2], activation, seed=1, fused=fused)
    assert_equals_the_plain_loop(lambda: nn.loss(model, X, CLASSES, kind), model.parameters(), 0.5)


def test_arrays_are_updated_in_place():
    W, b = array([[0.3, -0.2], [0.1, 0.4]]), array([0.1, -0.3])

    def build():
        H = np.maximum(X @ W + b, 0)
        return np.mean((H - CLASSES) ** 2) + H.max() / 9 + np.linalg.norm(W) / 9

    assert_equals_the_plain_loop(build, [*W.flat, *b.flat], 0.3, learn=[W, b])


def test_a_users_op_may_branch_inside():
    huber = Op(
        "huber",
        lambda x: abs(x) - 0.5 if abs(x) > 1 else x * x / 2,
        lambda out, x: (math.copysign(1, x) if abs(x) > 1 else x,),
    )
    w = Value(3)
    assert_equals_the_plain_loop(lambda: sum(huber(w * x) for x in X[:, 0]), [w], 0.05)


def test_a_chain_deeper_than_pythons_stack():
    w = Value(1)
    assert descend(sum([w] * 5000), [w], lr=1e-4, rounds=1) == [5000, 2500]


def test_an_input_that_is_not_learned_has_its_data_of_now():
    w, x = Value(1), Value(1)
    root = (w - x.exp().log()) ** 2
    x.data = 5
    assert descend(root, [w, Value(7)], lr=0.5, rounds=1) == pytest.approx([16, 0])


def test_divergence_names_the_round_and_leaves_the_last_finite_numbers():
    w = Value(1)
    with pytest.raises(FloatingPointError, match=r"round 16 .*smaller learning rate") as caught:
        descend(w * w, [w], lr=(1e10 + 1) / 2)  # w grows by 1e10 a round, and w² overflows
    assert w.data == pytest.approx(-1e150)
    assert caught.value.losses == pytest.approx([1e20**k for k in range(16)])


@pytest.mark.parametrize("count", [1, 40])
def test_a_step_out_of_the_domain_names_the_op(count):
    ws = [Value(1) for _ in range(count)]
    with pytest.raises(ValueError, match=r"round 2 \(log\(-0.5\) has no real value\)"):
        descend(sum(w.log() for w in ws), ws, lr=0.5)
    assert ws[0].data == 0.5


def test_an_infinite_gradient_at_the_start_does_not_blame_the_rate():
    w = Value(0, label="w")
    with pytest.raises(ValueError, match="gradient for w is inf in round 1: start from other"):
        descend(w.sqrt(), [w])


def test_an_interrupted_run_keeps_what_it_has_learned():
    def progress(done, rounds, loss):
        if (done, rounds, loss) == (2, 100, 1):
            raise KeyboardInterrupt

    w = Value(4)
    with pytest.raises(KeyboardInterrupt):
        descend(w * w, [w], lr=0.25, progress=progress)
    assert w.data == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: descend(w * w, []), "nothing to learn"),
        (lambda w: descend(w * w, [2.0]), "got float"),
        (lambda w: descend(w * w, [w * 2]), "only inputs can be learned"),
        (lambda w: descend(w * w, [Value(2)]), "does not depend"),
        (lambda w: descend(array([1, 2]) * w, [w]), "one Value"),
        (lambda w: descend(w * math.inf, [w]), "before the first round"),
        (lambda w: descend(w * w, [w], lr=math.nan), "learning rate"),
        (lambda w: descend(w * w, [w], lr=-1), "learning rate"),
        (lambda w: descend(w * w, [w], rounds=2.5), "whole number"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(Value(2))


def test_a_network_learns_all_its_parameters_or_those_that_are_named(network):
    recorded = trace(network)
    assert len(learned_in(recorded)) == 15 + 12 + 8
    names = {leaf.label for leaf in learned_in(recorded, "W4, b2,w2_1_3,b2_1")}
    last = {f"w4_{j}_{i}" for j in (1, 2) for i in (1, 2, 3)}
    assert names == last | {"b2_1", "b2_2", "b2_3", "w2_1_3"}


@pytest.mark.parametrize("samples", [1, 20])
def test_logits_may_move_far_from_where_softmax_was_recorded(samples):
    model = nn.MLP(2, [2], seed=1)
    batch = X[:samples] * 100, CLASSES[:samples, ::-1]
    loss = descend(nn.loss(model, *batch, "cross_entropy"), model.parameters(), lr=5, rounds=3)[-1]
    assert max(abs(z.data) for x in batch[0] for z in model(x)) > 1000
    assert loss == pytest.approx(nn.loss(model, *batch, "cross_entropy").data, rel=1e-12)
