"""Model-labelled slips in derivations. Each is put into a right derivation, one at a time."""

from pathlib import Path

import pytest

from autograd.check.claims.lines import check_claims
from autograd.formula.program import parse

EXAMPLES = Path(__file__).parents[4] / "examples"

# A program, and a right derivation.
WORK = {
    "neuron": (
        "w = 0.7; x = -1.3; b = 0.4; y = 0.9; z = w*x + b; a = sigmoid(z); L = (a - y)^2/2",
        """dL/da = a - y
        ∂a/∂z = σ'(z)
        dL/dz = dL/da * da/dz
        dL/dw = dL/dz * x
        dL/db = dL/dz""",
    ),
    "two layers": (
        "u = 0.8; c = -0.2; x = 1.4; v = -0.6; t = 0.3; k = 0.05\n"
        "s = u*x + c; h = tanh(s); y = v*h; L = (y - t)^2 + k*v^2",
        """dL/dy = 2(y - t)
        dL/dv = dL/dy*h + 2*k*v
        dL/dh = dL/dy*v
        dL/ds = dL/dh*(1 - h^2)
        dL/du = 2*(y - t)*v*(1 - h^2)*x""",
    ),
    "logistic": (
        "w = 0.7; x = 1.3; y = 1; z = w*x; p = 1/(1 + e^-z); L = -[y*log(p) + (1 - y)*log(1 - p)]",
        """dL/dp = -y/p + (1 - y)/(1 - p)
        dp/dz = p(1 - p)
        dL/dw = (p - y)*x""",
    ),
    "recurrent": (
        "w = 0.6; x = 0.9; t = 0.2; h1 = tanh(w*x); h2 = tanh(w*h1); L = (h2 - t)^2/2",
        """dL/dh2 = h2 - t
        dL/dh1 = dL/dh2*(1 - h2^2)*w
        dL/dw = dL/dh2*(1 - h2^2)*h1 + dL/dh1*(1 - h1^2)*x""",
    ),
    "fork": (
        "x = 0.7; a = sin(x); b = x^3; c = a/b; L = exp(2*c)",
        """dL/dc = 2*exp(2*c)
        dL/da = dL/dc/b
        dL/db = -dL/dc*a/b^2
        da/dx = cos(x)
        db/dx = 3x^2
        dL/dx = dL/da*da/dx + dL/db*db/dx""",
    ),
    "layer": (
        (EXAMPLES / "layer.txt").read_text("utf-8"),
        """dL/dŶ = (Ŷ - Y)/4
        Δ = dL/dŶ * Ŷ * (1 - Ŷ)
        dL/dA = Δ
        dL/dW = Δ @ X.T
        dL/db = sum(Δ, axis=1)""",
    ),
    "square": (
        "W = random(3,3); V = random(3,3); b = random(3); X = random(3,3); T = random(3,3)\n"
        "Z = W @ X + b; H = relu(Z); Y = V @ H; L = sum((Y - T)^2)/3",
        """dL/dY = 2*(Y - T)/3
        dL/dV = dL/dY @ H.T
        dL/dH = V.T @ dL/dY
        dL/dZ = dL/dH * [Z > 0]
        dL/dW = dL/dZ @ X.T
        dL/db = sum(dL/dZ, axis=1)""",
    ),
    "softmax": (
        "W = random(3,2); x = [0.4, -1.1]; y = [0, 1, 0]; k = 0.1\n"
        "z = W @ x; p = softmax(z); L = -sum(y*log(p)) + k*sum(W^2)",
        """dL/dp = -y/p
        dp/dz = diag(p) - p @ p.T
        dL/dz = p - y
        dL/dW = dL/dz @ x.T + 2*k*W
        dL/dx = W.T @ dL/dz""",
    ),
    "quadratic": (
        "S = [[2, 1], [1, 3]]; x = [0.5, -2]; L = x' @ S @ x",
        "dL/dx = (S + S.T) @ x\ndL/dS = x @ x'",
    ),
}

# The wrong line replaces the one with the same left side. Then comes its cause.
SLIPS = [
    ("neuron", "dL/da = y - a", "sign"),
    ("neuron", "dL/da = 2*(a - y)", "factor"),
    ("neuron", "dL/da = (a - y)/2", "factor"),
    ("neuron", "dL/da = z - y", "variable"),
    ("neuron", "dL/da = (a - y)^2", "power"),
    ("neuron", "∂a/∂z = 1 - a^2", "slope"),
    ("neuron", "∂a/∂z = z*(1 - z)", "variable"),
    ("neuron", "∂a/∂z = σ'(a)", "variable"),
    ("neuron", "∂a/∂z = tanh'(z)", "slope"),
    ("neuron", "∂a/∂z = a", "factor"),
    ("neuron", "∂a/∂z = a*(1 + a)", "sign"),
    ("neuron", "dL/dz = dL/da", "factor"),
    ("neuron", "dL/dz = dL/da + da/dz", "operator"),
    ("neuron", "dL/dw = dL/dz * w", "variable"),
    ("neuron", "dL/dw = dL/dz", "factor"),
    ("neuron", "dL/db = dL/dz * b", "factor"),
    ("two layers", "dL/dy = y - t", "factor"),
    ("two layers", "dL/dv = dL/dy*h", "path"),
    ("two layers", "dL/dv = dL/dy*h + k*v", "factor"),
    ("two layers", "dL/dv = dL/dy*h - 2*k*v", "sign"),
    ("two layers", "dL/dh = dL/dy*u", "variable"),
    ("two layers", "dL/ds = dL/dh*h*(1 - h)", "slope"),
    ("two layers", "dL/ds = dL/dh*(1 - s^2)", "variable"),
    ("two layers", "dL/ds = dL/dh*(1 - h)", "power"),
    ("two layers", "dL/du = 2*(y - t)*v*x", "factor"),
    ("two layers", "dL/du = 2*(y - t)*(1 - h^2)*x", "factor"),
    ("two layers", "dL/du = 2*(y - t)*v*h*(1 - h)*x", "slope"),
    ("logistic", "dL/dp = -y/p - (1 - y)/(1 - p)", "sign"),
    ("logistic", "dL/dw = (p - y)*p*(1 - p)*x", "factor"),
    ("recurrent", "dL/dh1 = dL/dh2*(1 - h1^2)*w", "variable"),
    ("recurrent", "dL/dw = dL/dh2*(1 - h2^2)*h1", "path"),
    ("fork", "dL/dc = exp(2*c)", "factor"),
    ("fork", "dL/db = dL/dc*a/b^2", "sign"),
    ("fork", "dL/db = -dL/dc*a/b", "power"),
    ("fork", "da/dx = -cos(x)", "sign"),
    ("fork", "db/dx = 3x^3", "power"),
    ("fork", "dL/dx = dL/da*da/dx", "path"),
    ("layer", "dL/dŶ = Ŷ - Y", "factor"),
    ("layer", "dL/dŶ = (Ŷ - Y)/(2*4)", "factor"),
    ("layer", "Δ = dL/dŶ * Ŷ", "factor"),
    ("layer", "Δ = dL/dŶ @ Ŷ * (1 - Ŷ)", "product"),
    ("layer", "dL/dW = Δ @ X", "transpose"),
    ("layer", "dL/dW = X.T @ Δ", "order"),
    ("layer", "dL/dW = Δ * X.T", "product"),
    ("layer", "dL/dW = (Ŷ - Y) * (Ŷ * (1 - Ŷ) @ X.T)/4", "order"),
    ("layer", "dL/db = Δ", "sum"),
    ("layer", "dL/db = sum(Δ, axis=0)", "sum"),
    ("layer", "dL/db = mean(Δ, axis=1)", "sum"),
    ("square", "dL/dV = dL/dY @ H", "transpose"),
    ("square", "dL/dV = H.T @ dL/dY", "order"),
    ("square", "dL/dV = dL/dY * H.T", "product"),
    ("square", "dL/dV = dL/dY @ Z.T", "variable"),
    ("square", "dL/dH = V @ dL/dY", "transpose"),
    ("square", "dL/dH = W.T @ dL/dY", "variable"),
    ("square", "dL/dZ = dL/dH", "factor"),
    ("square", "dL/dZ = dL/dH @ [Z > 0]", "product"),
    ("square", "dL/dZ = dL/dH * H * (1 - H)", "slope"),
    ("square", "dL/dW = X @ (dL/dZ).T", "transpose"),
    ("softmax", "dL/dp = -y*p", "operator"),
    ("softmax", "dp/dz = p*(1 - p)", "diagonal"),
    ("softmax", "dL/dz = y - p", "sign"),
    ("softmax", "dL/dW = dL/dz @ x.T", "path"),
    ("softmax", "dL/dx = W @ dL/dz", "transpose"),
    ("quadratic", "dL/dx = 2*S @ x", "symmetric"),
    ("quadratic", "dL/dS = x' @ x", "order"),
]


def with_line(derivation, new):
    left = new.partition(" = ")[0]
    lines = [line.strip() for line in derivation.splitlines()]
    (at,) = (n for n, line in enumerate(lines) if line.startswith(f"{left} = "))
    return "\n".join([*lines[:at], new, *lines[at + 1 :]]), at + 1


@pytest.mark.parametrize("name", WORK)
def test_the_right_derivation_passes(name):
    program, derivation = WORK[name]
    assert check_claims(parse(program), derivation=derivation)


@pytest.mark.parametrize(("name", "slip", "cause"), SLIPS)
def test_a_slip_is_found_at_its_line_with_its_cause_and_a_fix_that_works(name, slip, cause):
    program, derivation = parse(WORK[name][0]), WORK[name][1]
    text, line = with_line(derivation, slip)
    report = check_claims(program, derivation=text)
    (found,) = (x for x in report.findings if x.verdict != "correct" and x.cause != "carried")
    assert (found.verdict, found.line) == ("wrong", line)
    assert cause in [each.kind for each in found.causes[:2]]
    assert check_claims(program, derivation=with_line(derivation, found.fix)[0], seed=7)
