"""What a tape must refuse, and what it must not."""

import copy
import pickle
import weakref

import numpy as np
import pytest

from autograd import Op, Value, array, descend, grad, maximum, relu, softplus, trace, why
from autograd.tracing.tape.flat import tape_of
from autograd.tracing.tape.obstacles import Obstacle, frozen, obstacle


def huber(w):
    return w - 0.5 if w > 1 else w * w / 2


def chosen_afterwards(w):
    a, b = w * w, 2 - w
    return a if w > 1 else b


def looked_at_then_chosen(w):
    a, b = w * w, 2 - w
    assert a > 0 and a > 1 and a
    return a if w > 1 else b


def refused(root, learn):
    with pytest.raises(ValueError, match="Python's branches"):
        descend(root, learn)


@pytest.mark.parametrize(
    "f",
    [
        huber,
        chosen_afterwards,
        looked_at_then_chosen,
        lambda w: w * w if w * 2 > 1 else -w,
        lambda w: w * w if np.float64(1) <= w else -w,
        lambda w: w * 3 if w == 2 else w * w,
        lambda w: w * 3 if w != 0 else w * w,
        lambda w: w * 3 if w - 2 else w * w,
        lambda w: w if w > 1 else w * w,
        lambda w: (w > 0) * w * w,
        lambda w: max(w * w, 2 - w),
        lambda w: max(w * w - 1, 0),
        lambda w: sorted([w * w, w + 5, -w])[1],
        lambda w: np.where(w > 0, w * w, 0).item(),
        lambda w: np.where((x := array([1, -2]) * w) > 0, x, 0).sum(),
        lambda w: (x := array([1, -2]) * w)[np.argmax(x)] ** 2,
    ],
)
def test_a_branch_on_what_is_learned_is_refused(f):
    w = Value(2)
    with pytest.raises(ValueError, match=r"test_obstacles\.py, line \d+.*relu or maximum.*loop"):
        descend(f(w), [w], lr=1)
    assert w.data == 2


def test_the_refusal_gives_the_line_of_the_branch():
    w = Value(2)
    root = huber(w)
    assert root > 0
    where = f"{__file__}, line {huber.__code__.co_firstlineno + 1}"
    assert obstacle(tape_of(root), [w]) == Obstacle("branch", where)


def test_a_test_of_what_is_not_learned_freezes_only_that():
    w, x = Value(2), Value(3)
    root = (w * x if x * 2 > 0 else w) ** 2
    assert [leaf is x for leaf in frozen(tape_of(root)) if type(leaf) is Value] == [True]
    assert descend(root, [w], lr=1 / 18, rounds=1) == [36, 0]
    x.data = -3
    refused(root, [w])


def test_looking_at_the_root_is_harmless_however_often():
    w = Value(2)
    root = w * w
    for _ in range(3):
        assert root > 0 and root == 4 and root and np.float64(9) > root
        descend(root, [w], lr=0.25, rounds=1)
    assert root > 0
    assert descend(w * w, [w], lr=0.25, rounds=1) == [0.25**2, 0.125**2]


def test_a_look_at_a_part_of_the_graph_is_not():
    w = Value(2)
    part = w * w
    refused(part * (2 if part > 1 else 3), [w])


def test_stepgrads_own_work_leaves_no_mark(network):
    recorded = trace(network)
    leaf = recorded.find("w2_1_1")
    assert str(recorded) and str(why(network, leaf)) and f"{leaf:.2f} {leaf}"
    network.backward()
    assert not frozen(tape_of(network))


def test_after_a_refusal_the_loss_can_be_written_anew_but_old_graphs_stay_refused():
    w = Value(2)
    first, second = huber(w), huber(w)
    refused(first, [w])
    assert descend(maximum(w, 1) * 2, [w], lr=0.25, rounds=1) == [4, 3]
    refused(first, [w])
    refused(second, [w])
    refused(huber(w), [w])


def test_branches_of_earlier_training_bear_only_on_its_own_graphs():
    w = Value(2)
    for _ in range(3):
        last = huber(w)
        w.data -= 0.25
    assert last > 0
    clean = w * w
    assert descend(clean, [w], lr=0.25, rounds=1) == [1.25**2, 0.625**2]
    assert w < 1
    assert descend(clean, [w], rounds=0) == [0.625**2]
    refused(last, [w])


def test_a_look_at_an_old_graph_does_not_hide_a_new_branch():
    w = Value(3)
    old = [w * w, w + 1, w - 1]
    w.data = 2
    root = huber(w)
    assert all(x > 0 for x in old)
    refused(root, [w])


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_marks_go_with_a_copy(copied):
    w = Value(2)
    refused(*copied((huber(w), [w])))


def test_a_mark_keeps_no_graph_alive_and_marks_do_not_pile_up():
    class Watched(Value):
        pass

    w, x = Value(2), Watched(3)
    alive = weakref.ref(x)
    assert w * x > 0
    del x
    assert alive() is None
    for k in range(1000):
        assert w * 2 > 0
        w.data += k % 2
    assert len(pickle.dumps(w)) < 1000


def test_a_gate_inside_grad_is_refused_and_a_smooth_function_is_not():
    w = Value(2)
    with pytest.raises(ValueError, match=r"grad went through a gate.*test_obstacles"):
        descend(grad(lambda x: relu(w * x) * w)(1.0), [w])
    losses = descend(grad(lambda x: softplus(w * x))(0.0), [w], lr=1, rounds=1)
    assert losses == [1, 0.75]  # the slope is w/2


def test_a_hand_written_backward_is_refused_by_name():
    w = Value(2)
    with pytest.raises(ValueError, match=r'"cube" has a hand-written _backward.*Op\('):
        descend(Value(8, (w,), "cube") + 1, [w])


def test_data_that_is_set_while_the_graph_is_built_is_refused():
    w, x = Value(2), Value(1, label="x")
    first = w * x
    x.data = 5
    with pytest.raises(ValueError, match='data of "x" was set'):
        descend(first + w * x, [w])
    clipped = w * w
    clipped.data = min(clipped.data, 1)
    with pytest.raises(ValueError, match="data of a Value was set"):
        descend(clipped + w, [w])


def test_a_users_op_stops_only_a_page():
    tape = tape_of(Op("exp", lambda x: 2 * x, lambda out, x: (2,))(Value(1)))
    assert obstacle(tape, []) is None
    assert obstacle(tape, [], in_page=True) == Obstacle("own op", '"exp"')
