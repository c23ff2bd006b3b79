"""What a claim may say that a program may not: derivatives, and names side by side."""

from typing import NamedTuple, Self

from autograd.formula.code import Code
from autograd.formula.parser import Parser
from autograd.formula.program import Program
from autograd.formula.reader import name_hint
from autograd.formula.tokens import BRACKETS, Token, as_typed, statements
from autograd.formula.vocabulary import Vocabulary
from autograd.wording.text import quoted

# The output answers to these too, unless the program gives them another meaning.
LOSS_NAMES = ("L", "C", "E", "J", "loss", "Loss", "cost", "out")


class DerivativeName(str):
    """dL/dw, which stands in code as any other name does."""

    of: str
    by: str

    def __new__(cls, of: str, by: str) -> Self:
        name = super().__new__(cls, f"d{of}/d{by}")
        name.of, name.by = of, by
        return name


class Formula(NamedTuple):
    """One side of an equation."""

    code: Code
    tokens: list[Token]  # of the whole statement

    @property
    def text(self) -> str:
        return self.text_at(len(self.code) - 1)

    def text_at(self, position: int) -> str:
        """The part that ends with this instruction, as it was typed."""
        return as_typed(self.tokens[self.code[position].span or slice(0)])

    @property
    def lone_name(self) -> str | None:
        action = self.code[0].action
        return action if len(self.code) == 1 and isinstance(action, str) else None


class Names:
    """The names that claims about one program may use."""

    def __init__(self, program: Program, output: str) -> None:
        self.output = output
        self.vocabulary = Vocabulary(
            set(program.shapes), inputs=dict(program.inputs), definitions=dict(program.definitions)
        )
        self.known = self.vocabulary.names  # helpers join as they are met
        self.for_output = set(LOSS_NAMES) - self.known

    def parsed(self, text: str) -> Formula:
        (tokens,) = statements(text)
        parser = ClaimParser(tokens, self)
        code = parser.expression()
        parser.finish()
        return Formula(code, tokens)


class ClaimParser(Parser):
    def __init__(self, tokens: list[Token], names: Names, position: int = 0) -> None:
        super().__init__(tokens, names.vocabulary, position)
        self.names = names

    def atom(self) -> None:
        start, token = self.position, self.next
        if derivative := self.derivative():
            self.emit(derivative, token, start)
        else:
            super().atom()

    def derivative(self) -> DerivativeName | None:
        """Take dL/dw or ∂L/∂w. If `dL` is a name, that is a division, except on the left."""
        start, token = self.position, self.next
        if (of := self._differential()) and self.take("/") and (by := self._differential()):
            is_left = not start and self.next.text == "="
            if is_left or token.text not in self.names.known:
                of = self.names.output if of in self.names.for_output else of
                for name in of, by:
                    if name not in self.names.known:
                        hint = name_hint(name, self.names.known)
                        raise token.error(f"the program has no {quoted(name)}{hint}")
                return DerivativeName(of, by)
        if token.text == "∂":
            raise token.error("write a derivative as ∂L/∂w, with one name above and one below")
        self.position = start
        return None

    def _differential(self) -> str:
        """The w of dw or ∂w."""
        if self.take("∂"):
            return self.advance().text if self.next.kind == "name" else ""
        return self.advance().text[1:] if self.next.text.startswith("d") else ""

    def is_call(self) -> bool:
        """Where `a` is a known quantity, a(1 - a) is a product. But a(z) still reads as a call."""
        name = self.next.text
        is_quantity = name in self.names.known and not self.vocabulary.has_function(name)
        return super().is_call() and (not is_quantity or self.ahead(4)[3:] == [")"])

    def stands_beside(self) -> bool:
        last, token = self.last, self.next
        if token.kind != "name" and token.text not in (*BRACKETS, "∂"):
            return False
        if last.kind == "raised":  # but W²a¹ names layers
            return token.spaced or token.kind != "name"
        return last.kind == "name" or token.text == "∂" or super().stands_beside()
