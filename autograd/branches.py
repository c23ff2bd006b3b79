"""Marks that say where Python compared a Value, which is where a program may have branched.

`if w*2 > 1` tests a node that is gone a moment later, so a mark goes on the tested node and on
all that it was made from. It stops at a node that has one already: however many tests there are,
each node is passed once. A mark holds no node, and so keeps no graph alive.

A leaf outlives its graphs, so its marks hold the very float that it had in the tested graph. A
graph that was made from the same float object was made at the same stage of training.
"""

import dis
import sys
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

How = Literal["operator", "call", "truth", "grad"]

_LIBRARIES = ("autograd.", "numpy.")
_COMPARE = dis.opmap["COMPARE_OP"]
_MOST_MARKS = 2  # if the first turns out to be a harmless look at the root, the second is not


class Test(NamedTuple):
    file: str
    line: int
    how: How  # `a < b`; inside a call such as `max(a, b)`; `if a`; or `grad` passing a gate


def note_test(node: Any, how: How | None = None) -> None:
    """Mark a node, and what it was made from, as tested by the user's line that is now running."""
    if _is_full(node, node._data):  # as in sorting, which compares each node many times
        return
    test = _running_test(how)
    if node._prev and test.how in ("operator", "truth"):
        if look_at(node):
            return
        if not hasattr(node, "_tests"):
            node._look = test
    alone = (test,)
    waiting, numbers = [node], {node: node._data}  # each node's float in the tested graph
    for marked in waiting:
        if not marked._prev:
            _mark_leaf(marked, numbers[marked], test)
        elif tests := getattr(marked, "_tests", ()):
            marked._tests = (tests + alone)[:_MOST_MARKS]
        else:
            marked._tests = alone
            for k, source in enumerate(marked._prev, 1):
                if source not in numbers:
                    numbers[source] = marked._floats[k]
                    waiting.append(source)


def look_at(node: Any) -> Test | None:
    """The node's first test, if that only looked at it, where `max` would have chosen."""
    return getattr(node, "_look", None)


def tests_of(node: Any, number: float) -> list[Test]:
    """The tests that may have shaped a graph in which this node had that float."""
    if node._prev:
        return list(getattr(node, "_tests", ()))
    has_changed = number is not node._data  # then newer marks may have displaced the graph's own
    return [test for test, held in getattr(node, "_marks", ()) if has_changed or held is number]


def acquitted(root: Any) -> frozenset[Any]:
    """The leaves whose tests are known not to have shaped this root's graph."""
    return getattr(root, "_acquitted", frozenset())


def acquit(root: Any, leaves: Iterable[Any]) -> None:
    """Keep that finding, which the marks no longer show once the leaves have changed."""
    root._acquitted = acquitted(root).union(leaves)


def begin_stage(leaf: Any) -> None:
    """Give a leaf an equal float of its own, so that its marks do not bear on later graphs."""
    leaf._data = leaf._data * 1.0


def _is_full(node: Any, number: float) -> bool:
    if node._prev:
        return len(getattr(node, "_tests", ())) == _MOST_MARKS
    count = 0
    for _, held in getattr(node, "_marks", ()):
        count += held is number
    return count == _MOST_MARKS


def _mark_leaf(leaf: Any, number: float, test: Test) -> None:
    """Marks of other stages are dropped, but never those of the present one."""
    if not _is_full(leaf, number):
        marks = getattr(leaf, "_marks", ())
        kept = [mark for mark in marks if mark[1] is number or mark[1] is leaf._data]
        leaf._marks = (*kept, (test, number))


def _running_test(how: How | None) -> Test:
    frame = sys._getframe(1)
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith(_LIBRARIES):
        frame = frame.f_back
    code = frame.f_code
    how = how or ("operator" if code.co_code[frame.f_lasti] == _COMPARE else "call")
    return Test(code.co_filename, frame.f_lineno, how)
