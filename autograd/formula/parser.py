"""Turning one statement's tokens into postfix, by recursive descent.

    statement = [name "="] sum
    sum       = product {("+" | "-") product}
    product   = signed {("*" | "/") signed}
    signed    = ("+" | "-") signed | atom [raised] [("^" | "**") signed]
    atom      = number | name | name "(" sum {"," sum} ")" | "(" sum ")"

Only nesting recurses, so a line may have any number of terms.
"""

import math
import re
from typing import NamedTuple

from autograd import ops
from autograd.formula.tokens import Token
from autograd.op import Op
from autograd.wording.text import counted, quoted, suggestion

MOST_NESTING = 100

FUNCTIONS = {
    "abs": ops.absolute,
    "cos": ops.cos,
    "exp": ops.exp,
    "ln": ops.log,
    "log": ops.log,
    "max": ops.maximum,
    "maximum": ops.maximum,
    "min": ops.minimum,
    "minimum": ops.minimum,
    "pow": ops.power,
    "relu": ops.relu,
    "sigmoid": ops.sigmoid,
    "sin": ops.sin,
    "softplus": ops.softplus,
    "sqrt": ops.sqrt,
    "step": ops.step,
    "tanh": ops.tanh,
    "σ": ops.sigmoid,
}
_INFIX = {"+": ops.add, "-": ops.sub, "*": ops.mul, "/": ops.div}


class Instruction(NamedTuple):
    """Push a number, push a name's value, or apply an op to the top of the stack."""

    action: float | str | Op
    token: Token


class Statement(NamedTuple):
    name: str | None
    code: list[Instruction]
    start: Token


def arity(op: Op) -> int:
    return op.partials.__code__.co_argcount - 1


def parse_statement(tokens: list[Token]) -> Statement:
    named = tokens[0].kind == "name" and tokens[1].text == "="
    parser = _Parser(tokens, 2 if named else 0)
    parser.sum()
    if parser.next.kind != "end":
        raise parser.unexpected()
    return Statement(tokens[0].text if named else None, parser.code, tokens[0])


class _Parser:
    def __init__(self, tokens: list[Token], position: int) -> None:
        self.tokens = tokens
        self.position = position
        self.depth = 0
        self.code: list[Instruction] = []

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self, *symbols: str) -> Token | None:
        if self.next.kind != "symbol" or self.next.text not in symbols:
            return None
        self.position += 1
        return self.tokens[self.position - 1]

    def emit(self, action: float | str | Op, token: Token) -> None:
        self.code.append(Instruction(action, token))

    def sum(self) -> None:
        self.product()
        while sign := self.take("+", "-"):
            self.product()
            self.emit(_INFIX[sign.text], sign)

    def product(self) -> None:
        self.signed()
        while sign := self.take("*", "/"):
            self.signed()
            self.emit(_INFIX[sign.text], sign)

    def signed(self) -> None:
        if self.depth > MOST_NESTING:
            raise self.next.error(f"this is nested more than {MOST_NESTING} deep, the limit")
        self.depth += 1
        if sign := self.take("+", "-"):
            self.signed()
            if sign.text == "-":
                self.emit(ops.neg, sign)
        else:
            self.atom()
            if self.next.kind == "raised":
                raised = self.next
                self.number()
                self.emit(ops.power, raised)
            if caret := self.take("^", "**"):
                self.signed()
                self.emit(ops.power, caret)
        self.depth -= 1

    def atom(self) -> None:
        token = self.next
        if token.kind == "number":
            self.number()
        elif token.kind == "name":
            self.position += 1
            if bracket := self.take("("):
                self.call(token, bracket)
            else:
                self.emit(token.text, token)
        elif bracket := self.take("("):
            self.sum()
            self.close(bracket)
        elif token.text == "=" and self.position == 2 and self.tokens[1].text in _INFIX:
            name, sign = self.tokens[0].text, self.tokens[1].text
            raise token.error(f"there is no {sign}=: write {name} = {name} {sign} ...")
        else:
            found = "the end of the line" if token.kind == "end" else quoted(token.text)
            raise token.error(f"expected a number or a name, got {found}")

    def number(self) -> None:
        token = self.next
        if token.kind == "raised" and not re.fullmatch(r"[-+]?\d+", token.text):
            raise token.error("this power is not a number: write it with ^")
        if math.isinf(float(token.text)):
            raise token.error(f"{quoted(token.text)} is too large for a float")
        self.emit(float(token.text), token)
        self.position += 1

    def call(self, name: Token, bracket: Token) -> None:
        op = FUNCTIONS.get(name.text.lower()) if name.text != "Σ" else None
        if op is None:
            advice = suggestion(name.text, FUNCTIONS)
            if len(name.text) == 1:
                advice = f": for a product, write {name.text}*(...)"
            raise name.error(f"{quoted(name.text)} is not a function{advice}")
        self.sum()
        given = 1
        while self.take(","):
            self.sum()
            given += 1
        self.close(bracket)
        if given != arity(op):
            raise name.error(f"{name.text} takes {counted(arity(op), 'argument')}, got {given}")
        self.emit(op, name)

    def close(self, bracket: Token) -> None:
        if self.next.kind == "end":
            raise bracket.error("this bracket is never closed")
        if not self.take(")"):
            raise self.unexpected()

    def unexpected(self) -> ValueError:
        """Say what is wrong with a token that follows a finished expression."""
        last, token = self.tokens[self.position - 1], self.next
        if token.text == ",":
            after = self.tokens[self.position + 1]
            if last.kind == after.kind == "number":
                return token.error(
                    f'"{last.text},{after.text}" has a comma: '
                    f"write {last.text}.{after.text} for a decimal, and no thousands separator"
                )
            return token.error('a comma only parts arguments: part statements with ";"')
        if token.text == ")":
            return token.error("this bracket was never opened")
        if token.text == "=":
            return token.error('only one name can stand before "=": part statements with ";"')
        if last.text.lower() in FUNCTIONS:
            return token.error(f"{last.text} needs brackets: write {last.text}(...)")
        if last.kind == "raised" or token.kind == "raised":
            return token.error("an operator is missing here; a name such as w²₁₃ is typed w2_1_3")
        typed = token.source[last.column - 1 : token.column - 1 + len(token.text)]
        return token.error(f"{quoted(typed)} needs an operator: write {last.text}*{token.text}")
