"""Holding a hand-derived gradient against the true one.

A claim is *wrong* only if it is further off than the tolerance and all rounding together. It is
*correct* only if it is within the tolerance. Between the two, the check is *inconclusive*.
"""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from autograd.check.calls import Function, Point, as_floats, dimensions, one_number, taking_floats
from autograd.check.claim import claim_rounding, claims
from autograd.check.diagnosis import Pair, diagnose
from autograd.check.missing_path import missing_path
from autograd.check.nearby import attempts
from autograd.check.reference import Reference, reference
from autograd.check.report import Array, Cause, Finding, Report, raised, worst_entries
from autograd.text import counted, number

MOST_ENTRIES = 100_000
NEARBY_POINTS = 3
MARGIN = 4  # error estimates are estimates: "wrong" has to clear them by this factor


def check_gradient(
    f: Function,
    formula: Function,
    at: Mapping[str, Any],
    *,
    tolerance: float = 1e-8,
    seed: int = 0,
) -> Report:
    """Check `formula(**at) -> {name: gradient}` against the gradient of `f(**at) -> scalar`.

    The check covers `at` and three seeded points near it. The tolerance is a fraction of the
    largest entry of each input's true gradient.
    """
    return check_holding((), f, formula, at, tolerance, seed)


def assert_gradient(
    f: Function,
    formula: Function,
    at: Mapping[str, Any],
    *,
    tolerance: float = 1e-8,
    seed: int = 0,
) -> None:
    """`check_gradient` for tests: raise AssertionError with the report unless it is "correct"."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    if not (report := check_gradient(f, formula, at, tolerance=tolerance, seed=seed)):
        raise AssertionError(str(report))


def check_holding(
    held: Collection[str],
    f: Function,
    formula: Function,
    at: Mapping[str, Any],
    tolerance: float,
    seed: int,
) -> Report:
    """The check itself. Inputs that are `held` keep their values at the nearby points."""
    check_tolerance(tolerance)
    point = _checked_point(at)
    with np.errstate(all="ignore"):
        evaluate = _total_function(f, point)
        if math.isnan(evaluate(point)):
            message = "It has no finite value at the given point, which is outside its domain."
            return Report((Finding("f", "inconclusive", "domain", message),))
        try:
            on_floats = taking_floats(formula, point)
        except Exception as error:
            cause = raised(error, {name: x.shape for name, x in point.items()})
            if isinstance(error, (ArithmeticError, ValueError)):  # perhaps there is no gradient
                for doubt in reference(f, evaluate, point, list(point)).doubts.values():
                    return Report((Finding("f", "inconclusive", *doubt),))
            return Report((Finding("the formula", "wrong", *cause),))
        check = _Check(f, formula, evaluate, on_floats, tolerance)
        trials = list(check.trials(point, held, seed))
        findings = tuple(check.finding(name, trials) for name in trials[0].claimed)
    given = trials[0].truth
    judges = "the engine and finite differences"
    if not given.graph:
        judges = f"finite differences alone, because f cannot take Values ({given.refusal})"
    where = f"the given point and {counted(len(trials) - 1, 'point')} near it"
    return Report(findings, (f"Checked at {where}, against {judges}.",))


def check_tolerance(tolerance: float) -> None:
    if not 0 < tolerance < 1:
        raise ValueError(f"the tolerance is a fraction between 0 and 1, got {tolerance}")


class _Trial(NamedTuple):
    claimed: Point
    truth: Reference


class _Outcome(NamedTuple):
    pair: Pair
    wrong: bool
    uncertainty: float  # how far from the truth the claim may be


@dataclass(frozen=True)
class _Check:
    f: Function
    formula: Function
    evaluate: Callable[[Point], float]
    on_floats: Callable[[Point], Any]
    tolerance: float

    def trials(self, point: Point, held: Collection[str], seed: int) -> Iterator[_Trial]:
        claimed = claims(self.on_floats(point), point)
        names = list(claimed)
        yield _Trial(claimed, reference(self.f, self.evaluate, point, names))
        generator = np.random.default_rng(seed)
        for turn in range(1, NEARBY_POINTS + 1):
            for near in attempts(point, names, held, generator, lift=turn == NEARBY_POINTS):
                if (there := self._claims_at(near, claimed)) is not None:
                    yield _Trial(there, reference(self.f, self.evaluate, near, names))
                    break

    def _claims_at(self, near: Point, given: Point) -> Point | None:
        """None where f or the formula has no value: we chose this point, so that is no mistake."""
        try:
            there = claims(self.on_floats(near), near)
        except Exception:
            return None
        usable = all(
            name in there and there[name].shape == x.shape and np.isfinite(there[name]).all()
            for name, x in given.items()
        )
        return there if usable and not math.isnan(self.evaluate(near)) else None

    def finding(self, name: str, trials: Sequence[_Trial]) -> Finding:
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
            "Check at another point, or set a larger tolerance."
        )
        return Finding(name, "inconclusive", "noise", message)

    def _pair(self, name: str, trial: _Trial) -> Pair:
        true = trial.truth.gradients[name]
        error = np.max(trial.truth.errors.get(name, 0.0))
        return Pair(trial.claimed[name], true, self.tolerance * np.abs(true).max() + MARGIN * error)

    def _judge(self, name: str, trial: _Trial) -> _Outcome:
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
        self, name: str, trial: _Trial, pair: Pair, usable: Sequence[_Trial], is_given: bool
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


def _checked_point(at: Mapping[str, Any]) -> Point:
    if not isinstance(at, Mapping) or not at:
        raise TypeError('`at` must give the inputs by name, such as at={"x": 2.0}')
    if (entries := sum(map(np.size, at.values()))) > MOST_ENTRIES:
        raise ValueError(f"`at` has {entries:,} entries, and the limit is {MOST_ENTRIES:,}")
    point = {name: as_floats(x, f"at[{name!r}]") for name, x in at.items()}
    for name, x in point.items():
        if not x.size or not np.isfinite(x).all():
            raise ValueError(f"at[{name!r}] must be finite and not empty")
    return point


def _total_function(f: Function, point: Point) -> Callable[[Point], float]:
    """f, with nan wherever it has no finite value. An error at the given point is the user's."""
    try:
        on_floats = taking_floats(f, point)
    except IndexError as error:
        error.add_note("Inputs in `at` become float64: keep indices out of it.")
        raise
    as_floats(one_number(on_floats(point)), "the result of f")

    def evaluate(other: Point) -> float:
        try:
            result = on_floats(other)
            value = result if isinstance(result, float) else as_floats(result, "f").item()
        except Exception:
            return math.nan
        return float(value) if math.isfinite(value) else math.nan

    return evaluate
