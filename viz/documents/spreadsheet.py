"""Predictions as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re

import numpy as np

from autograd.wording.text import visible
from nn.architecture import Array
from nn.schema import Schema
from nn.vector.losses import log_softmax


def predictions_csv(schema: Schema, outputs: Array) -> str:
    """One row for each sample. A class comes with the probability that the network gives it."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    predictions = schema.predictions(outputs)
    if schema.classes:
        names = {name: _inert(name) for name in schema.classes}
        chances = np.exp(log_softmax(outputs).max(axis=1))
        writer.writerow([_inert(schema.target), "probability"])
        writer.writerows((names[name], f"{p:.6g}") for name, p in zip(predictions, chances))
    else:
        writer.writerow([_inert(schema.target)])
        writer.writerows([float(x)] for x in predictions)
    return text.getvalue()


def _inert(cell: str) -> str:
    """A spreadsheet runs a cell that starts with = + - or @, unless an apostrophe comes first.

    Where it splits cells at semicolons, one can start after each of those too.
    """
    if re.fullmatch(r"[-+]?[0-9.]+", cell):
        return cell
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", visible(cell))
