"""One array operation can ask for millions of nodes, so each says how many before it makes any."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

MOST_NODES = 5_000_000  # in one operation; each takes about 250 bytes
MOST_EDGES = 50_000_000  # each takes 16 bytes

Meter = Callable[[int, int], None]

_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)


def charge(nodes: int, edges: int) -> None:
    if meter := _meter.get():
        meter(nodes, edges)
    if nodes > MOST_NODES or edges > MOST_EDGES:
        raise MemoryError(
            f"this would make {nodes:,} nodes with {edges:,} edges, and one array operation may "
            f"make {MOST_NODES:,} and {MOST_EDGES:,}: use smaller arrays or fewer samples"
        )


@contextmanager
def metered(meter: Meter) -> Iterator[None]:
    """Call `meter(nodes, edges)` before each operation. It may raise to stop the work."""
    token = _meter.set(meter)
    try:
        yield
    finally:
        _meter.reset(token)
