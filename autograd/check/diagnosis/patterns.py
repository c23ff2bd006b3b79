"""Naming the mistake. A cause is given only if it explains every entry at every point."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np

from autograd.check.report import Array, Cause
from autograd.wording.text import listed


class Pair(NamedTuple):
    """The claim and the truth at one point, and how far apart rounding can put them."""

    claimed: Array
    true: Array
    slack: float

    def matches(self, a: Array, b: Array, scale: float = 1.0) -> bool:
        return a.shape == b.shape and bool((np.abs(a - b) <= scale * self.slack).all())


Pairs = Sequence[Pair]

_UNKNOWN = Cause("unknown", "The cause is unknown: no usual mistake fits these numbers.")
_ABOUT_SQUARES = {
    Fraction(1, 4): "is there a ½ in place of a 2?",
    Fraction(1, 2): "is a 2 missing?",
    Fraction(2): "is a ½ missing?",
}


def diagnose(
    pairs: Pairs, dimensions: Mapping[int, str], missing_path: Cause | None = None
) -> Cause:
    """The first pair is one that is wrong."""
    first = pairs[0]
    if first.claimed.shape != first.true.shape:
        return _wrong_shape(pairs)
    if not np.isfinite(first.claimed).all():
        bad = first.claimed[~np.isfinite(first.claimed)]
        return Cause("not finite", f"It gives {bad[0]} in {bad.size} of {first.true.size} entries.")
    if not any(pair.claimed.any() for pair in pairs):
        return Cause("zero", "It is zero everywhere, and the true gradient is not.")
    if not any(pair.true.any() for pair in pairs):
        return Cause("unused", "The true gradient is zero at every point: does f depend on it?")
    if simple := _factor(pairs, dimensions) or _transpose(pairs):
        also = f"\nThis fits too: {missing_path.message}" if missing_path else ""
        return Cause(simple.kind, simple.message + also)
    return missing_path or _slight(first) or _some_entries(pairs) or _UNKNOWN


def _holds(pairs: Pairs, repair: Callable[[Array], Array]) -> bool:
    return all(pair.matches(repair(pair.claimed), pair.true) for pair in pairs)


def _wrong_shape(pairs: Pairs) -> Cause:
    claimed, true = pairs[0].claimed, pairs[0].true
    shapes = f"Its shape is {claimed.shape}, and should be {true.shape}."
    if transposed := _transpose(pairs):
        return Cause(transposed.kind, f"{transposed.message} {shapes}")
    if claimed.size == true.size and _holds(pairs, lambda c: c.reshape(true.shape)):
        return Cause("shape", f"{shapes} The numbers are right.")
    long_axes = [axis for axis, length in enumerate(claimed.shape) if length > 1]
    for axes in (*combinations(long_axes, 1), *combinations(long_axes, 2)):
        if claimed.sum(axes).size != true.size:
            continue
        for verb, fold in ("summed", np.sum), ("averaged", np.mean):
            if all(p.matches(fold(p.claimed, axes).reshape(true.shape), p.true) for p in pairs):
                which = f"Axis {axes[0]} was" if len(axes) == 1 else f"Axes {listed(axes)} were"
                return Cause(
                    "axis",
                    f"{which} not {verb}: over axis {axes[0]} lie "
                    f"{claimed.shape[axes[0]]} terms. {shapes}",
                )
    return Cause("shape", shapes)


def _transpose(pairs: Pairs) -> Cause | None:
    if pairs[0].claimed.ndim == 2 and _holds(pairs, np.transpose):
        return Cause("transpose", "It is the transpose of the true gradient.")
    return None


def _factor(pairs: Pairs, dimensions: Mapping[int, str]) -> Cause | None:
    claimed, true, slack = pairs[0]
    largest = np.abs(true).argmax()
    if abs(true.flat[largest]) <= 10 * slack:
        return None
    ratio = float(claimed.flat[largest] / true.flat[largest])

    def fits(factor: float) -> bool:
        return factor != 0 and np.isfinite(factor) and _holds(pairs, lambda c: c / factor)

    if not fits(ratio):
        return None
    size = abs(ratio)
    simple = Fraction(max(size, 1 / size)).limit_denominator(12) ** (1 if size > 1 else -1)
    if not fits(np.sign(ratio) * float(simple)) or max(size, 1 / size) > 1e6:
        # One number is a multiple of any other: it takes two to show a constant factor.
        truths = np.concatenate([np.abs(pair.true).ravel() for pair in pairs])
        if np.ptp(truths[truths > 0]) <= 1e3 * slack or abs(ratio - 1) < 1e-4:
            return None
        return Cause("factor", f"It is {ratio:.6g} times the true gradient, everywhere.")
    if simple == 1:
        return Cause("sign", "The sign is flipped.") if ratio < 0 else None
    if simple.denominator == 1:
        amount, question = f"{simple} times too large", "is 1/p missing?"
    else:
        amount, question = f"{simple} of the true gradient", "is there a 1/p too many?"
    whole = max(simple, 1 / simple)
    hints = [_ABOUT_SQUARES[simple]] if simple in _ABOUT_SQUARES else []
    if whole.denominator == 1 and whole.numerator in dimensions:
        hints.append(f"{question} ({dimensions[whole.numerator]} is {whole}.)")
    subject = "The sign is flipped, and it" if ratio < 0 else "It"
    return Cause("factor", f"{subject} is {amount}" + (f": {' Or '.join(hints)}" if hints else "."))


def _some_entries(pairs: Pairs) -> Cause | None:
    wrong = np.any([~(np.abs(p.claimed - p.true) <= p.slack) for p in pairs], axis=0)
    informative = np.any([np.abs(p.true) > p.slack for p in pairs], axis=0)
    if not (informative & ~wrong).any():  # agreeing on a zero shows little
        return None
    if wrong.ndim == 2 and min(wrong.shape) > 1:
        for axis, noun in (1, "row"), (0, "column"):
            lines = np.flatnonzero(wrong.any(axis))
            if (wrong | ~informative).all(axis)[lines].all():
                some = f"{noun}s {listed(lines)} are" if len(lines) > 1 else f"{noun} {lines[0]} is"
                return Cause(f"{noun}s", f"Only {some} wrong, counting from 0.")
    places = listed(np.argwhere(wrong).tolist())
    return Cause("entries", f"It is wrong in only {wrong.sum()} of {wrong.size} entries: {places}.")


def _slight(pair: Pair) -> Cause | None:
    """So near the tolerance, it is chance which entries are beyond it."""
    gap, scale = np.abs(pair.claimed - pair.true).max(), np.abs(pair.true).max()
    if gap >= 1e-4 * scale:
        return None
    return Cause(
        "unknown",
        f"The cause is unknown, and it is off by only {gap / scale:.0e} of the gradient.\n"
        "If float32, a rounded constant or a small epsilon is in use, set a larger tolerance.",
    )
