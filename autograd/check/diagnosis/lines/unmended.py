"""What can be said where no fix was found: the line, or the quantities on either side of it."""

import ast
from dataclasses import replace

import numpy as np

from autograd.check.diagnosis.lines.repair import Attempt
from autograd.check.diagnosis.lines.slip import CodeSlip, Landmark
from autograd.check.diagnosis.lines.watch import Match, Seen, Watch
from autograd.wording.text import shortened

_RIGHT = Match.NAMESAKE, Match.ADJOINT, Match.FLOW, Match.SCALED


def unmended(watch: Watch, hint: Attempt | None) -> list[CodeSlip]:
    """`hint` is an edit that brought its line into the true pass, but mended no gradient."""
    slips: list[CodeSlip] = []
    explained: set[Seen] = set()
    for seen in watch.suspects:
        if seen not in explained and seen.feeds and not any(slip.line is None for slip in slips):
            is_hinted = hint is not None and hint.site is seen.part.site
            slip = _from_watching(watch, seen, is_hinted)
            if not slips or (
                slip.line and not set(slip.subjects) <= {n for x in slips for n in x.subjects}
            ):
                slips.append(slip)
        explained.update(later for later, _ in seen.leads_to)
    return slips or _from_feeding(watch)


def _from_watching(watch: Watch, seen: Seen, is_hinted: bool) -> CodeSlip:
    sources = [each for each in watch.seen if any(later is seen for later, _ in each.leads_to)]
    earlier = [each for each in sources if each.visits[0].time < seen.focus.time]
    right = [each for each in earlier if each.match in _RIGHT or each.matches[0] in _RIGHT]
    right = right or [each for each in earlier if each.match is Match.FORWARD]
    last = max(
        right,
        key=lambda each: max(v.time for v in each.visits if v.time < seen.focus.time),
        default=None,
    )
    source = seen.part.site.source
    subjects = tuple(name for name in watch.question.true if name in (seen.feeds or ()))
    slip = CodeSlip(
        subjects,
        source.file,
        first_wrong=_landmark(seen),
        last_right=_landmark(last) if last else None,
    )
    if not (is_hinted or _is_to_blame(watch, seen, earlier)):
        return slip
    return replace(slip, line=seen.part.line, text=source.lines[seen.part.line - 1])


def _is_to_blame(watch: Watch, seen: Seen, earlier: list[Seen]) -> bool:
    """It must be meant as a gradient, and what it is made from must be known to be right."""
    later = {each.part.site for each, _ in seen.leads_to if not _is_bare(each)} - {seen.part.site}
    is_gradient = watch.truth.namesake(seen.part.name) or not later
    doubtful = [
        each
        for each in earlier
        if each.part.site is not seen.part.site
        and not (each.feeds or set()) & watch.right
        and _may_be_wrong(each)
        and not any(match in (Match.NAMESAKE, Match.ADJOINT) for _, match in each.leads_to)
    ]
    return bool(is_gradient and watch.truth.is_whole and not doubtful)


def _may_be_wrong(seen: Seen) -> bool:
    """A part of a sum may lack the rest, and a zero matches anything."""
    if seen.matches[0] in (Match.FLOW, Match.NOTHING, Match.MISNAMED):
        return True
    value = seen.visits[0].value
    is_masked = isinstance(value, np.ndarray) and value.any() and not value.all()
    return bool(is_masked and seen.matches[0] is not Match.FORWARD)


def _from_feeding(watch: Watch) -> list[CodeSlip]:
    """The one line that feeds the wrong gradients and no right one, if there is just one."""
    feeding = [
        seen
        for seen in watch.seen
        if not seen.is_in_loss
        and not _is_bare(seen)
        and (seen.feeds or set()) & watch.wrong
        and not (seen.feeds or set()) & watch.right
        and seen.match not in (Match.FORWARD, Match.NAMESAKE)
    ]
    if len({seen.part.line for seen in feeding}) != 1 or not watch.run.gradients:
        return []
    part, names = feeding[0].part, set().union(*(seen.feeds or () for seen in feeding))
    subjects = tuple(name for name in watch.question.true if name in names)
    source = part.site.source
    return [CodeSlip(subjects, source.file, part.line, source.lines[part.line - 1])]


def _is_bare(seen: Seen) -> bool:
    """Whether it only hands on a variable, as `return dW, db` does."""
    return isinstance(seen.part.node, (ast.Name, ast.Attribute)) and not seen.part.name


def _landmark(seen: Seen) -> Landmark:
    part = seen.part
    return Landmark(
        part.name or shortened(" ".join(part.site.source[part.node].split())), part.line
    )
