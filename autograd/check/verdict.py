"""The checker from end to end: take the user's functions, judge them, and write the report."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from autograd.check.calls import Function, Point, as_floats, one_number, taking_floats
from autograd.check.claim import claims
from autograd.check.diagnosis.luck import holds_for_other_labels, relied_on
from autograd.check.judge import Judge, Trial
from autograd.check.nearby import is_labels
from autograd.check.report import Finding, Report, raised
from autograd.check.truth.reference import reference
from autograd.wording.text import counted, listed, visible

MOST_ENTRIES = 100_000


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
        return _report(Judge(f, formula, evaluate, on_floats, tolerance), point, list(held), seed)


def _report(judge: Judge, point: Point, held: list[str], seed: int) -> Report:
    claimed = claims(judge.on_floats(point), point)
    others = [name for name in point if name not in claimed and name not in held]
    labels = [name for name in others if is_labels(point[name])]
    holds = partial(judge.holds, claimed)
    while True:  # again, if more inputs prove to be labels
        trials = list(judge.trials(point, claimed, held + labels, seed))
        findings = [judge.finding(name, trials) for name in claimed]
        notes = list(_notes(trials, findings, labels))
        near, moved = judge.lapse(trials), [name for name in others if name not in labels]
        relied = relied_on(holds, point, near, moved) if near else []
        if not holds_for_other_labels(holds, point, relied):
            break
        labels += relied
    if relied:
        notes.append(f"It holds for the given {listed(map(visible, relied))}, and not nearby.")
    return Report(tuple(findings), tuple(notes))


def _notes(trials: list[Trial], findings: list[Finding], labels: list[str]) -> Iterator[str]:
    """What the check covered, and what a pass does not show."""
    given = trials[0].truth
    judges = "the engine and finite differences"
    if not given.graph:
        judges = f"finite differences alone, because {given.refusal}"
    where = f"the given point and {counted(len(trials) - 1, 'point')} near it"
    yield f"Checked at {where}, against {judges}."
    if labels:
        yield f"Taken for labels, and so not moved: {listed(map(visible, labels))}."
    if any(finding.verdict != "correct" for finding in findings):
        return
    if not any(x.any() for trial in trials for x in trial.claimed.values()):
        yield "The gradient is zero at all of them, which shows little: check another point too."
    elif given.graph and given.graph.relu_states() == {True}:
        yield "Every ReLU is open here, so a missing f′ would not show: check another point too."


def check_tolerance(tolerance: float) -> None:
    if not 0 < tolerance < 1:
        raise ValueError(f"the tolerance is a fraction between 0 and 1, got {tolerance}")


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
