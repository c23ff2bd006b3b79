"""The checker from end to end: take the user's functions, judge them, and write the report."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from autograd.check import causes, notes
from autograd.check.agreement import check_tolerance
from autograd.check.calls import Function, raised
from autograd.check.diagnosis.blame import with_lines
from autograd.check.diagnosis.luck import holds_for_other_labels, relied_on
from autograd.check.forms import FormError
from autograd.check.judge import Judge, failure_in, finding, passed_unseen
from autograd.check.layer import Layer
from autograd.check.nearby import is_labels
from autograd.check.problem import Style, all_in_one, posed, with_formula
from autograd.check.report import Finding, Report
from autograd.check.summary import coverage, for_each_input
from autograd.check.trial import Trial
from autograd.check.truth.reference import Oracle


def check_gradient(
    f: Function,
    formula: Function | None = None,
    at: Mapping[str, Any] | None = None,
    *,
    tolerance: float | None = None,
    seed: int = 0,
    find_line: bool = True,
) -> Report:
    """Check the gradients `formula(**at)` against those of the scalar `f(**at)`.

    With no formula, f returns (loss, gradients). The check covers `at` and three seeded points
    near it. Each entry is held to 1e-8 of its own size, down to rounding. A `tolerance` is instead
    a fraction of the largest entry of each input's true gradient.

    To find a wrong line it runs edited copies of the functions, unless `find_line` is False.
    """
    if at is None and isinstance(formula, Mapping):
        formula, at = None, formula
    at = _named(at)
    style = with_formula(f, formula, at) if formula is not None else all_in_one(f, at)
    return _check(style, at, (), tolerance, seed, find_line)


def assert_gradient(
    f: Function,
    formula: Function | None = None,
    at: Mapping[str, Any] | None = None,
    *,
    tolerance: float | None = None,
    seed: int = 0,
    find_line: bool = True,
) -> None:
    """`check_gradient` for tests: raise AssertionError with the report unless it is "correct"."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    report = check_gradient(f, formula, at, tolerance=tolerance, seed=seed, find_line=find_line)
    if not report:
        raise AssertionError(str(report))


def check_layer(
    forward: Function,
    backward: Function,
    at: Mapping[str, Any],
    *,
    tolerance: float | None = None,
    seed: int = 0,
    find_line: bool = True,
) -> Report:
    """Check a layer's backward pass, with a random upstream gradient `dout`.

    `forward(**at)` returns out, or (out, cache). `backward(dout, cache)`, or
    `backward(dout, **at)`, returns the gradients.
    """
    layer = Layer(forward, backward, _named(at), seed)
    report = _check(layer.style, at, (), tolerance, seed, find_line)
    upstream = notes.upstream([dout.shape for dout in layer.upstreams])
    return replace(report, notes=(*report.notes, upstream))


def check_holding(
    held: Collection[str],
    f: Function,
    formula: Function,
    at: Mapping[str, Any],
    tolerance: float | None,
    seed: int,
) -> Report:
    """For functions that stepgrad made. Inputs that are `held` keep their values at every point."""
    return _check(with_formula(f, formula, _named(at)), at, held, tolerance, seed, find_line=False)


def _named(at: Mapping[str, Any] | None) -> Mapping[str, Any]:
    if not isinstance(at, Mapping) or not at:
        raise TypeError('`at` must give the inputs by name, such as at={"x": 2.0}')
    return at


def _check(
    style: Style,
    at: Mapping[str, Any],
    held: Collection[str],
    tolerance: float | None,
    seed: int,
    find_line: bool,
) -> Report:
    check_tolerance(tolerance)
    with np.errstate(all="ignore"):
        problem, error = posed(style, at)
        point = problem.inputs.point
        if math.isnan(value := problem.evaluate(point)):
            return Report((Finding.of("f", "inconclusive", causes.domain()),))
        if not math.isclose(value, problem.evaluate(point), rel_tol=1e-9, abs_tol=1e-12):
            return Report((Finding.of("f", "inconclusive", causes.unsteady()),))
        if isinstance(error, FormError):
            raise error
        judge = Judge(problem, Oracle(problem), tolerance, seed)
        report, trials = (_failure(judge, error), []) if error else _judged(judge, list(held))
        if find_line:
            report = with_lines(report, judge.oracle, trials, tolerance, seed)
        problem.evaluate(point)  # code that keeps its inputs, as a model does, is left with these
        return for_each_input(report, problem.inputs)


def _failure(judge: Judge, error: Exception) -> Report:
    """The formula raised. That is a mistake, unless there is no gradient for it to give."""
    point = judge.problem.inputs.point
    if isinstance(error, (ArithmeticError, ValueError)):
        zeros = {name: np.zeros(x.shape) for name, x in point.items()}
        for doubt in judge.oracle.at_given(point, zeros).doubts.values():
            return Report((Finding.of("f", "inconclusive", doubt),))
    if isinstance(error, OverflowError):
        return Report((Finding.of("the formula", "inconclusive", causes.overflow()),))
    cause = raised(error, {name: x.shape for name, x in point.items()})
    return Report((Finding.of("the formula", "wrong", cause),))


def _judged(judge: Judge, held: list[str]) -> tuple[Report, list[Trial]]:
    point, claimed = judge.problem.inputs.point, judge.given.claimed
    others = [name for name in point if name not in claimed and name not in held]
    labels = [name for name in others if is_labels(point[name])]
    while True:  # again, if more inputs prove to be labels
        trials = list(judge.trials(held + labels))
        wrong = next((trial for trial in trials if trial.has_mistake), trials[0])
        moved = [name for name in others if name not in labels]
        relied = (
            [] if wrong is trials[0] else relied_on(judge.holds, point, wrong.truth.point, moved)
        )
        if not holds_for_other_labels(judge.holds, point, relied):
            break
        labels += relied

    findings = {name: finding(name, trials) for name in claimed}
    last = [notes.luck(relied)] if relied else []
    is_correct = all(each.verdict == "correct" for each in findings.values())
    if is_correct and (far := judge.far_failure(held + labels)):
        failures = {n: failure_in(far, n, held + labels) for n in filter(far.is_wrong, claimed)}
        unseen = [name for name in failures if passed_unseen(name, far, trials)]
        for name in unseen:
            findings[name] = Finding.of(name, "inconclusive", causes.too_small(failures[name]))
        if not unseen:
            graph = trials[0].truth.graph
            op = graph.op_with_a_kink() if graph else None
            last.append(notes.beyond_a_kink(next(iter(failures.values())), op))
    covered = coverage(trials, list(findings.values()), labels)
    return Report(tuple(findings.values()), (*covered, *last)), trials
