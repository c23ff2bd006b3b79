"""Figures from published worked examples. Each entry of the data file credits its source."""

import json
from pathlib import Path

import pytest

from autograd import grad
from autograd.formula.program import parse

CASES = json.loads((Path(__file__).parents[1] / "data/worked-examples.json").read_text("utf-8"))
BY_NAME = {case["name"]: case for case in CASES}


def program(case, **changed):
    return parse(
        "\n".join(case["program"]), [f"{k}={x!r}" for k, x in (case["inputs"] | changed).items()]
    )


def printed(figure, decimals):
    """Within one unit of the last printed place: some sources cut digits off."""
    return pytest.approx(figure, abs=10.0**-decimals)


@pytest.mark.parametrize("case", CASES, ids=list(BY_NAME))
def test_value_and_gradients(case):
    root, inputs = program(case).graph()
    root.backward()
    grads = {name: x.grad for name, x in inputs.items()}
    assert root.data == pytest.approx(case["exact"]["value"], rel=1e-12)
    assert grads == pytest.approx(case["exact"]["grads"], rel=1e-12, abs=0)
    figures = case["printed"]
    assert figures["value"] is None or root.data == printed(figures["value"], figures["decimals"])
    assert {name: grads[name] for name in figures["grads"]} == printed(
        figures["grads"], figures["decimals"]
    )


def test_one_step_of_descent_on_mazurs_network():
    case = BY_NAME["mazur_2_2_2"]
    update = case["update"]
    root, inputs = program(case).graph()
    root.backward()
    stepped = {
        w: inputs[w].data - update["learning_rate"] * inputs[w].grad for w in update["exact"]
    }
    assert stepped == pytest.approx(update["exact"], rel=1e-12)
    assert stepped == printed(update["printed"], update["decimals"])
    assert program(case, **stepped).graph()[0].data == printed(0.291027774, 9)


def test_higher_derivatives_of_tanh():
    case = BY_NAME["jax_tanh_higher_order"]
    figures = case["higher_order"]

    def f(x):
        return program(case).run({"x": x})[0]

    for figure, exact in zip(figures["printed"], figures["exact"]):
        f = grad(f)
        assert f(2.0) == printed(figure, figures["decimals"])
        assert f(2.0) == pytest.approx(exact, rel=1e-12)
