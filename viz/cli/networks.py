"""The graphs behind --net and --model."""

from collections.abc import Sequence

import numpy as np

import nn
from autograd import Value
from autograd.formula.program import parse_setting
from autograd.wording.text import quoted, suggestion
from nn.architecture import checked_sizes, count_parameters
from nn.data.dataset import read_sample
from nn.schema import Schema
from nn.vector.losses import LOSSES

MOST_PRODUCTS = 500_000  # parameters times samples


def seeded(
    settings: Sequence[str],
    net: list[int],
    activation: str,
    loss: str,
    x: list[float] | None,
    y: list[float] | None,
    batch_size: int,
    seed: int,
    expand: bool,
) -> Value:
    if len(net) < 2:
        raise ValueError("--net needs the input's size and at least one layer's, as in --net 2,1")
    _check_size(checked_sizes(net[0], net[1:], MOST_PRODUCTS), batch_size)
    for flag, given, size in ("--input", x, net[0]), ("--target", y, net[-1]):
        if given and batch_size > 1:
            raise ValueError(f"{flag} gives one sample, so it does not go with --batch-size")
        if given and len(given) != size:
            raise ValueError(f"{flag} needs {size} numbers for this network, got {len(given)}")
    output = "linear" if LOSSES[loss].takes_logits else activation
    model = nn.MLP(net[0], net[1:], activation, output, seed, fused=not expand)
    generator = np.random.default_rng([seed, 1])  # not the stream that drew the weights
    X = generator.uniform(-1, 1, (batch_size, net[0])).round(2)
    Y = generator.integers(net[-1], size=(batch_size, 1)) == np.arange(net[-1])
    return nn.loss(_with_settings(model, settings), x or X, y or Y, loss)


def trained(
    settings: Sequence[str],
    model: str,
    data: str | None,
    row: int,
    decimal_comma: bool,
    expand: bool,
) -> Value:
    if data is None:
        raise ValueError("--model needs --data, the table to take a sample from")
    net, schema = load_with_schema(model)
    _check_size(net.sizes, 1)
    x, y = read_sample(data, schema, row, decimal_comma=decimal_comma)
    return nn.loss(_with_settings(net.to_scalar(fused=not expand), settings), [x], [y], schema.loss)


def load_with_schema(path: str) -> tuple[nn.VectorMLP, Schema]:
    net = nn.load(path)
    if net.schema is None:
        raise ValueError(f"{path} names no columns, because it was not made by `stepgrad train`")
    return net, net.schema


def _check_size(sizes: list[int], samples: int) -> None:
    if (products := count_parameters(sizes) * samples) > MOST_PRODUCTS:
        raise ValueError(
            f"parameters times samples is {products:,}, and the limit is {MOST_PRODUCTS:,}"
        )


def _with_settings(model: nn.MLP, settings: Sequence[str]) -> nn.MLP:
    parameters = {parameter.label: parameter for parameter in model.parameters()}
    for name, number in map(parse_setting, settings):
        if name not in parameters:
            raise ValueError(
                f"the network has no parameter {quoted(name)}{suggestion(name, parameters)}"
            )
        parameters[name].data = number
    return model
