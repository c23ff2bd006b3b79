"""Neural networks on two paths that check each other: Values, and NumPy by hand."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nn.scalar import convert
from nn.scalar.losses import loss
from nn.scalar.network import MLP, Layer, Module, Neuron
from nn.vector.network import VectorMLP

if TYPE_CHECKING:
    from nn.check.crosscheck import cross_check
    from nn.check.grading import check_backprop
    from nn.files import load, save
    from nn.training.loop import fit
    from nn.training.optimizers import SGD, Adam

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

_MODULES = {
    "Adam": "training.optimizers",
    "SGD": "training.optimizers",
    "check_backprop": "check.grading",
    "cross_check": "check.crosscheck",
    "fit": "training.loop",
    "load": "files",
    "save": "files",
}


def __getattr__(name: str) -> Any:
    """Load these on first use, so that `stepgrad step` does not wait for them."""
    if name not in _MODULES:
        raise AttributeError(f"module 'nn' has no attribute {name!r}")
    return getattr(import_module(f"nn.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
