"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..spectra import find_name
from ._cells import as_cell
from ._errors import ReadError, decoding, require
from ._options import Options
from ._sheet import Row, Sheet

MAX_CELLS = 10**8
MAX_UNPACKED_BYTES = 2**32


class Worksheet(Sheet):
    """One sheet of a workbook."""

    def __init__(self, name: str, grid: list[list[Any]], options: Options) -> None:
        super().__init__(options)
        self.name, self.grid = name, grid

    def describe(self) -> str:
        return f"sheet {self.name!r}"

    def rows(self) -> Iterator[Row]:
        for number, values in enumerate(self.grid, start=1):
            row = Row(number, [v if type(v) is float else as_cell(v) for v in values])
            if row.filled:
                yield row


def worksheets(path: Path, options: Options) -> list[Sheet]:
    """Return the sheet that was asked for, or all visible ones."""
    calamine = require("python_calamine", "python-calamine", "Excel")
    with decoding("Excel"), path.open("rb") as file:
        _check_size(path)
        book = calamine.CalamineWorkbook.from_filelike(file)
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == calamine.SheetVisibleEnum.Visible
        and sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    if options.sheet is not None:
        names = [find_name(options.sheet, book.sheet_names, "sheet")]
    with decoding("Excel"):
        grids = [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names]
    return [Worksheet(name, grid, options) for name, grid in zip(names, grids, strict=True)]


def _check_size(path: Path) -> None:
    # The library fills the whole rectangle, so one stray cell far out could exhaust the memory.
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ReadError(f"it unpacks past the limit of {MAX_UNPACKED_BYTES:,} bytes")
        for name in archive.namelist():
            with archive.open(name) as entry:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', entry.read(4096))
            if corner:
                width = sum((letter - 64) * 26**k for k, letter in enumerate(corner[1][::-1]))
                if width * int(corner[2]) > MAX_CELLS:
                    raise ReadError(
                        f"a sheet reaches to cell {(corner[1] + corner[2]).decode()}, past the "
                        f"limit of {MAX_CELLS:,} cells; delete stray cells, or save it as CSV"
                    )
