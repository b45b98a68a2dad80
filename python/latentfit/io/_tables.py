"""Opens a table of any kind, as spectra or as plain columns."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._labels import listing
from ..spectra import Spectra
from ._axis import is_id_word
from ._cells import Cell, Notation, as_text, is_number, is_text, typed_column
from ._errors import ReadError
from ._header import (
    column_names,
    count_numbers,
    down_column,
    find_summaries,
    is_units,
    left_out,
    table_rows,
)
from ._in_columns import read_in_columns
from ._in_rows import read_in_rows
from ._layout import InColumns, InRows, find_layout
from ._options import Options
from ._sheet import Sheet
from ._text import TextSheet

MAX_PLAIN_CELLS = 10**8


def read_spectra(path: Path, options: Options) -> Iterator[Spectra]:
    """Yield the spectra of a table."""
    sheet = _open(path, options, _has_axis)
    table = find_layout(sheet)
    if isinstance(table, InColumns):
        yield read_in_columns(sheet, table, path.stem)
    elif options.layout == "columns" or (options.layout is None and len(table.header) == 1):
        sheet.options = replace(sheet.options, chunk_values=None)
        yield _turned(next(read_in_rows(sheet, table, path.stem)), table, sheet, path.stem)
    else:
        yield from read_in_rows(sheet, table, path.stem)


def _turned(rows: Spectra, table: InRows, sheet: Sheet, stem: str) -> Spectra:
    """Return a table with no axis, which was read by rows, with its columns as the samples."""
    labels = [as_text(table.header[j]) for j in table.channels]
    ids = labels if all(labels) else [str(i + 1) for i in range(len(labels))]
    return Spectra(
        np.ascontiguousarray(rows.X.T),
        None,
        [stem] if len(ids) == 1 else ids,
        channels=None if table.id is None else rows.ids,
        layout=f"{sheet.describe()}: samples in columns, with no axis",
        notes=(*rows.notes, *(f"left out: column {name!r}" for name in rows.columns)),
        named=all(labels) or len(ids) == 1,
    )


@dataclass(frozen=True)
class PlainTable:
    """Named columns of cells, with the row numbers and column positions they came from."""

    cells: dict[str, list[Cell]]
    rows: list[int]
    positions: dict[str, int]
    notation: Notation
    notes: list[str]

    def typed(self, name: str) -> tuple[NDArray[Any], str | None]:
        """Return a column, and the complaint if it has text among numbers."""
        where = down_column(self.rows, self.positions[name], name)
        return typed_column(self.cells[name], self.notation, where)

    def take(self, rows: list[int]) -> PlainTable:
        """Return the rows at these positions."""
        cells = {name: [column[i] for i in rows] for name, column in self.cells.items()}
        return replace(self, cells=cells, rows=[self.rows[i] for i in rows])


def read_plain(path: Path, options: Options) -> PlainTable:
    """Return a table with a header and one record per row."""
    sheet = _open(path, options, lambda sheet: not _has_axis(sheet))
    first = table_rows(sheet)[0]
    header, after = first.cells, first.number
    if options.header is False:
        header, after = [""] * len(header), after - 1
    elif options.header is None and not any(map(is_id_word, header)):
        numbers = sum(map(is_number, header))
        if numbers and numbers >= sum(map(is_text, header)):
            raise ReadError(
                f"row {after} holds numbers where names were expected; pass header=False if the "
                "table has no header, or else the header's row number as header="
            )
    rows, skipped = [], []
    for row in sheet.rows():
        if row.number > after and row.cells == header:
            skipped.append((row.number, header[0]))
        elif row.number > after:
            rows.append(row)
            if len(rows) * len(header) > MAX_PLAIN_CELLS:
                raise ReadError(f"it is past the limit of {MAX_PLAIN_CELLS:,} cells")
    if len(rows) > 1 and is_units(rows[0]) and count_numbers(rows[1]):
        rows.pop(0)
    left = next((j for j, cell in enumerate(header) if cell != ""), 0)
    left = 0 if any(row.at(0) != "" for row in rows) else left
    remarks = {
        r.number for r in rows if r.filled == 1 < first.filled and len(str(r.at(left)).split()) > 2
    }
    records = [row for row in rows if row.number not in remarks]
    totals = {records[i].number for i in find_summaries([row.at(left) for row in records])}
    while rows:
        label, remark = rows[-1].at(left), rows[-1].number in remarks
        # "Average" may also be an answer in a survey, and then it is hardly the only one.
        total = rows[-1].number in totals and sum(row.at(left) == label for row in rows) == 1
        if not (remark or total):
            break
        skipped.append((rows.pop().number, label))
    if not rows:
        raise ReadError(f"it holds no data: nothing follows row {after}")
    for row in rows:
        if not sheet.fits(row, len(header), 0):
            raise sheet.ragged(row, len(header))

    cells, positions = {}, {}
    for j, name in enumerate(column_names(header)):
        column = [row.at(j) for row in rows]
        if header[j] != "" or any(cell != "" for cell in column):
            cells[name], positions[name] = column, j
    notation = sheet.notation
    texts = [*cells, *(str(cell) for column in cells.values() for cell in set(column))]
    notes = list(dict.fromkeys([*sheet.remarks(texts), *left_out(skipped)]))
    if short := [row.number for row in rows if len(row.cells) < first.extent]:
        notes.append(f"row {listing(short)} ends early; its last cells were taken as empty")
    return PlainTable(cells, [row.number for row in rows], positions, notation, notes)


def _open(path: Path, options: Options, suits: Callable[[Sheet], bool]) -> Sheet:
    """Return the file's one table, or the only sheet that `suits`."""
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1" or path.suffix.lower() == ".parquet":
        from ._parquet import ParquetSheet

        return ParquetSheet(path, options)
    if magic not in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return TextSheet(path, options)
    from ._workbook import worksheets

    sheets = [sheet for sheet in worksheets(path, options) if sheet.head]
    if not sheets:
        raise ReadError("it is empty")
    for test in (_has_numbers, suits):
        if len(sheets) > 1:
            sheets = list(filter(test, sheets)) or sheets
    if len(sheets) > 1:
        names = [sheet.name for sheet in sheets]
        raise ReadError(f"several sheets hold tables: {listing(names)}; choose one with sheet=")
    return sheets[0]


def _has_numbers(sheet: Sheet) -> bool:
    return any(row.filled > 1 and count_numbers(row) for row in sheet.head)


def _has_axis(sheet: Sheet) -> bool:
    try:
        table = find_layout(sheet)
    except ReadError:
        return _has_numbers(sheet)
    return isinstance(table, InColumns) or table.series is not None
