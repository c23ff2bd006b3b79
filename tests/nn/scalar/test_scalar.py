import copy
import math
import pickle
import random

import numpy as np
import pytest

from autograd import Value, trace
from nn import MLP, Layer, Neuron, VectorMLP, loss

BITS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_a_micrograd_program_starts_and_trains_as_in_micrograd():
    """The expected figures come from running this program on micrograd 0.1.0."""
    random.seed(1337)
    model = MLP(2, [16, 16, 1])
    parameters = model.parameters()
    assert len(parameters) == 337
    assert [parameters[i].data for i in (0, 3, 335)] == [
        0.23550571390294128, -0.26830328150124894, -0.2532524374373504
    ]  # fmt: skip
    X = [[(i * 7 % 11) / 5 - 1, (i * 3 % 7) / 3 - 1] for i in range(12)]
    y = [1 if a * b > 0 else -1 for a, b in X]
    losses = []
    for _ in range(5):
        hinge = sum((1 + -t * model(x)).relu() for x, t in zip(X, y)) * (1 / 12)
        total = hinge + 1e-4 * sum(p * p for p in parameters)
        model.zero_grad()
        total.backward()
        for p in parameters:
            p.data -= 0.1 * p.grad
        losses.append(total.data)
    assert losses[::2] == pytest.approx(
        [1.0605870675899431, 0.7799332799760473, 0.5948280375828935], rel=1e-12
    )
    assert repr(MLP(2, [2, 1])) == (
        "MLP of [Layer of [ReLUNeuron(2), ReLUNeuron(2)], Layer of [LinearNeuron(2)]]"
    )


@pytest.mark.parametrize(("bias", "table"), [(-2, [0, 0, 0, 1]), (-1, [0, 1, 1, 1])])
def test_step_neurons_make_and_and_or(bias, table):
    gate = Neuron(2, activation="step", weights=[1, 1], bias=bias)
    assert [gate(x).data for x in BITS] == table


def test_a_neuron_is_two_nodes_unless_it_is_expanded():
    fused, expanded = (trace(MLP(3, [1], "tanh", "tanh", 0, f)([1, 2, 3])) for f in (True, False))
    assert [step.name for step in fused.steps] == ["a2_1", "z2_1"]
    assert [step.node._op for step in expanded.steps].count("*") == 3
    assert expanded.grads == pytest.approx(fused.grads, rel=1e-14)


def test_nodes_have_their_textbook_names_and_places():
    model = MLP(4, [3, 3, 2], seed=0)
    weight = model.layers[0].neurons[0].w[2]
    assert (len(model.parameters()), weight.label, weight.place.shown()) == (35, "w2_1_3", "w²₁₃")
    place = trace(loss(model, np.ones((2, 4)), np.ones((2, 2)))).find("a3_2[2]").place
    assert (place.layer, place.neuron, place.sample) == (3, 2, 2)


@pytest.mark.parametrize(("activation", "variance"), [("relu", 2 / 300), ("tanh", 2 / 400)])
def test_a_seed_gives_he_or_glorot_weights_on_both_paths(activation, variance):
    state = random.getstate()
    scalar, vector = (kind(300, [100, 1], activation, seed=5) for kind in (MLP, VectorMLP))
    assert random.getstate() == state
    assert vector.weights[0].var() == pytest.approx(variance, rel=0.03)
    assert all(map(np.array_equal, scalar.to_vector().weights, vector.weights))


def test_layers_of_width_one_chain():
    assert isinstance(MLP(2, [16, 1, 1])([1, 2]), Value)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Neuron(2)([1, 2, 3]), "takes 2 inputs, got 3"),
        (lambda: MLP(2, []), "1 to 1,000 layers"),
        (lambda: Neuron(-1), "at least 1, got -1"),
        (lambda: Layer(2, 2.5), "whole number"),
        (lambda: MLP(2, [1], "mish"), "unknown activation 'mish'"),
        (lambda: MLP(10**6, [10**6]), "the limit is"),
        (lambda: VectorMLP(2, [1], dtype="int32"), "float64 or float32"),
        (lambda: loss(MLP(2, [2]), BITS, [0, 1, 1, 0]), r"\(4, 2\), but Y has shape \(4,\)"),
        (lambda: loss(MLP(2, [1]), BITS, [[0, 1, 1, 0]]), r"but Y has shape \(1, 4\)"),
        (lambda: loss(MLP(2, [2]), BITS, [0, 1, 2, 0], "cross_entropy"), "0 to 1, got 2"),
        (lambda: loss(MLP(2, [1]), BITS, [-1, 1, 1, -1], "bce"), "targets from 0 to 1"),
        (lambda: loss(MLP(2, [1]), [[1, math.nan]], [0]), r"X\[0, 1\] is nan"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_is_independent(clone):
    model = MLP(2, [2, 1], "tanh", seed=0)
    twin = clone(model)
    out = twin([1, 2])
    out.backward()
    assert out.data == model([1, 2]).data
    assert all(p.grad for p in twin.parameters())
    assert not any(p.grad for p in model.parameters())


def test_flat_targets_are_not_broadcast():
    identity, X = Neuron(1, False, weights=[1]), [[1], [2], [3]]
    assert loss(identity, X, [1, 2, 3]).data == 0
    assert identity.to_vector().gradients(X, [1, 2, 3]).loss == 0


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("sse", 14),
        ("half_sse", 7),
        ("half_mse", 3.5),
        ("bce", sum(math.log1p(math.exp(z)) for z in (-1, 2, 3, 0)) / 2),
        ("cross_entropy", (math.log1p(math.e) + math.log1p(math.e**3)) / 2),
    ],
)
def test_each_loss_has_its_closed_form_on_both_paths(kind, expected):
    identity = Layer(2, 2, weights=np.eye(2), activation="linear")
    X, Y = [[1, 2], [3, 0]], [[1, 0], [0, 1]]
    assert loss(identity, X, Y, kind).data == pytest.approx(expected, rel=1e-14)
    assert identity.to_vector().gradients(X, Y, kind).loss == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(("kind", "expected"), [("bce", 2e4), ("cross_entropy", 2e4)])
def test_large_logits_stay_finite(dtype, kind, expected):
    net = VectorMLP.from_arrays([np.eye(2)], [np.zeros(2)], ["linear"], dtype=dtype)
    X, Y = [[1e4, -1e4]], [[0, 1]]
    found = net.gradients(X, Y, kind)
    assert found.loss == loss(net.to_scalar(), X, Y, kind).data == expected
    assert found.deltas[0].tolist() == [[1, -1]]
    assert found.weights[0].dtype == dtype


def test_assigned_parameters_are_converted_and_never_broadcast():
    net = VectorMLP(2, [2])
    net.weights[0] = [[1, 2], [3, 4]]
    assert net([1, 1]).tolist() == [3, 7]
    net.biases[0] = np.ones((2, 1))
    with pytest.raises(ValueError, match=r"layer 2 does not fit.*\(2, 1\)"):
        net(np.zeros((2, 2)))


def test_conversion_loses_nothing():
    net = VectorMLP(3, [4, 2], "tanh", "sigmoid", seed=1)
    net.biases[0] += [0.1, 0.2, 0.3, 0.4]
    back = net.to_scalar().to_vector()
    assert back.activations == ["tanh", "sigmoid"]
    assert all(map(np.array_equal, back.weights + back.biases, net.weights + net.biases))
