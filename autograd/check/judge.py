"""Holding a claimed gradient against the true one, point by point.

A claim is *wrong* only if it is further off than the tolerance and all rounding together. It is
*correct* only if it is within the tolerance. Between the two, the check is *inconclusive*.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from autograd.check.calls import Function, Point, dimensions
from autograd.check.claim import claim_rounding, claims
from autograd.check.diagnosis.missing_path import missing_path
from autograd.check.diagnosis.patterns import Pair, diagnose
from autograd.check.nearby import attempts
from autograd.check.report import Array, Cause, Finding, worst_entries
from autograd.check.truth.reference import Reference, reference
from autograd.wording.text import number

NEARBY_POINTS = 3
MARGIN = 4  # error estimates are estimates: "wrong" has to clear them by this factor


class Trial(NamedTuple):
    """The formula's answer and the truth, at one point."""

    claimed: Point
    truth: Reference


class _Outcome(NamedTuple):
    pair: Pair
    wrong: bool
    uncertainty: float  # how far from the truth the claim may be


@dataclass(frozen=True)
class Judge:
    f: Function
    formula: Function
    evaluate: Callable[[Point], float]
    on_floats: Callable[[Point], Any]
    tolerance: float
    _outcomes: dict[tuple[str, Reference], _Outcome] = field(default_factory=dict)

    def trials(
        self, point: Point, claimed: Point, held: Collection[str], seed: int
    ) -> Iterator[Trial]:
        names = list(claimed)
        yield Trial(claimed, reference(self.f, self.evaluate, point, names))
        generator = np.random.default_rng(seed)
        for turn in range(1, NEARBY_POINTS + 1):
            for near in attempts(point, names, held, generator, lift=turn == NEARBY_POINTS):
                if trial := self._trial_at(near, claimed):
                    yield trial
                    break

    def _trial_at(self, near: Point, given: Point) -> Trial | None:
        """None where f or the formula has no value: we chose this point, so that is no mistake."""
        try:
            there = claims(self.on_floats(near), near)
        except Exception:
            return None
        usable = all(
            name in there and there[name].shape == x.shape and np.isfinite(there[name]).all()
            for name, x in given.items()
        )
        if not usable or math.isnan(self.evaluate(near)):
            return None
        there = {name: there[name] for name in given}
        return Trial(there, reference(self.f, self.evaluate, near, list(given)))

    def lapse(self, trials: Sequence[Trial]) -> Point | None:
        """A nearby point at which the formula is wrong, if it is not wrong at the given one."""
        first = next(filter(self._is_wrong, trials), trials[0])
        return None if first is trials[0] else first.truth.point

    def holds(self, given: Point, point: Point) -> bool | None:
        """Whether the formula is right there. None if there is no gradient to get right."""
        trial = self._trial_at(point, given)
        if trial and self._is_wrong(trial):
            return False
        if trial and not trial.truth.doubts and any(x.any() for x in trial.claimed.values()):
            return True
        return None

    def _is_wrong(self, trial: Trial) -> bool:
        judged = (name for name in trial.claimed if name not in trial.truth.doubts)
        return any(self._judge(name, trial).wrong for name in judged)

    def finding(self, name: str, trials: Sequence[Trial]) -> Finding:
        usable = [trial for trial in trials if name not in trial.truth.doubts]
        for trial in usable:
            outcome = self._judge(name, trial)
            if outcome.wrong:
                return self._explained(name, trial, outcome.pair, usable, trial is trials[0])
            if trial is trials[0]:
                given = outcome
        if doubt := trials[0].truth.doubts.get(name):
            return Finding(name, "inconclusive", *doubt)
        # At a minimum the gradient is 0 and has no scale of its own, so all points lend theirs.
        scale = max(
            np.abs(gradient).max()
            for _, truth in trials
            for other, gradient in truth.gradients.items()
            if other not in truth.doubts
        )
        if given.uncertainty <= self.tolerance * scale:
            return Finding(name, "correct")
        message = (
            f"Rounding noise is too large to judge by: the formula may be off by "
            f"{given.uncertainty:.1g} in a gradient of size {number(scale)}.\n"
            "Check at another point, set a larger tolerance, or turn any float32 into float64."
        )
        return Finding(name, "inconclusive", "noise", message)

    def _pair(self, name: str, trial: Trial) -> Pair:
        true = trial.truth.gradients[name]
        error = np.max(trial.truth.errors.get(name, 0.0))
        return Pair(trial.claimed[name], true, self.tolerance * np.abs(true).max() + MARGIN * error)

    def _judge(self, name: str, trial: Trial) -> _Outcome:
        if (key := (name, trial.truth)) not in self._outcomes:  # bounding the rounding is slow
            self._outcomes[key] = self._outcome(name, trial)
        return self._outcomes[key]

    def _outcome(self, name: str, trial: Trial) -> _Outcome:
        pair, truth = self._pair(name, trial), trial.truth
        claimed, true, _ = pair
        if claimed.shape != true.shape or not np.isfinite(claimed).all():
            return _Outcome(pair, True, math.inf)
        gap: Array = np.abs(claimed - true)
        allowed, error = self.tolerance * np.abs(true).max(), truth.errors.get(name, 0.0)
        uncertainty = float((gap + error).max())
        if gap.max() <= allowed:
            return _Outcome(pair, False, uncertainty)
        ours = truth.graph.rounding(name) if truth.graph else error
        noise = MARGIN * (ours + claim_rounding(self.formula, self.on_floats, truth, name))
        if (gap > allowed + noise).any():
            return _Outcome(pair, True, uncertainty)
        is_zero = truth.graph and np.isfinite(ours).all() and (np.abs(true) <= ours).all()
        return _Outcome(pair, False, 0.0 if is_zero and not claimed.any() else uncertainty)

    def _explained(
        self, name: str, trial: Trial, pair: Pair, usable: Sequence[Trial], is_given: bool
    ) -> Finding:
        others = [other for other in usable if other is not trial]
        pairs = [pair, *(self._pair(name, other) for other in others)]
        graphs = [graph for each in (trial, *others) if (graph := each.truth.graph)]
        path: Cause | None = None
        if len(graphs) == len(pairs) and pair.claimed.shape == pair.true.shape:
            path = missing_path(name, graphs, pairs)
        kind, message = diagnose(pairs, dimensions(self.f, trial.truth.point), path)
        if not is_given:
            scalars = [f"{n} = {x:.6g}" for n, x in trial.truth.point.items() if not x.ndim and x]
            message += "\nThis shows only at a point near the given one"
            message += f" ({', '.join(scalars[:8])})." if scalars else "."
        return Finding(name, "wrong", kind, message, worst_entries(name, pair.claimed, pair.true))
