"""Timing pieces of work side by side."""

import gc
import statistics
import time


def medians(*works, runs=7):
    """Each work's median time in seconds. They take turns, so that a slow spell hits them all."""
    times = [[] for _ in works]
    for _ in range(runs):
        for work, taken in zip(works, times):
            gc.collect()  # nobody pays for the garbage of the one before
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def duration(seconds):
    for unit, size in ("s", 1), ("ms", 1e-3), ("µs", 1e-6):
        if seconds >= size:
            break
    return f"{seconds / size:.3g} {unit}"


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def ratio_row(work, ours, theirs, target=""):
    row(work, duration(ours), duration(theirs), f"{theirs / ours:.1f}x", target)
