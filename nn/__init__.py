"""Neural networks on two paths that check each other: Values, and NumPy by hand."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nn.check.crosscheck import cross_check
from nn.files import load, save
from nn.scalar import convert
from nn.scalar.losses import loss
from nn.scalar.network import MLP, Layer, Module, Neuron
from nn.training.loop import fit
from nn.training.optimizers import SGD, Adam
from nn.vector.network import VectorMLP

if TYPE_CHECKING:
    from nn.check.grading import check_backprop

# The NumPy path may not import the engine, so its way to the scalar path is joined on here.
VectorMLP.to_scalar = convert.to_scalar

__all__ = [
    "MLP",
    "SGD",
    "Adam",
    "Layer",
    "Module",
    "Neuron",
    "VectorMLP",
    "check_backprop",
    "cross_check",
    "fit",
    "load",
    "loss",
    "save",
]


def __getattr__(name: str) -> Any:
    """Load the checker on first use: it is large, and training does not need it."""
    if name != "check_backprop":
        raise AttributeError(f"module 'nn' has no attribute {name!r}")
    return import_module("nn.check.grading").check_backprop


def __dir__() -> list[str]:
    return __all__
