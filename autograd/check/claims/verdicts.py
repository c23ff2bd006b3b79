"""Asking the checker about a claim. Each kind of claim is put to it as a gradient.

dL/dz is the gradient of a *nudge* that is added to z. du/dv is that too, for a weighted sum of the
entries of u in place of L. And `left = right` holds if right is the gradient of Σ n·left by n.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from autograd import ops
from autograd.algebra.terms import SCALAR
from autograd.arrays import as_array, holds_values
from autograd.check.claims.point import Point, pulled_back
from autograd.check.claims.reading import Claim
from autograd.check.claims.syntax import DerivativeName
from autograd.check.claims.working import Sense, Sheet, Working
from autograd.check.report import Report
from autograd.check.verdict import check_holding
from autograd.formula.code import Code, as_quantity, evaluate
from autograd.formula.operations import Quantity, is_matrix
from autograd.formula.program import Scope

_NUDGES = "the nudges"  # no name of a program has a space


def is_gradient(claim: Claim, working: Working) -> bool:
    about = claim.about
    return isinstance(about, DerivativeName) and about.of == working.program.body[-1].name


def judged(
    working: Working, claim: Claim, code: Code, sense: Sense, seed: int, at: Point | None = None
) -> Report:
    """The checker's report on this code, as the claim's formula."""
    program, about = working.program, claim.about
    inputs = (at or working.points.given).inputs
    shape = np.shape(
        np.atleast_2d(Sheet(working, working.points.given, working.mended).truth(claim, sense))
    )

    def claimed(given: Scope) -> Quantity:
        sheet = _sheet(working, given)
        return sheet.repeated(claim, sheet.value(claim, code, sense), shape)

    if not isinstance(about, DerivativeName):

        def weighted(given: Scope) -> Quantity:
            return _total(given[_NUDGES], _sheet(working, given).truth(claim, sense))

        start = inputs | {_NUDGES: as_quantity(np.ones(shape))}
        return _ask(working, weighted, claimed, _NUDGES, start, seed)

    of, by = program.shapes[about.of], program.shapes[about.by]
    is_plain = sense.left.form == "entries" and shape == by  # then no entries are added up
    draws = np.random.default_rng(seed).uniform(0.5, 1.5, of)
    weights = as_quantity(np.ones(of) if is_plain else draws)
    is_nudged = sense.left.direct or about.by not in inputs

    def f(given: Scope) -> Quantity:
        nudges = {about.by: given[key]} if is_nudged else {}
        own = {name: given[name] for name in inputs}
        if not sense.left.direct:
            return _total(weights, program.run(own, nudges)[1][about.of])
        scope = program.run(own)[1]
        scope[about.by] = ops.add(scope[about.by], nudges[about.by])
        line = next(line for line in program.body if line.name == about.of)
        return _total(weights, evaluate(line.code, scope))

    def formula(given: Scope) -> Quantity:
        return claimed(given) if is_plain else pulled_back(claimed(given), sense.left, weights, by)

    key = _NUDGES if is_nudged and about.by in inputs else about.by
    start = inputs | ({key: as_quantity(np.zeros(by))} if is_nudged else {})
    return _ask(working, f, formula, key, start, seed)


def judged_together(working: Working, claims: Sequence[Claim], seed: int) -> Report:
    """One report on many gradients, as pieces of one long nudge: the cost of a single check."""
    program = working.program
    names = [claim.about.by for claim in claims if isinstance(claim.about, DerivativeName)]
    shapes = [program.shapes[name] for name in names]
    ends = list(accumulate(map(math.prod, shapes), initial=0))

    def f(given: Scope) -> Quantity:
        nudges: Scope = {}
        for name, shape, start, end in zip(names, shapes, ends, ends[1:]):
            piece = as_quantity(given[_NUDGES][start:end].reshape(shape))
            nudges[name] = ops.add(nudges[name], piece) if name in nudges else piece
        own = {n: ops.add(given[n], nudges[n]) if n in nudges else given[n] for n in program.inputs}
        return program.run(own, nudges)[0]

    def formula(given: Scope) -> Quantity:
        sheet, entries = _sheet(working, given), []
        for claim, shape in zip(claims, shapes):
            x = sheet.value(claim, claim.formula.code, working.senses[claim])
            entries += list(sheet.repeated(claim, x, shape).flat) if shape != SCALAR else [x]
        return np.array(entries).reshape(-1, 1)

    return _ask(
        working, f, formula, _NUDGES, program.inputs | {_NUDGES: np.zeros((ends[-1], 1))}, seed
    )


def _ask(
    working: Working,
    f: Callable[[Scope], Quantity],
    formula: Callable[[Scope], Quantity],
    by: str,
    at: Mapping[str, Quantity],
    seed: int,
) -> Report:
    held = [*working.points.fixed, *(name for name in at if name not in working.program.inputs)]
    return check_holding(
        held,
        lambda **given: f(_as_scope(given)),
        lambda **given: {by: formula(_as_scope(given))},
        at,
        working.tolerance,
        seed,
    )


def _as_scope(given: Mapping[str, Any]) -> Scope:
    return {
        name: as_quantity(as_array(x) if is_matrix(x) and holds_values(x) else x)
        for name, x in given.items()
    }


def _sheet(working: Working, given: Scope) -> Sheet:
    point = Point(working.program, {name: given[name] for name in working.program.inputs})
    return Sheet(working, point, working.mended)


def _total(weights: Quantity, x: Quantity) -> Quantity:
    if not is_matrix(x):
        return x if type(weights) is float and weights == 1 else ops.mul(weights, x)
    return np.sum(ops.mul(weights, x))
