"""Matrices on a terminal: a line of text in which each matrix takes as many rows as it has."""

import re
from collections.abc import Sequence
from dataclasses import replace

from autograd.wording.notation import Notation
from autograd.wording.text import width

_MARK = "\0"  # no user's text holds it: control characters are made visible


class Blocks:
    """Write a line with `notation`, which leaves a mark for each matrix, and then `set` it."""

    def __init__(self, notation: Notation) -> None:
        self.notation = replace(notation, matrix=self._marked)
        self._is_plain = notation.dot.isascii()
        self._matrices: list[list[str]] = []

    def set(self, line: str) -> str:
        pieces = re.split(f"{_MARK}([0-9]+){_MARK}", line)
        blocks = [self._matrices[int(p)] if i % 2 else [p] for i, p in enumerate(pieces)]
        height = max(map(len, blocks))
        columns = []
        for block in blocks:
            blank, above = [" " * width(block[0])], (height - 1) // 2 - (len(block) - 1) // 2
            columns.append(blank * above + block + blank * (height - above - len(block)))
        return "\n".join("".join(row).rstrip() for row in zip(*columns))

    def width(self, line: str) -> int:
        return max(map(width, self.set(line).split("\n")))

    def _marked(self, cells: Sequence[Sequence[str]]) -> str:
        widths = [max(map(len, column)) for column in zip(*cells)]
        rows = ["  ".join(map(str.rjust, row, widths)) for row in cells]
        sides = ["⎡⎤", *["⎢⎥"] * (len(rows) - 2), "⎣⎦"]
        if self._is_plain or len(rows) == 1:
            sides = ["[]"] * len(rows)
        block = [side[0] + row + side[1] for row, side in zip(rows, sides)]
        if block not in self._matrices:  # so that equal matrices make equal text
            self._matrices.append(block)
        return f"{_MARK}{self._matrices.index(block)}{_MARK}"
