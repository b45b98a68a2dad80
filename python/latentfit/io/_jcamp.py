"""JCAMP-DX files: simple, compound (linked blocks) and paged (NTUPLES)."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .._arrays import Floats
from ..spectra import Spectra
from ._asdf import decode
from ._axis import unit_in
from ._errors import ReadError
from ._options import Options
from ._text import open_text

MAX_BYTES = 2**29
MAX_POINTS = 2**22
MAX_VALUES = 2**27

# The records of an NTUPLES block that list one item per variable, and their simple equivalents.
_PER_VARIABLE = {"FIRST": "FIRST{}", "LAST": "LAST{}", "FACTOR": "{}FACTOR", "UNITS": "{}UNITS"}


@dataclass
class _Table:
    """A table of points, and the records of its block as they stood above it."""

    records: dict[str, str]
    form: str
    lines: list[tuple[int, str]] = field(default_factory=list)

    def number(self, label: str, default: float | None = None) -> float:
        text = self.records.get(label, "")
        if not text and default is not None:
            return default
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            found = f"holds {text[:30]!r}, which is not a number" if text else "is missing"
            raise ReadError(f"##{label}= {found}")
        return value


def read_spectra(path: Path, options: Options) -> Iterator[Spectra]:
    """Yield each spectrum of the file."""
    if path.stat().st_size > MAX_BYTES:
        raise ReadError(f"it is past the limit of {MAX_BYTES:,} bytes for JCAMP-DX")
    with open_text(path, options.encoding) as file:
        tables = _tables(enumerate(file, start=1))
    if not tables:
        raise ReadError("it holds no spectrum: ##XYDATA= is missing, and peak tables are not read")
    if sum(max(table.number("NPOINTS", 0), 0) for table in tables) > MAX_VALUES:
        raise ReadError(f"it declares more points than the limit of {MAX_VALUES:,} for JCAMP-DX")
    for position, table in enumerate(tables, start=1):
        with np.errstate(over="ignore", invalid="ignore"):
            axis, y = _even(table) if "++" in table.form else _pairs(table)
        if not np.isfinite(axis).all() or np.isinf(y).any():
            raise ReadError("its values overflow; ##XFACTOR= or ##YFACTOR= is wrong")
        title = table.records.get("TITLE", "")
        name = path.stem if len(tables) == 1 else title or f"{path.stem}#{position}"
        if len(tables) > 1 and "PAGE" in table.records:
            name = f"{path.stem}#{position}"
        yield Spectra(
            y[None],
            axis,
            [name],
            {"title": np.array([title], dtype=object)},
            unit=unit_in(table.records.get("XUNITS")),
            quantity=table.records.get("YUNITS", "").lower() or None,
            layout=f"JCAMP-DX {table.form}",
            notes=_first_y_notes(table, y[0]),
        )


def _tables(lines: Iterator[tuple[int, str]]) -> list[_Table]:
    tables: list[_Table] = []
    blocks: list[dict[str, str]] = []
    table = None
    for number, line in lines:
        line = line.partition("$$")[0].strip(" \t\n\0\x1a\ufeff")
        if not line.startswith("##"):
            if table and line:
                table.lines.append((number, line))
            continue
        label, _, text = line[2:].partition("=")
        label, text, table = re.sub(r"[\s/_-]", "", label).upper(), text.strip(), None
        if label == "TITLE":
            blocks.append({})
        if not blocks:
            continue
        if label == "END":
            blocks.pop()
        elif label in ("XYDATA", "XYPOINTS", "DATATABLE"):
            form = re.sub(r"\s", "", text).upper()
            records = _page(blocks[-1], form) if label == "DATATABLE" else dict(blocks[-1])
            tables.append(table := _Table(records, form))
        else:
            blocks[-1][label] = text
    if blocks and tables:
        raise ReadError("##END= is missing, so the file may have been cut short")
    return tables


def _page(block: dict[str, str], form: str) -> dict[str, str]:
    """Return the records of one page as a simple file would have them."""

    def item(label: str, symbol: str) -> str:
        symbols = re.sub(r"\s", "", block.get("SYMBOL", "")).upper().split(",")
        items = dict(zip(symbols, block.get(label, "").split(","), strict=False))
        return items.get(symbol, "").strip()

    symbols = re.match(r"\((\w+)\+\+\((\w+)\.\.|\((\w)(\w)\.\.", form)
    if not symbols or "PEAKS" in form:
        raise ReadError(f"##DATA TABLE= {form[:40]} is not a spectrum")
    x, y = filter(None, symbols.groups())
    records = {"NPOINTS": item("VARDIM", x)} | block
    for label, simple in _PER_VARIABLE.items():
        records |= {simple.format("X"): item(label, x), simple.format("Y"): item(label, y)}
    # ##FIRST= describes the first page alone. Real and imaginary pages must not be stacked.
    part = f" ({item('VARNAME', y) or y})" if y != "Y" else ""
    return records | {"FIRSTY": "", "YUNITS": records["YUNITS"] + part}


def _count(table: _Table, default: int | None = None) -> int:
    count = table.number("NPOINTS", default)
    if count % 1 or not 1 <= count <= MAX_POINTS:
        raise ReadError(f"##NPOINTS= is {count:g}, but must be from 1 to {MAX_POINTS:,}")
    return int(count)


def _even(table: _Table) -> tuple[Floats, Floats]:
    count, first, last = _count(table), table.number("FIRSTX"), table.number("LASTX")
    y = decode(table.lines, count, first, last, table.number("XFACTOR", 1.0))
    return np.linspace(first, last, count), y * table.number("YFACTOR", 1.0)


def _pairs(table: _Table) -> tuple[Floats, Floats]:
    if not re.match(r"\(\w\w\.\.\w\w\)", table.form):
        raise ReadError(f"tables of the form {table.form[:40]!r} are not read")
    values: list[float] = []
    for number, line in table.lines:
        try:
            values += map(float, re.findall(r"[^\s,;]+", line.replace("?", "nan")))
        except ValueError:
            raise ReadError(f"line {number} is damaged: {line[:40]!r} is not x, y pairs") from None
    if len(values) != 2 * (count := _count(table, len(values) // 2)):
        raise ReadError(f"it declares {count} points, but holds {len(values) / 2:g}")
    x, y = np.reshape(values, (-1, 2)).T
    return x * table.number("XFACTOR", 1.0), y * table.number("YFACTOR", 1.0)


def _first_y_notes(table: _Table, found: float) -> tuple[str, ...]:
    stated = table.number("FIRSTY", found) if math.isfinite(found) else found
    decimals = len(table.records.get("FIRSTY", "").upper().partition(".")[2])
    step = abs(table.number("YFACTOR", 1.0))
    slack = max(step if step != 1 else 0, 10.0**-decimals, 1e-3 * abs(stated))
    if not abs(stated - found) > slack:
        return ()
    return (f"##FIRSTY= is {stated:g}, but the first value is {found:g}; check ##YFACTOR=",)
