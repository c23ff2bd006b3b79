import mpmath
import numpy as np
import pytest

from nn import MLP, VectorMLP, cross_check, load, save
from nn.scalar import ACTIVATIONS as SCALAR
from nn.vector.activations import ACTIVATIONS
from viz.cli import options

both_paths = pytest.mark.parametrize("Network", [MLP, VectorMLP])
EXACT = {"gelu": lambda x: x * mpmath.ncdf(x), "leaky_relu": lambda x: x if x > 0 else x / 100}


def test_both_paths_and_the_command_offer_the_same_names():
    assert list(SCALAR) == list(ACTIVATIONS) == options.ACTIVATIONS


@pytest.mark.parametrize("name", EXACT)
def test_values_and_slopes_match_mpmath_into_the_tails(name):
    z, (apply, slope) = np.array([-30, -8, -1.5, -1e-3, 0.2, 3, 50]), ACTIVATIONS[name]
    with mpmath.workdps(40):
        exact = [[float(mpmath.diff(EXACT[name], x, n)) for x in z] for n in (0, 1)]
    np.testing.assert_allclose([apply(z), slope(z)], exact, rtol=1e-12)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_float32_stays_float32(name):
    net = VectorMLP(2, [3, 1], name, seed=0, dtype="float32")
    assert {w.dtype.name for w in net.gradients([1, 2], [3]).weights} == {"float32"}


@both_paths
def test_each_hidden_layer_may_have_its_own_activation(Network, tmp_path):
    model = Network(2, [3, 3, 3, 1], activation=["gelu", "tanh", "leaky_relu"], seed=1)
    assert cross_check(model, [[0.3, -2], [1, 4]], [0, 1])
    save(model, tmp_path / "model")
    assert load(tmp_path / "model").activations == ["gelu", "tanh", "leaky_relu", "linear"]


@both_paths
@pytest.mark.parametrize(
    ("activation", "message"),
    [
        (["relu"], "each hidden layer, so 2, got 1"),
        (["relu", "relu", "linear"], "so 2, got 3"),
        (["relu", "mish"], "unknown activation 'mish'"),
        ([["relu"], "relu"], "unknown activation"),
        (None, "unknown activation None"),
    ],
)
def test_a_list_that_does_not_fit_is_refused(Network, activation, message):
    with pytest.raises(ValueError, match=message):
        Network(2, [2, 2, 1], activation)


def test_train_takes_one_activation_for_each_hidden_layer(stepgrad):
    words = "--hidden", "4,4", "--activation", "gelu,leaky_relu", "--epochs", "1", "-o", "m"
    stepgrad("train", "examples/iris.csv", "--target", "species", *words)
    assert load("m").activations == ["gelu", "leaky_relu", "linear"]
