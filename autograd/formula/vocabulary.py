"""What the names in one text stand for, and the code for a call of a function."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from autograd import ops
from autograd.formula import functions, operations
from autograd.formula.code import MOST_WORK, Code, PostfixStep, Tally, evaluate, names_in
from autograd.formula.functions import function_named
from autograd.formula.operations import Operand, Operation
from autograd.formula.shapes import shape_of
from autograd.formula.tokens import Token
from autograd.wording.text import counted, quoted

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}


class Definition(NamedTuple):
    """A function of the user's own: f(x, y) = x*y. Each call is written out in full."""

    parameters: list[str]
    code: Code


@dataclass
class Vocabulary:
    names: set[str]  # all that the text assigns or is given; these hide `e`, `pi` and `^T`
    seed: int = 0
    inputs: dict[str, Operand] = field(default_factory=dict)  # those that can give a size
    definitions: dict[str, Definition | str] = field(default_factory=dict)  # a str is an alias
    assigning: str = ""  # each name has random numbers of its own, whatever else is drawn
    sizes: set[str] = field(default_factory=set)  # the inputs that have given a size
    has_matrices: bool = False  # so far
    _draws: Counter[str] = field(default_factory=Counter)
    _written_out: int = 0

    def has_function(self, name: str) -> bool:
        return name in self.definitions or function_named(name) is not None

    def means_function(self, name: str) -> bool:
        """A name of the program, such as `sum`, hides a built-in function except before `(`."""
        return name in self.definitions or (name not in self.names and self.has_function(name))

    def require_function(self, name: Token) -> None:
        if not self.has_function(name.text):
            raise name.error(functions.not_a_function(name.text, name.text in self.names))

    def define(self, name: Token, parameters: list[str], code: Code) -> None:
        if len(set(parameters)) < len(parameters):
            raise name.error(f"the arguments of {name.text} need different names")
        *arguments, last = (step.action for step in code)
        op = last.op if isinstance(last, Operation) and arguments == parameters else None
        is_alias = op is not None and op.name in functions.OF_NUMBERS  # then f'(z) is known too
        self.definitions[name.text] = op.name if op and is_alias else Definition(parameters, code)

    def call(self, token: Token, arguments: list[Code], axis: int | None, primed: bool) -> Code:
        meaning = self.definitions.get(token.text) or function_named(token.text) or ""
        op = functions.OF_NUMBERS.get(meaning) if isinstance(meaning, str) else None
        if axis is not None and not (
            isinstance(meaning, str) and meaning in operations.ALONG_AN_AXIS
        ):
            raise token.error(f"{token.text} takes no axis")
        if primed and (op is None or operations.entrywise(op).arity != 1):
            raise token.error(f"write {token.text}' out: ' is for built-in functions of one number")
        if isinstance(meaning, Definition):
            return self._written(meaning, token, arguments)
        if meaning in functions.NEW_MATRICES:
            return [PostfixStep(self._new_matrix(meaning, token, arguments), token)]
        if op is None:
            operation = functions.OF_MATRICES.get(meaning) or operations.along(meaning, axis)
        else:
            operation = operations.slope(op) if primed else operations.entrywise(op)
        if op not in (ops.maximum, ops.minimum) or len(arguments) < 2:
            _check_count(token, operation.arity, arguments)
        code = [step for argument in arguments[: operation.arity] for step in argument]
        for argument in arguments[operation.arity :]:  # max(a, b, c) is max(max(a, b), c)
            code += [PostfixStep(operation, token), *argument]
        return [*code, PostfixStep(operation, token)]

    def _written(self, definition: Definition, token: Token, arguments: list[Code]) -> Code:
        _check_count(token, len(definition.parameters), arguments)
        given = dict(zip(definition.parameters, arguments))
        uses = Counter(step.action for step in definition.code)
        code: list[PostfixStep] = []
        for step in definition.code:
            part = given.get(step.action, [step]) if isinstance(step.action, str) else [step]
            self._written_out += len(part)
            if self._written_out > MOST_WORK:
                raise token.error(
                    f"written out, the calls have over {MOST_WORK:,} terms, the limit"
                )
            is_as_typed = step.action in given and uses[step.action] == 1
            code += part if is_as_typed else [each._replace(span=None) for each in part]
        return code

    def _new_matrix(self, name: str, token: Token, arguments: list[Code]) -> Operation:
        if len(arguments) > 2 or not (arguments or name == "random"):
            raise token.error(f"{token.text} takes 1 or 2 sizes, got {len(arguments)}")
        layout = tuple(map(self._size, arguments))
        if name == "eye" and len(layout) == 1:
            layout *= 2
        self._draws[self.assigning] += name == "random"
        key = f"{self.seed} {self.assigning} {self._draws[self.assigning]}"
        return operations.new_matrix(name, layout, key)

    def _size(self, code: Code) -> int:
        shapes = {}
        for name, token in names_in(code):
            if name not in self.inputs:
                raise token.error(f"a size is a number or an input, and {quoted(name)} is neither")
            self.sizes.add(name)
            shapes[name] = shape_of(self.inputs[name])
        Tally().shape(code, shapes)
        size = evaluate(code, self.inputs)
        if not (isinstance(size, float) and size >= 1 and size.is_integer()):
            raise code[0].token.error("a size is a whole number, from 1")
        return int(size)


def parameters_of(tokens: list[Token]) -> list[str]:
    """The x and y of a statement that starts with `f(x, y) =`."""
    if tokens[0].kind != "name" or tokens[1].text != "(":
        return []
    at = 2
    while tokens[at].kind == "name" and tokens[at + 1].text == ",":
        at += 2
    if tokens[at].kind != "name" or [token.text for token in tokens[at + 1 : at + 3]] != [")", "="]:
        return []
    return [token.text for token in tokens[2 : at + 1 : 2]]


def _check_count(token: Token, wanted: int, arguments: list[Code]) -> None:
    if len(arguments) != wanted:
        raise token.error(f"{token.text} takes {counted(wanted, 'argument')}, got {len(arguments)}")
