import copy
import math
import pickle

import mpmath as mp
import numpy as np
import pytest

from autograd import Value, ops, sigmoid
from autograd.arrays import Array, array, as_array, label, logsumexp, softmax
from autograd.arrays.meter import metered


def gradient(f, at):
    x = array(at)
    f(x).backward()
    return x.grad


def labels(x):
    return [entry.label for entry in x.flat]


@pytest.mark.parametrize(
    ("f", "at", "expected"),
    [
        (lambda x: np.tanh(np.where(x > 0, x, 0)).sum(), [-1, 2], [0, 1 / math.cosh(2) ** 2]),
        (np.max, [2, 2, 2], [1 / 3] * 3),
        (np.min, [1, 5, 1], [0.5, 0, 0.5]),
        (lambda x: np.maximum(x, 0).sum(), [0, -1], [0.5, 0]),
        (lambda x: np.sqrt(x).max(), [0, 4], [0, 0.25]),
        (lambda x: np.linalg.norm(x) ** 2, [0, 0], [0, 0]),
        (np.linalg.norm, [3e200, 4e200], [0.6, 0.8]),
        (np.prod, [0, 2, 3], [6, 0, 0]),
        (lambda x: x.relu().tanh().sum(), [-1, 2], [0, 1 / math.cosh(2) ** 2]),
        (lambda x: x.T @ x, [[1], [2]], [[2], [4]]),
        (logsumexp, [1e300, 1e300], [0.5, 0.5]),
        (logsumexp, [-math.inf, 0], [0, 1]),
    ],
)
def test_gradients_at_the_edges(f, at, expected):
    assert gradient(f, at) == pytest.approx(np.array(expected), rel=1e-14, abs=0)


@pytest.mark.parametrize("shift", [0, 1000, -1000])
@pytest.mark.parametrize("axis", [0, 1])
@mp.workdps(50)
def test_softmax_and_logsumexp_match_mpmath(shift, axis):
    rng = np.random.default_rng(0)
    z, weights = 5 * rng.normal(size=(3, 4)) + shift, rng.normal(size=(3, 4))
    powers = np.frompyfunc(mp.exp, 1, 1)(z)
    sums = powers.sum(axis, keepdims=True)
    p = (powers / sums).astype(float)
    assert softmax(z, axis) == pytest.approx(p, rel=1e-12)
    assert logsumexp(z, axis) == pytest.approx([float(mp.log(s)) for s in sums.flat], rel=1e-14)
    assert gradient(lambda x: logsumexp(x, axis).sum(), z) == pytest.approx(p, rel=1e-12)
    expected = p * (weights - (p * weights).sum(axis, keepdims=True))
    found = gradient(lambda x: (softmax(x, axis) * weights).sum(), z)
    assert found == pytest.approx(expected, abs=1e-14)


def test_softmax_gives_floats_for_floats_and_values_for_values():
    assert softmax([1e300, 1e300]).tolist() == [0.5, 0.5]
    assert softmax([1000, -1000]).dtype == float
    assert logsumexp([0, 0]) == math.log(2)
    a = Value(0)
    softmax([a, Value(0), 0])[0].backward()
    assert a.grad == pytest.approx(2 / 9)


def test_a_write_reaches_every_view_and_outdates_its_origin():
    W, x = array([[1, 2], [3, 4]]), array([[1], [1]])
    Z = W @ x
    product, top, bottom, turned = Z.origin, Z[:1], Z[1:], Z.T
    untouched = bottom.origin
    assert (Z * 2).origin.operands[0] is product
    top *= 0
    assert Z.data.tolist() == [[0], [7]]
    assert Z.origin.operation is turned.origin.operation is None
    assert bottom.origin is untouched
    assert as_array(product).data.tolist() == [[3], [7]]
    Z.sum().backward()
    assert W.grad.tolist() == [[0, 0], [1, 1]]


def test_an_update_of_the_whole_array_is_remembered_as_its_operation():
    Z = array([1, 2]) * 2
    before = Z.origin
    Z += 1
    assert (Z.origin.operation, Z.origin.operands) == (ops.add, (before, 1.0))


def test_an_origin_keeps_the_numbers_and_indices_of_its_moment():
    x, scale, order = array([1, 2]), np.array([3.0, 4.0]), np.array([1, 0])
    scaled, picked = x * scale, x[order]
    scale[:] = order[:] = 0
    assert scaled.origin.operands[1].tolist() == [3, 4]
    assert picked.origin.options["index"].tolist() == [1, 0]


def test_a_descent_loop_reaches_the_least_squares_solution():
    rng = np.random.default_rng(0)
    X, y, w = rng.normal(size=(8, 2)), rng.normal(size=8), array([0, 0])
    for _ in range(150):
        w.grad = 0
        np.mean((X @ w - y) ** 2).backward()
        w.data -= 0.3 * w.grad
    assert w.data == pytest.approx(np.linalg.lstsq(X, y, rcond=None)[0])


def test_writes_into_data_and_grad_reach_the_values_or_are_refused():
    W = array(np.zeros((2, 3)))
    W.data[0][1] = 5
    W.data.T[2, ::-1] += [1, 2]
    W.data.reshape(-1)[3] = 7
    np.add.at(W.data, ([0, 0], [0, 0]), 1)
    assert [entry.data for entry in W.flat] == [2, 5, 2, 7, 0, 1]
    W.grad.fill(9)
    np.clip(W.grad, -1, 1, out=W.grad)
    assert W[1, 2].grad == 1
    with pytest.raises(ValueError, match="read-only"):
        W.data.flat[0] = 1
    for detached in W.data.copy(), W.data * 1, W.data[[0, 1]], copy.deepcopy(W.data):
        detached[0, 0] = -1
    W.copy().data = -1
    assert W[0, 0].data == 2


def test_entries_are_named_from_one():
    assert labels(array([[1, 2], [3, 4]], "W")) == ["W[1,1]", "W[1,2]", "W[2,1]", "W[2,2]"]
    assert labels(array([[1], [2]], "b")) == labels(array([1, 2], "b")) == ["b[1]", "b[2]"]
    assert labels(array([[1]], "c")) == ["c"]


def test_a_view_or_a_second_name_never_takes_a_name():
    W, a = array([[1, 2]]), Value(1)
    pair = array([a, 2])
    label({"first": W[0, 0], "Wt": W.T, "W": W, "V": W, "pair": pair, "a": a, "n": 3, "_": W})
    assert (W.label, labels(W), labels(pair)) == ("W", ["W[1,1]", "W[1,2]"], ["a", "pair[2]"])
    W.label = "U"
    assert labels(W) == ["U[1,1]", "U[1,2]"]


def test_comparisons_go_by_the_numbers_as_on_floats():
    numbers = np.array([[2, np.nan, 0], [np.inf, 2, -1]])
    for f in [
        lambda x: x == x[0, 0],
        lambda x: x != x[::-1],
        lambda x: x[0, 0] >= x,
        lambda x: [np.isnan(x), np.isinf(x), np.isfinite(x), x.astype(bool)],
        lambda x: [x.argmax(1), x.argmin(1), x.all(1), x[:, 2:].any(1)],
        lambda x: [np.argsort(x, None, kind="stable"), np.count_nonzero(x) + np.zeros(6)],
        lambda x: np.isclose(x, x[::-1] * 0 + 2),
        lambda x: np.vectorize(lambda entry: entry > 0)(x[1]),
    ]:
        with np.errstate(invalid="ignore"):
            assert np.array_equal(f(array(numbers)), f(numbers))


def test_only_comparisons_ask_the_values_and_they_all_do(monkeypatch):
    asked = []
    for name in "__lt__", "__le__", "__gt__", "__ge__":
        original = getattr(Value, name)
        monkeypatch.setattr(Value, name, lambda a, b, f=original: asked.append(a) or f(a, b))
    x = array([1, -2, 3])
    for f in softmax, logsumexp, np.max, np.min, abs, np.std, np.linalg.norm, Array.relu:
        f(x.clip(-1, 2))
    assert not asked
    for f in np.argmax, np.argsort, np.sort, np.nonzero, np.any, np.isfinite, lambda x: x > 0:
        asked.clear()
        f(x)
        assert set(asked) >= set(x.flat)


@pytest.mark.parametrize(
    ("f", "error", "message"),
    [
        (np.floor, TypeError, "np.floor is not supported"),
        (np.fft.fft, TypeError, "np.fft.fft is not supported"),
        (lambda x: x.round(), TypeError, "round"),
        (lambda x: x.astype(np.int8), TypeError, r"astype\(int8\)"),
        (lambda x: x.sum(where=[True, False]), TypeError, "np.sum with where="),
        (lambda x: np.add.reduceat(x, [0]), TypeError, "np.add.reduceat"),
        (lambda x: np.pad(x, 1, "mean"), TypeError, "mode='mean'"),
        (lambda x: x * np.ma.array([1, 2], mask=[0, 1]), TypeError, "masked"),
        (lambda x: np.zeros(2).__iadd__(x), TypeError, "zeros_like"),
        (lambda x: np.add.at(np.zeros(2), [0, 1], x), TypeError, "gradients would be lost"),
        (lambda x: np.asarray(x, dtype=float), TypeError, "gradient would be lost"),
        (lambda x: x.backward(), TypeError, r"shape \(2,\)"),
        (lambda x: np.ones((2, 3)) @ x, ValueError, r"\(2, 3\) and \(2,\)"),
        (lambda x: x.__iadd__(np.ones((1, 2))), ValueError, r"\(1, 2\) does not fit"),
        (lambda x: x.__setitem__(0, x), ValueError, "one entry"),
        (lambda x: x[:0].mean(), ValueError, "mean of no entries"),
        (lambda x: np.linalg.inv(np.outer(x, x)), np.linalg.LinAlgError, "singular"),
        (lambda x: setattr(x, "grad", None), TypeError, "NoneType"),
        (lambda x: setattr(x, "data", x), TypeError, "got Values"),
        (lambda x: setattr(x[[0, 0]], "data", [1, 2]), ValueError, "share one .data"),
        (lambda x: array([[1, 2], [3]]), ValueError, "same length"),
        (lambda x: array(["1"]), TypeError, "got str"),
        (lambda x: np.outer(np.ones(3000), np.tile(x, 1000)), MemoryError, "6,000,000 nodes"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(f, error, message):
    with pytest.raises(error, match=message):
        f(array([1, 2]))


def test_a_meter_hears_of_each_operation():
    W, heard = array(np.ones((2, 3))), []
    with metered(lambda *size: heard.append(size)):
        sigmoid(W @ W.T).sum()
    assert heard == [(4, 24), (4, 4), (1, 4)]


def test_an_array_survives_pickling():
    W = pickle.loads(pickle.dumps(array([[1, 2]], "W")))
    (W @ W.T).backward()
    assert (repr(W), W.grad.tolist()) == ("Array([[1., 2.]], label='W')", [[2, 4]])


@pytest.mark.parametrize(
    ("f", "slope"),
    [
        (np.log, 1 / 4),
        (np.sqrt, 1 / 4),
        (lambda x: x**1.5, 3),
        (lambda x: 1 / x, -1 / 16),
        (lambda x: x * np.log(x), np.log(4) + 1),
    ],
)
def test_where_leaves_out_entries_that_have_no_value(f, slope):
    x = array([-1, 0, 4])
    with pytest.warns(RuntimeWarning):
        root = np.where(x > 0, f(x), 0).sum()
    root.backward()
    assert root.data == f(4.0)
    assert x.grad == pytest.approx([0, 0, slope])


def test_an_entry_with_no_value_has_no_slope():
    x = array([-2, 2])
    with np.errstate(invalid="ignore"):
        np.log(x).sum().backward()
    assert np.isnan(x.grad[0]) and x.grad[1] == 0.5
    with np.errstate(invalid="raise"), pytest.raises(FloatingPointError):
        np.log(x)


@pytest.mark.parametrize(("at", "slope"), [(-2, 0), (0.5, 1), (1, 0.5), (2, 0)])
def test_one_value_is_clipped_as_an_array_is(at, slope):
    x = Value(at)
    np.clip(x, -1, 1).backward()
    assert x.grad == slope


def test_an_order_that_goes_by_memory_is_refused():
    with pytest.raises(TypeError, match="order='K'"):
        (array([[1, 2], [3, 4]]).T * 2).ravel("K")
