"""Growth with the size of the job, the time to start, and the time to draw."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import nn
from autograd import Value, trace
from benchmarks.timing import duration, heading, medians, row
from nn.data.dataset import read_dataset
from nn.data.experiment import Experiment

SIZES = 100_000, 1_000_000


def chain(nodes):
    w, y = Value(0.5), Value(1.0)
    for _ in range(nodes // 2):
        y = y * w + w
    return y


def graph_times(nodes):
    (build,) = medians(partial(chain, nodes), runs=3)
    root = chain(nodes)
    return build, *medians(root.backward, partial(trace, root), runs=3)


def table_times(rows, folder):
    X = np.random.default_rng(0).normal(size=(rows, 4))
    path = folder / "table.csv"
    cells = np.column_stack([X, X[:, 0] * X[:, 1] > 0])
    np.savetxt(path, cells, "%.5g", ",", header="a,b,c,d,y", comments="")
    data = read_dataset(path, "y")

    def train():
        Experiment(data, [16], "tanh", 0.2, 0).train(nn.Adam(0.01), 1, 32)

    return medians(partial(read_dataset, path, "y"), train, runs=3)


def command(*words):
    return partial(subprocess.run, [sys.executable, *words], check=True, capture_output=True)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        heading("Work", "100,000", "1,000,000", "Growth")
        small, large = ([*graph_times(n), *table_times(n, folder)] for n in SIZES)
        titles = [
            "Nodes built",
            "Nodes in backward",
            "Nodes traced",
            "Rows read",
            "Rows trained on",
        ]
        for title, a, b in zip(titles, small, large):
            row(title, duration(a), duration(b), f"{b / a:.1f}x")

        heading("Command", "Time", "Target")
        ours, numpy = medians(
            command("-m", "viz", "step", "y = sigmoid(w*x)", "w=2", "x=1"),
            command("-c", "import numpy"),
            runs=21,
        )
        row(
            "`stepgrad step` on a small formula",
            f"{duration(ours)}, {ours / numpy:.1f}x `import numpy`",
            "2x",
        )
        picture = "-o", str(folder / "graph.svg")
        for title, words, target in [
            ("`stepgrad draw --net 784,30,10`", ["--net", "784,30,10"], "5 s"),
            ("`stepgrad draw` on `x = x + w` 100 times", ["x = x + w;" * 100, "x=0", "w=1"], "2 s"),
        ]:
            (taken,) = medians(command("-m", "viz", "draw", *words, *picture), runs=3)
            row(title, duration(taken), target)


if __name__ == "__main__":
    main()
