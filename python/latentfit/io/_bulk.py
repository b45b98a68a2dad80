"""Converts many regular lines at once. Anything unusual is left to the row-by-row reader."""

from __future__ import annotations

import importlib.util
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays import Floats
from ._cells import Cell
from ._sheet import Block, Selection, as_slice
from ._text import PADDING, Lines, split, trimmed

# The values of the numeric columns, and the cells of the other columns by position.
Parsed = tuple[Floats, dict[int, list[str]]]

HAS_ARROW = importlib.util.find_spec("pyarrow") is not None
_SWAP_MARKS = str.maketrans(",.", ".,")
_QUOTED = re.compile(r'"[^"]*"|[^"]*')
_PADDED = re.compile(f"[{PADDING}]")


def bulk_block(lines: Lines, sep: str, decimal: str, selection: Selection) -> Block | None:
    """Return the block for `lines`, or None. The numeric columns must be consecutive."""
    blank = sep + PADDING
    numbers, texts = lines.only([t[0] not in blank or t.strip(blank) != "" for t in lines.texts])
    span = as_slice(selection.numeric)
    if not texts or not span or sep == decimal or (width := len(split(texts[0], sep))) < span.stop:
        return None
    for parse in (_with_arrow, _with_numpy) if HAS_ARROW else (_with_numpy,):
        try:
            values, columns = parse(texts, sep, decimal, width, span)
            cells = {j: _cleaned(column) for j, column in columns.items()}
        except ValueError:
            continue
        if not any(any(cells[j]) for j in range(selection.width, width)):
            empty = [""] * len(texts)
            return Block(list(numbers), values, [cells.get(j, empty) for j in selection.others])
    return None


def _with_arrow(texts: list[str], sep: str, decimal: str, width: int, span: slice) -> Parsed:
    """Cast all cells as one column, with no work per column and without the interpreter's lock."""
    import pyarrow as pa
    import pyarrow.compute as pc

    rows = pc.split_pattern(pc.ascii_rtrim(pa.array(texts, pa.string()), "\n"), sep)
    if not (np.diff(rows.offsets) == width).all():
        raise ValueError("the rows differ in length")
    cells = rows.values
    others = [*range(span.start), *range(span.stop, width)]
    columns = {j: cells.take(np.arange(j, len(cells), width)).to_pylist() for j in others}
    wanted = np.zeros((len(texts), width), dtype=bool)
    wanted[:, span] = True
    _, offsets, characters = cells.buffers()
    if decimal == ",":
        # The two marks differ in one bit. Swapping them leaves a stray point unreadable.
        codes = np.frombuffer(characters, np.uint8)
        flips = (codes | 2 == ord(".")).view(np.uint8)
        flips += flips
        flips ^= codes
        characters = pa.py_buffer(flips)
    mask = pa.py_buffer(np.packbits(wanted, bitorder="little"))
    masked = pa.Array.from_buffers(pa.string(), len(cells), [mask, offsets, characters])
    values = np.frombuffer(pc.cast(masked, pa.float64()).buffers()[1], count=len(cells))
    return values.reshape(wanted.shape)[:, span], columns


def _with_numpy(texts: list[str], sep: str, decimal: str, width: int, span: slice) -> Parsed:
    others = [*range(span.start), *range(span.stop, width)]
    fields: list[Any] = [(str(j), object) for j in others]
    fields.insert(span.start, ("values", np.float64, (span.stop - span.start,)))
    if decimal == ",":
        texts = [text.translate(_SWAP_MARKS) for text in texts]
    table = np.loadtxt(texts, fields, delimiter=sep, comments=None, ndmin=1)
    columns = {j: table[str(j)].tolist() for j in others}
    if decimal == ",":
        columns = {j: [c.translate(_SWAP_MARKS) for c in cells] for j, cells in columns.items()}
    return table["values"], columns


def _cleaned(cells: list[str]) -> Sequence[Cell]:
    """Return cells without padding and quotes, which must not have hidden a separator."""
    joined = "".join(cells)
    if '"' not in joined:
        return trimmed(cells) if _PADDED.search(joined) else cells
    if not all(map(_QUOTED.fullmatch, cells)):
        raise ValueError("a quoted cell was split")
    return trimmed(cell.strip('"') for cell in cells)
