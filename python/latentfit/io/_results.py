"""Recognises the tables that latentfit itself writes, which often land beside the spectra."""

from __future__ import annotations

import re
import zipfile
import zlib
from pathlib import Path

# Any separator, since a spreadsheet program may have saved the file again.
_PREDICTIONS = re.compile(rb"status\W+reasons\W+t2\W+q\W+leverage\W+neighbor")
_EQUATION = re.compile(rb'\W*variable\W[^\n]*\n"?Constant\W')
_ANALYSIS_NAME = re.compile(
    r"(.*?_|)(predicted|(standardized_y|press|[xy])_residuals|leverages|[xy]_distance|weights"
    r"|[xy]_loadings|scores|(standardized_)?coefficients|vip|anova|by_component|comparison)\.csv",
    re.IGNORECASE,
)
_SHEET = re.compile(rb'<sheet [^>]*?name="([^"]*)"')


def is_results(path: Path) -> bool:
    """Tell whether a file holds predictions, an equation or a table of an analysis."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        return _is_results_book(path)
    if suffix != ".csv":
        return False
    with path.open("rb") as file:
        start = file.read(2**13)
    if _PREDICTIONS.search(start.partition(b"\n")[0]) or _EQUATION.match(start):
        return True
    # An analysis's tables have plain names, and are known by coming as a set.
    name = _ANALYSIS_NAME.fullmatch(path.name)
    if not name:
        return False
    return all(path.with_name(f"{name[1]}{side}_loadings.csv").exists() for side in "xy")


def _is_results_book(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:

            def start(name: str) -> bytes:
                if name not in archive.namelist():
                    return b""
                with archive.open(name) as entry:
                    return entry.read(2**16)

            sheets = set(_SHEET.findall(start("xl/workbook.xml")))
            if sheets not in ({b"predictions"}, {b"equation"}):
                return {b"x_loadings", b"y_loadings"} <= sheets
            cells = start("xl/worksheets/sheet1.xml") + start("xl/sharedStrings.xml")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return False  # its reader says what is wrong
    return b">Constant<" in cells or (b">reasons<" in cells and b">neighbor<" in cells)
