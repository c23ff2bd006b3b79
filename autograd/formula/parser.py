"""Turning tokens into postfix code, by recursive descent.

    sum     = product {("+" | "-") product}
    product = signed {["*" | "/" | "@"] signed}
    signed  = ("+" | "-") signed | atom {transpose | index | raised} [("^" | "**") signed]
    atom    = number | name | name ["'" | raised] "(" items ")"
            | "(" item ")" | "[" items "]" | "‖" sum "‖"
    item    = sum [("<" | "<=" | ">" | ">=") sum]

Only nesting recurses, so a line may have any number of terms.
"""

from autograd import ops
from autograd.formula import operations
from autograd.formula.code import Code, PostfixStep
from autograd.formula.cursor import Cursor
from autograd.formula.operations import Operation, entrywise
from autograd.formula.tokens import BRACKETS, DOTS, Token
from autograd.formula.vocabulary import CONSTANTS, Vocabulary

MOST_NESTING = 100

_INFIX = {
    "+": entrywise(ops.add),
    "-": entrywise(ops.sub),
    "*": entrywise(ops.mul),
    "/": entrywise(ops.div),
    "@": operations.PRODUCT,
}

Items = list[Code]


class Parser(Cursor):
    def __init__(self, tokens: list[Token], vocabulary: Vocabulary, position: int = 0) -> None:
        super().__init__(tokens, position, vocabulary.has_matrices)
        self.vocabulary = vocabulary
        self.depth = 0
        self.is_in_norm = False
        self.code: list[PostfixStep] = []

    def expression(self) -> list[PostfixStep]:
        """Read as far as one formula goes."""
        self.code = []
        self.sum()
        return self.code

    def emit(self, action: float | str | Operation, token: Token, start: int) -> None:
        self.code.append(PostfixStep(action, token, slice(start, self.position)))

    def sum(self) -> None:
        start = self.position
        self.product()
        while sign := self.take("+", "-"):
            self.product()
            self.emit(_INFIX[sign.text], sign, start)

    def product(self) -> None:
        start, sign = self.position, None
        self.signed()
        while True:
            divided = sign is not None and sign.text == "/"
            if not (sign := self.take("*", "/", "@")):
                if not self.stands_beside():
                    return
                if divided:  # is 1/2x a half of x, or 1 over 2x?
                    raise self.needs_operator(" or brackets, because it has two readings")
            token = sign or self.next
            self.signed()
            is_signed = sign is not None and sign.typed not in DOTS
            operation = _INFIX[token.text] if is_signed else self.side_by_side(start, token)
            self.emit(operation, token, start)

    def side_by_side(self, start: int, joint: Token) -> Operation:
        """The product that has just been read from `start`, with no sign or a dot at `joint`."""
        return operations.SIDE_BY_SIDE

    def stands_beside(self) -> bool:
        """Whether a factor follows with no sign between, as in 2x and (1/2)(y - a)."""
        last, token = self.last, self.next
        if token.text == "‖":
            return not self.is_in_norm
        if token.kind != "name" and token.text not in BRACKETS:
            return False
        if last.kind == "number":  # but 1e -3 is a number that has come apart
            return self.ahead(3) not in (["e", "-", "0"], ["e", "+", "0"])
        return last.text in (*BRACKETS.values(), "ᵀ", "'")

    def signed(self) -> None:
        if self.depth > MOST_NESTING:
            raise self.next.error(f"this is nested more than {MOST_NESTING} deep, the limit")
        self.depth += 1
        start = self.position
        if sign := self.take("+", "-"):
            self.signed()
            if sign.text == "-":
                self.emit(entrywise(ops.neg), sign, start)
        elif self.ahead(2) in (["e", "^"], ["e", "**"]) and "e" not in self.vocabulary.names:
            self.advance()
            self.exponent(entrywise(ops.exp), self.advance(), start)
        else:
            self.atom()
            self.suffixes(start)
            if caret := self.take("^", "**"):
                self.exponent(entrywise(ops.power), caret, start)
        self.depth -= 1

    def exponent(self, operation: Operation, caret: Token, start: int) -> None:
        if self.ahead(3) == ["[", "0", "]"] or (
            self.ahead(5) in (["{", "(", "0", ")", "}"], ["{", "[", "0", "]", "}"])
        ):
            raise caret.error("this looks like a layer's number, not a power: write a name like W2")
        self.signed()
        if (
            self.last.text not in BRACKETS.values()
            and not self.next.spaced
            and self.stands_beside()
        ):
            raise self.needs_operator(" or brackets, because it has two readings")  # e^2x
        self.emit(operation, caret, start)

    def suffixes(self, start: int) -> None:
        while True:
            token = self.next
            if self.take("ᵀ", "'"):
                self.emit(operations.TRANSPOSE, token, start)
            elif length := self._raised_t():
                self.position += length
                self.emit(operations.RAISED_T, token, start)
            elif token.kind == "raised" and self.last.kind != "raised":
                self.code.append(PostfixStep(self.number(), token))
                self.emit(entrywise(ops.power), token, start)
            elif self.last.kind != "number" and (index := self.index()):
                self.emit(operations.entry(index), token, start)
            else:
                return

    def _raised_t(self) -> int:
        if self.next.text != "^" or "T" in self.vocabulary.names:
            return 0
        forms = ["^", "T"], ["^", "{", "T", "}"]
        return next((len(form) for form in forms if self.ahead(len(form)) == form), 0)

    def index(self) -> tuple[int, ...]:
        """Take [3] or [1,2], if that is what comes."""
        for form in ["[", "0", "]"], ["[", "0", ",", "0", "]"]:
            if self.next.text == "[" and self.ahead(len(form)) == form:
                typed = [self.advance() for _ in form]
                return tuple(int(token.text[:100]) for token in typed[1::2])
        return ()

    def atom(self) -> None:
        start, token = self.position, self.next
        if token.kind == "number":
            self.emit(self.number(), token, start)
        elif self.is_call():
            self.call()
        elif token.kind == "name":
            self.advance()
            is_constant = token.text in CONSTANTS and token.text not in self.vocabulary.names
            self.emit(CONSTANTS[token.text] if is_constant else token.text, token, start)
        elif self.take("["):
            items = self.items()
            self.close(token)
            self.listed(items, token, start)
        elif self.take("(", "{"):
            self.item()
            self.close(token)
            self.code[-1] = self.code[-1]._replace(span=slice(start, self.position))
        elif not self.is_in_norm and self.take("‖"):
            self.norm(token, start)
        else:
            raise self.missing_operand()

    def norm(self, bars: Token, start: int) -> None:
        self.is_in_norm = True
        self.sum()
        self.is_in_norm = False
        if not self.take("‖"):
            raise bars.error("these bars are never closed: write norm(...)")
        if self.next.typed in ("_2", "₂", "_{2}", "_F", "_{F}"):
            self.advance()
        elif self.next.typed.startswith(("_", "₁")):
            raise self.next.error("this is not the Euclidean norm: write it out, as sum(abs(x))")
        self.emit(operations.along("norm", None), bars, start)

    def is_call(self) -> bool:
        if self.next.kind != "name":
            return False
        name, *after = self.ahead(4)
        is_function = self.vocabulary.means_function(name)
        forms = [["'", "("], ["^", "0", "("]]  # σ'(z) and tanh^2(z)
        forms += [["0", "("]] * (self.tokens[self.position + 1].kind == "raised")
        is_marked = any(after[: len(form)] == form for form in forms)
        return after[0] == "(" or (is_function and (after[0] in BRACKETS or is_marked))

    def call(self) -> None:
        start, name = self.position, self.advance()
        self.vocabulary.require_function(name)
        primed = bool(self.take("'"))
        power = self.number() if self.take("^") or self.next.text.isdecimal() else None
        bracket = self.advance()
        arguments = self.items() if self.next.text != ")" else []
        axis = self.axis()
        self.close(bracket)
        self.code += self.vocabulary.call(name, arguments, axis, primed)
        if power is not None:
            self.code += [PostfixStep(power, name), PostfixStep(entrywise(ops.power), name)]
        self.code[-1] = self.code[-1]._replace(span=slice(start, self.position))

    def axis(self) -> int | None:
        if self.ahead(3) != [",", "axis", "="]:
            return None
        self.position += 3
        sign = "-" if self.take("-") else ""
        if sign + self.next.text not in ("0", "1", "-1"):
            raise self.next.error("write axis=0 for each column, or axis=1 for each row")
        return int(self.advance().text)

    def items(self) -> Items:
        """The code of each item of a list, apart."""
        items: Items = []
        outer, commas = self.code, []
        while True:
            self.code = []
            self.item()
            items.append(self.code)
            if self.ahead(3) == [",", "axis", "="] or not self.take(","):
                break
            if self.next.text == "]":
                break
            commas.append(self.position - 1)
        self.refuse_decimal_commas(commas)
        self.code = outer
        return items

    def item(self) -> None:
        start, first = self.position, len(self.code)
        self.sum()
        middle = len(self.code)
        if sign := self.take("<", "<=", ">", ">="):
            self.sum()
            sides = self.code[first:middle], self.code[middle:]
            zeros = ([step.action for step in side] == [0.0] for side in sides)
            self.emit(operations.comparison(sign.text, *zeros), sign, start)

    def listed(self, items: Items, bracket: Token, start: int) -> None:
        """A flat list, a list of rows, or square brackets that only group."""
        ends = [item[-1].action for item in items]
        rows = [end.layout for end in ends if isinstance(end, Operation) and end.name == "list"]
        layout: tuple[int, ...] = (len(items),)
        if len(rows) == len(items) and all(len(row) == 1 for row in rows):
            for row, item in zip(rows, items):
                if row != rows[0]:
                    cause = f"the rows differ in length: {rows[0][0]} in the first, {row[0]} here"
                    raise item[-1].token.error(cause)
            layout, items = (len(rows), *rows[0]), [item[:-1] for item in items]
        for item in items:
            self.code += item
        self.emit(operations.listed(layout), bracket, start)
