"""Training on a table from start to end: split, scale, cross-check, fit, score."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from nn.architecture import Array
from nn.check.crosscheck import CrossCheck, cross_check
from nn.data.dataset import Dataset
from nn.training.loop import fit
from nn.training.optimizers import SGD, Adam
from nn.vector.batch import as_batch
from nn.vector.losses import LOSSES
from nn.vector.network import VectorMLP

CHECKED_ROWS = 3
USUAL_EPOCHS, FEWEST_STEPS, MOST_STEPS = 100, 400, 50_000


class Experiment:
    def __init__(
        self,
        data: Dataset,
        hidden: Sequence[int],
        activation: str | Sequence[str],
        test_fraction: float,
        seed: int,
    ) -> None:
        self.data, self.seed = data, seed
        self.train_rows, self.test_rows = data.split(test_fraction, seed)
        self.schema = data.schema(self.train_rows)
        nin, nout = self.schema.sizes
        self.net = VectorMLP(nin, [*hidden, nout], activation, seed=seed)
        self.net.schema = self.schema

    def batch(self, rows: Array) -> tuple[Array, Array]:
        X = self.data.X.take(rows, axis=0).astype(float, copy=False)
        return self.schema.scale_in_place(X), self.schema.targets(self.data.y[rows])

    def cross_check(self) -> CrossCheck:
        return cross_check(self.net, *self.batch(self.train_rows[:CHECKED_ROWS]), self.schema.loss)

    def default_epochs(self, batch_size: int) -> int:
        """More for a tiny table, and fewer for a huge one, to keep the number of steps sensible."""
        steps = math.ceil(len(self.train_rows) / batch_size)
        return math.ceil(min(max(USUAL_EPOCHS, FEWEST_STEPS / steps), MOST_STEPS / steps))

    def train(
        self,
        optimizer: SGD | Adam,
        epochs: int,
        batch_size: int,
        progress: Callable[[int, int, float], None] | None = None,
    ) -> list[float]:
        return fit(
            self.net,
            *self.batch(self.train_rows),
            loss=self.schema.loss,
            optimizer=optimizer,
            epochs=epochs,
            batch_size=batch_size,
            seed=self.seed,
            progress=progress,
        )

    def scores(self, rows: Array) -> dict[str, float | None]:
        """The loss that training minimised, and accuracy or the error in the table's units."""
        if not len(rows):
            return {"loss": None, "accuracy" if self.schema.classes else "rmse": None}
        loss = hits = 0.0
        for piece in self.net.pieces(len(rows)):
            X, y = self.batch(rows[piece])
            X, Y = as_batch(X, y, *self.schema.sizes, self.schema.loss)
            outputs = self.net(X)
            loss += LOSSES[self.schema.loss](outputs, Y)[0] * (len(X) / len(rows))
            hits += np.count_nonzero(outputs.argmax(axis=1) == y)
        if self.schema.classes:
            return {"loss": loss, "accuracy": hits / len(rows)}
        return {"loss": loss, "rmse": self.schema.target_scale * math.sqrt(2 * loss)}
