"""Causes that lie in the structure of the code, and departures that are made on purpose."""

import numpy as np
import pytest

from autograd import assert_gradient, check_gradient

normal = np.random.default_rng(0).normal
X, HOT, UP = normal(size=(4, 3)), np.eye(3)[[0, 2, 1, 2]], normal(size=(4, 3))


def softmax(x):
    return np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)


def finding(f, formula, **options):
    (only,) = check_gradient(f, formula, {"x": X}, find_line=False, **options).findings
    return only


def cubes(x):
    return np.sum(x**3)


CASES = {
    "clipped entries": (cubes, lambda x: np.clip(3 * x**2, -1, 1), "clipped", "clipped to ±1"),
    "a clipped norm": (
        cubes,
        lambda x: x**2 / np.linalg.norm(x**2) / 2,
        "clipped",
        "to a norm of 0.5",
    ),
    "a clipped step": (
        lambda x: np.sum(UP * x**2),
        lambda x: UP * np.clip(2 * x, -1, 1),
        "clipped",
        "a step that is clipped to ±1",
    ),
    "an epsilon in the formula": (
        lambda x: np.sum(np.log(x**2)),
        lambda x: 2 * x / (x**2 + 1e-6),
        "epsilon",
        "without the epsilon 1e-06",
    ),
    "an L2 term left out": (
        lambda x: cubes(x) + 0.2 * np.sum(x**2),
        lambda x: 3 * x**2 + 0.2 * x,
        "penalty",
        "lacks a term 0.2·x",
    ),
    "an L1 term too many": (cubes, lambda x: 3 * x**2 + np.sign(x) / 4, "penalty", "0.25·sign(x)"),
    "a constant in one column": (cubes, lambda x: 3 * x**2 + [2, 0, 0], "columns", "2 too large"),
    "a slope left out": (lambda x: np.sum(UP * np.tanh(x)), lambda x: UP, "slope", "of the tanh"),
    "the diagonal of softmax": (
        lambda x: np.sum(UP * softmax(x)),
        lambda x: UP * softmax(x) * (1 - softmax(x)),
        "diagonal",
        "only the diagonal",
    ),
    "a shape and a factor": (cubes, lambda x: 12 * x[None] ** 2, "shape", "4 times too large"),
}


@pytest.mark.parametrize(("f", "formula", "cause", "words"), CASES.values(), ids=CASES)
def test_the_cause_is_named(f, formula, cause, words):
    found = finding(f, formula)
    assert (found.verdict, found.cause) == ("wrong", cause)
    assert words in found.message


def test_an_epsilon_in_a_log_is_named_with_a_tolerance_that_passes_it():
    case = lambda x: -np.sum(HOT * np.log(softmax(x) + 1e-7)), lambda x: softmax(x) - HOT
    (cause,) = finding(*case).causes
    assert (cause.kind, cause.facts["constant"], cause.facts["inside"]) == ("epsilon", 1e-7, "log")
    assert finding(*case, tolerance=cause.facts["tolerance"]).verdict == "correct"


def test_a_failed_assertion_shows_the_line_and_its_fix():
    def formula(x):
        a = np.tanh(x)
        slope = 1 - x**2
        return 2 * a * slope

    case = lambda x: np.sum(np.tanh(x) ** 2), formula, {"x": X}
    (found,) = check_gradient(*case).findings
    assert found.line == formula.__code__.co_firstlineno + 2
    assert found.fix == "        slope = 1 - a**2"
    with pytest.raises(AssertionError, match=r"should be: +slope = 1 - a\*\*2"):
        assert_gradient(*case)
