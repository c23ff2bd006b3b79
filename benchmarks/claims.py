"""How often a slip in a derivation is caught, explained and mended, and what long ones cost."""

import sys
import time

from autograd.check.claims.lines import check_claims
from autograd.formula.program import parse
from benchmarks.claim_slips import PAPER_SLIPS, SLIPS, WORK
from benchmarks.timing import duration, heading, row

VAGUE = ("unknown", "shape")  # causes that do not say what the slip is


def outcome(name, slip, label):
    """Caught; at its line, with the rest right or carried; with a cause and a fix; as labelled."""
    program, lines = parse(WORK[name][0]), [line.strip() for line in WORK[name][1].splitlines()]
    (at,) = (n for n, line in enumerate(lines) if line.startswith(slip.partition("= ")[0]))

    def checked(line, seed):
        text = "\r\n".join([*lines[:at], line, *lines[at + 1 :]])
        return check_claims(program, derivation=f"\ufeff{text}", seed=seed)

    report = checked(slip, 0)
    own = [x for x in report.findings if x.verdict != "correct" and x.cause != "carried"]
    is_placed = [finding.line for finding in own] == [at + 1]
    is_explained = is_placed and own[0].cause not in VAGUE
    is_mended = is_explained and own[0].fix and checked(own[0].fix, 7)
    if "-v" in sys.argv and not (is_mended and own[0].cause == label):
        print(name, slip, label, report, sep="\n")
    return report.verdict == "wrong", is_placed, is_mended, is_mended and own[0].cause == label


def chain(steps, first_factor):
    """A program of so many steps, and its derivation in twice as many lines."""
    program, lines = ["w = 0.9; h0 = 0.5"], [f"dL/dh{steps} = {first_factor}*h{steps}"]
    for n in range(1, steps + 1):
        program.append(f"h{n} = sin(w*h{n - 1}) + 0.1")
    for n in range(steps, 0, -1):
        lines.append(f"dh{n}/dh{n - 1} = w*cos(w*h{n - 1})")
        lines.append(f"dL/dh{n - 1} = dL/dh{n} * dh{n}/dh{n - 1}")
    return parse("\n".join([*program, f"L = h{steps}^2"])), "\n".join(lines)


def seconds(program, derivation):
    start = time.process_time()
    check_claims(program, derivation=derivation)
    return time.process_time() - start


if __name__ == "__main__":
    failing = [n for n, (text, right) in WORK.items() if not check_claims(parse(text), (), right)]
    print(f"Right derivations that fail: {failing or 'none'}, of {len(WORK)}")
    heading("Slips", "Count", "Caught", "At their line", "Cause and working fix", "Labelled cause")
    for title, slips in ("Plain", SLIPS), ("As on paper", PAPER_SLIPS):
        columns = zip(*(outcome(*slip) for slip in slips))
        row(title, str(len(slips)), *(str(sum(map(bool, column))) for column in columns))
    heading("Lines", "All right", "The first one wrong")
    for steps in 125, 250, 500:
        row(str(2 * steps), *(duration(seconds(*chain(steps, factor))) for factor in (2, 3)))
