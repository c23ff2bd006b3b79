"""Judging an edit by its own line alone, which is fifty times quicker than running it all."""

import ast
import enum
from functools import cached_property
from typing import Any

import numpy as np

from autograd.check.diagnosis.lines.edits.edit import LineEdit, Spot
from autograd.check.diagnosis.lines.edits.lexicon import evaluate
from autograd.check.diagnosis.lines.edits.pieces import OPERATORS
from autograd.check.diagnosis.lines.recording import Visit, numbers_in
from autograd.check.diagnosis.lines.true_pass import telling
from autograd.check.diagnosis.lines.watch import Match, Seen, Watch


class Outlook(enum.Enum):
    """The number is added to an edit's cost."""

    HIT = 0.0  # the line now gives something of the true pass that the code did not have
    UNKNOWN = 1.2
    MISS = 2.5
    RESHAPED = 3.5  # no hit, and the lines below were written for another shape
    HOPELESS = np.inf


class Screen:
    def __init__(self, watch: Watch, seen: Seen, spot: Spot) -> None:
        self.watch, self.seen, self.spot = watch, seen, spot
        self.span = spot.source.span(seen.part.node)
        self._visits = [seen.focus, *(v for v in seen.visits[::-1] if v is not seen.focus)][:4]
        self._has_raised = seen.part in watch.run.unfinished
        keys = tuple(_key(visit.value) for visit in self._visits)
        self._tried = {keys[:1], keys}

    @cached_property
    def is_faithful(self) -> bool:
        """Whether the line gives on its own what it gave in the run. One with effects may not."""
        text = self.spot.source[self.seen.part.node]
        return self._has_raised or all(
            _key(visit.value) and _key(_evaluated(text, visit)) == _key(visit.value)
            for visit in self._visits * 2
        )

    def covers(self, edit: LineEdit) -> bool:
        start, end = self.span
        return all(start <= splice.start and splice.end <= end for splice in edit.splices)

    def outlook(self, edit: LineEdit) -> Outlook:
        if not self.is_faithful or edit.change.kind == "shared array":
            return Outlook.UNKNOWN
        text = self.spot.source.spliced(edit.splices, *self.span)
        new, old = _evaluated(text, self.seen.focus), self.seen.focus.value
        if new is None or self._is_known(text, _key(new)):
            return Outlook.HOPELESS
        if (numbers := numbers_in(new)) is not None and not np.isfinite(numbers).all():
            return Outlook.HOPELESS
        if self._is_hit(new) or (self._update and self._is_hit(self.outcome(new))):
            return Outlook.HIT
        if not self._has_raised and getattr(new, "shape", ()) != getattr(old, "shape", ()):
            return Outlook.MISS if self.watch.has_wrong_shapes else Outlook.RESHAPED
        is_telling = self.watch.truth.is_whole and self.seen.match is not Match.BLANK
        return Outlook.MISS if is_telling or self._has_raised else Outlook.UNKNOWN

    def _is_known(self, text: str, key: bytes) -> bool:
        """Whether the line gave the same before, as it was written or under another edit."""
        keys: tuple[bytes, ...] = (key,)
        if keys in self._tried:
            keys += tuple(_key(_evaluated(text, visit)) for visit in self._visits[1:])
        is_known = bool(key) and keys in self._tried
        self._tried.add(keys)
        return is_known

    @cached_property
    def _update(self) -> tuple[Any, Any] | None:
        node = self.seen.part.site.node
        if not isinstance(node, ast.AugAssign) or type(node.op) not in OPERATORS:
            return None
        before = self.spot.value(node.target)
        return None if before is None else (OPERATORS[type(node.op)][2], before)

    def outcome(self, value: Any) -> Any:
        """What `x += value` leaves in x. Any other line leaves the value itself."""
        if not self._update:
            return value
        try:
            return self._update[0](self._update[1], value)
        except (ArithmeticError, TypeError, ValueError):
            return None

    def _is_hit(self, value: Any) -> bool:
        numbers, truth = telling(numbers_in(value)), self.watch.truth
        if numbers is None or not np.isfinite(numbers).all():
            return False
        if not truth.flows.holds(numbers, self.watch.scales_in_use):
            return self.seen.match is Match.NOTHING and self._is_new(truth.forward, numbers, value)
        return self._is_new(truth.flows, numbers, value, self.watch.scales_in_use)

    def _is_new(self, pool: Any, numbers: Any, value: Any, scales: Any = (1.0,)) -> bool:
        return pool.holds(numbers, scales) and (_key(value) not in self._at_hand or self._is_bare)

    @cached_property
    def _at_hand(self) -> set[bytes]:
        return {_key(piece.value) for piece in self.spot.words.arrays}

    @cached_property
    def _is_bare(self) -> bool:
        return isinstance(self.seen.part.node, (ast.Name, ast.Attribute, ast.Subscript))


def _evaluated(text: str, visit: Visit) -> Any:
    return evaluate(text, visit.scope or {})


def _key(value: Any) -> bytes:
    """Equal for values that differ only by rounding. Empty for what cannot be compared."""
    if isinstance(value, (np.ndarray, np.generic, int, float)):
        array = np.asarray(value)
        if array.dtype.kind not in "fbiu":
            return b""
        rounded = (array.astype(np.float64, order="C") + 0.0).ravel().view(np.uint64) >> np.uint64(
            14
        )
        return f"{array.shape}{array.dtype.kind}".encode() + rounded.tobytes()
    if isinstance(value, (list, tuple)) and len(value) <= 100:
        keys = list(map(_key, value))
        return b"," + b",".join(keys) if all(keys) else b""
    return repr(value).encode() if isinstance(value, (range, slice, str)) else b""
