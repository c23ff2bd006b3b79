"""What a network needs to know of its table: the columns, the classes and the scaling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nn.architecture import Array


@dataclass(frozen=True)
class Schema:
    """The network takes `(x - shift) / scale`. A numeric target is scaled in the same way."""

    features: list[str]
    shift: list[float]
    scale: list[float]
    target: str
    classes: list[str] | None = None
    target_shift: float = 0.0
    target_scale: float = 1.0

    def __post_init__(self) -> None:
        if not all(
            isinstance(n, str) for n in [*self.features, self.target, *(self.classes or [])]
        ):
            raise ValueError("column and class names must be text")
        scales = np.array([*self.scale, self.target_scale], float)
        shifts = np.array([*self.shift, self.target_shift], float)
        if not len(self.features) == len(self.shift) == len(self.scale):
            raise ValueError("each column needs one shift and one scale")
        if not (np.isfinite([scales, shifts]).all() and scales.all()):
            raise ValueError("the columns' numbers are too large to scale")

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.features), len(self.classes) if self.classes else 1

    @property
    def loss(self) -> str:
        return "cross_entropy" if self.classes else "half_mse"

    def inputs(self, rows: ArrayLike) -> Array:
        """Rows in the table's units, scaled for the network."""
        return self.scale_in_place(np.array(rows, float, ndmin=1))

    def scale_in_place(self, rows: Array) -> Array:
        rows -= self.shift
        rows /= self.scale
        return rows

    def targets(self, y: Array) -> Array:
        """Class numbers as they are; other targets scaled for the network."""
        return y if self.classes else (y - self.target_shift) / self.target_scale

    def predictions(self, outputs: Array) -> Sequence[str] | Array:
        """The network's outputs as class names, or as numbers in the table's units."""
        if self.classes:
            return [self.classes[best] for best in outputs.argmax(axis=1)]
        return outputs[:, 0] * self.target_scale + self.target_shift
