"""A trace as plain text and as JSON."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from autograd import Trace, Value
from autograd.tracing.steps import equation, explain
from autograd.wording.notation import Notation
from autograd.wording.text import natural, number, table


def forward_pass(trace: Trace, notation: Notation) -> str:
    named = [record for record in trace.records.values() if record.name]
    lines = {
        title: [
            f"  {equation(r, trace.records, notation)}" for r in named if bool(r.inputs) == inner
        ]
        for title, inner in (("inputs", False), ("forward pass", True))
    }
    return "\n\n".join("\n".join([title, *rows]) for title, rows in lines.items() if rows)


def gradients(trace: Trace, totals: Mapping[Value, float], notation: Notation) -> str:
    """Beside a name such as w²₁₃ stands the way to type it."""
    root = trace.records[trace.root]
    rows = [
        (
            notation.derivative(root.symbol, r.symbol),
            f"= {number(totals[node], 9)}",
            r.name * (notation.name(r.symbol) != r.name),
        )
        for node, r in sorted(trace.records.items(), key=lambda item: natural(item[1].name))
        if node in totals
    ]
    return table(rows)


def results(trace: Trace, notation: Notation) -> str:
    finished = {node: r.grad for node, r in trace.records.items() if r.kind == "input"}
    return "gradients\n" + (gradients(trace, finished, notation) or "  none: there are no inputs")


def whole_pass(trace: Trace, notation: Notation) -> Iterator[str]:
    yield forward_pass(trace, notation)
    for step in trace.steps:
        yield "\n" + str(explain(step, notation))
    yield "\n" + results(trace, notation)


def trace_as_json(trace: Trace, unused: list[str]) -> str:
    """`unused` names inputs that the output does not depend on."""
    records = trace.records
    steps = [
        {
            "node": step.name,
            "op": records[step.node].op_name,
            "value": records[step.node].data,
            "grad": step.grad,
            "edges": [
                {
                    "input": records[edge.input].name,
                    "local": edge.local,
                    "contribution": edge.contribution,
                    "total": edge.total,
                }
                for edge in step.edges
            ],
            "text": str(step),
        }
        for step in trace.steps
    ]
    grads = trace.grads | dict.fromkeys(unused, 0.0)
    return as_json({"value": trace.value, "grads": grads, "steps": steps})


def as_json(content: dict[str, Any]) -> str:
    """JSON has no inf or nan, so they are written as the strings "inf", "-inf" and "nan"."""

    def strict(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: strict(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return list(map(strict, item))
        return str(item) if isinstance(item, float) and not math.isfinite(item) else item

    return json.dumps(strict(content))
