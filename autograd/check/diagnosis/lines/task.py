"""What the search for a wrong line is given: the user's code, and points to try it at."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = Mapping[str, Array]
Functions = Sequence[Callable[..., Any]]


class Code(NamedTuple):
    """The user's functions, and how to call them.

    `gradients` and `loss` must call the functions that they are handed, which are edited copies
    of `functions`, and must pass them copies of the point's arrays.
    """

    functions: Functions
    gradients: Callable[[Functions, Arrays], Arrays]  # by name; it may raise
    loss: Callable[[Functions, Arrays], Any]  # the point holds floats, or Values


class Question(NamedTuple):
    """A point, and the gradients that are right there."""

    point: Arrays
    true: Arrays
    agrees: Callable[[str, Array], bool]  # whether a claim for this name is right
