"""What keeps an edited copy from running for ever, or from filling the memory."""

import mmap
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

if sys.platform != "win32":  # which refuses memory that it does not have
    import resource

PATIENCE = 6  # the wall clock may run this many times the budget, on a busy machine
MOST_BYTES = 2**30  # beyond what the process had before the search


class Runaway(BaseException):
    """A run took too many steps. It is no Exception, so that the user's code does not catch it."""


FAILURES = Exception, Runaway, SystemExit


class Clock:
    """A budget of processor time, so that a busy machine finds what an idle one does."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self._started = seconds, (time.thread_time(), time.monotonic())

    @property
    def used(self) -> float:
        working, waiting = time.thread_time(), time.monotonic()
        return max(working - self._started[0], (waiting - self._started[1]) / PATIENCE)

    @property
    def left(self) -> float:
        return self.seconds - self.used


class Leash:
    """Counts calls and turns of loops, and stops a run that has had its share."""

    def __init__(self, clock: Clock) -> None:
        self.clock, self.steps, self.most = clock, 0, 10**9
        self._peak = 0

    def start(self) -> None:
        self.steps, self._peak = 0, _peak_bytes()

    def step(self) -> bool:
        self.steps += 1
        is_late = self.steps % 32 == 0 and self.clock.left < -1
        if self.steps > self.most or is_late or self._has_swollen():
            self.steps = self.most  # so that it stops again, if the user's code catches this
            raise Runaway
        return True

    def _has_swollen(self) -> bool:
        """On macOS `memory_capped` does nothing, so an array that grows in a loop ends here."""
        return sys.platform == "darwin" and _peak_bytes() - self._peak > MOST_BYTES / 4

    def each(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self.step()
            yield item


def _peak_bytes() -> int:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return 0


@contextmanager
def memory_capped() -> Iterator[None]:
    """Linux grants memory that it does not have. Under a limit, it raises MemoryError instead."""
    status = Path("/proc/self/statm")
    if sys.platform != "linux" or not status.exists():
        yield
        return
    before = resource.getrlimit(resource.RLIMIT_DATA)
    cap = int(status.read_text().split()[5]) * mmap.PAGESIZE + MOST_BYTES
    if before[0] != resource.RLIM_INFINITY:
        cap = min(cap, before[0])
    resource.setrlimit(resource.RLIMIT_DATA, (cap, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
