import numpy as np
import pytest

from nn import VectorMLP, check_backprop
from tests.nn.check.students import MISTAKEN, RIGHT, in_rows, student


def graded(backprop, seed):
    """Odd seeds take samples as rows, and even seeds as columns."""
    if seed % 2:
        return check_backprop(in_rows(backprop), [4, 3, 3, 2], seed=seed, find_line=False)
    return check_backprop(backprop, [4, 3, 3, 2], samples="columns", seed=seed, find_line=False)


def causes(report):
    return [finding.cause for finding in report.findings if finding.cause not in ("", "raised")]


def by_columns(backprop, sizes=(4, 3, 3, 2)):
    return check_backprop(backprop, sizes, samples="columns")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", MISTAKEN)
def test_each_mistake_is_caught_and_named(name, seed):
    report = graded(MISTAKEN[name], seed)
    assert (report.verdict, causes(report)) == ("wrong", [name])


@pytest.mark.parametrize("sizes", [[4, 3, 3, 2], [1, 1], [3, 3, 3], [784, 30, 10]], ids=str)
def test_a_right_pass_is_correct_in_both_layouts(sizes):
    assert by_columns(RIGHT, sizes).verdict == "correct"
    assert check_backprop(in_rows(RIGHT), sizes).verdict == "correct"


@pytest.mark.parametrize("activation", ["relu", "tanh", "linear"])
@pytest.mark.parametrize("loss", ["sse", "half_sse", "bce", "cross_entropy"])
def test_other_activations_and_losses_are_graded(activation, loss):
    def backprop(weights, biases, X, Y, sign=1):
        found = VectorMLP.from_arrays(weights, biases, [activation, "linear"]).gradients(X, Y, loss)
        return [sign * dw for dw in found.weights], [sign * db for db in found.biases]

    settings = [3, 4, 2], activation, "linear", loss
    assert check_backprop(backprop, *settings)
    assert causes(check_backprop(lambda *a: backprop(*a, -1), *settings)) == ["the sign flipped"]


def test_the_report_says_which_layers_are_right():
    findings = by_columns(MISTAKEN["f′ left out"]).findings
    assert [(f.subject, f.verdict) for f in findings] == [
        ("layer 4 (output)", "correct"), ("layer 3", "wrong"), ("layer 2", "wrong")
    ]  # fmt: skip
    assert findings[2].message == "Mend layer 3 first."


def test_a_mistake_outside_the_catalogue_is_not_given_a_name():
    odd = student(next_delta=lambda W, delta, z, a: (W.T @ delta) * np.cos(z))
    assert causes(by_columns(odd)) == ["unknown"]


def test_where_two_mistakes_fit_both_are_named():
    averaged = student(error=lambda out, Y, p: (out - Y) / Y.size)
    assert causes(by_columns(averaged, [4, 5, 3])) == ["a mean over the outputs"]
    assert "a factor 2 missing" in (text := str(by_columns(averaged, [4, 3, 2])))
    assert "Or: a mean over the outputs" in text


def test_the_squared_errors_delta_under_cross_entropy_is_named():
    report = check_backprop(RIGHT, [4, 3, 2], loss="bce", samples="columns")
    assert causes(report) == ["a(1 − a) counted twice"]


def test_an_error_is_shown_with_its_line_and_the_shapes():
    def backprop(weights, biases, X, Y):
        return weights[7]

    text = str(check_backprop(backprop, [4, 3]))
    assert "IndexError" in text
    assert "`return weights[7]`" in text
    assert "weights [(3, 4)], biases [(3,)], X (5, 4), Y (5, 3)" in text


def test_a_result_of_the_wrong_kind_is_explained():
    assert "two lists of 1 arrays" in str(check_backprop(lambda *given: None, [4, 3]))
