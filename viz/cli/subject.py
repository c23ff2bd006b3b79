"""The graph that a command works on: formula text, a seeded network, or a trained one."""

import functools
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

from autograd import Trace, Value, trace
from autograd.formula.program import Program, parse
from autograd.formula.tokens import MOST_CHARACTERS
from autograd.wording.text import decoded
from viz.cli import options

PROGRAM_HELP = """\
PROGRAM is a file, - for standard input, or the text itself, such as
"z = w*x + b; L = (sigmoid(z) - y)^2". The last line is the output, and NAME=VALUE sets an input."""

_NETWORK_OPTIONS = [
    click.option(
        "--net",
        type=options.Numbers(int),
        metavar="4,3,3,2",
        help="In place of PROGRAM, a seeded network of these sizes.",
    ),
    click.option(
        "--activation",
        type=click.Choice(options.ACTIVATIONS),
        default="sigmoid",
        help="With --net: of every layer.",
    ),
    click.option(
        "--loss", type=click.Choice(options.LOSSES), default="half_sse", help="With --net."
    ),
    click.option(
        "--input",
        "x",
        type=options.Numbers(float),
        metavar="X1,X2",
        help="With --net: the sample's inputs.",
    ),
    click.option(
        "--target",
        "y",
        type=options.Numbers(float),
        metavar="T1,T2",
        help="With --net: the sample's targets.",
    ),
    click.option(
        "--batch-size",
        type=click.IntRange(1),
        default=1,
        metavar="N",
        help="With --net: how many seeded samples.",
    ),
    options.seed,
    click.option("--model", metavar="FILE", help="In place of PROGRAM, a trained network."),
    click.option("--data", metavar="FILE", help="With --model: the table to take a sample from."),
    click.option(
        "--row",
        type=int,
        default=1,
        metavar="N",
        help="With --model: the row, from 1 below the header.",
    ),
    options.decimal_comma,
    click.option("--expand", is_flag=True, help="Build each neuron from single * and + nodes."),
]
_OF_NET = ["net", "activation", "loss", "x", "y", "batch_size", "seed", "expand"]
_OF_MODEL = ["model", "data", "row", "decimal_comma", "expand"]


class Subject(NamedTuple):
    trace: Trace
    unused: list[str]  # inputs that the output does not depend on


def takes_subject(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the arguments that choose a graph, and call it with that graph."""

    @functools.wraps(command)
    def with_subject(words: Sequence[str], **given: Any) -> None:
        network = {name: given.pop(name) for name in dict.fromkeys(_OF_NET + _OF_MODEL)}
        command(_subject(words, network), **given)

    for option in reversed(_NETWORK_OPTIONS):
        with_subject = option(with_subject)
    return click.argument("words", nargs=-1, metavar="PROGRAM [NAME=VALUE]...")(with_subject)


def read_program(words: Sequence[str]) -> Program:
    if not words:
        raise click.UsageError('give a program, such as "y = x^2" x=3')
    text, *settings = words
    most = 4 * MOST_CHARACTERS + 4  # bytes enough to pass the limit, in any script
    if text == "-":
        text = decoded(sys.stdin.buffer.read(most), "standard input")
    elif os.path.exists(text) and not os.path.isdir(text):
        with open(text, "rb") as file:
            text = decoded(file.read(most), text)
    elif re.fullmatch(r"[^=()*+^;\n]*[^\W\d][^=()*+^;\n]*\.[A-Za-z]\w*", text[:500]):
        raise FileNotFoundError(f"there is no file {text}")
    return parse(text.removeprefix(" "), settings)


def _subject(words: Sequence[str], network: dict[str, Any]) -> Subject:
    allowed = _OF_NET if network["net"] else _OF_MODEL if network["model"] else []
    context = click.get_current_context()
    for option in context.command.params:
        stray = option.name in network and option.name not in allowed
        if stray and context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE:
            owner = "--net" if option.name in _OF_NET else "--model"
            clash = option.opts[0] == owner
            raise click.UsageError(
                "give --net or --model, not both"
                if clash
                else f"{option.opts[0]} goes with {owner}"
            )
    inputs: dict[str, Value] = {}
    if allowed:
        from viz.cli import networks  # only now, so that a formula does not wait for nn

        build: Callable[..., Value] = networks.seeded if network["net"] else networks.trained
        root = build(words, **{name: network[name] for name in allowed})
    else:
        root, inputs = read_program(words).graph()
    recorded = trace(root)
    return Subject(recorded, [name for name, x in inputs.items() if x not in recorded.records])
