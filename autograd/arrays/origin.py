"""What an array remembers of how it was made. The textbook view is read from this alone."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from autograd.value import Value


@dataclass(eq=False, repr=False)
class Origin:
    """An array as it was at one moment: `operation(*operands, **options)` gave these entries.

    The operation is an `Op`, which goes entry by entry, or a function of whole arrays such as
    `np.matmul`. It is None for an input, and for an array that was put together from single
    Values or written into.

    An operand is an Origin, a Value, a float, or an array of floats. Each node that the operation
    made as an entry has this Origin as its `place`. A view makes none.
    """

    operation: Callable[..., Any] | None
    operands: tuple[Any, ...]
    shape: tuple[int, ...]
    entries: tuple[Value, ...]  # row by row
    options: Mapping[str, Any] = field(default_factory=dict)
    label: str = ""
    aliases: dict[str, Origin] = field(default_factory=dict)  # named arrays that show these entries


def origin_of(node: Value) -> Origin | None:
    """The array operation that made this node, or the input array that it belongs to."""
    return node.place if isinstance(node.place, Origin) else None
