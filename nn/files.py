"""Model files: safetensors, laid out as a `torch.nn.Sequential` would save them.

Linear layers and activations alternate there, so the tensors are `0.weight`, `0.bias`,
`2.weight` and so on. The rest is metadata; docs/networks.md gives the format.
"""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from autograd.wording.text import quoted
from nn.architecture import Array
from nn.atomic import PathLike, write_atomically
from nn.scalar.network import Network
from nn.schema import Schema
from nn.vector.network import VectorMLP

FORMAT_VERSION = 1


def save(model: Network | VectorMLP, path: PathLike) -> None:
    """Write a network of either path, with its column names and scaling if it has any."""
    net = model.to_vector()
    tensors: dict[str, Array] = {}
    for layer, (weight, bias) in enumerate(zip(net.weights, net.biases)):
        tensors |= {f"{2 * layer}.weight": weight, f"{2 * layer}.bias": bias}
    metadata = {
        "stepgrad_format": str(FORMAT_VERSION),
        "activations": json.dumps(net.activations),
        "schema": json.dumps(net.schema and asdict(net.schema)),
    }
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def load(path: PathLike) -> VectorMLP:
    """Read a model file. `.to_scalar()` gives the network as Values."""
    if not Path(path).is_file():
        raise FileNotFoundError(f"there is no model file {path}")
    try:
        with safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
            _check_version(metadata.get("stepgrad_format"))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return _network(tensors, metadata)
    except SafetensorError as error:
        raise ValueError(f"{path} is cut short, or is not a safetensors file: {error}") from None
    except KeyError as error:
        raise ValueError(f"cannot load {path}: {error} is missing") from None
    except (RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"cannot load {path}: {error}") from None


def _check_version(version: str | None) -> None:
    if version is None:
        raise ValueError("it is a safetensors file, but stepgrad did not write it")
    if version != str(FORMAT_VERSION):
        raise ValueError(
            f"its format version is {quoted(version)}, and this stepgrad reads {FORMAT_VERSION}: "
            "install a newer stepgrad"
        )


def _network(tensors: dict[str, Array], metadata: dict[str, str]) -> VectorMLP:
    activations, fields = json.loads(metadata["activations"]), json.loads(metadata["schema"])
    if not isinstance(activations, list) or not activations:
        raise ValueError("its activations are not a list of names")
    if len(tensors) != 2 * len(activations):
        raise ValueError(f"it has {len(tensors)} tensors for {len(activations)} layers")
    net = VectorMLP.from_arrays(
        [tensors[f"{2 * layer}.weight"] for layer in range(len(activations))],
        [tensors[f"{2 * layer}.bias"] for layer in range(len(activations))],
        activations,
        dtype=np.result_type(*{tensor.dtype for tensor in tensors.values()}),
        schema=Schema(**fields) if fields else None,
    )
    if net.schema and net.schema.sizes != (net.sizes[0], net.sizes[-1]):
        raise ValueError("its column and class names do not fit its layers")
    return net
