import numpy as np
import pytest

from nn import MLP, SGD, Adam, Neuron, VectorMLP, fit

BITS, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
both_paths = pytest.mark.parametrize("Network", [MLP, VectorMLP])


def test_xor_is_learned_on_the_scalar_path():
    model = MLP(2, [4, 1], "tanh", seed=0)
    fit(model, BITS, XOR, optimizer=Adam(0.05), epochs=200)
    assert [model(x).data for x in BITS] == pytest.approx(XOR, abs=0.01)


@pytest.mark.parametrize(
    ("optimizer", "bias"),
    [
        (SGD(0.1), 0.1 + 0.1 * 0.9),
        (SGD(0.1, momentum=0.5), 0.1 + 0.1 * (0.5 * 1 + 0.9)),
        (Adam(0.1), 0.1 + 0.1 * (0.18 / 0.19) / ((0.000999 + 0.00081) / 0.001999) ** 0.5),
    ],
    ids=repr,
)
def test_two_steps_match_the_rule_worked_by_hand(optimizer, bias):
    """L = (b - 1)²/2, so the gradients are -1 and then -0.9."""
    neuron = Neuron(1, False, weights=[0])
    history = fit(neuron, [[0]], [1], optimizer=optimizer, epochs=2)
    assert history == pytest.approx([0.5, 0.405])
    assert neuron.b.data == pytest.approx(bias)


def test_descent_finds_the_least_squares_line():
    generator = np.random.default_rng(0)
    X, y = generator.normal(size=(40, 2)), generator.normal(size=40)
    net = VectorMLP(2, [1], seed=0)
    fit(net, X, y, epochs=400)
    exact = np.linalg.lstsq(np.column_stack([X, np.ones(40)]), y, rcond=None)[0]
    np.testing.assert_allclose([*net.weights[0][0], *net.biases[0]], exact, atol=1e-9)


def test_the_seed_decides_the_batches():
    runs = [fit(VectorMLP(2, [3, 1], seed=0), BITS, XOR, batch_size=3, seed=s) for s in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


@both_paths
def test_divergence_says_where_and_leaves_finite_weights(Network):
    model = Network(2, [1], seed=0)
    with pytest.raises(FloatingPointError, match=r"in epoch \d+, batch 1.*such as 1000"):
        fit(model, BITS, XOR, optimizer=SGD(1e4))
    assert np.array_equal(model.to_vector().weights[0], VectorMLP(2, [1], seed=0).weights[0])


@both_paths
def test_ctrl_c_keeps_what_was_learned(Network):
    def interrupt(epoch, epochs, loss):
        if epoch == 3:
            raise KeyboardInterrupt

    stopped, finished = Network(2, [1], seed=0), Network(2, [1], seed=0)
    with pytest.warns(UserWarning, match="interrupted after 3 of 100"):
        history = fit(stopped, BITS, XOR, progress=interrupt)
    assert history == fit(finished, BITS, XOR, epochs=3)
    assert np.array_equal(stopped.to_vector()(BITS), finished.to_vector()(BITS))


def test_dead_relus_are_named():
    model = MLP(2, [2, 2, 1], seed=0)
    for neuron in model.layers[1].neurons:
        neuron.b.data = -100
    with pytest.warns(UserWarning, match="layers 2 and 3: these ReLUs are dead.*a3_1 and a3_2"):
        fit(model, BITS, XOR, epochs=1)


@both_paths
def test_a_step_activation_is_named(Network):
    with pytest.warns(UserWarning, match="layer 2: the step activation"):
        fit(Network(2, [2, 1], "step", seed=0), BITS, XOR, epochs=1)


def test_a_sigmoid_before_a_loss_on_logits_gets_a_warning():
    with pytest.warns(UserWarning, match="bce takes logits"):
        fit(VectorMLP(2, [1], output="sigmoid"), BITS, XOR, loss="bce", epochs=1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: SGD(0),
        lambda: SGD(0.1, momentum=1),
        lambda: Adam(float("nan")),
        lambda: fit(MLP(2, [1]), BITS, XOR, epochs=0),
        lambda: fit(MLP(2, [1]), BITS, XOR, batch_size=-1),
    ],
)
def test_impossible_settings_are_refused(make):
    with pytest.raises(ValueError, match="must be"):
        make()
