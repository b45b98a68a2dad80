"""Converts many regular lines at once.

The spectral cells of all lines go to pandas' parser as one long column. That spares it the work
per column that dominates on wide tables, and it runs without the interpreter's lock.
"""

from __future__ import annotations

import io
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ._cells import Cell
from ._sheet import Block, Selection
from ._text import Lines, split, trimmed

# Follows each row, so that a row of the wrong length shows without counting its separators.
_END = "-7e300"


def bulk_block(lines: Lines, sep: str, decimal: str, selection: Selection) -> Block | None:
    """Return the block for `lines`, or None if any needs a closer look.

    The selection's numeric columns must be consecutive.
    """
    blank = sep + " \n"
    lines = [line for line in lines if line[1][0] not in blank or line[1].strip(blank)]
    if not lines or sep == decimal:
        return None
    before, count = selection.numeric[0], len(selection.numeric)
    first = split(lines[0][1], sep)
    after = len(first) - before - count
    if after < 0:
        return None
    left = [
        _split_quoted(line, sep, before) if '"' in line else line.split(sep, before)
        for _, line in lines
    ]
    if set(map(len, left)) != {before + 1}:
        return None
    *columns, spectra = zip(*left, strict=True)
    if after:
        right = [text.rsplit(sep, after) for text in spectra]
        if set(map(len, right)) != {after + 1}:
            return None
        spectra, *trailing = zip(*right, strict=True)
        if any('"' in cell for column in trailing for cell in column):
            return None
        columns += trailing
    cells: list[Sequence[Cell]] = list(map(trimmed, columns))
    expected = selection.width - count
    if any(any(column) for column in cells[expected:]):
        return None
    cells += [[""] * len(lines)] * (expected - len(cells))

    text = f"{sep}{_END}{sep}".join([*spectra, ""]).encode()
    if b"\0" in text:
        return None
    try:
        values = pd.read_csv(
            io.BytesIO(text),
            sep="\0",
            lineterminator=sep,
            decimal=decimal,
            header=None,
            quoting=3,
            dtype=np.float64,
            na_filter=False,
            skip_blank_lines=False,
            low_memory=False,
        ).to_numpy()
        values = values.reshape(len(lines), count + 1)
    except ValueError:
        return None
    if not (np.abs(values[:, -1] / float(_END) - 1) < 1e-9).all():
        return None
    others = [cells[j if j < before else j - count] for j in selection.others]
    return Block([number for number, _ in lines], values[:, :-1], others)


def _split_quoted(line: str, sep: str, count: int) -> list[str]:
    """Split off `count` cells, among which are all the quoted ones. Empty if they are not."""
    quoted, found, rest = line.rpartition('"' + sep)
    cells = [str(cell) for cell in split(quoted + '"', sep)] if found and '"' not in rest else []
    return cells + rest.split(sep, count - len(cells)) if 0 < len(cells) <= count else []
