import numpy as np
import pytest

import nn
from autograd import Value, trace
from nn.structure import matrices, passes, scoring

X = [[0.5, -1.0], [0.25, 2.0], [1.5, 0.75]]
Y = [[1, 0], [0, 1], [1, 0]]


def numbers(matrix):
    return np.array([[node.data for node in row] for row in matrix])


@pytest.mark.parametrize("fused", [True, False])
def test_each_layers_matrices_obey_the_textbooks_equations(fused):
    model = nn.MLP(2, [4, 2], "tanh", seed=1, fused=fused)
    hidden, last = matrices(passes(trace(nn.loss(model, X, Y))))
    assert [(m.number, m.activation) for m in (hidden, last)] == [(2, "tanh"), (3, "linear")]
    assert numbers(hidden.x).T.tolist() == X
    assert last.x == hidden.a
    assert np.allclose(numbers(hidden.a), np.tanh(numbers(hidden.z)))
    for m in hidden, last:
        assert np.allclose(numbers(m.z), numbers(m.W) @ numbers(m.x) + numbers(m.b))


@pytest.mark.parametrize(("kind", "link"), [("cross_entropy", "softmax"), ("bce", "sigmoid")])
def test_the_last_delta_is_the_probability_less_the_target(kind, link):
    recorded = trace(nn.loss(nn.MLP(2, [2], seed=1), X, Y, kind))
    scored = scoring(recorded)
    assert (scored.kind, scored.link, scored.divisor) == (kind, link, 3)
    assert numbers(scored.targets).tolist() == Y
    for sample, layers in passes(recorded).items():
        deltas = [recorded.records[unit.z].grad for unit in layers[-1]]
        assert np.allclose(deltas, (np.array(scored.predictions(sample)) - Y[sample - 1]) / 3)


def test_a_loss_of_ones_own_has_passes_but_no_scoring():
    model = nn.MLP(2, [2, 1], seed=1)
    recorded = trace(sum(model(x) ** 2 for x in X))
    assert (list(passes(recorded)), scoring(recorded)) == ([1, 2, 3], None)


def test_what_is_not_one_regular_network_has_no_matrices():
    assert matrices(passes(trace(Value(2.0) * 3))) == []
    layer = nn.Layer(2, 2)
    assert matrices(passes(trace(layer(X[0])[0] + layer(X[1])[1]))) == []
