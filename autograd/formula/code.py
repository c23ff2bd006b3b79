"""A formula as postfix code, and the two ways to run it: on shapes, and on quantities.

Both are loops over a stack, so a formula may have any number of terms.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from autograd.algebra.terms import SCALAR, Shape
from autograd.arrays import as_array
from autograd.formula.operations import PRODUCT, SIDE_BY_SIDE, Operand, Operation, is_matrix
from autograd.formula.shapes import Misfit, fit_as_product
from autograd.formula.tokens import FormulaError, Token
from autograd.value import Value

MOST_WORK = 1_000_000  # entries that are made, and products within matrix products


class PostfixStep(NamedTuple):
    """Push a number, push a name's value, or apply an operation to the top of the stack."""

    action: float | str | Operation
    token: Token
    span: slice | None = None  # the statement's tokens that this is the value of


Code = Sequence[PostfixStep]


class Statement(NamedTuple):
    name: str | None
    code: Code
    start: Token
    shape: Shape


class ShapeError(FormulaError):
    """Formula text that can be read, but whose shapes do not fit."""


class SizeError(FormulaError):
    """Formula text that would take too much work."""


def names_in(code: Code) -> Iterator[tuple[str, Token]]:
    return ((action, token) for action, token, _ in code if isinstance(action, str))


def operands_of(code: Code) -> tuple[list[int], list[list[int]]]:
    """For each step: where the part that it ends starts, and where its operands end."""
    starts: list[int] = []
    operands: list[list[int]] = []
    stack: list[int] = []
    for at, (action, _, _) in enumerate(code):
        first = len(stack) - (action.arity if isinstance(action, Operation) else 0)
        operands.append(stack[first:])
        starts.append(starts[stack[first]] if stack[first:] else at)
        stack[first:] = [at]
    return starts, operands


@dataclass
class Tally:
    """Finds shapes, and counts the work of computing them, before any memory is taken."""

    work: int = 0

    def shape(self, code: Code, shapes: Mapping[str, Shape]) -> Shape:
        stack: list[Shape] = []
        for action, token, _ in code:
            if not isinstance(action, Operation):
                stack.append(shapes[action] if isinstance(action, str) else SCALAR)
                continue
            operands = _popped(stack, action.arity)
            try:
                stack.append(action.shape(*operands))
            except Misfit as misfit:
                raise token.error(str(misfit), ShapeError) from None
            self.work += _work(action, operands, stack[-1])
            if self.work > MOST_WORK:
                raise token.error(
                    f"this is too large: it brings the entries and products to {self.work:,}, "
                    f"and the limit is {MOST_WORK:,}",
                    SizeError,
                )
        return stack.pop()


def evaluate(code: Code, scope: Mapping[str, Operand]) -> Operand:
    """The value of code whose shapes are known to fit."""
    stack: list[Operand] = []
    with np.errstate(all="ignore"):  # an inf is a result, as it is among numbers
        for action, token, _ in code:
            if not isinstance(action, Operation):
                stack.append(scope[action] if isinstance(action, str) else action)
                continue
            operands = _popped(stack, action.arity)
            if np.ndarray in map(type, operands) and any(isinstance(x, Value) for x in operands):
                # so that w*[1, 2] has an Origin
                operands = [as_array(x) if is_matrix(x) else x for x in operands]
            try:
                stack.append(as_quantity(action.compute(*operands)))
            except (ArithmeticError, ValueError) as error:
                raise token.error(str(error)) from None
    return stack.pop()


def as_quantity(x: Any) -> Operand:
    """A 1×1 matrix is a number."""
    if type(x) is float:
        return x
    if is_matrix(x) and x.size == 1:
        x = x.flat[0]
    return float(x) if isinstance(x, np.floating) else x


def _popped(stack: list[Any], count: int) -> list[Any]:
    top = slice(len(stack) - count, None)
    operands, stack[top] = stack[top], []
    return operands


def _work(operation: Operation, operands: Sequence[Shape], result: Shape) -> int:
    is_product = operation.name in (PRODUCT.name, SIDE_BY_SIDE.name)
    if is_product and SCALAR not in operands and fit_as_product(*operands):
        return math.prod(result) * (operands[0][1] + 1)
    return max(map(math.prod, [result, *operands]))
