"""From a wrong gradient to its slips: watch, repair, verify, and again while any is still wrong."""

import ast
import functools
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import tee

import numpy as np

from autograd.check.diagnosis.lines.leash import FAILURES, Clock
from autograd.check.diagnosis.lines.quiet import quiet
from autograd.check.diagnosis.lines.repair import Attempt, Search
from autograd.check.diagnosis.lines.replica import Replica
from autograd.check.diagnosis.lines.slip import CodeSlip
from autograd.check.diagnosis.lines.source import Splice
from autograd.check.diagnosis.lines.suspicion import Suspicion
from autograd.check.diagnosis.lines.task import OnCopy, Question, Retest, UserCode
from autograd.check.diagnosis.lines.true_pass import true_pass
from autograd.check.diagnosis.lines.unmended import unmended
from autograd.check.diagnosis.lines.watch import Watch

SECONDS = 3.5
MOST_SLIPS = 4
FEWEST_RETESTS = 2  # that can judge a gradient: at some points, f has none


def find_slips(
    code: UserCode, question: Question, retests: Callable[[OnCopy], Iterator[Retest]]
) -> list[CodeSlip]:
    """The slips in code that gets the question wrong. A fix must also pass the retests."""
    clock = Clock(SECONDS)
    with quiet():
        try:
            replica = Replica(code, clock)
            if not replica.sites or not _is_true_to_source(replica, question):
                return []
        except FAILURES:  # something that cannot be copied, or source that is not this code's
            return []
        return _Inquiry(replica, question, retests(replica.run), clock).slips()


def _is_true_to_source(replica: Replica, question: Question) -> bool:
    """A file may have been changed since it was imported, and its lines would then mislead."""
    replica.settle(question.point)
    from_source = _outcome(replica, question)
    for routine in replica.definitions:
        routine.run(routine.original.__code__)
    loaded = _outcome(replica, question)
    replica.start()
    return loaded is None or from_source == loaded


def _outcome(replica: Replica, question: Question) -> object:
    try:
        return {name: x.tobytes() for name, x in replica.gradients(question.point).items()}
    except PermissionError:  # it writes a file, which only the copy from source leaves out
        return None
    except FAILURES as error:
        return type(error)


@dataclass
class _Step:
    """An edit that is kept, and the code as it is watched before and after."""

    attempt: Attempt
    suspicion: Suspicion  # before it
    after: Watch

    @property
    def before(self) -> Watch:
        return self.suspicion.watch

    @property
    def merit(self) -> float:
        """Of two fixes, the likelier brings more into the true pass, and with a plainer edit."""
        return self.after.score - self.before.score - self.attempt.edit.cost / 3 - self.is_patch

    @property
    def is_patch(self) -> bool:
        """Whether it makes a line compute that only handed a variable on, as `dW += part` does."""
        before, after = (
            all(seen.part.is_bare for seen in watch.seen if seen.part.line == self.attempt.line)
            for watch in (self.before, self.after)
        )
        return (
            before and not after and isinstance(self.attempt.site.node, (ast.AugAssign, ast.Return))
        )

    @property
    def gets_further(self) -> bool:
        """Whether it may mend one of two slips, where the other still spoils the gradients."""
        before, after = self.before, self.after
        return after.adjoints_reached > before.adjoints_reached and after.score > before.score + 0.5


class _Inquiry:
    def __init__(
        self, replica: Replica, question: Question, fresh: Iterator[Retest], clock: Clock
    ) -> None:
        self.replica, self.question, self.clock, self._fresh = replica, question, clock, fresh
        self.truth = true_pass(replica, question)
        self.first = Watch(replica, question, self.truth)
        self.loss = self._loss(replica)
        self._suspicion = functools.cache(Suspicion)

    def slips(self) -> list[CodeSlip]:
        if not self.first.wrong:
            return []
        steps = self._mend(self.first, self.clock.seconds, MOST_SLIPS)
        proven = max((k + 1 for k, step in enumerate(steps) if step.attempt.mended), default=0)
        fixes = self._fixes(steps[:proven])
        if proven and steps[proven - 1].attempt.is_complete:
            return fixes
        last = steps[proven - 1].after if proven else self.first
        return fixes + [
            slip
            for slip in unmended(self._suspicion(last))
            if slip.line not in {x.line for x in fixes}
        ]

    def _mend(self, watch: Watch, until: float, depth: int) -> list[_Step]:
        """Edits in a row that mend as much as can be mended before the clock reads `until`."""
        suspicion = self._suspicion(watch)
        search = Search(suspicion)
        best: list[_Step] = []
        for share in 0.55, 1.0:
            watch.replica.start()
            steps = self._steps(search, self._part_way(until, share))[:1]
            if steps and steps[0].attempt.is_complete:
                return steps
            if steps and depth > 1 and (steps[0].attempt.mended or share < 1):
                rest = self._part_way(until, 0.9 if steps[0].attempt.mended else 0.55)
                steps += self._mend(steps[0].after, rest, depth - 1)
            best = max(best, steps, key=_reach)
            # Two edits may only make up for one slip, so one edit gets the time that is left.
            if _reach(best)[0] and not _could_be_one_slip(suspicion):
                break
        return best

    def _part_way(self, until: float, share: float) -> float:
        return self.clock.used + (until - self.clock.used) * share

    def _steps(self, search: Search, until: float) -> list[_Step]:
        """The best first. After a fix, other lines get a moment more to offer a better one."""
        suspicion, steps, hits, dearest = search.suspicion, [], [], math.inf
        while search.cost < dearest and self.clock.used < until and not search.is_over:
            if not (attempt := search.advance()):
                continue
            if not attempt.mended:
                hits.append(attempt)
            elif step := self._verified(suspicion, attempt):
                steps.append(step)
                if attempt.is_complete or attempt.mended >= _fed_by(suspicion, attempt):
                    search.close(attempt.site)
                    is_clean = (
                        self.truth.is_whole
                        and not _still_off(step)
                        and not _spoils(step)
                        and not step.is_patch
                    )
                    if attempt.is_complete or not _could_be_one_slip(suspicion):
                        dearest = min(dearest, search.cost + (1.5 if is_clean else 3.0))
                        until = min(until, self.clock.used + (0.5 if is_clean else 1.3))
        if not steps:
            found = (self._step(suspicion, attempt) for attempt in hits[:6])
            steps = [step for step in found if step.gets_further]
            suspicion.watch.replica.start()
        return sorted(
            steps, key=lambda x: (-x.attempt.is_complete, -len(x.attempt.mended), -x.merit)
        )

    def _step(self, suspicion: Suspicion, attempt: Attempt) -> _Step:
        replica = suspicion.watch.replica.edited(attempt.site.source, attempt.edit.splices)
        return _Step(attempt, suspicion, Watch(replica, self.question, self.truth))

    def _verified(self, suspicion: Suspicion, attempt: Attempt) -> _Step | None:
        watch = suspicion.watch
        with watch.replica.trying(attempt.site.source, attempt.edit.splices):
            if not self._holds(watch.replica, watch.right | attempt.mended):
                return None
        step = self._step(suspicion, attempt)
        watch.replica.start()
        # An edit that mends some gradients may only make up for a slip further up.
        return step if attempt.is_complete or not _makes_up(step) else None

    def _holds(self, replica: Replica, names: set[str]) -> bool:
        """Whether f is as it was, and these gradients are right at all fresh points."""
        if self._loss(replica) != self.loss:
            return False
        self._fresh, fresh = tee(self._fresh)
        passed: Counter[str] = Counter()
        for point, grade in fresh:
            try:
                gradients = replica.gradients(point)
                grades = grade({name: gradients[name] for name in names})
            except FAILURES:
                return False
            if not all(grades.values()):
                return False
            passed.update(grades.keys())
        return all(passed[name] >= FEWEST_RETESTS for name in names)

    def _loss(self, replica: Replica) -> object:
        try:
            return np.asarray(replica.loss(self.question.point), float).tobytes()
        except FAILURES:
            return None

    def _fixes(self, steps: list[_Step]) -> list[CodeSlip]:
        """One slip for each line that was edited, and that the others cannot do without."""
        if not steps:
            return []
        final = steps[-1].after
        slips: dict[tuple[str, int], CodeSlip] = {}
        for step in steps:
            file, line = step.attempt.site.source.file, step.attempt.line
            text, fix = (
                watch.replica.sources[file].lines[line - 1] for watch in (self.first, final)
            )
            slip = slips.get((file, line)) or CodeSlip((), file, line, text, fix)
            slips[file, line] = replace(slip, changes=(*slip.changes, step.attempt.edit.change))
        replica, needed = final.replica, []
        for (file, line), slip in sorted(slips.items()):
            source = replica.sources[file]
            start = sum(len(text) + 1 for text in source.lines[: line - 1])
            without = replica.edited(
                source, [Splice(start, start + len(slip.fix or ""), slip.text)]
            )
            without.start()
            if len(slips) > 1 and self._holds(without, final.right):
                replica = without
                continue
            try:
                spoiled = final.right - self.question.right_ones(
                    without.gradients(self.question.point)
                )
            except FAILURES:
                spoiled = final.right - self.first.right
            needed.append(replace(slip, subjects=self._in_order(spoiled)))
        wrong = () if steps[-1].attempt.is_complete else self._in_order(final.wrong)
        mended = self._in_order(final.right - self.first.right if wrong else final.right)
        return [
            replace(slip, mended=mended, still_wrong=wrong, is_alone=len(needed) == 1)
            for slip in needed
        ]

    def _in_order(self, names: set[str]) -> tuple[str, ...]:
        return tuple(name for name in self.question.true if name in names)


def _fed_by(suspicion: Suspicion, attempt: Attempt) -> set[str]:
    wrong, parts = suspicion.watch.wrong, suspicion.backward
    feeds = (suspicion.feeds.get(x) or wrong for x in parts if x.part.site is attempt.site)
    return set().union(*feeds) & wrong


def _could_be_one_slip(suspicion: Suspicion) -> bool:
    """Whether any part that is in doubt feeds all that is wrong."""
    watch = suspicion.watch
    unknown = set() if watch.truth.is_whole else watch.wrong
    return any(
        (suspicion.feeds.get(seen) or unknown) >= watch.wrong and suspicion.doubt(seen) < 2.5
        for seen in suspicion.backward
    )


def _still_off(step: _Step) -> set[int]:
    """The lines of the suspects that the edit did not bring into the true pass."""
    off = {seen.part.line for seen in step.after.seen if seen.match.is_off}
    return {seen.part.line for seen in step.suspicion.suspects} & off


def _spoils(step: _Step) -> bool:
    """Whether the edit took something out of the true pass."""

    def worth(watch: Watch) -> dict[int, float]:
        return {x.part.line: min(match.value for _, match in x.sightings) for x in watch.seen}

    before = worth(step.before)
    return any(x < before.get(line, x) for line, x in worth(step.after).items())


def _reach(steps: list[_Step]) -> tuple[int, bool]:
    return sum(len(step.attempt.mended) for step in steps), bool(steps)


def _makes_up(step: _Step) -> bool:
    watch, mended = step.before, step.attempt.mended
    return any(
        seen.part.line in _still_off(step)
        and seen.part.site is not step.attempt.site
        and step.suspicion.feeds.get(seen, set()) > mended
        and watch.truth.namesake(seen.part.name)
        for seen in step.suspicion.suspects
    )
