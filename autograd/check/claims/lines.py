"""Checking claims from end to end: a verdict on each line, in order, with its cause and its fix."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from autograd.check.agreement import check_tolerance
from autograd.check.claims import causes
from autograd.check.claims.carried import follows_from
from autograd.check.claims.explanation import explained, is_near, without_value
from autograd.check.claims.points import Points
from autograd.check.claims.reading import Claim, ClaimReader
from autograd.check.claims.repair import Mender
from autograd.check.claims.verdicts import is_gradient, judged, judged_together
from autograd.check.claims.working import NO_VALUE, Sense, Working
from autograd.check.report import Cause, Finding, Report
from autograd.formula.program import Program
from autograd.formula.shapes import shape_of
from autograd.formula.tokens import FormulaError

MOST_APART = 12  # right-looking gradients that are put to the checker one by one


def check_claims(
    program: Program,
    alone: Iterable[str] = (),
    derivation: str = "",
    *,
    source: str = "the claims",
    fixed: Collection[str] = (),
    tolerance: float | None = None,
    seed: int = 0,
) -> Report:
    """Check the lines of a derivation, and then claims that stand alone, such as `w = 2*x`.

    `source` names the derivation in errors. Inputs that are `fixed` keep their values throughout.
    """
    check_tolerance(tolerance)
    reader = ClaimReader(program)
    reader.read(derivation, source)
    reader.read_alone(alone)
    if not any(claim.left for claim in reader.claims):
        raise FormulaError("there is no claim: write one like dL/dw = 2*x")
    with np.errstate(all="ignore"):
        points = Points(reader.program, fixed, seed)
        working = Working(reader.program, reader.claims, points, tolerance)
        return _Review(working, Mender(working, reader.names, seed), seed).report()


class _Review:
    def __init__(self, working: Working, mender: Mender, seed: int) -> None:
        self.working, self.mender, self.seed = working, mender, seed
        self.findings: dict[Claim, Finding] = {}
        self.notes: dict[str, None] = {}
        self.sheets = working.sheets()

    def report(self) -> Report:
        working = self.working
        waiting = []
        for claim in working.claims:
            sense = claim.left and working.sense_that_holds(claim, claim.formula.code, self.sheets)
            working.senses[claim] = sense or self._likeliest_sense(claim)
            if claim.is_figure:
                self._judge_figure(claim)
            elif sense and is_gradient(claim, working):
                waiting.append(claim)
            elif claim.left:
                self._judge(claim, looks_right=bool(sense))
            self._carry(claim)
        self._judge_many(waiting)
        by_statement = groupby(working.claims, lambda claim: claim.number)
        found = (self._merged(list(chain)) for _, chain in by_statement)
        return Report(tuple(filter(None, found)), (*self.notes, *self._remarks()))

    def _likeliest_sense(self, claim: Claim) -> Sense:
        """For a helper or a wrong claim: a way to read it in which at least the shapes fit."""
        sheet = self.sheets[0][0]

        def faults(sense: Sense) -> int:
            try:
                true = shape_of(sheet.truth(claim, sense)) if claim.left else None
            except NO_VALUE:
                return 3
            try:
                return true not in (None, shape_of(sheet.value(claim, claim.formula.code, sense)))
            except NO_VALUE:
                return 2

        return min(self.working.possible_senses(claim, claim.formula.code), key=faults)

    def _judge_many(self, claims: Sequence[Claim]) -> None:
        if len(claims) <= MOST_APART:
            for claim in claims:
                self._judge(claim, looks_right=True)
        elif report := judged_together(self.working, claims, self.seed):
            self.notes |= dict.fromkeys(report.notes)
            for claim in claims:
                self.findings.setdefault(claim, _finding(claim, "correct"))
        else:
            self._judge_many(claims[: len(claims) // 2])
            self._judge_many(claims[len(claims) // 2 :])

    def _judge(self, claim: Claim, looks_right: bool) -> None:
        working, sense = self.working, self.working.senses[claim]
        if reason := without_value(self.sheets[0][0], claim, sense):
            found = _finding(claim, "wrong", reason)
            if reason.kind != "domain":
                self._mend(claim, found)
                return
        report = judged(working, claim, claim.formula.code, sense, self.seed)
        self.notes |= dict.fromkeys(report.notes)
        (verdict,) = report.findings
        if verdict.verdict == "wrong":
            self._mend(claim, found if reason else verdict)
        elif verdict.verdict == "correct" and not looks_right and self._needs_these_labels(claim):
            self._mend(
                claim, _finding(claim, "wrong", causes.only_for_labels(working.points.labels))
            )
        elif verdict.verdict != "correct" or claim not in self.findings:  # it may be carried
            self.findings[claim] = replace(verdict, subject=claim.subject, line=claim.line)

    def _needs_these_labels(self, claim: Claim) -> bool:
        """The checker leaves [[1, 0], [0, 1]] as it is, which would hide a missing transpose."""
        working = self.working
        asked = working, claim, claim.formula.code, working.senses[claim], self.seed
        return bool(working.points.labels) and all(
            any(judged(*asked, point).verdict == "wrong" for point in family[1:])
            for family in working.points.families
        )

    def _mend(self, claim: Claim, verdict: Finding) -> None:
        working = self.working
        unmendable = [x for x in working.sources(claim) if self._cause_of(x) == "axes"]
        if premises := unmendable or follows_from(working, claim, self._spoiled(claim)):
            verdict = _finding(claim, "wrong", _carried(premises))
        fix, finding = explained(self.mender, claim, verdict)
        if fix and fix.claim.left is None:  # the slip is in a helper
            working.mended = working.mended | {fix.claim: fix.code}
            self.sheets = working.sheets()
            self.findings[fix.claim] = finding
            sense = working.sense_that_holds(claim, claim.formula.code, self.sheets)
            working.senses[claim] = sense or working.senses[claim]
            return
        self.findings[claim] = finding
        if fix and fix.sense and fix.claim is claim:
            working.senses[claim] = working.senses[claim]._replace(left=fix.sense.left)

    def _spoiled(self, before: Claim) -> set[Claim]:
        """The earlier lines that are wrong as they are written, with the helpers that use them."""
        found = {x for x, finding in self.findings.items() if finding.verdict == "wrong"}
        for claim in self.working.claims if found else []:
            if claim.left is None and not found.isdisjoint(self.working.sources(claim)):
                found.add(claim)
        return {claim for claim in found if claim.number < before.number}

    def _carry(self, claim: Claim) -> None:
        """A claim that is right on its own merits is still wrong if what it uses is."""
        own = self.findings.get(claim)
        if claim.left is None or (own and own.verdict != "correct"):
            return
        working, spoiled = self.working, self._spoiled(claim)
        if spoiled.isdisjoint(working.sources(claim)):
            return
        as_written = [[replace(x, as_written=spoiled) for x in each] for each in working.sheets()]
        if not working.sense_that_holds(claim, claim.formula.code, as_written):
            users = [claim, *working.helpers_of(claim)]
            sources = dict.fromkeys(x for user in users for x in working.sources(user))
            wrong = [x for x in sources if x in spoiled and x in self.findings]
            self.findings[claim] = _finding(claim, "wrong", _carried(wrong))

    def _judge_figure(self, claim: Claim) -> None:
        sheet, sense = self.sheets[0][0], self.working.senses[claim]
        if reason := without_value(sheet, claim, sense):
            self.findings[claim] = _finding(claim, "wrong", reason)
        elif is_near(sheet.pair(claim, claim.formula.code, sense)):
            self.findings[claim] = _finding(claim, "correct")
        else:
            verdict = _finding(claim, "wrong", causes.figure(claim.formula.text))
            self.findings[claim] = explained(self.mender, claim, verdict)[1]

    def _cause_of(self, claim: Claim) -> str:
        return self.findings[claim].cause if claim in self.findings else ""

    def _merged(self, chain: list[Claim]) -> Finding | None:
        """One finding for `a = b = c`: the first slip of its own, or else what is most telling."""

        def rank(claim: Claim) -> tuple[bool, bool, bool, bool]:
            verdict = self.findings[claim].verdict
            is_carried = self._cause_of(claim) == "carried"
            return verdict == "correct", claim.is_figure, verdict != "wrong", is_carried

        judged = [claim for claim in chain if claim in self.findings]
        return self.findings[min(judged, key=rank)] if judged else None

    def _remarks(self) -> Iterator[str]:
        working = self.working
        used = {x for claim in working.claims if claim.left for x in working.helpers_of(claim)}
        if idle := [x.subject for x in working.claims if x.left is None and x not in used]:
            yield causes.unchecked(idle)
        for claim, finding in self.findings.items():
            reading = working.senses[claim].left
            if finding.verdict == "correct" and reading.form == "transposed":
                yield causes.transposed_jacobian(claim.subject)
            if finding.verdict == "correct" and reading.direct:
                yield causes.direct(claim.subject)


def _carried(sources: Iterable[Claim]) -> Cause:
    return causes.carried([(x.subject, x.line) for x in sorted(sources, key=lambda x: x.number)])


def _finding(claim: Claim, verdict: str, *why: Cause) -> Finding:
    return replace(Finding.of(claim.subject, verdict, *why), line=claim.line)  # type: ignore[arg-type]
