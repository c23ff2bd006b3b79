"""What `--json` prints."""

import json
import math
from typing import Any

import numpy as np

from autograd import Trace
from autograd.algebra.terms import SCALAR
from autograd.tracing.textbook.book import Book, Matrix
from autograd.tracing.textbook.text import step_text
from autograd.wording.notation import TYPED


def as_json(content: Any) -> str:
    """JSON has no inf or nan, so they are written as the strings "inf", "-inf" and "nan"."""

    def strict(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: strict(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return list(map(strict, item))
        if isinstance(item, np.ndarray):
            return item.tolist() if np.isfinite(item).all() else strict(item.tolist())
        return str(item) if isinstance(item, float) and not math.isfinite(item) else item

    return json.dumps(strict(content))


def scalar_steps(trace: Trace) -> list[dict[str, Any]]:
    records = trace.records
    return [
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


def textbook_steps(book: Book) -> list[dict[str, Any]]:
    """A matrix is a list of rows, and a 1×1 is a number."""
    return [
        {
            "node": step.quantity.symbol.name,
            "definition": step.quantity.definition and TYPED.write(step.quantity.definition),
            "shape": list(step.quantity.symbol.shape),
            "value": plain(book.value(step.quantity)),
            "grad": plain(book.grad(step.quantity)),
            "edges": [
                {
                    "input": transfer.source.symbol.name,
                    "rule": transfer.rule and TYPED.write(book.without_deltas(transfer.rule)),
                    "contribution": plain(transfer.contribution),
                    "total": plain(transfer.total),
                }
                for transfer in step.transfers
            ],
            "text": step_text(book, step),
        }
        for step in book.steps
    ]


def plain(numbers: Matrix) -> Any:
    return numbers.item() if numbers.shape == SCALAR else numbers
