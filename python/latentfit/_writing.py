"""Tables as CSV and xlsx, part by part and without pandas. Users' text never becomes a formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, BinaryIO

import numpy as np

from ._optional import require

# Some rows of a table: the name and the values of each column.
Part = Sequence[tuple[Any, Any]]

_XLSX_ROWS, _XLSX_COLUMNS = 1_048_576, 16_384
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|\s*[+-](?!(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$)")


def write_csv(file: BinaryIO, parts: Iterable[Part]) -> None:
    """Write the parts of one table in turn. Text that looks like a formula gets an apostrophe."""
    for number, part in enumerate(parts):
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        if number == 0:
            writer.writerow(_defused([name for name, _ in part]))
        writer.writerows(zip(*(_defused(values) for _, values in part), strict=True))
        file.write(text.getvalue().encode("utf-8", "replace"))


def write_xlsx(file: BinaryIO, sheets: Mapping[str, Iterable[Part]]) -> None:
    """Write a sheet per table, each given in parts, in bounded memory."""
    xlsxwriter = require("xlsxwriter", "Writing xlsx")
    try:
        _write_book(xlsxwriter, file, sheets)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError behind it


def _write_book(xlsxwriter: Any, file: BinaryIO, sheets: Mapping[str, Iterable[Part]]) -> None:
    options = {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    with xlsxwriter.Workbook(file, options | {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        bold = book.add_format({"bold": True})
        for name, parts in sheets.items():
            sheet, row = book.add_worksheet(name[:31]), 0
            for part in parts:
                require_room(max(row, 1) + len(part[0][1]), len(part))
                if row == 0:
                    sheet.freeze_panes(1, 1)
                    sheet.set_column(0, len(part) - 1, 14)
                    _write_row(sheet, 0, [title for title, _ in part], bold)
                    row = 1
                for values in zip(*(cells(values) for _, values in part), strict=True):
                    _write_row(sheet, row, values, None)
                    row += 1


def require_room(rows: int, columns: int) -> None:
    """Refuse a table that is too large for a sheet."""
    if rows > _XLSX_ROWS or columns > _XLSX_COLUMNS:
        raise ValueError(
            f"a table of {rows} x {columns} does not fit an xlsx sheet, which holds "
            f"{_XLSX_ROWS} x {_XLSX_COLUMNS}; save it as CSV"
        )


def cells(values: Any) -> list[Any]:
    """Return a column as Python values, with None for NaN."""
    if not isinstance(values, np.ndarray):
        return list(values)
    known: list[Any] = np.where(values == values, values.astype(object), np.array(None)).tolist()
    return known


def _write_row(sheet: Any, row: int, values: Iterable[Any], style: Any) -> None:
    for column, value in enumerate(values):
        if isinstance(value, (bool, datetime)):
            sheet.write(row, column, value, style)
        elif isinstance(value, (int, float)):
            if value == value:
                sheet.write_number(row, column, value, style)
        elif isinstance(value, str) and value.startswith("<r>"):
            # XlsxWriter would take this for markup of its own.
            sheet.write_rich_string(row, column, "<", "r", value[2:])
        elif value is not None:
            sheet.write_string(row, column, str(value), style)


def _defused(values: Any) -> list[Any]:
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return cells(values)
    return [f"'{v}" if isinstance(v, str) and _FORMULA.match(v) else v for v in cells(values)]
