"""The scalar path: networks and losses made of Values."""

from nn.scalar.network import ACTIVATIONS, MLP, Layer, Module, Network, Neuron

# Pickled models look for their classes under these names.
__all__ = ["ACTIVATIONS", "MLP", "Layer", "Module", "Network", "Neuron"]
