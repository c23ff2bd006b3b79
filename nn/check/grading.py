"""Grading a whole hand-written backward pass, and naming its mistake."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from autograd.check.diagnosis.patterns import Pair, diagnose
from autograd.check.report import Cause, Finding, Report, worst_entries
from autograd.check.verdict import check_tolerance
from autograd.wording.text import listed
from nn.architecture import checked_sizes, look_up
from nn.check.exam import Backprop, Exam, Run
from nn.vector.activations import ACTIVATIONS
from nn.vector.losses import LOSSES

MOST_PARAMETERS = 2_000_000
MOST_LAYERS = 50
EQUAL_WIDTH = 5


def check_backprop(
    backprop: Backprop,
    sizes: Sequence[int],
    activation: str = "sigmoid",
    output: str = "sigmoid",
    loss: str = "half_mse",
    samples: str = "rows",
    *,
    tolerance: float = 1e-8,
    seed: int = 0,
) -> Report:
    """Grade `backprop(weights, biases, X, Y) -> (dweights, dbiases)` on a network of these sizes.

    Each weight matrix is (out, in). With samples as "rows", X is (p, n) and a bias is (out,).
    With "columns", X is (n, p) and a bias is (out, 1).
    """
    if not 2 <= len(sizes) <= MOST_LAYERS:
        raise ValueError(
            f"sizes lists 2 to {MOST_LAYERS} layers, the input first; got {len(sizes)}"
        )
    sizes = checked_sizes(sizes[0], sizes[1:], MOST_PARAMETERS)
    look_up(ACTIVATIONS, activation, "activation")
    look_up(LOSSES, loss, "loss")
    check_tolerance(tolerance)
    columns = look_up({"rows": False, "columns": True}, samples, "layout of samples")
    exam = Exam(backprop, activation, output, loss, columns, tolerance, np.random.default_rng(seed))
    with np.errstate(all="ignore"):
        if output == "sigmoid" and LOSSES[loss].takes_logits:
            # These losses take logits and squash them. Few people mean to squash twice.
            literal, usual = _grade(exam, sizes), _grade(replace(exam, output="linear"), sizes)
            note = f'Graded with output="linear", because {loss} takes logits.'
            return literal or replace(usual, notes=(*usual.notes, note))
        return _grade(exam, sizes)


def _grade(exam: Exam, sizes: list[int]) -> Report:
    runs = [exam.run(sizes), exam.run(sizes)]
    notes = [f"Checked on {_title(runs[0])}. The input is layer 1."]
    if all(run.is_right for run in runs) and (unequal := _made_unequal(sizes)) != sizes:
        extra = exam.run(unequal)
        if extra.failure or [a.shape for a in extra.claimed] != [a.shape for a in extra.true]:
            notes.append(f"It does not run on {_title(extra)}, so equal widths may hide a mistake.")
        elif not extra.is_right:
            runs = [extra, exam.run(unequal)]
            notes.append(f"It is right there, but wrong on {_title(extra)}, as shown.")
    runs.sort(key=lambda run: run.is_right)
    run = runs[0]
    if run.is_right:
        return Report(tuple(_findings(runs, None)), tuple(notes))

    named = _named(runs)
    if not named and (
        run.failure or any(a.shape != b.shape for a, b in zip(run.claimed, run.true))
    ):
        # A shape error hides the numbers. With every size equal, any product goes through.
        squares = [exam.run([EQUAL_WIDTH] * len(sizes), EQUAL_WIDTH) for _ in range(2)]
        named = _named(squares)
        if run.failure and not any(square.failure or square.is_right for square in squares):
            notes = [
                f"The layers above were checked on {_title(squares[0])}, where no shape error "
                "can hide the cause. The input is layer 1."
            ]
            failure = Finding(f"On {_title(run)}", "wrong", *run.failure)
            return Report((*_findings(squares, named), failure), tuple(notes))
    if run.failure:
        return Report((Finding("backprop", "wrong", *run.failure),), tuple(notes))
    return Report(tuple(_findings(runs, named)), tuple(notes))


def _named(runs: Sequence[Run]) -> Cause | None:
    """The catalogue's mistakes that fit every run. There is nearly always just one."""
    first, *others = [{m.name: (m, scope) for m, scope in run.mistakes()} for run in runs]
    fitting = [first[name] for name in first if all(name in other for other in others)]
    if not fitting:
        return None
    lines = [f"{m.name}{_where(scope, runs[0].depth)}.\n{m.advice}" for m, scope in fitting]
    return Cause(fitting[0][0].name, "The mistake: " + "\nOr: ".join(lines))


def _findings(runs: Sequence[Run], named: Cause | None) -> Iterator[Finding]:
    """From the output back. A mistake spreads that way, so the first wrong layer is its source."""
    run, source = runs[0], None
    usable = [other for other in runs if not other.failure]
    for layer in reversed(range(run.depth)):
        subject = f"layer {layer + 2}" + (" (output)" if layer == run.depth - 1 else "")
        parts = {f"dweights[{layer}]": layer, f"dbiases[{layer}]": run.depth + layer}
        wrong = {n: i for n, i in parts.items() if not run.matches(run.claimed[i], run.true[i])}
        if not wrong:
            yield Finding(subject, "correct")
        elif source:
            yield Finding(subject, "wrong", message=f"Mend {source} first.")
        else:
            source = f"layer {layer + 2}"
            name, i = next(iter(wrong.items()))
            pairs = [
                Pair(r.claimed[i], r.true[i], r.tolerance * np.abs(r.true[i]).max()) for r in usable
            ]
            kind, message = named or diagnose(pairs, {len(run.X): "the number of samples"})
            if not named:
                message = f"{name}: {message}"
            elif (shape := run.claimed[i].shape) != run.true[i].shape:
                message += f"\n{name} has shape {shape}, and should have {run.true[i].shape}."
            worst = worst_entries(name, run.claimed[i], run.true[i])
            yield Finding(subject, "wrong", kind, message, worst)


def _where(scope: range, depth: int) -> str:
    if len(scope) == depth:
        return ""
    if scope.start == depth - 1:
        return " at the output layer"
    return f" at a hidden layer (layer{'s' * (len(scope) > 1)} {listed(i + 2 for i in scope)})"


def _made_unequal(sizes: list[int]) -> list[int]:
    """Widen repeated sizes. The output's is kept, since code for one output may rely on it."""
    unequal: list[int] = []
    for size in reversed(sizes):
        unequal.insert(0, next(n for n in count(size) if n not in unequal))
    return unequal


def _title(run: Run) -> str:
    return f"a {'-'.join(map(str, run.net.sizes))} network with {len(run.X)} samples"
