"""Cutting formula text into tokens, however its symbols were typed."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from autograd.wording.text import quoted, visible, width

MOST_CHARACTERS = 1_000_000

_SAME_AS = dict(zip("×·⋅∙∗−–‐÷∕", "*****---//")) | dict.fromkeys("\u200b\ufeff", " ")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_TOKEN = re.compile(
    rf"""
      (?P<number> (?: [0-9]+ \.? [0-9]* | \. [0-9]+ ) (?: [eE] [-+]? [0-9]+ )? )
    | (?P<raised> [{_RAISED}]+ )
    | (?P<name>   (?: [A-Za-z0-9_] | [^\x00-\x7f\s{_RAISED}] )+ )
    | (?P<symbol> \*\* | [-+*/^(),=;] )
    | (?P<other>  \S )
    """,
    re.VERBOSE,
)
_ADVICE = {
    "|": "write abs(x)",
    "√": "write sqrt(x)",
    "[": "use round brackets",
    "{": "use round brackets",
    ".": "write functions bare, as in exp(x)",
}


class Token(NamedTuple):
    kind: str  # number, raised, name, symbol or end
    text: str
    line: int
    column: int
    source: str  # the whole line, as typed

    def error(self, cause: str) -> "FormulaError":
        """An error that shows the line, with a mark under this token."""
        start = max(0, self.column - 41)
        before = visible(self.source[start : self.column - 1].replace("\t", " "))
        after = visible(self.source[self.column - 1 : self.column + 39].replace("\t", " "))
        return FormulaError(
            f"line {self.line}, column {self.column}: {cause}\n"
            f"  {before}{after}\n  {' ' * width(before)}^"
        )


class FormulaError(ValueError):
    """Formula text that cannot be read or has no value."""


def statements(text: str) -> Iterator[list[Token]]:
    """The tokens of each statement, closed by an end token."""
    if len(text) > MOST_CHARACTERS:
        raise FormulaError(f"the program is longer than {MOST_CHARACTERS:,} characters, the limit")
    for number, source in enumerate(re.split(r"\r\n|[\r\n\u2028\u2029]", text), 1):
        code = plain(source).partition("#")[0].rstrip()
        tokens: list[Token] = []
        for match in _TOKEN.finditer(code + ";"):
            token = Token(match.lastgroup or "", match[0], number, match.start() + 1, source)
            if token.text != ";":
                tokens.append(_checked(token))
            elif tokens:
                yield [*tokens, token._replace(kind="end")]
                tokens = []


def plain(text: str) -> str:
    """Replace full-width and typographic forms one for one, so that columns stay true."""
    return text if text.isascii() else "".join(map(_plain_character, text))


def plain_name(text: str) -> str:
    return unicodedata.normalize("NFC", plain(text).strip())


def _plain_character(character: str) -> str:
    folded = unicodedata.normalize("NFKC", character)
    if len(folded) > 1 or _is_raised(character):  # folding would turn x² into x2
        return character
    return _SAME_AS.get(folded, folded)


def _is_raised(character: str) -> bool:
    return unicodedata.decomposition(character).startswith("<super>")


def _checked(token: Token) -> Token:
    if token.kind == "raised":
        return token._replace(text=unicodedata.normalize("NFKC", token.text).replace("−", "-"))
    if token.kind not in ("name", "other"):
        return token
    for offset, character in enumerate(token.text):
        if _is_raised(character) or not ("_" * bool(offset) + character).isidentifier():
            advice = "write a power with ^" if _is_raised(character) else _ADVICE.get(character)
            cause = f"{quoted(character)} is not arithmetic" + (f": {advice}" if advice else "")
            raise token._replace(column=token.column + offset).error(cause)
    return token._replace(text=plain_name(token.text))
