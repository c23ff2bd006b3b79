"""The functions of formula text, by name."""

from collections import Counter

from autograd import ops
from autograd.formula import operations
from autograd.op import Op
from autograd.wording.text import quoted

OF_NUMBERS: dict[str, Op] = {
    op.name: op
    for op in (
        *(ops.sigmoid, ops.tanh, ops.relu, ops.leaky_relu, ops.gelu, ops.softplus, ops.step),
        *(ops.exp, ops.expm1, ops.log, ops.log1p, ops.log2, ops.log10, ops.logaddexp, ops.sqrt),
        *(ops.sin, ops.cos, ops.tan, ops.asin, ops.acos, ops.atan, ops.sinh, ops.cosh),
        *(ops.absolute, ops.sign, ops.maximum, ops.minimum, ops.normal_cdf, ops.normal_pdf),
    )
} | {"pow": ops.power}
OF_MATRICES = {"tr": operations.TRACE, "diag": operations.DIAG}
NEW_MATRICES = ("ones", "zeros", "eye", "random")
FUNCTIONS = [*OF_NUMBERS, *operations.ALONG_AN_AXIS, *OF_MATRICES, *NEW_MATRICES]

ALIASES = {
    "σ": "sigmoid",
    "Σ": "sum",
    "ln": "log",
    "sgn": "sign",
    "maximum": "max",
    "minimum": "min",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "trace": "tr",
}


def function_named(typed: str) -> str | None:
    """The function's own name, whichever alias or case was typed."""
    name = ALIASES.get(typed) or ALIASES.get(typed.lower(), typed.lower())
    return name if name in FUNCTIONS else None


def not_a_function(typed: str, is_a_name: bool) -> str:
    cause = f"{quoted(typed)} is not a function"
    if is_a_name or len(typed) == 1:
        return f"{cause}: for a product, write {typed}*(...)"
    for name in FUNCTIONS:
        if _is_misspelling(typed.lower(), name):
            return f"{cause}; did you mean {quoted(name)}?"
    return f"{cause}; the functions are {', '.join(FUNCTIONS)}"


def _is_misspelling(typed: str, name: str) -> bool:
    """Inner letters swapped, or one of them lost or doubled.

    Mere likeness will not do: `atanh`, `softmin` and `sqr` are other functions than the nearest.
    """
    lost, added = Counter(name) - Counter(typed), Counter(typed) - Counter(name)
    ends_agree = len(typed) > 3 and (typed[0], typed[-1]) == (name[0], name[-1])
    doubled = all(letter * 2 in typed for letter in added)
    return ends_agree and doubled and lost.total() + added.total() <= 1
