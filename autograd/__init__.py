"""A scalar autograd engine that can explain itself.

Start with `value.py`, `ops.py` and `sweep.py`: together they are the whole engine.
"""

from autograd.check.report import Report
from autograd.check.verdict import assert_gradient, check_gradient
from autograd.derivative import grad
from autograd.ops import (
    Op,
    cos,
    dot,
    exp,
    log,
    maximum,
    minimum,
    relu,
    sigmoid,
    sin,
    softplus,
    sqrt,
    step,
    tanh,
)
from autograd.paths import why
from autograd.stepper import Stepper
from autograd.tracing import Edge, Step, Trace, trace
from autograd.value import Value

__all__ = [
    "Edge",
    "Op",
    "Report",
    "Step",
    "Stepper",
    "Trace",
    "Value",
    "assert_gradient",
    "check_gradient",
    "cos",
    "dot",
    "exp",
    "grad",
    "log",
    "maximum",
    "minimum",
    "relu",
    "sigmoid",
    "sin",
    "softplus",
    "sqrt",
    "step",
    "tanh",
    "trace",
    "why",
]
