"""Watch: run the backward code, and see which of its values are in the true pass.

What each part feeds is found by shaking it, which sees through helpers, lists and attributes.
"""

import enum
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from autograd.check.diagnosis.lines.recording import Recorder, Recording, Visit, numbers_in, shaken
from autograd.check.diagnosis.lines.replica import FAILURES, Replica
from autograd.check.diagnosis.lines.sites import SitePart
from autograd.check.diagnosis.lines.task import Arrays, Question
from autograd.check.diagnosis.lines.true_pass import TruePass, named_numbers, telling


class Match(enum.Enum):
    """What a value is in the true pass. The number is how much that speaks for the code."""

    NAMESAKE = 3.0  # `dz` is the gradient of z
    ADJOINT = 2.0
    FLOW = 1.1  # a contribution, or a sum of some
    FORWARD = 1.0  # a value of the forward pass, or a local derivative
    SCALED = 0.5  # right but for a sign or a count, which may be put in later
    BLANK = 0.0  # not floats, or only zeros and ones
    MISNAMED = -0.5  # `dz` is in the true pass, but is not the gradient of z
    NOTHING = -1.0

    @property
    def is_off(self) -> bool:
        return self.value < 0


@dataclass(eq=False)
class Seen:
    """What watching showed of one part."""

    part: SitePart
    visits: list[Visit]
    matches: list[Match]
    feeds: set[str] | None = None  # the gradients that change with it, if that could be found
    is_in_loss: bool = False  # the loss changes with it
    leads_to: list[tuple["Seen", Match]] = field(default_factory=list)

    @cached_property
    def focus(self) -> Visit:
        """The first visit that is off, or else the first that tells anything."""
        ranks = [(not match.is_off, match is Match.BLANK) for match in self.matches]
        return self.visits[ranks.index(min(ranks))]

    @property
    def match(self) -> Match:
        return next(m for visit, m in zip(self.visits, self.matches) if visit is self.focus)


def _first_look(replica: Replica, question: Question) -> Recording:
    """A recording of the first, last and some other turns of every part, with their scopes."""
    with Recorder(replica) as recorder:
        counts = recorder.record(question.point, {}).counts
        turns = {part: {0, 1, 2, n // 2, 2 * n // 3, n - 2, n - 1} for part, n in counts.items()}
        return recorder.record(question.point, turns, scopes=True)


class Watch:
    def __init__(self, replica: Replica, question: Question, truth: TruePass) -> None:
        self.replica, self.question, self.truth = replica, question, truth
        self.run = _first_look(replica, question)
        self.right = question.right_ones(self.run.gradients)
        self.wrong = set(question.true) & set(self.run.gradients or question.true) - self.right
        self.scales = _scales(self.run, question)
        visited = sorted(self.run.visits.items(), key=lambda item: item[1][0].time)
        # Of several statements that build up one variable, the last answers for its name.
        last = {(part.site.definition, part.name): part for part, _ in visited}
        self._finishing = set(last.values())
        self.seen = [
            Seen(part, visits, [self._matched(part, visit) for visit in visits])
            for part, visits in visited
        ]

    @cached_property
    def has_wrong_shapes(self) -> bool:
        claimed, true = self.run.gradients, self.question.true
        return not claimed or any(n in claimed and claimed[n].shape != true[n].shape for n in true)

    @cached_property
    def scales_in_use(self) -> list[float]:
        """1, and the factors by which the code's gradients so far differ from the true ones."""
        scaled = [seen for seen in self.seen if Match.SCALED in seen.matches]
        found = [telling(numbers_in(seen.visits[0].value)) for seen in scaled[:4]]
        flows = self.truth.flows
        return [
            1.0,
            *{s for x in found if x is not None for s in self.scales if flows.holds(x, [s])},
        ]

    def _matched(self, part: SitePart, visit: Visit) -> Match:
        match = self._match_of(visit.value, part)
        is_forward = match is Match.FORWARD or isinstance(visit.value, tuple)
        return Match.MISNAMED if is_forward and self._misnamed(part, visit, part.name) else match

    def _misnamed(self, part: SitePart, visit: Visit, among: str | None = None) -> int:
        """How many names of f's stand here for another of f's values, as `z` for an output."""
        values, forward = self.truth.values, self.truth.forward
        return sum(
            name in values and not values[name].holds(numbers) and forward.holds(numbers)
            for name, numbers in named_numbers(part, visit)
            if among is None or name in among
        )

    def _match_of(self, value: Any, part: SitePart) -> Match:
        numbers, truth = telling(numbers_in(value)), self.truth
        if numbers is None:
            return Match.BLANK
        if not np.isfinite(numbers).all():
            return Match.NOTHING
        namesake = truth.namesake(part.name)
        if namesake and truth.named[namesake].holds(numbers):
            return Match.NAMESAKE
        if namesake and truth.named[namesake].holds(numbers, self.scales):
            return Match.SCALED
        # An array that a loop writes into is unfinished at most of its visits.
        is_growing = part.is_result and self.run.counts[part] > 1
        if truth.forward.holds(numbers) and not namesake:
            return Match.FORWARD
        if truth.flows.holds(numbers, (1.0, *self.scales)):
            if namesake and part in self._finishing and not is_growing:
                return Match.MISNAMED
            if truth.adjoints.holds(numbers):
                return Match.ADJOINT
            return Match.FLOW if truth.flows.holds(numbers) else Match.SCALED
        if not truth.is_whole or np.unique(np.abs(numbers)).size == 1 < numbers.size:
            return Match.BLANK
        return (
            Match.BLANK
            if is_growing or (isinstance(value, float) and _is_round(value))
            else Match.NOTHING
        )

    @cached_property
    def score(self) -> float:
        """How much of the true pass the code goes through. A value counts only once."""
        worth: dict[bytes, float] = {}
        for seen in self.seen:
            for visit, match in zip(seen.visits, seen.matches):
                if (numbers := numbers_in(visit.value)) is not None:
                    key = np.sort(numbers).astype(np.float32).tobytes() + bytes([match.is_off])
                    share = match.value / len(seen.visits)
                    worth[key] = max(worth.get(key, -np.inf), share)
        misnamed = (self._misnamed(seen.part, seen.visits[0]) for seen in self.seen)
        return sum(worth.values()) - sum(misnamed)

    def follow(self) -> None:
        """Find what each part feeds."""
        point, by_part = self.question.point, {seen.part: seen for seen in self.seen}
        turns = {seen.part: {visit.turn for visit in seen.visits} for seen in self.seen}
        with Recorder(self.replica) as recorder:
            in_loss = _parts_in_loss(recorder, point, set(by_part))
            for seen in self.seen:
                seen.is_in_loss = seen.part in in_loss
                value, part = seen.focus.value, seen.part
                if seen.is_in_loss or _is_same(shaken(value), value):
                    continue
                if self.replica.leash.clock.left < self.replica.leash.clock.seconds / 4:
                    break
                if part.is_result:  # shake what the statement writes
                    part = part.site.parts[0]
                other = recorder.record(point, turns, shake=(part, seen.focus.turn))
                seen.feeds = _changed(self.run.gradients, other.gradients)
                if not seen.feeds and numbers_in(by_part[part].focus.value) is None:
                    seen.feeds = None
                for later in self.seen:
                    visits = zip(later.visits, later.matches, other.visits.get(later.part, ()))
                    seen.leads_to += (
                        (later, match)
                        for visit, match, again in visits
                        if later is not seen and not _is_same(visit.value, again.value)
                    )

    @cached_property
    def suspects(self) -> list[Seen]:
        """The parts that are off and lead to nothing right, in the order in which they went off."""
        off = (
            seen
            for seen in self.seen
            if seen.match.is_off
            and not seen.is_in_loss
            and (seen.feeds is None or (seen.feeds and not seen.feeds & self.right))
            and not any(match in (Match.NAMESAKE, Match.ADJOINT) for _, match in seen.leads_to)
        )
        return sorted(off, key=lambda seen: seen.focus.time)

    def doubt(self, seen: Seen) -> float:
        """How unlikely it is that the slip is in this part, in the units of an edit's cost."""
        if seen.part in self.run.unfinished:
            return 0.0
        doubt = 0.0
        if seen.feeds:
            doubt += 2.5 if seen.feeds & self.right else 0.0
            doubt += 2.0 if not seen.feeds & self.wrong else 0.0
            doubt += 1.0 if not seen.feeds >= self.wrong else 0.0
        if seen in self.suspects:
            return doubt + min(2.0, 0.6 * self.suspects.index(seen))
        if seen.match is Match.NAMESAKE and len(set(seen.matches)) == 1:
            return doubt + 3.0
        if seen.match is Match.SCALED and not self.suspects:
            scaled = [each for each in self.seen if each.match is Match.SCALED]
            return doubt + min(1.0, 0.3 * scaled.index(seen))
        first = self.suspects[:1]
        if first and seen.feeds and not any(later in first for later, _ in seen.leads_to):
            doubt += 1.0
        return doubt + (1.5 if seen.match is Match.FORWARD else 1.0)


def _is_round(x: float) -> bool:
    return any(abs(y - round(y)) < 1e-9 for y in (x * 3600, 1 / x, x * x, 1 / (x * x)))


def _parts_in_loss(recorder: Recorder, point: Arrays, among: set[SitePart]) -> set[SitePart]:
    def loss(shake: SitePart | None) -> Any:
        def through(part: SitePart, value: Any) -> Any:
            used.add(part)
            return shaken(value) if part is shake else value

        recorder.pass_through(through)
        try:
            return recorder.replica.loss(point)
        except FAILURES:
            return None

    used: set[SitePart] = set()
    plain = loss(None)
    found = {part for part in used & among if not _is_same(loss(part), plain)}
    return found | {part for part in among if part.is_result and part.site.parts[0] in found}


def _changed(before: Arrays, after: Arrays) -> set[str] | None:
    if not before or not after:
        return None
    return {name for name in before if not _is_same(before[name], after.get(name))}


def _is_same(a: Any, b: Any) -> bool:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.dtype.kind in "bi":
        return np.array_equal(a, b)
    a, b = numbers_in(a), numbers_in(b)
    if a is None or b is None:
        return a is b
    return a.shape == b.shape and not (np.abs(a - b) > 1e-11 * (1 + np.abs(a))).any()


def _scales(run: Recording, question: Question) -> list[float]:
    """The factors that people put in late: a sign, a 2, and the number of samples."""
    values = [*question.point.values(), *(v.value for vs in run.visits.values() for v in vs)]
    arrays = [x for x in values if isinstance(x, np.ndarray)]
    counts = {1, *(n for x in arrays for n in (x.size, *x.shape) if n)}
    sizes = {s for n in counts for k in (1, 2, 0.5) for s in (n * k, 1 / (n * k))}
    return [sign * size for size in sorted(sizes) for sign in (1, -1) if sign * size != 1]
