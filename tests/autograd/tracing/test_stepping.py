import dataclasses

import pytest

from autograd import Op, Stepper, Value, dot, maximum, trace, why
from autograd.formula.program import parse


def traced(text):
    return trace(parse(text).graph()[0])


NEURON = "w=2; x=-1; b=3; y=1; z = w*x + b; a = sigmoid(z); L = (a - y)^2"


def test_a_step_gives_the_rule_in_names_and_then_in_numbers():
    assert str(traced(NEURON).steps[2]) == (
        "step 3 of 5    a = sigmoid(z) = 0.7311    ∂L/∂a = -0.5379\n"
        "  ∂L/∂z += ∂L/∂a · a·(1 - a)   = -0.5379 × 0.1966   = -0.1058"
    )


def test_paths_that_meet_show_a_running_total():
    (step,) = traced("x = 3; y = x*x").steps
    assert [(e.local, e.contribution, e.total) for e in step.edges] == [(3, 3, 3), (3, 3, 6)]
    assert str(step).endswith("total 3 + 3 = 6")


def test_constants_get_no_lines():
    assert len(traced("x = 3; y = 2*x").steps[0].edges) == 1


@pytest.mark.parametrize(
    ("formula", "rule"),
    [
        ("a/b", "(-a/b²)"),
        ("1/a", "(-1/a²)"),
        ("a^b", "b·a^(b - 1)"),
        ("a^b", "y·log(a)"),
        ("c^3", "3·c^2"),
        ("sqrt(a)", "1/(2·y)"),
        ("tanh(a)", "(1 - y^2)"),
        ("relu(a)", "[a > 0]"),
        ("min(a, b)", "[b > a]"),
        ("cos(a)", "(-sin(a))"),
    ],
)
def test_rules_read_like_a_textbook(formula, rule):
    assert f"· {rule} " in str(traced(f"a=2; b=3; c=-1; y = {formula}"))


def test_a_long_weighted_sum_is_abbreviated():
    ws = [Value(1, label=f"w{i}") for i in range(9)]
    assert "out = w0·0 + w1·1 + … + w8·8 = 36" in str(trace(dot(ws, range(9))))


def test_names_are_unique_and_leave_labels_alone():
    nodes = [Value(1, label=label) for label in ["v1", "h", "h", "h#2", "", "x1", "out"]]
    names = [record.name for record in trace(dot(nodes, nodes) + 1).records.values()]
    assert names == ["v1", "h", "h#3", "h#2", "x2", "x1", "out", "v2", "", "v3"]


def test_a_label_that_is_a_formula_gets_brackets():
    d = Value(5, label="a*b + c")
    assert "out = (a*b + c)·(a*b + c)" in str(trace(d * d))
    assert "∂out/∂(a*b + c) +=" in str(trace(d * d))


def test_control_characters_in_labels_are_made_visible():
    assert r"\x1b[2J" in str(trace(-Value(1, label="\x1b[2J")))


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("x=-1; relu(x)", "ReLU is closed"),
        ("x=-1; relu(2*x)", "no gradient reached"),
        ("x=1; step(x)", "step function is flat"),
        ("x=12; sigmoid(x)", "sigmoid is saturated"),
        ("x=1; max(x, 2)", "lost the max"),
        ("x=800; 2*exp(x)", "first inf of the forward pass"),
        ("x=0; sqrt(sin(x))", "first inf of the backward pass"),
    ],
)
def test_a_step_says_what_happened_to_the_gradient(text, note):
    assert str(traced(text)).count(note) == 1


def test_a_trace_is_a_snapshot():
    x = Value(3, label="x")
    recorded = trace(x * x)
    before = str(recorded)
    x.label, x.data = "other", 9
    assert str(recorded) == before
    with pytest.raises(dataclasses.FrozenInstanceError):
        recorded.steps[0].grad = 0


def test_the_stepper_moves_both_ways_and_stops_at_the_ends():
    stepper = Stepper(traced(NEURON))
    assert stepper.back() is None
    assert [stepper.next().name, stepper.next().name, stepper.back().name] == ["L", "v2", "L"]
    assert set(stepper.grads) == {"L", "v2"}
    assert len(list(stepper)) == 4
    assert (stepper.next(), stepper.position) == (None, 5)


def test_until_takes_a_name_an_input_or_a_predicate():
    stepper = Stepper(traced(NEURON))
    assert stepper.until("z").number == 4
    assert stepper.until("a").number == 3
    assert stepper.until(lambda step: step.node.data < 0).name == "v1"
    assert stepper.until("b").name == "z"
    assert stepper.until(lambda step: False) is None
    with pytest.raises(ValueError, match='did you mean "z"'):
        stepper.until("zz")


def test_why_counts_paths_without_listing_them():
    x = y = Value(1.0)
    for _ in range(100):
        y = y + y
    found = why(y, x)
    assert (found.count, len(found.paths), found.grad) == (2**100, 5, 2.0**100)
    assert "about 1.3e30 paths" in str(found)


@pytest.mark.parametrize(
    ("f", "cause"),
    [
        (lambda x: Value(1) * 2, "not connected"),
        (lambda x: (-x).relu().sqrt(), "ReLU is closed"),
        (lambda x: x.step(), "step function"),
        (lambda x: maximum(x, 9), "lost the max"),
        (lambda x: x * 0, "local derivative is 0"),
        (lambda x: x.sin() ** 2 + x.cos() ** 2, "cancel"),
        (lambda x: x * 1e-200 * 1e-200, "underflows"),
    ],
)
def test_why_gives_the_cause_of_a_zero(f, cause):
    x = Value(0.7)
    assert cause in why(f(x), x).cause


def test_one_closed_relu_behind_many_is_the_whole_cause():
    x = Value(-1)
    a = x.relu()
    a.label = "a"
    root = sum((a - k).relu() for k in range(1, 9)) + a
    assert why(root, x).cause == "at a, the ReLU is closed: its input is -1"


def test_notation_goes_by_the_op_and_not_by_its_name():
    linear = Op("linear", lambda x: 3 * x + 1, lambda out, x: (3.0,))
    assert "out = linear(x) = 7" in str(trace(linear(Value(2, label="x"))))


def test_underflow_is_marked():
    assert "underflow" in str(traced("z = -400; y = -log(1/(1 + exp(-z)))"))
    assert "underflow" not in str(traced("z = -40; y = -log(1/(1 + exp(-z))) * 0"))


def test_why_names_each_cause_of_a_zero_once():
    from_a_square = why(traced("h = 0; L = h*h"), "h")
    assert from_a_square.cause == "at L, the local derivative is 0"
