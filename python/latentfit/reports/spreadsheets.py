"""DataFrames as CSV and xlsx files, in which users' text never becomes a formula."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from .._files import PathLike, replacing
from .._optional import require

_XLSX_ROWS, _XLSX_COLUMNS = 1_048_576, 16_384
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|\s*[+-](?!(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$)")


def save_tables(path: PathLike, tables: Mapping[str, pd.DataFrame]) -> list[Path]:
    """Write named tables with their row labels, and return the files written.

    ``results.xlsx`` gets a sheet per table. ``results.csv`` holds a single table; several go to
    ``results_<name>.csv``. A path without a suffix is a folder of ``<name>.csv``.
    """
    path = Path(path).expanduser()
    suffix = "" if path.is_dir() else path.suffix.lower()
    if suffix == ".xlsx":
        for frame in tables.values():
            _require_room(len(frame) + 1, frame)
        with replacing(path) as file:
            write_xlsx(file, {name: [frame] for name, frame in tables.items()})
        return [path]
    if suffix == ".csv":
        paths = (
            [path.with_stem(f"{path.stem}_{name}") for name in tables]
            if len(tables) > 1
            else [path]
        )
    elif suffix == "":
        path.mkdir(exist_ok=True)
        paths = [path / f"{name}.csv" for name in tables]
    else:
        raise ValueError(f"cannot write {path}: name a .csv or .xlsx file, or a folder")
    # No file is replaced until all have been written.
    with ExitStack() as stack:
        for target, frame in zip(paths, tables.values(), strict=True):
            write_csv(stack.enter_context(replacing(target)), [frame])
    return paths


def write_csv(file: BinaryIO, parts: Iterable[pd.DataFrame]) -> None:
    """Write the parts of one table in turn. Text that looks like a formula gets an apostrophe."""
    for number, part in enumerate(parts):
        flat = _flattened(part)
        for j, dtype in enumerate(flat.dtypes):
            if dtype.kind not in "biufM":
                flat.isetitem(j, flat.iloc[:, j].map(_defused).to_numpy())
        header = [str(_defused(name)) for name in flat.columns] if number == 0 else False
        flat.to_csv(file, index=False, header=header, encoding="utf-8")


def write_xlsx(file: BinaryIO, sheets: Mapping[str, Iterable[pd.DataFrame]]) -> None:
    """Write a sheet per table, each given in parts, in bounded memory."""
    xlsxwriter = require("xlsxwriter", "Writing xlsx")
    options = {"constant_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    with xlsxwriter.Workbook(file, options | {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        bold = book.add_format({"bold": True})
        for name, parts in sheets.items():
            sheet, row = book.add_worksheet(name[:31]), 0
            for part in parts:
                _require_room(max(row, 1) + len(part), part)
                flat = _flattened(part)
                if row == 0:
                    sheet.freeze_panes(1, part.index.nlevels)
                    sheet.set_column(0, flat.shape[1] - 1, 14)
                    _write_row(sheet, 0, flat.columns, bold)
                    row = 1
                for values in flat.itertuples(index=False, name=None):
                    _write_row(sheet, row, values, None)
                    row += 1


def _write_row(sheet: Any, row: int, values: Iterable[Any], style: Any) -> None:
    for column, value in enumerate(values):
        if isinstance(value, (bool, pd.Timestamp)):
            sheet.write(row, column, value, style)
        elif isinstance(value, (int, float)):
            if value == value:
                sheet.write_number(row, column, value, style)
        elif isinstance(value, str) and value.startswith("<r>"):
            # XlsxWriter would take this for markup of its own.
            sheet.write_rich_string(row, column, "<", "r", value[2:])
        elif not (value is None or value is pd.NA or value is pd.NaT):
            sheet.write_string(row, column, str(value), style)


def _require_room(rows: int, frame: pd.DataFrame) -> None:
    if rows > _XLSX_ROWS or frame.shape[1] + frame.index.nlevels > _XLSX_COLUMNS:
        raise ValueError(
            f"a table of {rows} x {frame.shape[1]} does not fit an xlsx sheet, which holds "
            f"{_XLSX_ROWS} x {_XLSX_COLUMNS}; save it as CSV"
        )


def _flattened(frame: pd.DataFrame) -> pd.DataFrame:
    columns = [" ".join(map(str, c)) if isinstance(c, tuple) else c for c in frame.columns]
    names: list[Any] = ["" if name is None else name for name in frame.index.names]
    return frame.set_axis(columns, axis=1).reset_index(names=names, allow_duplicates=True)


def _defused(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
