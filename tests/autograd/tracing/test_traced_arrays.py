import numpy as np
import pytest

from autograd import Stepper, Value, trace
from autograd.arrays import array, label


def regression():
    """L = |Wx + b|²/2, with z = (6, 13)."""
    W, x, b = array([[1, 2], [3, 4]]), array([[1], [2]]), array([[1], [2]])
    half = Value(0.5)
    z = W @ x + b
    zt, y = z.T, z
    L = half * zt @ z
    label(locals())
    return trace(L)


def test_grads_gives_each_input_array_whole():
    grads = {name: np.asarray(grad).tolist() for name, grad in regression().grads.items()}
    assert grads == {"W": [[6, 12], [13, 26]], "x": [[45], [64]], "b": [[6], [13]], "half": 205}


def test_an_input_may_be_a_reshaped_or_a_partly_used_array():
    W = array(range(4)).reshape(2, 2)
    label({"W": W})
    ((name, grad),) = trace(3 * W[1, 0]).grads.items()
    assert (name, grad.tolist()) == ("W", [[0, 0], [3, 0]])


def test_find_takes_an_array_an_alias_or_an_entry():
    recorded = regression()
    assert recorded.find("W").data.tolist() == [[1, 2], [3, 4]]
    assert recorded.find("zt").data.tolist() == [[6, 13]]
    assert recorded.grad_of("y").tolist() == [[6], [13]]
    assert recorded.find("W[1,2]") is recorded.find("W[1, 2]") is recorded.find("W")[0, 1]
    assert recorded.find("z[2]") is recorded.find("z[2,1]") is recorded.find("zt[1,2]")
    assert recorded.node("L") is recorded.root


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("W[0,1]", r"from W\[1,1\] to W\[2,2\]"),
        ("W[3]", r"there is no W\[3\]"),
        ("b[1,2]", r"from b\[1\] to b\[2\]"),
        ("W", r"such as W\[1,1\]"),
        ("V[1]", "no node is named"),
    ],
)
def test_a_name_that_is_no_single_node_is_explained(name, message):
    with pytest.raises(ValueError, match=message):
        regression().node(name)


def test_arrays_with_one_label_get_names_of_their_own():
    h = array([1, 2], "h")
    for _ in range(2):
        h = h * h
        label({"h": h})
    total = h.sum()
    total.label = "h"
    recorded = trace(total)
    assert [recorded.find(f"{name}[2]").data for name in recorded.arrays] == [2, 4, 16]
    assert [step.name for step in recorded.steps] == ["h#4", "h#3[2]", "h#2[2]", "h#3[1]", "h#2[1]"]


def test_until_goes_to_the_step_that_completes_an_array():
    stepper = Stepper(regression())
    stepper.until("b")
    assert (stepper.grads["b[1]"], stepper.grads["b[2]"]) == (6, 13)


def test_what_is_made_on_demand_has_the_numbers_of_the_moment_of_tracing():
    x, scale = array([1, 2], "x"), Value(3, label="scale")
    node = Value(scale.data**2, (scale,), "square")
    node._backward = lambda: setattr(scale, "grad", scale.grad + 2 * scale.data * node.grad)
    root = (x * node).sum()
    expected, recorded = str(trace(root)), trace(root)
    x.data, x.label, scale.data, scale.label = 0, "y", 0, "other"
    assert str(recorded) == expected
    assert (recorded.grads["scale"], recorded.grads["x"].tolist()) == (18, [9, 9])
