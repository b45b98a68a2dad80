"""A grid of cells, from a text file, a workbook or a Parquet file."""

from __future__ import annotations

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._arrays import Floats
from ._cells import Cell, Notation, decimal_votes, is_number, with_two_readings
from ._errors import ReadError
from ._options import Options

# The layout is decided from the top of a file: so many rows, or fewer if they are wide.
HEAD_ROWS = 1000
HEAD_NUMERIC_ROWS = 150
HEAD_CELLS = 8000
LEAST_HEAD_ROWS = 12
BLOCK_CELLS = 2**17


class Row(NamedTuple):
    """A row that is not empty. Its `number` is the one an editor or a spreadsheet shows."""

    number: int
    cells: list[Cell]

    def at(self, column: int) -> Cell:
        """Return a cell, which is empty past the end of the row."""
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        """The number of cells that are not empty."""
        return len(self.cells) - self.cells.count("")

    @property
    def extent(self) -> int:
        """The length without trailing empty cells."""
        count = len(self.cells)
        while count and self.cells[count - 1] == "":
            count -= 1
        return count


class Selection(NamedTuple):
    """The columns wanted as numbers and as cells, in the rows after row number `after`."""

    after: int
    width: int
    numeric: list[int]
    others: list[int]
    # Gives the memory for so many more rows of numbers, which a sheet may fill to save a copy.
    room: Callable[[int], Floats] | None = None


@dataclass
class Block:
    """Consecutive rows. Those that do not fit the selection are set aside in `rejects`."""

    numbers: list[int]
    values: Floats
    others: list[Sequence[Cell]]  # by column
    rejects: list[Row] = field(default_factory=list)


class Sheet(ABC):
    """Rows of cells that can be read more than once."""

    name = ""  # within a workbook
    sep: str | None = None  # in a text file

    def __init__(self, options: Options) -> None:
        self.options = options
        self.notes: list[str] = []

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """Yield every row that is not empty."""

    @abstractmethod
    def describe(self) -> str:
        """Say in a few words how the cells are stored."""

    def expected_rows(self) -> int:
        """Estimate the number of rows, for reserving memory. Zero if unknown."""
        return 0

    @cached_property
    def head(self) -> list[Row]:
        """The first rows."""
        rows: list[Row] = []
        cells = count = numeric = 0
        for row in self.rows():
            rows.append(row)
            if row.number >= (self.options.header or 0):
                cells, count = cells + row.filled, count + 1
                numeric += row.filled > 1 and any(map(is_number, row.cells[:2]))
            # The bound grows with the row, so that a long preamble leaves room for data.
            full = cells > max(HEAD_CELLS, LEAST_HEAD_ROWS * row.filled)
            if full or count > HEAD_ROWS or numeric > HEAD_NUMERIC_ROWS:
                break
        return rows

    @cached_property
    def notation(self) -> Notation:
        """How most numbers are written."""
        given = Notation.given(self.options.decimal, self.options.missing)
        cells = [cell for row in self.head for cell in row.cells]
        for sample in (cells[:: len(cells) // 500 + 1], cells):
            votes = decimal_votes(sample)
            if given.fixed or votes["."] or votes[","]:
                return given.shown_by(sample)
        comma, point = (with_two_readings(cells, mark) for mark in ",.")
        if self.sep == ";" and (cell := comma or point):
            # Semicolons are what spreadsheets write where the decimal mark is a comma.
            mark, other = (",", ".") if comma else (".", ",")
            self.notes.append(
                f"{cell!r} was read with {mark!r} as the decimal mark; if it groups thousands, "
                f"pass decimal={other!r}"
            )
            return replace(given, decimal=mark)
        # Text in a sheet of numbers, such as a header of 1,100, follows those numbers.
        stored = any(isinstance(cell, float) and cell % 1 for cell in cells)
        if comma and not stored:
            raise ReadError(
                f"the comma in {comma!r} may be a decimal mark or may group thousands; "
                "pass decimal=',' or decimal='.'"
            )
        return given

    def blocks(self, selection: Selection) -> Iterator[Block]:
        """Yield the selected cells of all rows, some at a time."""
        rows = (row for row in self.rows() if row.number > selection.after)
        while batch := list(itertools.islice(rows, BLOCK_CELLS // selection.width + 1)):
            yield self.block(batch, selection)

    def block(self, rows: Iterable[Row], selection: Selection) -> Block:
        """Convert rows together or, if one holds a bad cell, one by one."""
        _, width, numeric, others, _ = selection
        span, least = as_slice(numeric), max(numeric) + 1
        kept: list[Row] = []
        rejects: list[Row] = []
        for row in rows:
            (kept if self.fits(row, width, least) else rejects).append(row)
        cells = [row.cells[span] if span else [row.cells[j] for j in numeric] for row in kept]
        values = self.notation.plain_numbers(list(itertools.chain.from_iterable(cells)))
        if values is None:
            each = list(zip(kept, map(self.notation.numbers, cells), strict=True))
            rejects = sorted(rejects + [row for row, numbers in each if numbers is None])
            kept = [row for row, numbers in each if numbers is not None]
            values = np.array([numbers for _, numbers in each if numbers is not None])
        return Block(
            [row.number for row in kept],
            values.reshape(len(kept), len(numeric)),
            [[row.at(j) for row in kept] for j in others],
            rejects,
        )

    def fits(self, row: Row, width: int, least: int) -> bool:
        """Tell whether a row has at least `least` cells, and nothing past the header's `width`."""
        # Spaces cannot mark an empty cell, so there the cells of a short row may have moved.
        return len(row.cells) >= (width if self.sep == " " else least) and row.extent <= width

    def ragged(self, row: Row, width: int) -> ReadError:
        """Return the error for a row that does not fit."""
        if row.extent > width:
            cause = "a cell may hold the separator, or a decimal comma, without quotes"
        else:
            cause = "the file may have been cut short"
        count = row.extent if row.extent > width else len(row.cells)
        return ReadError(
            f"row {row.number} has {count} cells, but the table has {width} columns; {cause}. "
            "If the header was missed, pass its row number as header="
        )

    def remarks(self, texts: Iterable[str]) -> list[str]:
        """Return the notes on this sheet, given the text that was taken from it."""
        text = "\n".join(texts) if self.sep else ""
        garbled = "\\x" in text and _UNDECODED.search(text)
        if not garbled:
            return self.notes
        return [
            *self.notes,
            f"'{garbled[0]}' has bytes that are not {self.options.encoding or 'UTF-8'} text; pass "
            "encoding='cp1252' (Western Windows) or the file's other code page to show them",
        ]


_UNDECODED = re.compile(r".{0,30}\\x[89a-f][0-9a-f].{0,30}")


def as_slice(columns: list[int]) -> slice | None:
    """Return the slice that selects `columns`, if they are consecutive."""
    first, stop = columns[0], columns[0] + len(columns)
    return slice(first, stop) if columns == list(range(first, stop)) else None
