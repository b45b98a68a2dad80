"""Turns cells into numbers and text, whichever way numbers are written."""

from __future__ import annotations

import contextlib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats
from ._native import native

# A float where the file itself stores a number; otherwise text without surrounding spaces.
Cell = str | float

MISSING = frozenset(["", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "-", "--", ".", "?"])

# Typographic and full-width signs.
_SIGNS = str.maketrans("\u2212\u2013\uff0d\uff0e\uff0c", "---.,")
_SPACES = " \u00a0\u202f'\u2019"


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+)"
    return re.compile(rf"[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


_OTHER = {".": ",", ",": "."}
_NUMBER = {mark: _pattern(mark, _SPACES + other) for mark, other in _OTHER.items()}
_PLAIN = {mark: str.maketrans(mark, ".", _SPACES + other) for mark, other in _OTHER.items()}
_EITHER = re.compile(f"{_NUMBER['.'].pattern}|{_NUMBER[','].pattern}")
_TWO_READINGS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_CODE = re.compile(r"0\d+|\d{16,}")
_CODE_LINE = re.compile(rf"\n(?:{_CODE.pattern})\n")
_CENSORED = re.compile(r"[<>\u2264\u2265]")


def is_number(cell: Cell) -> bool:
    """Tell whether a cell is a number in any notation."""
    if not isinstance(cell, str):
        return True
    return bool(_EITHER.fullmatch(cell if cell.isascii() else cell.translate(_SIGNS)))


def is_text(cell: Cell) -> bool:
    """Tell whether a cell is neither a number nor a sign of a missing one."""
    return not is_number(cell) and str(cell).lower() not in MISSING


def is_code(cell: Cell) -> bool:
    """Tell whether a cell holds digits that would not survive as a number, such as 007."""
    return isinstance(cell, str) and bool(_CODE.fullmatch(cell))


def as_text(cell: Cell) -> str:
    """Return a cell as a spreadsheet shows it: 7, not 7.0."""
    if isinstance(cell, str):
        return cell if cell.isascii() else unicodedata.normalize("NFC", cell)
    return "" if math.isnan(cell) else repr(cell).removesuffix(".0")


def as_texts(cells: list[Cell]) -> list[str]:
    """Return `as_text` of each cell."""
    plain: list[Any] = cells
    with contextlib.suppress(TypeError):
        if "".join(plain).isascii():
            return plain
    return list(map(as_text, cells))


def as_cell(value: Any) -> Cell:
    """Return the cell for a value of a workbook or a data frame."""
    if isinstance(value, float) or (type(value) is int and abs(value) < 2**53):
        return float(value)
    return "" if value is None else str(value).strip()


@dataclass(frozen=True)
class Notation:
    """How numbers are written.

    Unless `grouped`, a cell such as 1,234 among decimal points is no number: it could be a slip
    for 1.234. A `fixed` notation is the user's, and no evidence changes it.
    """

    decimal: str = "."
    grouped: bool = False
    fixed: bool = False
    missing: frozenset[str] = MISSING
    codes: tuple[float, ...] = ()

    @classmethod
    def given(cls, decimal: str | None, missing: Sequence[str | float]) -> Notation:
        """Return the notation that the options state."""
        words = [str(word).strip().lower() for word in missing]
        codes = [cls().shown_by([word]).number(word) for word in words]
        fixed = decimal is not None
        numbers = tuple(code for code in codes if code is not None)
        return cls(decimal or ".", fixed, fixed, MISSING.union(words), numbers)

    def shown_by(self, cells: Iterable[Cell]) -> Notation:
        """Return the notation of most of the cells that can be read in one way only."""
        votes = Counter() if self.fixed else decimal_votes(cells)
        if not votes["."] and not votes[","]:
            return self
        mark = "." if votes["."] >= votes[","] else ","
        grouped = votes["grouped"] > 0 or (self.grouped and mark == self.decimal)
        return replace(self, decimal=mark, grouped=grouped)

    def number(self, cell: Cell) -> float | None:
        """Return a cell's value: NaN if it is missing, None if it is not a number."""
        if not isinstance(cell, str):
            return cell
        if cell.lower() in self.missing:
            return math.nan
        text, other = cell.translate(_SIGNS), _OTHER[self.decimal]
        if not _NUMBER[self.decimal].fullmatch(text):
            return float(text) if text.lower() in ("inf", "-inf", "infinity", "-infinity") else None
        if other in text and not self.grouped and _TWO_READINGS.fullmatch(text):
            return None
        return float(text.translate(_PLAIN[self.decimal]))

    def numbers(self, cells: Sequence[Cell]) -> Floats | None:
        """Return the values of the cells, or None if one of them is not a number."""
        if (plain := self.plain_numbers(cells)) is not None:
            return plain
        values = list(takewhile(lambda value: value is not None, map(self.number, cells)))
        return np.array(values, dtype=np.float64) if len(values) == len(cells) else None

    def plain_numbers(self, cells: Sequence[Cell]) -> Floats | None:
        """Return the values quickly, or None if a cell needs a closer look."""
        values = native.parse_cells(list(cells), self.decimal)
        if values is None and str not in set(map(type, cells)):
            return np.array(cells, dtype=np.float64)
        return values

    def blank_codes(self, values: Floats) -> Floats:
        """Overwrite with NaN the numbers that the user declared to mean "missing"."""
        if self.codes:
            values[np.isin(values, self.codes)] = np.nan
        return values

    def complaint(self, cell: Cell, where: str) -> str:
        """Say why a cell is not a number, and what to do."""
        if is_number(cell):
            return (
                f"{where} holds {cell!r}, but the other numbers have {self.decimal!r} as their "
                "decimal mark; correct it, or pass decimal='.' or decimal=','"
            )
        return (
            f"{where} holds {cell!r}, which is not a number; correct it, "
            f"or pass missing={cell!r} to treat it as missing"
        )


def decimal_votes(cells: Iterable[Cell]) -> Counter[str]:
    """Count the cells that prove each decimal mark, and those that prove grouped thousands."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if isinstance(cell, str):
            marks = [mark for mark in ".," if _NUMBER[mark].fullmatch(cell)]
            if len(marks) == 1:
                votes[marks[0]] += 1
                votes["grouped"] += _OTHER[marks[0]] in cell
    return votes


def with_two_readings(cells: Iterable[Cell], mark: str) -> str | None:
    """Return the first cell such as 1,234 in which `mark` may be decimal or group thousands."""
    texts = (cell for cell in cells if isinstance(cell, str) and mark in cell)
    return next(filter(_TWO_READINGS.fullmatch, texts), None)


def text_column(cells: Sequence[Cell]) -> NDArray[np.object_]:
    """Return cells as text, with None where they are empty."""
    return np.array([as_text(cell) or None for cell in cells], dtype=object)


def _has_codes(cells: Sequence[Any]) -> bool:
    try:
        text = "\n".join(cells)
    except TypeError:
        text = "\n".join(cell for cell in cells if type(cell) is str)
    return bool(_CODE_LINE.search(f"\n{text}\n"))


def typed_column(
    cells: Sequence[Cell], notation: Notation, where: Callable[[int], str]
) -> tuple[NDArray[Any], str | None]:
    """Return a column as integers, floats or text.

    A column of numbers with some text in it stays text, and comes with a complaint that names
    the first such cell by `where` its position is.
    """
    if _has_codes(cells):
        return text_column(cells), None
    notation = notation.shown_by(cells[:: len(cells) // 300 + 1])
    values = notation.numbers(cells)
    if values is not None:
        notation.blank_codes(values)
        whole = (np.abs(values) < 2**53).all() and (values == np.round(values)).all()
        return (values.astype(np.int64) if whole else values), None
    distinct = list(dict.fromkeys(cells))
    bad = dict.fromkeys(cell for cell in distinct if notation.number(cell) is None)
    numbers = sum(map(is_number, distinct))
    complaint = None
    if numbers >= len(bad) or all(_CENSORED.match(str(cell)) for cell in bad):
        rows = [i for i, cell in enumerate(cells) if cell in bad]
        complaint = notation.complaint(cells[rows[0]], where(rows[0]))
        complaint += f" ({len(rows) - 1} more in that column)" if len(rows) > 1 else ""
    return text_column(cells), complaint
