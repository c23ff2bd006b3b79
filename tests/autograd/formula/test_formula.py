import math

import pytest

from autograd.formula.program import parse
from autograd.formula.tokens import FormulaError


def value(text, *settings):
    return parse(text, settings).graph()[0].data


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2*x^2 + 1", 19),
        ("-x^2", -9),
        ("2^x^2", 512),
        ("2**-x", 0.125),
        ("12/x/2 - 1 - 1", 0),
        ("x² + x⁻¹", 9 + 1 / 3),
        ("ln(x)", math.log(3)),
        ("σ(x)", 1 / (1 + math.exp(-3))),
        ("ReLU(x) × x · x − x ÷ 3", 26),
        ("ｙ ＝ max（x，４）", 4),
        ("权重 = 0.5; 权重*x", 1.5),
        ("lambda = 0.1; lambda*x", 0.1 * 3),
        ("y\u0302 = 2; \u0177*x", 6),
        ("e^x * cos(pi)", -math.exp(3)),
        ("e = 2; e^x", 8),
        ("x = x + 1; x = x*x", 16),
        ("# title\r\n\r\n\ty = x\u00a0+ 1 # note; 5\r\n\r\n", 4),
        ("x = 5; y = x", 3),
        ("y = x*x; k = 7", 7),
        pytest.param(" + ".join(["x"] * 1000), 3000, id="1000 terms"),
        pytest.param("abs(" * 100 + "x" + ")" * 100, 3, id="100 deep"),
    ],
)
def test_text_means_what_was_meant(text, expected):
    assert value(text, "x=3") == pytest.approx(expected, rel=1e-15)


def test_a_name_set_to_a_number_is_an_input():
    assert parse("a = -2; b = 1/4; c = a*b*d", ["d=1e-3"]).inputs == {"a": -2, "b": 0.25, "d": 1e-3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1\ny = 1/2x", 'line 2, column 8: "2x" needs an operator or brackets'),
        ("w = 0,5", "write 0.5"),
        ("x = 1; 2½", '"½" is not arithmetic'),
        ("x = 1; xn = 2; xⁿ", "write a power with ^"),
        ("weight = 1; wieght*2", 'did you mean "weight"'),
        ("x = 1; sigmod(x)", 'did you mean "sigmoid"'),
        ("x = 1; x(x + 1)", "write x*(...)"),
        ("x = 1; sin x", "needs brackets"),
        ("x = 1; log(x, 2)", "takes 1 argument, got 2"),
        ("x = 1; (x + 1", "column 8: this bracket is never closed"),
        ("x = 1; x + 1)", "never opened"),
        ("x = 1; x +", "the end of the line"),
        ("x = 1; x += 1", "write x = x + ..."),
        ("x = 1; y = 2*x\n - x", "cannot run on"),
        ("x = 1; x = 2; x", "already has a value"),
        ("y = 2*e; e = 1; y", "before it has a value"),
        ("x = 1; x*2; x", "no name"),
        ("x = 0; y = 1 + log(x)", "column 16: log(0) has no real value"),
        ("x = 1e999", "too large"),
        ("__import__('os').system('ls')", "not arithmetic"),
        ("x = 1; x if x else 2", "needs an operator"),
        ("# nothing", "empty"),
        pytest.param("(" * 101 + "1" + ")" * 101, "nested more than 100", id="brackets"),
        pytest.param("-" * 5000 + "1", "nested more than 100", id="signs"),
        pytest.param("1+" * 600_000 + "1", "longer than 1,000,000", id="length"),
    ],
)
def test_errors_name_the_place_and_the_cause(text, message):
    with pytest.raises(FormulaError) as caught:
        value(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("y=2", "is computed"),
        ("xx=2", 'did you mean "x"'),
        ("x=0,5", "write 0.5"),
        ("x", "name=value"),
    ],
)
def test_bad_settings_are_refused(setting, message):
    with pytest.raises(FormulaError, match=message):
        value("x = 1; y = 2*x", setting)


def test_the_mark_stands_under_the_error_after_wide_characters():
    with pytest.raises(FormulaError) as caught:
        value("权重 = $")
    assert str(caught.value).splitlines()[1:] == ["  权重 = $", "         ^"]
