"""The notation of LaTeX, in the part of it that Markdown's maths renderers know too."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from autograd import ops
from autograd.algebra.terms import PI, MatrixOp, Symbol
from autograd.wording import text
from autograd.wording.notation import ATOM, POWER, PRODUCT, SUM, UNICODE, Form, Notation

ROWS_IN_A_BLOCK = 40  # TeX holds a whole alignment in memory

_SPECIAL = {c: f"\\{c}" for c in "_%#&${}"} | {
    "\\": r"\backslash ",
    "^": r"\wedge ",
    "~": r"\sim ",
    "`": r"\prime ",
    " ": r"\;",
    "…": r"\dots ",
    "−": "-",
}
_SCRIPTS = {"<sub>": "_", "<super>": "^"}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def escaped(label: str) -> str:
    """Any text, safe inside maths. Braces round punctuation keep it from being read as Markdown."""

    def character(c: str) -> str:
        if c in _GREEK:
            name = unicodedata.name(c).split()[-1].replace("LAMDA", "LAMBDA")
            return f"\\{name.title() if c.isupper() else name.lower()} "
        if len(parts := unicodedata.normalize("NFD", c)) == 2 and parts[1] == "\u0302":
            return rf"\hat{{{character(parts[0])}}}"
        if script := _SCRIPTS.get(unicodedata.decomposition(c).partition(" ")[0]):
            return f"{{}}{script}{{{escaped(unicodedata.normalize('NFKC', c))}}}"
        if not c.isascii() and c not in _SPECIAL:
            return rf"\text{{{c}}}"
        return c if c.isalnum() else f"{{{_SPECIAL.get(c, c)}}}"

    return "".join(map(character, text.shortened(text.visible(label))))


def in_text(sentence: str) -> str:
    """One of stepgrad's own sentences, outside maths."""
    return sentence.replace("_", r"\_")


def _name(symbol: Symbol) -> str:
    if place := symbol.place:
        return f"{{{place.role}^{{{place.layer}}}_{{{place.subscript}}}{escaped(symbol.suffix)}}}"
    if match := re.fullmatch(r"([^\W\d_])([0-9]{0,9})", symbol.name):
        return escaped(match[1]) + (f"_{{{match[2]}}}" if match[2] else "")
    return rf"\mathit{{{escaped(symbol.name)}}}"


def _number(x: float, digits: int = 4) -> str:
    mantissa, _, exponent = text.number(x, digits).partition("e")
    if exponent:
        return rf"{mantissa} \times 10^{{{int(exponent)}}}"
    return mantissa.replace("inf", r"\infty").replace("nan", r"\mathrm{nan}")


def _matrix(rows: Sequence[Sequence[str]]) -> str:
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


LATEX = Notation(
    forms={
        **UNICODE.forms,
        ops.mul: Form(r"{} \cdot {}", PRODUCT, (PRODUCT, PRODUCT)),
        ops.div: Form(r"\frac{{{}}}{{{}}}", POWER, (SUM, SUM)),
        ops.power: Form("{{{}}}^{{{}}}", POWER, (ATOM, SUM)),
        ops.sqrt: Form(r"\sqrt{{{}}}", ATOM, (SUM,)),
        ops.absolute: Form(r"\left|{}\right|", ATOM, (SUM,)),
        MatrixOp.PRODUCT: Form(r"{} \, {}", PRODUCT, (POWER, POWER)),
        MatrixOp.TRANSPOSE: Form(r"{{{}}}^{{\top}}", POWER, (ATOM,)),
        PI.op: Form(r"\pi", ATOM, ()),
        ops.sigmoid: Form(r"\sigma({})", ATOM, (SUM,)),
    },
    name=_name,
    function=lambda name: rf"\mathrm{{{escaped(name)}}}",
    number=_number,
    matrix=_matrix,
    entries=_matrix,
    blocks=_matrix,
    partial=r"\frac{{\partial {}}}{{\partial {}}}",
    brackets=r"\left({}\right)",
    dot=r"\cdot",
    cross=r"\times",
    by=r" \times ",
    entrywise=r"\odot",
    ellipsis=r"\dots",
    over_square=None,
)

# For what is given and not computed: no digit and no entry is left out.
EXACT_LATEX = replace(LATEX, number=partial(_number, digits=15), ellipsis=None)


def aligned(rows: Sequence[str], environment: str) -> Iterator[str]:
    """Equations, one below the other, in as many blocks as they need."""
    for start in range(0, len(rows), ROWS_IN_A_BLOCK):
        block = " \\\\\n".join(rows[start : start + ROWS_IN_A_BLOCK])
        yield f"\\begin{{{environment}}}\n{block}\n\\end{{{environment}}}"
