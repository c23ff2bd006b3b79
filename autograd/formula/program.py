"""A program: its inputs, its assignments, and the graph that running them makes."""

import math
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from autograd import ops
from autograd.formula.parser import FUNCTIONS, Instruction, Statement, arity, parse_statement
from autograd.formula.tokens import FormulaError, statements
from autograd.op import Op
from autograd.value import Constant, Value
from autograd.wording.text import quoted, suggestion

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}

Scope = dict[str, Value | float]


@dataclass(frozen=True)
class Program:
    inputs: dict[str, float]
    body: list[Statement]  # what is computed; the last one is the output

    def run(
        self, inputs: Mapping[str, Value | float], nudges: Mapping[str, Value | float] | None = None
    ) -> tuple[Value | float, Scope]:
        """The output, and every name's last value.

        A nudge is added to a computed name, so the output's derivative with respect to the
        nudge is its derivative with respect to that name.
        """
        scope: Scope = {**CONSTANTS, **inputs}
        last = {statement.name: statement for statement in self.body}
        for statement in self.body:
            result, name = evaluate(statement, scope), statement.name
            if name is None:
                continue
            if isinstance(result, Value):
                if len(statement.code) == 1:  # y = x: y needs a node of its own to carry its name
                    result = ops.linear(result)
                result.label = name
            if nudges and name in nudges and last[name] is statement:
                result = result + nudges[name]
                if isinstance(result, Value):
                    result.label = name
            scope[name] = result
        return result, scope

    def graph(self) -> tuple[Value, dict[str, Value]]:
        """The output and the inputs, as Values."""
        inputs = {name: Value(number, label=name) for name, number in self.inputs.items()}
        output, _ = self.run(inputs)
        return output if isinstance(output, Value) else Constant(output), inputs


def parse(text: str, settings: Iterable[str] = ()) -> Program:
    """Read a program. Each setting is `name=value`, and sets or overrides an input."""
    given = dict(map(parse_setting, settings))
    lines = [parse_statement(tokens) for tokens in statements(text)]
    if not lines:
        raise FormulaError("the program is empty: write something like y = w*x + b")
    assigned = {line.name for line in lines} | set(given)
    constants: Scope = {name: x for name, x in CONSTANTS.items() if name not in assigned}
    inputs: dict[str, float] = {}
    known = set(given)
    used: set[str] = set()
    body: list[Statement] = []
    for line in lines:
        names = [(n, token) for n, token in line.code if isinstance(n, str) and n not in constants]
        for name, token in names:
            if name not in known:
                raise token.error(_no_value(name, known, assigned))
            used.add(name)
        if line.name is None:
            _check_bare(line, lines, body, used)
            body.append(line)
            continue
        if names:
            if line.name in given and line.name not in used and line.name not in inputs:
                raise line.start.error(f"{quoted(line.name)} is computed here, so it cannot be set")
            body.append(line)
        elif line.name in inputs or (line.name in known and line.name not in given):
            raise line.start.error(f"{quoted(line.name)} already has a value: give this a new name")
        else:
            inputs[line.name] = float(evaluate(line, constants))
            if line is lines[-1]:
                body.append(Statement(None, [Instruction(line.name, line.start)], line.start))
        known.add(line.name)
    for name in given:
        if name not in used and name not in inputs:
            advice = suggestion(name, used | set(inputs))
            raise FormulaError(f"{quoted(name)} is set, but the program does not use it{advice}")
    return Program(inputs | given, body)


def evaluate(statement: Statement, scope: Mapping[str, Value | float]) -> Value | float:
    stack: list[Any] = []
    for action, token in statement.code:
        if isinstance(action, Op):
            operands = slice(-arity(action), None)
            try:
                stack[operands] = [action(*stack[operands])]
            except (ArithmeticError, ValueError) as error:
                raise token.error(str(error)) from None
        elif not isinstance(action, str):
            stack.append(action)
        elif action in scope:
            stack.append(scope[action])
        else:
            raise token.error(_no_value(action, scope, ()))
    result: Value | float = stack.pop()
    return result


def parse_setting(text: str) -> tuple[str, float]:
    try:
        lines = [parse_statement(tokens) for tokens in statements(text)]
        if len(lines) == 1 and lines[0].name:
            return lines[0].name, float(evaluate(lines[0], CONSTANTS))
    except FormulaError as error:
        raise FormulaError(f"in the setting {quoted(text)}, {error}") from None
    raise FormulaError(f"expected name=value, got {quoted(text)}; put the program in quotes")


def _no_value(name: str, known: Iterable[str], assigned: Container[str | None]) -> str:
    if name in assigned:
        return f"{quoted(name)} is used before it has a value"
    if name.lower() in FUNCTIONS:
        return f"{name} is a function: write {name}(...)"
    return (
        f"{quoted(name)} has no value (set it with {name[:40]}=1){suggestion(name, sorted(known))}"
    )


def _check_bare(
    line: Statement, lines: list[Statement], body: list[Statement], used: set[str]
) -> None:
    """Only the output may go without a name, and it must not be the tail of the line above."""
    start = line.start
    if (
        start.text in "+-"
        and body
        and body[-1].start.line < start.line
        and body[-1].name not in used
    ):
        raise start.error("a formula cannot run on to a new line: join it to the line above")
    if line is not lines[-1]:
        raise start.error("this result has no name: write name = ...")
