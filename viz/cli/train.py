"""`stepgrad train`: from a table to a scored model."""

import sys
from collections.abc import Sequence
from typing import Any

import click

import nn
from autograd.wording.text import counted, listed, number, quoted, table
from nn.data.dataset import read_dataset
from nn.data.experiment import Experiment
from viz.cli import options
from viz.output import check_outputs, checked_format
from viz.plots import FORMATS, plot_training
from viz.terminal.for_programs import as_json
from viz.terminal.progress import Progress
from viz.terminal.streams import tell, wrote


@click.command()
@click.argument("data")
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option(
    "--hidden",
    type=options.NumberList(int),
    default="16",
    metavar="16,8",
    help="The hidden layers' sizes.",
)
@click.option(
    "--activation",
    type=options.Activations(),
    default="relu",
    help="Of the hidden layers; or one for each, as in relu,tanh.",
)
@click.option(
    "--task",
    type=click.Choice(["classification", "regression"]),
    help="By default, told from the target.",
)
@click.option(
    "--ignore", multiple=True, metavar="COLUMN", help="Leave a column out. May be repeated."
)
@options.decimal_comma
@click.option("--skip-incomplete", is_flag=True, help="Skip the rows that have a missing value.")
@click.option(
    "--test-fraction",
    type=click.FloatRange(0, 0.9),
    default=0.2,
    metavar="X",
    help="The share of rows to hold out.",
)
@click.option(
    "--optimizer", type=click.Choice(["adam", "sgd"]), default="adam", help="sgd has momentum 0.9."
)
@click.option("--lr", default=0.01, metavar="X", help="The learning rate.")
@click.option(
    "--epochs",
    type=click.IntRange(1),
    metavar="N",
    help="By default 100; more for a tiny table and fewer for a huge one.",
)
@click.option(
    "--batch-size", type=click.IntRange(1), default=32, metavar="N", help="Rows in each step."
)
@options.seed
@click.option("--json", "wants_json", is_flag=True, help="Print the scores for programs.")
@click.option(
    "--plot",
    metavar="FILE",
    help="Save the loss curve and, for two features, the decision boundary.",
)
@click.option("-o", "--output", metavar="FILE", help="Save the model, as safetensors.")
def train(data: str, wants_json: bool, plot: str | None, output: str | None, **given: Any) -> None:
    """Train a network on a CSV table, and score it on held-out rows."""
    check_outputs([plot, output], [data])
    if plot:
        checked_format(plot, FORMATS)
    lr, batch_size = given["lr"], given["batch_size"]
    optimizer = nn.Adam(lr) if given["optimizer"] == "adam" else nn.SGD(lr, momentum=0.9)
    dataset = read_dataset(
        data,
        given["target"],
        task=given["task"],
        ignore=given["ignore"],
        decimal_comma=given["decimal_comma"],
        skip_incomplete=given["skip_incomplete"],
    )
    run = Experiment(
        dataset, given["hidden"], given["activation"], given["test_fraction"], given["seed"]
    )
    task = "classification" if dataset.classes else "regression"
    tell(
        f"{task}, with a {_dashed(run.net.sizes)} network: "
        f"{counted(len(run.train_rows), 'row')} to train on, {len(run.test_rows):,} held out"
    )
    if dataset.classes:
        tell(f"the classes are {listed(map(quoted, dataset.classes), 12)}")
    if not (agreement := run.cross_check()):
        tell(str(agreement))
        sys.exit(1)
    cut = "" if agreement.is_whole else f", in a {_dashed(agreement.sizes)} part of the network"
    tell(f"the scalar and NumPy paths agree on the first rows{cut}, to {agreement.max_error:.0e}")

    epochs = given["epochs"] or run.default_epochs(batch_size)
    with Progress("epoch") as progress:
        history = run.train(optimizer, epochs, batch_size, None if wants_json else progress)
    if output:
        nn.save(run.net, output)
        wrote(output)
    if plot:
        plot_training(plot, history, run.net, dataset.X, dataset.y)
        wrote(plot)

    scores = {"train": run.scores(run.train_rows), "test": run.scores(run.test_rows)}
    if wants_json:
        flat = {f"{part}_{name}": x for part in scores for name, x in scores[part].items()}
        rows = {"train_rows": len(run.train_rows), "test_rows": len(run.test_rows)}
        about = {"task": task, "features": dataset.features, "classes": dataset.classes}
        print(as_json(about | rows | {"epochs": len(history)} | flat))
    else:
        cells = [
            [part, *("-" if x is None else number(x) for x in s.values())]
            for part, s in scores.items()
        ]
        print(table([["rows", *scores["train"]], *cells], indent=""))
    if len(history) < epochs:
        sys.exit(130)  # Ctrl-C


def _dashed(sizes: Sequence[int]) -> str:
    return "-".join(map(str, sizes))
