"""The true gradient at one point: from the engine, with finite differences as a witness."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from autograd import ops
from autograd.check.calls import Function, Point, as_values, call, one_number
from autograd.check.report import Array, Cause, entry_name
from autograd.check.truth.differences import EPS, Along, Slope, noise_level, slope
from autograd.check.truth.rounding import rounding_bound
from autograd.derivative import derivatives_as_values
from autograd.sweep import chain_rule, forward_order
from autograd.value import Constant, Value, floats_of, op_of
from autograd.wording.text import visible

MOST_ENTRIES_WITHOUT_ENGINE = 5_000


@dataclass(frozen=True)
class Graph:
    """f, run on Values."""

    root: Value
    order: list[Value]
    leaves: Point

    def arranged(self, adjoints: dict[Value, Any], name: str) -> Array:
        leaves = self.leaves[name]
        return np.array([adjoints.get(leaf, 0.0) for leaf in leaves.flat]).reshape(leaves.shape)

    @cached_property
    def adjoints(self) -> dict[Value, float]:
        return chain_rule(self.root, self.order)

    @cached_property
    def adjoints_as_values(self) -> dict[Value, Any]:
        return chain_rule(self.root, self.order, derivatives_as_values)

    def rounding(self, name: str) -> Array:
        """The engine rounds too. Its backward pass, run on Values, shows by how much."""
        try:
            as_graph = self.adjoints_as_values
        except (ArithmeticError, TypeError, ValueError):  # a rule that only takes floats
            return 1e3 * EPS * np.abs(self.arranged(self.adjoints, name))
        return rounding_bound(self.arranged(as_graph, name))

    def relu_states(self) -> set[bool]:
        return {node.data > 0 for node in self.order if op_of(node) is ops.relu}

    def kinked_op(self) -> str | None:
        for node in self.order:
            op, operands = op_of(node), floats_of(node)[1:]
            if op in (ops.relu, ops.step, ops.absolute) and operands == (0,):
                return f"{op.name} at 0"
            if op in (ops.maximum, ops.minimum) and operands[0] == operands[1]:
                return f"a tie in {op.name}"
        return None


@dataclass(eq=False)
class Reference:
    point: Point
    value: float
    graph: Graph | None = None
    refusal: str = ""  # why the engine is not used
    gradients: Point = field(default_factory=dict)
    errors: Point = field(default_factory=dict)  # of finite differences, where they judge alone
    doubts: dict[str, Cause] = field(default_factory=dict)  # why an input cannot be judged here


def reference(
    f: Function, evaluate: Callable[[Point], float], point: Point, names: Sequence[str]
) -> Reference:
    value = evaluate(point)
    entries = sum(point[name].size for name in names)

    def measured(found: Reference) -> Reference:
        for name in names:
            probe, graph = _Probe(evaluate, point, name, value), found.graph
            if doubt := _by_engine(found, graph, probe) if graph else _by_differences(found, probe):
                found.doubts[name] = doubt
        return found

    try:
        graph = _run_on_values(f, point, value)
    except Exception as error:
        cause = visible(str(error).partition("\n")[0].partition(", because")[0])
        refusal = f"f cannot take Values ({cause})"
        if entries > MOST_ENTRIES_WITHOUT_ENGINE:
            raise ValueError(
                f"{refusal}, and finite differences alone are limited to "
                f"{MOST_ENTRIES_WITHOUT_ENGINE:,} entries, not {entries:,}: use smaller arrays"
            ) from None
        return measured(Reference(point, value, refusal=refusal))
    found = measured(Reference(point, value, graph))
    disagree = any(doubt.kind == "disagreement" for doubt in found.doubts.values())
    if disagree and (op := graph.kinked_op()) and entries <= MOST_ENTRIES_WITHOUT_ENGINE:
        # The kinks cancel, as in relu(z) + log(1 + exp(-abs(z))), which the engine cannot know.
        return measured(Reference(point, value, refusal=f"f is smooth, but meets {op} on the way"))
    return found


def _run_on_values(f: Function, point: Point, value: float) -> Graph:
    leaves = as_values(point)
    result = one_number(call(f, leaves))
    root = result if isinstance(result, Value) else Constant(result)
    if not math.isclose(root.data, value, rel_tol=1e-9) and not (
        abs(root.data - value) <= 100 * rounding_bound(root)
    ):
        raise ValueError("it gives another result on Values than on floats")
    return Graph(root, forward_order(root), leaves)


class _Probe:
    """Finite differences in one input. Each entry's steps are scaled to its size."""

    def __init__(
        self, evaluate: Callable[[Point], float], point: Point, name: str, centre: float
    ) -> None:
        self.evaluate, self.point, self.name, self.centre = evaluate, point, name, centre
        self.x = point[name]
        self.scales = np.where(np.abs(self.x) < 1e-290, 1.0, np.abs(self.x))
        generator = np.random.default_rng(0)
        self.directions = [
            self.scales
            * generator.uniform(0.5, 1, self.x.shape)
            * generator.choice([-1, 1], self.x.shape)
            for _ in range(min(3, self.x.size))
        ]
        self.noise = noise_level(self.along(self.directions[0]))

    def along(self, direction: Array) -> Along:
        return lambda t: self.evaluate(self.point | {self.name: np.asarray(self.x + t * direction)})

    def slope(self, direction: Array, reach: float = 1.0) -> Slope:
        return slope(self.along(direction), self.centre, self.noise, reach)

    def only(self, direction: Array, start: int, stop: int) -> Array:
        part = np.zeros(self.x.shape)
        part.flat[start:stop] = np.asarray(direction).flat[start:stop]
        return part

    def kink(self, direction: Array, op: str | None = None) -> Cause:
        """Halve the direction until one entry is left that meets the kink."""
        start, stop = 0, self.x.size
        while stop - start > 1:
            middle = (start + stop) // 2
            in_first_half = self.slope(self.only(direction, start, middle)).kink
            start, stop = (start, middle) if in_first_half else (middle, stop)
        where = f"{entry_name(self.name, self.x.shape, start)} = {self.x.flat[start]:g}"
        return Cause(
            "kink",
            f"f has a kink or a jump{f' ({op})' if op else ''} at {where}, "
            "so there is no derivative to compare with. Check at another point.",
        )


def _by_engine(found: Reference, graph: Graph, probe: _Probe) -> Cause | None:
    """A few random directions test every entry at once, whatever the size of the input."""
    gradient = found.gradients[probe.name] = graph.arranged(graph.adjoints, probe.name)
    if not np.isfinite(gradient).all():
        return Cause("infinite", "f has no finite derivative here. Check at another point.")
    for direction in probe.directions:
        witness, terms = probe.slope(direction), gradient * direction
        if witness.kink:
            return probe.kink(direction, graph.kinked_op())
        gap = abs(witness.value - terms.sum()) - 1e-6 * np.abs(terms).sum() - 20 * witness.error
        if gap > 0 and gap > 20 * np.sum(graph.rounding(probe.name) * np.abs(direction)):
            return Cause(
                "disagreement",
                "The engine and finite differences disagree about f itself. Does f branch just "
                "here, read .data, use an Op with a wrong rule, or change between calls?",
            )
    return None


def _by_differences(found: Reference, probe: _Probe) -> Cause | None:
    gradient = found.gradients[probe.name] = np.zeros(probe.x.shape)
    errors = found.errors[probe.name] = np.zeros(probe.x.shape)
    for i, scale in enumerate(probe.scales.ravel().tolist()):
        direction = probe.only(probe.scales, i, i + 1)
        measured = probe.slope(direction, reach=max(1, 1 / scale))
        if measured.kink:
            return probe.kink(direction)
        if math.isnan(measured.value):
            return Cause("noise", "f is too noisy here, or too near the edge of its domain.")
        gradient.flat[i], errors.flat[i] = measured.value / scale, measured.error / scale
    return None
