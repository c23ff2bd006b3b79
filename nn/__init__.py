"""Neural networks on two paths that check each other: Values, and NumPy by hand."""

from nn.crosscheck import cross_check
from nn.files import load, save
from nn.grading import check_backprop
from nn.losses import loss
from nn.optimizers import SGD, Adam
from nn.scalar import MLP, Layer, Module, Neuron
from nn.training import fit
from nn.vector.network import VectorMLP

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
