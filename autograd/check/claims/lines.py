"""Checking claims from end to end: a verdict on each line, in order, with its cause and its fix."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from autograd.algebra.terms import SCALAR
from autograd.check.agreement import check_tolerance
from autograd.check.claims import causes
from autograd.check.claims.carried import follows_from
from autograd.check.claims.explanation import explained, is_near, without_value
from autograd.check.claims.points import Points
from autograd.check.claims.products import other_products
from autograd.check.claims.reading import Claim, ClaimReader
from autograd.check.claims.repair import Mender
from autograd.check.claims.verdicts import judged, judged_together
from autograd.check.claims.working import NO_VALUE, Sense, Sheet, Working
from autograd.check.report import Cause, Finding, Note, Report, Verdict
from autograd.formula.program import Program
from autograd.formula.shapes import shape_of
from autograd.formula.tokens import FormulaError

MOST_APART = 12  # gradients that look right, and are still put to the checker one by one
MOST_EXAMINED = 60  # lines that do not look right: each costs a whole check, and a search
MOST_NAMED = 4  # wrong lines, as the cause of one that is carried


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
        report = _Review(working, Mender(working, reader.names, seed), seed).report()
    skipped = [causes.updates(reader.updated)] if reader.updated else []
    return replace(report, notes=(*report.notes, *skipped))


class _Review:
    def __init__(self, working: Working, mender: Mender, seed: int) -> None:
        self.working, self.mender, self.seed = working, mender, seed
        self.findings: dict[Claim, Finding] = {}
        self.notes: dict[str, None] = {}
        self.as_written = working.new_sheets(as_written=True)
        self.spoilers: dict[Claim, list[Claim]] = {}  # the wrong lines that spoil each line
        self.examined = 0

    def report(self) -> Report:
        working = self.working
        look_right = []
        for claim in working.claims:
            sense = self._sense_that_holds(claim) if claim.left else None
            working.senses[claim] = sense or self._likeliest_sense(claim)
            if claim.is_figure:
                self._judge_figure(claim)
            elif sense:
                look_right.append(claim)
            elif claim.left:
                self._judge(claim, looks_right=False)
            self._carry(claim)
        self._confirm(look_right)
        by_statement = groupby(working.claims, lambda claim: claim.number)
        found = (self._merged(list(chain)) for _, chain in by_statement)
        return Report(tuple(filter(None, found)), (*self.notes, *self._remarks()))

    def _sense_that_holds(self, claim: Claim) -> Sense | None:
        working = self.working
        sense = working.sense_that_holds(claim, claim.formula.code, working.sheets)
        if sense or not (codes := other_products(working, claim)):
            return sense
        for line, code in codes.items():
            line.formula = line.formula._replace(code=code)
        if set(codes) != {claim}:
            working.sheets, self.as_written = (
                working.new_sheets(),
                working.new_sheets(as_written=True),
            )
        return working.sense_that_holds(claim, claim.formula.code, working.sheets)

    def _likeliest_sense(self, claim: Claim) -> Sense:
        """For a helper or a wrong claim: a way to read it in which at least the shapes fit."""
        sheet = self.working.sheets[0][0]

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

    def _confirm(self, claims: Sequence[Claim]) -> None:
        """The checker looks closest at the gradient of an input, if that is put to it alone."""
        working = self.working
        apart = [x for x in claims if working.gradient_of(x) in working.program.inputs]
        if len(apart) > MOST_APART:  # it moves a label only for a claim about that label
            apart = [x for x in apart if working.gradient_of(x) in working.points.labels]
        self._judge_many([claim for claim in claims if claim not in set(apart[:MOST_APART])])
        for claim in apart[:MOST_APART]:
            self._judge(claim, looks_right=True)

    def _judge_many(self, claims: Sequence[Claim]) -> None:
        """Halve them until it is known which one the checker objects to."""
        if len(claims) <= 1:
            for claim in claims:
                self._judge(claim, looks_right=True)
            return
        report = judged_together(self.working, claims, self.seed)
        is_flawless = report and not _notes(report, "beyond a kink")
        if not is_flawless and self.examined < MOST_EXAMINED:
            self.examined += 1
            self._judge_many(claims[: len(claims) // 2])
            self._judge_many(claims[len(claims) // 2 :])
            return
        self.notes |= dict.fromkeys(report.notes)
        for claim in claims:
            self.findings.setdefault(
                claim, _finding(claim, "correct") if report else _skipped(claim)
            )

    def _judge(self, claim: Claim, looks_right: bool) -> None:
        working, sense = self.working, self.working.senses[claim]
        self.examined += not looks_right
        if not looks_right and self.examined > MOST_EXAMINED:
            self.findings[claim] = _skipped(claim)
            return
        if reason := without_value(working.sheets[0][0], claim, sense):
            found = _finding(claim, "wrong", reason)
            if reason.kind != "domain":
                self._mend(claim, found)
                return
        report = judged(working, claim, claim.formula.code, sense, self.seed)
        (verdict,) = report.findings
        if verdict.verdict == "wrong":
            self._mend(claim, found if reason else verdict)
        elif report and not looks_right and (labels := self._labels_it_needs(claim, report)):
            self._mend(claim, _finding(claim, "wrong", causes.only_for_labels(labels)))
            return
        elif verdict.verdict != "correct" or claim not in self.findings:  # it may be carried
            self.findings[claim] = replace(verdict, subject=claim.subject, line=claim.line)
        self.notes |= dict.fromkeys(x for x in report.notes if x not in _notes(report, "symmetric"))

    def _labels_it_needs(self, claim: Claim, report: Report) -> list[str]:
        """The checker leaves [[1, 0], [0, 1]] as it is, which would hide a missing transpose."""
        working, code, sense = self.working, claim.formula.code, self.working.senses[claim]
        held = [name for note in _notes(report, "labels") for name in note.facts["names"]]
        matrices = [name for name in held if working.program.shapes[name] != SCALAR]

        def fails(sheets: list[Sheet]) -> bool:
            misfits = (x.point for x in sheets if x.fits(claim, code, sense) is False)
            reports = (judged(working, claim, code, sense, self.seed, x) for x in misfits)
            return any(each.verdict == "wrong" for each in islice(reports, 2))

        return matrices if matrices and all(map(fails, working.sheets)) else []

    def _mend(self, claim: Claim, verdict: Finding) -> None:
        working = self.working
        unmendable = [x for x in working.sources(claim) if self._cause_of(x) == "axes"]
        wrong = [x for x, by in self.spoilers.items() if by == [x] and x.number < claim.number]
        if premises := unmendable or follows_from(working, claim, wrong, self.as_written[0]):
            verdict = _finding(claim, "wrong", _carried(premises))
        fix, finding = explained(self.mender, claim, verdict)
        if fix and fix.claim.left is None:  # the slip is in a helper
            working.mended = working.mended | {fix.claim: fix.code}
            working.sheets = working.new_sheets()
            self.findings[fix.claim] = finding
            sense = working.sense_that_holds(claim, claim.formula.code, working.sheets)
            working.senses[claim] = sense or working.senses[claim]
            for line in working.claims:
                if fix.claim.number <= line.number <= claim.number:
                    self._carry(line)
            return
        self.findings[claim] = finding
        if fix and fix.sense and fix.claim is claim:
            working.senses[claim] = working.senses[claim]._replace(left=fix.sense.left)

    def _carry(self, claim: Claim) -> None:
        """A claim that is right on its own merits is still wrong if what it uses is."""
        working = self.working
        used = (self.spoilers.get(source, []) for source in working.sources(claim))
        spoilers = list(dict.fromkeys(x for each in used for x in each))[:MOST_NAMED]
        is_right = claim not in self.findings or self.findings[claim].verdict == "correct"
        if spoilers and is_right:
            if claim.left is None:
                self.spoilers[claim] = spoilers
            elif not working.sense_that_holds(claim, claim.formula.code, self.as_written):
                self.findings[claim] = _finding(claim, "wrong", _carried(spoilers))
        if claim in self.findings and self.findings[claim].verdict == "wrong":
            self.spoilers[claim] = [claim]

    def _judge_figure(self, claim: Claim) -> None:
        sheet, sense = self.working.sheets[0][0], self.working.senses[claim]
        if reason := without_value(sheet, claim, sense):
            self.findings[claim] = _finding(claim, "wrong", reason)
        elif is_near(claim, sheet.pair(claim, claim.formula.code, sense)):
            self.findings[claim] = _finding(claim, "correct")
        else:
            verdict = _finding(claim, "wrong", causes.figure(claim.formula.text))
            self.examined += 1
            is_due = self.examined <= MOST_EXAMINED
            self.findings[claim] = explained(self.mender, claim, verdict)[1] if is_due else verdict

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
        used: set[Claim] = set()
        for claim in reversed(working.claims):
            if claim.left or claim in used:
                used.update(working.sources(claim))
        if idle := [x.subject for x in working.claims if x.left is None and x not in used]:
            yield causes.unchecked(idle)
        for claim, finding in self.findings.items():
            reading = working.senses[claim].left
            if finding.verdict == "correct" and reading.form == "transposed":
                yield causes.transposed_jacobian(claim.subject)
            if finding.verdict == "correct" and reading.direct:
                yield causes.direct(claim.subject)


def _notes(report: Report, kind: str) -> list[Note]:
    return [note for note in report.notes if isinstance(note, Note) and note.kind == kind]


def _skipped(claim: Claim) -> Finding:
    return _finding(claim, "inconclusive", causes.not_examined(MOST_EXAMINED))


def _carried(sources: Iterable[Claim]) -> Cause:
    return causes.carried([(x.subject, x.line) for x in sorted(sources, key=lambda x: x.number)])


def _finding(claim: Claim, verdict: Verdict, *why: Cause) -> Finding:
    return replace(Finding.of(claim.subject, verdict, *why), line=claim.line)
