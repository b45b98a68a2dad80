"""Reads a table with one spectrum per row, whole or in chunks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from .._arrays import Floats
from ..spectra import Spectra
from ._axis import axis_notes
from ._cells import Cell, as_text, as_texts, is_number, is_text, typed_column
from ._errors import MAX_VALUES, ReadError, check_size
from ._header import down_column, find_summaries, is_summary, left_out, may_be_summary, place
from ._layout import InRows
from ._sheet import Block, Selection, Sheet


def read_in_rows(sheet: Sheet, table: InRows, stem: str) -> Iterator[Spectra]:
    """Yield the spectra. `stem` is the id of a lone spectrum that has none."""
    channels = set(table.channels)
    others = [j for j in range(len(table.header)) if j not in channels]
    limit = sheet.options.chunk_values
    width = len(channels)
    expected = min(sheet.expected_rows() * 5 // 4, (2 * limit if limit else MAX_VALUES) // width)
    held = _Held(expected, width, len(others))
    room = None if limit else held.room
    selection = Selection(table.after, len(table.header), table.channels, others, room)
    skipped: list[tuple[int, Cell]] = []
    done = 0
    blocks = (_samples(sheet, table, others, block, skipped) for block in sheet.blocks(selection))
    labelled = 0 if table.id is None else others.index(table.id)
    for block in _without_summaries(blocks, labelled, skipped) if others else blocks:
        if limit and block.numbers and len(held.numbers) * width >= limit:
            yield _spectra(sheet, table, others, held, done, None, [])
            held, done = _Held(expected, width, len(others)), done + len(held.numbers)
        held.add(block)
    if not held.numbers:
        raise ReadError(f"it holds no spectra below row {table.after}")
    yield _spectra(sheet, table, others, held, done, stem, left_out(skipped))


class _Held:
    """Gathers blocks as they arrive, so that the spectra are in memory once."""

    def __init__(self, rows: int, width: int, others: int) -> None:
        self.numbers: list[int] = []
        self.others: list[list[Cell]] = [[] for _ in range(others)]
        self._values = np.empty((rows, width))

    def room(self, rows: int) -> Floats:
        """Return the place of the next rows. It is valid until the next call."""
        start, width = len(self.numbers), self._values.shape[1]
        stop = start + rows
        check_size(stop * width)
        if stop > len(self._values):
            self._values.resize((stop + start // 2, width), refcheck=False)
        return self._values[start:stop]

    def add(self, block: Block) -> None:
        self.room(len(block.numbers))[:] = block.values
        self.numbers += block.numbers
        for column, cells in zip(self.others, block.others, strict=True):
            column += cells

    def values(self) -> Floats:
        self._values.resize((len(self.numbers), self._values.shape[1]), refcheck=False)
        return self._values


def _samples(
    sheet: Sheet, table: InRows, others: list[int], block: Block, skipped: list[tuple[int, Cell]]
) -> Block:
    """Refuse bad cells, and move the rows that are not samples to `skipped`."""
    width = len(table.header)
    for row in block.rejects:
        label = next(cell for cell in row.cells if cell != "")
        remark = row.filled == 1 and not is_number(label) and row.extent <= table.channels[0] + 1
        if (remark and width > 2) or is_summary(label) or row.cells == table.header:
            skipped.append((row.number, label))
        elif not sheet.fits(row, width, max(table.channels) + 1):
            raise sheet.ragged(row, width)
        else:
            j = next(j for j in table.channels if sheet.notation.number(row.cells[j]) is None)
            where = place(row.number, j, table.names[j])
            raise ReadError(sheet.notation.complaint(row.cells[j], where))

    drop = np.zeros(len(block.numbers), dtype=bool)
    labelled = 0 if table.id is None else others.index(table.id)
    labels = block.others[labelled] if others else [""] * len(drop)
    for i in np.flatnonzero(np.isnan(block.values[:, 0])).tolist():
        texts = [cells[i] for cells in block.others if cells[i] != ""]
        # Words alone on a row are a remark, unless they could be the name of a sample.
        remark = len(texts) == 1 and " " in str(texts[0]) and len(str(texts[0])) > 15
        drop[i] |= (remark or not texts) and np.isnan(block.values[i]).all()
    if table.series is not None and not table.series.affix:
        axis = table.series.values
        title = table.header[others[labelled]] if others else ""
        again = block.values[:, 0] == axis[0]
        if title != "" and title in labels:
            again |= [label == title for label in labels]
        for i in np.flatnonzero(again).tolist():
            if np.array_equal(block.values[i], axis):
                drop[i] = True
            elif labels[i] == title != "":
                raise ReadError(
                    f"row {block.numbers[i]} starts a second table with another axis; "
                    "save each table in a file of its own"
                )
    if not drop.any():
        return block
    skipped += [(block.numbers[i], labels[i]) for i in np.flatnonzero(drop).tolist()]
    return _take(block, np.flatnonzero(~drop).tolist())


def _without_summaries(
    blocks: Iterator[Block], labelled: int, skipped: list[tuple[int, Cell]]
) -> Iterator[Block]:
    """Move totals and statistics to `skipped`. Those that end a block wait for what follows."""
    waiting: Block | None = None
    before: Cell = ""
    for arrived in chain(blocks, [None]):
        block = _joined(waiting, arrived) if waiting and arrived else waiting or arrived
        if block is None:
            return
        labels = block.others[labelled]
        if labelled:
            firsts = block.others[0]
            sure = set(filter(is_summary, set(firsts)))
            labels = [a if b == "" or a in sure else b for a, b in zip(firsts, labels, strict=True)]
        count = stop = len(labels)
        while arrived and stop > max(0, count - 100) and may_be_summary(labels[stop - 1]):
            stop -= 1
        waiting = _take(block, list(range(stop, count))) if stop < count else None
        drop = find_summaries(labels[:stop], before, closing=arrived is None)
        skipped += [(block.numbers[i], labels[i]) for i in drop]
        before = labels[stop - 1] if stop else before
        yield _take(block, sorted(set(range(stop)) - set(drop))) if drop or waiting else block


def _take(block: Block, rows: list[int]) -> Block:
    others: list[Sequence[Cell]] = [[cells[i] for i in rows] for cells in block.others]
    return Block([block.numbers[i] for i in rows], block.values[rows], others)


def _joined(first: Block, second: Block) -> Block:
    others: list[Sequence[Cell]] = [
        [*a, *b] for a, b in zip(first.others, second.others, strict=True)
    ]
    values = np.concatenate([first.values, second.values])
    return Block([*first.numbers, *second.numbers], values, others)


def _spectra(
    sheet: Sheet,
    table: InRows,
    others: list[int],
    held: _Held,
    done: int,
    stem: str | None,
    notes: list[str],
) -> Spectra:
    numbers, X = held.numbers, sheet.notation.blank_codes(held.values())
    lone = stem is not None and done == 0 and len(X) == 1
    ids = []
    if table.id is None:
        ids = [str(stem)] if lone else [str(done + i + 1) for i in range(len(X))]
    columns, misfits, texts = {}, {}, list(table.names)
    for j, cells in zip(others, held.others, strict=True):
        name = table.names[j]
        if j == table.id:
            ids = as_texts(cells)
            texts += ids
            if "" in ids:
                blanks = [i for i, text in enumerate(ids) if not text]
                notes.append(
                    f"{len(blanks)} spectra have no id, the first in row {numbers[blanks[0]]}"
                )
                for i in blanks:
                    ids[i] = f"row {numbers[i]}"
        elif table.header[j] != "" or any(cell != "" for cell in cells):
            where = down_column(numbers, j, name)
            columns[name], misfit = typed_column(cells, sheet.notation, where)
            if misfit:
                misfits[name] = misfit
            if columns[name].dtype == object:
                texts += set(map(str, cells))
            if table.series and _may_be_channel(sheet, table, j):
                notes.append(f"column {j + 1} ({name}) lies among the channels but is not one")

    series = table.series
    axis = series.axis if series else None
    names = [table.names[j] for j in table.channels]
    has_header = any(cell != "" for cell in table.header)
    found = [
        "samples in rows",
        f"data below row {table.after}" if has_header else "no header",
        f"channels {names[0]} to {names[-1]}" + (" with no axis" if axis is None else ""),
        "no ids" if table.id is None else f"ids from {table.names[table.id]}",
    ]
    return Spectra(
        X,
        axis,
        ids,
        columns,
        channels=names if axis is None and has_header else None,
        unit=series.unit if series else None,
        layout=f"{sheet.describe()}: {', '.join(found)}",
        notes=(*sheet.remarks(texts), *axis_notes(axis), *notes, *misfits.values()),
        named=(table.id is not None and not table.indexed) or lone,
        misfits=misfits,
    )


def _may_be_channel(sheet: Sheet, table: InRows, column: int) -> bool:
    """Tell whether a column could be a channel whose header is damaged."""
    named = {str(name).casefold() for name in sheet.options.meta}
    if sheet.options.channels is not None or table.names[column].casefold() in named:
        return False
    first, last = table.channels[0], table.channels[-1]
    if column in (first - 1, last + 1):
        label = as_text(table.header[column])
        return not is_text(label) or bool(re.fullmatch(r"#.*[!?]|inf\w*|.*\d{3}\w?", label, re.I))
    return first < column < last
