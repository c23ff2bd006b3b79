"""Formulas as they are written on paper, held against Python's own arithmetic."""

import math

import pytest

from autograd import ops, trace
from autograd.formula.program import parse
from autograd.formula.tokens import FormulaError
from autograd.value import op_of

X, Y = 0.3, 2.0


def value(text):
    return parse(f"x = {X}; y = {Y}\n{text}").graph()[0].data


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("e^{-x}", math.exp(-X)),
        ("-[y*log(x) + {1 - y}]", -(Y * math.log(X) + 1 - Y)),
        ("w_{11} = 4; w_{1,2} = 5; w_11*w_1_2", 20),
        ("f(x,y) = x*y", X * Y),
        ("f(u) = u^2 + y; f(3) + f(x + 1)", 9 + Y + (X + 1) ** 2 + Y),
        ("f(x) = x^2; L = f + f(y)", X**2 + Y**2),
        ("f(e) = e^2; f(3)*e", 9 * math.e),
        ("f(z) = tanh(z); f'(x)", 1 - math.tanh(X) ** 2),
        ("sigmoid(z) = z; sigmoid(x)", X),
        ("(1/2)(y-x)^2", (Y - X) ** 2 / 2),
        ("½(y − x)²", (Y - X) ** 2 / 2),
        ("2x^2 + 2(x-y) - 3sin(x)cos(x)", 2 * X**2 + 2 * (X - Y) - 3 * math.sin(X) * math.cos(X)),
        ("2x/3", 2 * X / 3),
        ("2e^x", 2 * math.exp(X)),
        ("2e-1", 0.2),
        ("e^{x}(1 + x)", math.exp(X) * (1 + X)),
        ("max(x, 7, y) + min(y, 1, x, 5)", 7 + X),
        ("tanh²(x) + sin^2(y) + 2‖x - y‖²", math.tanh(X) ** 2 + math.sin(Y) ** 2 + 2 * 1.7**2),
        ("exp[x]", math.exp(X)),
        ("σ'(x)", math.exp(-X) / (1 + math.exp(-X)) ** 2),
        ("[x > 0] + 2*(x < 0) + 4*[y >= 2] + 8*[x ≤ y] + 16*[0 > x] + 32*[0 < x]", 45),
        ("[x - x > 0] + 2*[x - x >= 0] + 8*[y > y]", 6),
        ("L = x +\n  y", X + Y),
        ("L = (x  # first\n\n + y)", X + Y),
        ("a = x*y\n-a", -X * Y),
        ("-x^2", -(X**2)),
        ("sum = 2; mean = sum*x; T = 3; mean^T", (2 * X) ** 3),
        ("tan(x) + atan(x) + asin(x)", math.tan(X) + math.atan(X) + math.asin(X)),
        ("arccos(x) + sinh(x) + 2cosh(x)", math.acos(X) + math.sinh(X) + 2 * math.cosh(X)),
        ("log1p(x) + 2expm1(x)", math.log(1 + X) + 2 * (math.exp(X) - 1)),
        ("log2(8y) + log10(50y) + sign(-x)", 5),
        ("logaddexp(x, y)", math.log(math.exp(X) + math.exp(Y))),
        ("gelu(x) - x*normal_cdf(x) + normal_pdf(0)", 1 / math.sqrt(2 * math.pi)),
        ("leaky_relu(-y)", -0.02),
    ],
)
def test_paper_notation_has_its_usual_meaning(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1/2x", "two readings"),
        ("1/2(x - y)^2", "two readings"),
        ("x/(y)(y)", "two readings"),
        ("e^2x", "two readings"),
        ("x^2(1 - x)", "two readings"),
        ("1e -3", "needs an operator"),
        ("x y", "needs an operator"),
        ("xy", "write x*y"),
        ("x^{(2)}", "a layer's number"),
        ("x^[2]", "a layer's number"),
        ("max(0,5, x)", "write 0.5"),
        ("x > 0", "in brackets"),
        ("(x + y]", "cannot close"),
        ("a = (x + y\nb = a", "line 2, column 5: this bracket is never closed"),
        ("L = x^2\nL = L + y\n      + 0.5*x", "cannot run on"),
        ("L = x^2\nL = L + y\n- x", "cannot run on"),
        ("L = x^2\nL = L + y\n    + L", "cannot run on"),
        ("k = 2\n    + 3", "cannot run on"),
        ("L = x\n  * y", "cannot run on"),
        ("f(u) = u; f(1, 2)", "takes 1 argument"),
        ("f(u) = f(u) + 1; f(x)", "not a function"),
    ],
)
def test_what_has_two_readings_or_none_is_refused(text, message):
    with pytest.raises(FormulaError) as caught:
        value(text)
    assert message in str(caught.value)


def test_functions_that_call_functions_cannot_grow_without_limit(monkeypatch):
    monkeypatch.setattr("autograd.formula.vocabulary.MOST_WORK", 1000)
    chain = "; ".join(f"f{n + 1}(u) = f{n}(f{n}(u))" for n in range(40))
    with pytest.raises(FormulaError, match="the limit"):
        value(f"f0(u) = u*u; {chain}; f40(x)")


@pytest.mark.parametrize(
    "name", ["atanh", "softmin", "sqr", "lg", "log3", "exp2", "expm", "elu", "sec", "normal_ppf"]
)
def test_no_hint_offers_another_function(name):
    with pytest.raises(FormulaError, match="the functions are") as caught:
        value(f"{name}(x)")
    assert "did you mean" not in str(caught.value)


def test_a_power_of_e_is_exp_unless_e_is_assigned():
    assert op_of(parse("e^(-z)", ["z=1"]).graph()[0]) is ops.exp
    assert op_of(parse("e = 3; e^(-z)", ["z=1"]).graph()[0]) is ops.power


def test_each_version_of_a_name_gets_a_spelling_that_can_be_typed():
    program = parse("x = 2; h_1 = 3; h = x*h_1; h = h*h; h = h + x; x = x*h; x = x + 1").versioned()
    assert [line.name for line in program.body] == ["h__1", "h_2", "h", "x_1", "x_2"]
    assert trace(program.graph()[0]).grads == {"x": 3 * 4 * 9 + 2 * 2, "h_1": 2 * 8 * 3}


def test_a_scalar_program_can_go_without_values():
    program = parse("h = tanh(w*h); L = log(h)", needs_values=False)
    assert list(program.inputs) == ["w", "h"]
    assert math.isnan(program.graph()[0].data)
    with pytest.raises(FormulaError, match="its shape is not known"):
        parse("L = sum(W @ x)", needs_values=False)
    with pytest.raises(FormulaError, match="before it has a value"):
        parse("L = a*2; a = w*x; L", needs_values=False)
