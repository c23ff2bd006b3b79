"""The tape: a graph's nodes by number, and the same as JSON for a page to replay."""

import math
from dataclasses import dataclass
from typing import Any

from autograd.handwritten import HandWritten
from autograd.op import Op
from autograd.sweep import forward_order
from autograd.tracing.tape.recipes import Instruction, Recipe, recipe_of
from autograd.value import Value, floats_of, inputs_of, op_of


@dataclass(frozen=True, slots=True, eq=False)
class Tape:
    """Nodes are numbered as a trace lists them: each after its inputs, and the root last."""

    nodes: list[Value]
    index: dict[Value, int]  # each node's number
    data: list[float]  # each node's result, as it was in the forward pass
    ops: list[Any]  # each node's op; None for a leaf
    inputs: list[tuple[int, ...]]

    def as_json(self) -> dict[str, Any]:
        """The tape for a page, which can replay it if `obstacle(..., in_page=True)` finds nothing.

        `nodes` has a number for a leaf, and `[recipe, input, ...]` for any other node.
        """
        kinds: dict[tuple[Op | HandWritten, int], int] = {}
        nodes = [
            [kinds.setdefault((op, len(inputs)), len(kinds)), *inputs]
            if op
            else number_as_json(data)
            for data, op, inputs in zip(self.data, self.ops, self.inputs)
        ]
        return {"nodes": nodes, "recipes": [recipe_as_json(op, arity) for op, arity in kinds]}


def tape_of(root: Value) -> Tape:
    tape = Tape([], {}, [], [], [])

    def add(node: Value, data: float, inputs: tuple[int, ...] = ()) -> int:
        tape.index[node] = len(tape.data)
        tape.nodes.append(node)
        tape.data.append(data)
        tape.ops.append(op_of(node))
        tape.inputs.append(inputs)
        return len(tape.data) - 1

    for node in forward_order(root):
        out, *operands = floats_of(node)
        inputs = [
            tape.index[source] if source in tape.index else add(source, operand)
            for source, operand in zip(inputs_of(node), operands)
        ]
        add(node, out, tuple(inputs))
    if not tape.index:
        add(root, root.data)
    return tape


def recipe_as_json(op: Op | HandWritten, arity: int) -> dict[str, Any]:
    """The name of the `op`, whether it is a `gate`, and its `instructions` and `partials`.

    `textbook` has the last two for the form that is shown, if that differs. An instruction is a
    number or `[op, slot, ...]`. An op that is written in Python has None as its name, and no more.
    """
    if isinstance(op, HandWritten) or not op.is_built_in:
        return {"op": None, "gate": op.gate}
    entry = {"op": op.name, "gate": op.gate, **_recipe(recipe_of(op, arity))}
    if op.textbook:
        entry["textbook"] = _recipe(recipe_of(op, arity, textbook=True))
    return entry


def _recipe(recipe: Recipe) -> dict[str, Any]:
    return {
        "instructions": list(map(_instruction, recipe.instructions)),
        "partials": list(recipe.partials),
    }


def _instruction(instruction: Instruction) -> Any:
    return (
        [instruction[0].name, *instruction[1]]
        if isinstance(instruction, tuple)
        else number_as_json(instruction)
    )


def number_as_json(x: float) -> float | str:
    """JSON has no inf or nan, so they go as JavaScript spells them."""
    if math.isfinite(x):
        return x
    return "NaN" if math.isnan(x) else "Infinity" if x > 0 else "-Infinity"
