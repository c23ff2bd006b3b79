"""Every cause that the checker gives: its kind, its facts, and the sentence that says it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from autograd.check.agreement import Array
from autograd.check.report import Cause, Failure, cause, written
from autograd.wording.text import listed, number, visible

Shape = tuple[int, ...]

# Why a gradient is wrong.


@cause("sign")
def sign() -> str:
    return "The sign is flipped."


_ABOUT_SQUARES = {
    Fraction(1, 4): "is there a ½ in place of a 2?",
    Fraction(1, 2): "is a 2 missing?",
    Fraction(2): "is a ½ missing?",
}


@cause("factor")
def simple_factor(ratio: Fraction, dimension: str | None) -> str:
    """The dimension is a length in the user's data that equals the factor."""
    size = abs(ratio)
    if size.denominator == 1:
        amount, question = f"{size} times too large", "is 1/p missing?"
    else:
        amount, question = f"{size} of the true gradient", "is there a 1/p too many?"
    hints = [_ABOUT_SQUARES[size]] if size in _ABOUT_SQUARES else []
    if dimension:
        hints.append(f"{question} ({visible(dimension)} is {max(size, 1 / size)}.)")
    subject = "The sign is flipped, and it" if ratio < 0 else "It"
    return f"{subject} is {amount}" + (f": {' Or '.join(hints)}" if hints else ".")


@cause("factor")
def factor(ratio: float) -> str:
    return f"It is {ratio:.6g} times the true gradient, everywhere."


@cause("transpose")
def transpose() -> str:
    return "It is the transpose of the true gradient."


@cause("shape")
def shape(claimed: Shape, true: Shape, numbers_agree: bool = False) -> str:
    text = f"Its shape is {claimed}, and should be {true}."
    return f"{text} The numbers are right." if numbers_agree else text


@cause("axis")
def axis(axes: Sequence[int], terms: int, averaged: bool) -> str:
    which = f"Axis {axes[0]} was" if len(axes) == 1 else f"Axes {listed(axes)} were"
    verb = "averaged" if averaged else "summed"
    return f"{which} not {verb}: over axis {axes[0]} lie {terms} terms."


@cause("rows")
def rows(indices: Sequence[int]) -> str:
    return _only("row", indices)


@cause("columns")
def columns(indices: Sequence[int]) -> str:
    return _only("column", indices)


def _only(noun: str, indices: Sequence[int]) -> str:
    some = f"{noun}s {listed(indices)} are" if len(indices) > 1 else f"{noun} {indices[0]} is"
    return f"Only {some} wrong, counting from 0."


@cause("entries")
def entries(places: Sequence[list[int]], among: int) -> str:
    return f"It is wrong in only {len(places)} of {among} entries: {listed(places)}."


@cause("offset")
def offset(amount: float, everywhere: bool) -> str:
    return (
        f"It is off by a constant{'' if everywhere else ' there'}: "
        f"{number(abs(amount), 6)} too {'large' if amount > 0 else 'small'}."
    )


@cause("penalty")
def penalty(name: str, coefficient: float, norm: str) -> str:
    term = visible(f"{number(abs(coefficient), 6)}·{f'sign({name})' if norm == 'L1' else name}")
    if coefficient < 0:
        return f"It lacks a term {term}: is an {norm} penalty's gradient left out, or too small?"
    return f"It has a term {term} too many, as from an {norm} penalty that is not in the loss."


@cause("path")
def path(source: str, uses: int, user: str, is_kept: bool) -> str:
    return (
        f"A path is missing: {source} is used {'twice' if uses == 2 else f'{uses} times'}, "
        f"and the formula {'counts only' if is_kept else 'leaves out'} its use in {user}."
    )


@cause("slope")
def slope(activation: str, place: int, among: int) -> str:
    """The place counts activations from the input."""
    where = " at the output" if place == among else f" at activation {place} of {among}"
    return f"f′ is left out{where * (among > 1)}: the gradient lacks the slope of the {activation}."


@cause("slope")
def slopes(count: int) -> str:
    return f"f′ is left out: the gradient lacks the slopes of all {count} activations."


@cause("diagonal")
def diagonal() -> str:
    return (
        "It uses only the diagonal of softmax's Jacobian, s·(1 − s).\n"
        "Each output depends on every input, so the gradient is s·(upstream − Σ upstream·s)."
    )


@cause("alternative")
def fits_too(other: Cause) -> str:
    return f"This fits too: {other.message}"


@cause("not finite")
def not_finite(first: float, count: int, among: int) -> str:
    return f"It gives {first} in {count} of {among} entries."


@cause("zero")
def zero(exactly: bool) -> str:
    return f"It is {'' if exactly else 'next to '}zero everywhere, and the true gradient is not."


@cause("unused")
def unused() -> str:
    return "The true gradient is zero at every point: does f depend on it?"


@cause("constant")
def constant() -> str:
    return "It gives the same numbers at every point: does it use its arguments?"


@cause("unknown")
def unknown(gap: float) -> str:
    """The gap is a fraction of the gradient's largest entry."""
    if gap < 1e-4:
        return f"The cause is unknown. It is off by {gap:.0e} of the gradient: more than rounding."
    return "The cause is unknown: no usual mistake fits these numbers."


@cause("symmetric")
def symmetric(names: Sequence[str]) -> str:
    given = f"{listed(map(visible, names))} {'is' if len(names) == 1 else 'are'}"
    return f"It holds only because the given {given} symmetric, and not in general."


@cause("nearby")
def only_nearby(scalars: Mapping[str, Array]) -> str:
    where = ", ".join(written(name, x) for name, x in list(scalars.items())[:8])
    return "This shows only at a point near the given one" + (f" ({where})." if where else ".")


@cause("raised")
def raised(error: str, what: str, line: int | None, text: str, given: Mapping[str, object]) -> str:
    place = (f" at line {line}" if line else "") + (f", `{text}`" if text else "")
    shapes = ", ".join(f"{name} {shape}" for name, shape in given.items())
    return f"It raised {error}{place}: {visible(what)}\nIt was given {shapes}."


# Departures from the true gradient that people make on purpose.

_ON_PURPOSE = "If that is meant, check it with the clipping off."


@cause("clipped")
def clipped(bound: float, places: Sequence[list[int]], among: int) -> str:
    where = f", in {len(places)} of {among} entries: {listed(places, 5)}" if among > 1 else ""
    return f"It is the true gradient clipped to ±{number(bound, 6)}{where}.\n{_ON_PURPOSE}"


@cause("clipped")
def clipped_norm(bound: float) -> str:
    return f"It is the true gradient clipped to a norm of {number(bound, 6)}.\n{_ON_PURPOSE}"


@cause("clipped")
def clipped_inside(bound: float) -> str:
    return f"It is exact but for a step that is clipped to ±{number(bound, 6)}.\n{_ON_PURPOSE}"


@cause("epsilon")
def epsilon(constant: float, inside: str | None, in_formula: bool, tolerance: float | None) -> str:
    guard = f"the epsilon {constant:g}" + (f" inside {inside}" if inside else "")
    if in_formula:
        text = f"It would be exact without {guard}, which f does not have."
    else:
        text = f"It is exact for f without {guard}."
    return f"{text}\nIf that is meant, tolerance={tolerance:g} passes it." if tolerance else text


# Why a check is inconclusive.


@cause("domain")
def domain() -> str:
    return "It has no finite value at the given point, which is outside its domain."


@cause("kink")
def kink(entry: str, at: float, op: str | None) -> str:
    return (
        f"f has a kink or a jump{f' ({op})' if op else ''} at {visible(entry)} = {at:g}, "
        "so there is no derivative to compare with. Check at another point."
    )


@cause("infinite")
def infinite() -> str:
    return "f has no finite derivative here. Check at another point."


@cause("disagreement")
def disagreement() -> str:
    return (
        "The engine and finite differences disagree about f itself. Does f branch just "
        "here, read .data, use an Op with a wrong rule, or change between calls?"
    )


@cause("noise")
def unsteady() -> str:
    return "f gives another value at each call. If it draws random numbers, seed them inside it."


@cause("noise")
def unsteady_formula() -> str:
    return (
        "It gives other gradients when it is called again. Does it add to those of the last "
        "call, change the weights, or draw random numbers?"
    )


@cause("original")
def original(name: str) -> str:
    return (
        f"f reads the array that you gave as {visible(name)}, and not its argument, which is a "
        "copy. Let f and the formula use their arguments."
    )


@cause("noise")
def noisy_function() -> str:
    return "f is too noisy here, or too near the edge of its domain."


@cause("noise")
def noise(uncertainty: float, scale: float) -> str:
    return (
        f"Rounding noise is too large to judge by: the formula may be off by "
        f"{uncertainty:.1g} in a gradient of size {number(scale)}.\n"
        "Check at another point, set a larger tolerance, or turn any float32 into float64."
    )


@cause("noise")
def too_small(failure: Failure) -> str:
    return f"Here the gradient is lost in rounding. Where it is larger, it fails: {failure}."


@cause("overflow")
def overflow() -> str:
    return "A step of the formula overflows here, which spoils its result. Check at another point."


@cause("underflow")
def underflow() -> str:
    return "The true gradient underflows here: it is not 0, but too small for a float."
