"""Whether a wrong line follows rightly from earlier wrong ones, even if it writes them out."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from autograd.check.agreement import agree, slack_for
from autograd.check.claims.point import Point, pulled_back
from autograd.check.claims.reading import Claim
from autograd.check.claims.syntax import DerivativeName
from autograd.check.claims.verdicts import is_gradient
from autograd.check.claims.working import NO_VALUE, Sheet, Working
from autograd.formula.code import Meter, names_in
from autograd.formula.operations import Quantity
from autograd.formula.program import Program, Scope
from autograd.formula.shapes import shape_of


def follows_from(working: Working, claim: Claim, spoiled: Collection[Claim]) -> list[Claim]:
    """The wrong lines that would make this one right if they were true. Often there are none."""
    about = claim.about
    if not isinstance(about, DerivativeName):
        return []
    later = working.program.computed_from(about.by) | {about.by}
    premises = [
        other
        for other in spoiled
        if other.about
        and working.source(other.about, claim) is other
        and (not isinstance(other.about, DerivativeName) or other.about.by in later)
    ]
    try:
        program = _as_restated(working.program, premises)
        for point in working.points.families[0] if premises else []:
            sheet = Sheet(working, point, {}, spoiled)
            believed = _believed(sheet, Point(program, point.inputs), claim, about, premises)
            claimed = sheet.value(claim, claim.formula.code, working.senses[claim])
            slack = slack_for(believed, working.tolerance, 1e-12 * np.abs(believed).max())
            if not agree(sheet.repeated(claim, claimed, shape_of(believed)), believed, slack):
                return []
    except NO_VALUE:
        return []
    return premises


def _as_restated(program: Program, premises: list[Claim]) -> Program:
    """The program that the derivation takes it to be."""
    restated = {claim.about: claim.formula.code for claim in premises}
    shapes = {name: program.shapes[name] for name in program.inputs}
    body = []
    for line in program.body:
        code = restated.get(line.name, line.code)
        if any(name not in shapes for name, _ in names_in(code)):
            code = line.code
        shapes[line.name or ""] = Meter().shape(code, shapes)
        body.append(line._replace(code=code))
    return replace(program, body=body) if shapes == program.shapes else program


def _believed(
    sheet: Sheet, point: Point, claim: Claim, about: DerivativeName, premises: list[Claim]
) -> Quantity:
    """The sweep, with each wrong derivative in the place of the true one."""
    working = sheet.working
    if not is_gradient(claim, working):
        same = [other for other in premises if other.about == about]
        return (
            sheet.result(same[0]) if same else point.derivative(about, working.senses[claim].left)
        )
    position = {line.name: at for at, line in enumerate(working.program.body)}
    derivatives = [(x, x.about) for x in premises if isinstance(x.about, DerivativeName)]
    derivatives.sort(key=lambda x: (-position.get(x[1].by, -1), is_gradient(x[0], working)))
    extras: Scope = {}
    for premise, name in derivatives:
        gradient, reading = point.gradients_with(extras), working.senses[premise].left
        is_whole = is_gradient(premise, working)
        true = gradient(name.by) if is_whole else point.derivative(name, reading)
        written = sheet.repeated(premise, sheet.result(premise), shape_of(true))
        if shape_of(written) == shape_of(true):
            extra = written - true
            if not is_whole:
                extra = pulled_back(
                    extra, reading, gradient(name.of), point.program.shapes[name.by]
                )
            extras[name.by] = extras.get(name.by, 0.0) + extra
    return point.gradients_with(extras)(about.by)
