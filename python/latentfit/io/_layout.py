"""Decides whether samples are rows or columns, and which columns are channels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._arrays import Floats
from .._labels import listing
from ..spectra import find_name
from ._axis import (
    Likeness,
    Series,
    by_shared_name,
    find_series,
    is_axis_word,
    is_id_word,
    is_index_word,
    likeness,
    names_wavelengths,
)
from ._cells import Cell, as_text, is_code, is_number, is_text
from ._errors import ReadError
from ._header import column_names, count_numbers, is_units, margin, table_rows
from ._sheet import Row, Sheet


@dataclass(frozen=True)
class InRows:
    """One spectrum per row, after row number `after`. `header` has empty cells if there is none."""

    after: int
    header: list[Cell]
    names: list[str]
    channels: list[int]
    series: Series | None
    id: int | None
    indexed: bool  # the ids are a frame's index from 0, and so only positions


@dataclass(frozen=True)
class InColumns:
    """One spectrum per column. `labels` are the rows above the first channel."""

    labels: list[Row]
    body: list[Row]
    axis: int

    def holds_words(self, column: int) -> bool:
        """Tell whether a column starts with words and no numbers, as no spectrum does."""
        cells = [row.at(column) for row in self.body[:5]]
        return any(map(is_text, cells)) and not any(map(is_number, cells))


def find_layout(sheet: Sheet) -> InRows | InColumns:
    """Return the layout of a sheet, or say why it is not clear.

    Samples in columns with no axis beside them come as `InRows`, to be turned after reading.
    """
    options, rows = sheet.options, table_rows(sheet)
    left = margin(rows)
    across = _across(sheet, rows[0])
    if options.layout != "rows" and options.channels is None:
        down = _down(sheet, rows, left)
        if down and not options.layout and _is_in_columns(sheet, rows, across, *down):
            return down[0]
        if down and options.layout:
            corner = rows[0].at(down[0].axis)
            if _score(down[1]) >= 0 or corner == "" or is_axis_word(corner) or is_id_word(corner):
                return down[0]
        last = rows[0].extent - 1
        may_be_last = _score(across) <= 0 and is_id_word(rows[0].at(last))
        down = _down(sheet, rows, last) if may_be_last else None
        if down and _under_values(*down):
            return down[0]
    return _in_rows(sheet, rows, left, across)


def _across(sheet: Sheet, first: Row) -> Series | None:
    """Return the channels that the first row seems to name."""
    series = find_series(first.cells, sheet.notation)
    if series is None or len(series.positions) < 2:
        return None
    if not series.affix or series.unit:
        return series
    # s1, s2, s3 among other names are ordinary variables.
    count = len(series.positions)
    certain = series.names_channels or (series.likeness > Likeness.COUNTER and count > 4)
    return series if count > 2 and (certain or count >= max(10, first.filled / 2)) else None


def _down(sheet: Sheet, rows: list[Row], left: int) -> tuple[InColumns, Series] | None:
    """Return the table as it would be with an axis down one of its first columns."""
    named = [j for j, cell in enumerate(rows[0].cells) if is_text(cell) and names_wavelengths(cell)]
    column = named[0] if named and sheet.sep != " " else left
    series = find_series([row.at(column) if row.filled > 1 else "" for row in rows], sheet.notation)
    if series is None or len(series.positions) < 2:
        return None
    if series.affix and not series.names_channels and series.likeness != Likeness.EVEN:
        return None
    start = series.positions[0]
    if start == 0 and sheet.options.header:
        start = series.positions[1]
    return InColumns(rows[:start], rows[start:], column), series


def _is_in_columns(
    sheet: Sheet, rows: list[Row], across: Series | None, table: InColumns, down: Series
) -> bool:
    verdict = _verdict(sheet, across, table, down)
    if verdict is None:
        raise ReadError(
            f"the samples may be in rows or in columns: the first row has "
            f"{listing([as_text(cell) for cell in rows[0].cells], 4)} and the first column has "
            f"{listing([as_text(row.at(table.axis)) for row in table.body[:4]])}; "
            "pass layout='rows' or layout='columns'"
        )
    return verdict


def _verdict(sheet: Sheet, across: Series | None, table: InColumns, down: Series) -> bool | None:
    """Weigh the first row against the first column as the axis. None if neither is clearly it."""
    corners = [row.at(table.axis) for row in table.labels]
    width = max(row.extent for row in table.body[:5]) - table.axis
    # The wavelengths may stand in a second header row, under channel numbers.
    second = [_across(sheet, row) for row in table.labels[1:] if is_axis_word(row.at(table.axis))]
    across = max([across, *second], key=_score)
    wide, tall = _score(across), _score(down)
    outnumbered = across is not None and tall > 2 and len(down.values) > 3 * len(across.values)
    if any(map(is_axis_word, corners)) and tall >= max(wide, 0) + (wide > 1 and not outnumbered):
        # A map has columns x and y before its channels.
        crowded = across is not None and wide > 1 and across.positions[0] > table.axis + 1
        return None if crowded else True
    if any(table.holds_words(table.axis + j) for j in range(1, width)):
        return wide <= 0 and (any(map(names_wavelengths, corners)) or _under_values(table, down))
    if down.affix and not down.names_channels and (wide > 0 or len(down.values) < width):
        return False
    if tall < 0:
        return any(map(is_axis_word, corners)) and wide <= 0 and not down.affix
    if width == 2 and not any(map(is_id_word, corners)):
        return True
    if not corners:
        apart = _stands_apart(sheet, table)
        return None if apart and tall < 2 else apart

    # Named columns between the ids and the channels, or named rows, give the layout away.
    if across and across.positions[0] > table.axis + 1 and (wide > 0 or tall <= 1):
        return False
    if len(corners) > 1 and tall >= max(wide, 1):
        return True
    if wide <= 0:
        names_rows = corners[0] == "" or is_id_word(corners[0])
        # An evenly rising column under another name may be a time or a concentration.
        spectral = names_rows or (down.values.min() >= 100 and len(down.values) >= 20)
        if tall > 3 or (spectral and (tall > 2 or (tall == 2 and across and wide < 0))):
            return True
        return False if tall <= 1 and (names_rows or across is None) and len(corners) == 1 else None
    assert across is not None
    (low, fewer), (high, more) = sorted([(wide, len(across.values)), (tall, len(down.values))])
    clear = high > 3 or low == 0 or more > fewer or (high - low > 1 and more >= 20)
    return tall > wide if high > low and clear else None


def _under_values(table: InColumns, down: Series) -> bool:
    """Tell whether an even axis lies under a named row of numbers, such as reference values."""
    rows = table.labels[1:]
    return _score(down) > 2 and any(is_text(r.at(table.axis)) and count_numbers(r) for r in rows)


def _score(series: Series | None) -> int:
    """Rate labels as an axis, from -1 (not one) through 0 (a mere count) to 5 (with a unit)."""
    if series is None:
        return -1
    if series.names_channels:
        return 5 if series.unit else 4
    # Wavelengths and wavenumbers are seldom small whole numbers; sample numbers often are.
    plausible = bool(series.values.min() >= 100 or (series.values % 1).any())
    if series.likeness == Likeness.EVEN and (plausible or not series.affix):
        return 2 + plausible
    if series.affix or series.likeness == Likeness.NONE:
        return -1
    return 0 if series.likeness == Likeness.COUNTER else 1 + plausible


def _stands_apart(sheet: Sheet, table: InColumns) -> bool:
    """Tell whether the first column is unlike the second, as an axis is unlike a spectrum."""
    first, second = (
        sheet.notation.numbers([row.at(j) for row in table.body if is_number(row.at(table.axis))])
        for j in (table.axis, table.axis + 1)
    )
    return first is not None and (second is None or not _alike(first, second))


def _alike(first: Floats, second: Floats) -> bool:
    """Tell whether two sequences could be neighbouring spectra, or neighbouring channels."""
    finite = np.isfinite(first) & np.isfinite(second)
    first, second = first[finite], second[finite]
    sizes = sorted(float(np.abs(values).max(initial=0)) for values in (first, second))
    even = [likeness(values) >= Likeness.COUNTER for values in (first, second)]
    return sizes[1] <= 5 * sizes[0] and even[0] <= even[1]


def _values(sheet: Sheet, row: Row, columns: list[int]) -> Floats | None:
    return sheet.notation.numbers([row.at(j) for j in columns])


def _has_header(sheet: Sheet, rows: list[Row], across: Series | None) -> bool:
    if sheet.options.header is not None:
        return sheet.options.header is not False
    first = rows[0]
    if across is None or across.affix or across.unit:
        return not all(is_number(cell) or cell == "" for cell in first.cells[1:] or first.cells)
    channels = set(across.positions)
    others = [j for j in range(first.extent) if j not in channels]
    if any(is_id_word(first.cells[j]) or is_axis_word(first.cells[j]) for j in others):
        return True
    if len(rows) == 1:
        return across.likeness >= Likeness.COUNTER and across.values.max() > 100
    second = rows[1]
    if any(is_text(first.cells[j]) and is_number(second.at(j)) for j in others):
        return True
    below = _values(sheet, second, across.positions)
    if below is not None and _alike(across.values, below):
        return False
    if across.likeness == Likeness.NONE and likeness(np.unique(across.values)) < Likeness.COUNTER:
        return False
    if across.likeness >= Likeness.COUNTER or across.values.min() >= 100:
        return True
    raise ReadError(
        f"row {first.number} may hold wavelengths or a spectrum; "
        f"pass header={first.number} or header=False"
    )


def _in_rows(sheet: Sheet, rows: list[Row], left: int, across: Series | None) -> InRows:
    options, first = sheet.options, rows[0]
    if _has_header(sheet, rows, across):
        header, body, after = first.cells, rows[1:], first.number
    else:
        header, body, after, across = [""] * len(first.cells), rows, first.number - 1, None
    if body and is_units(body[0]):
        after = body.pop(0).number
    if not body:
        raise ReadError(f"it holds no spectra: nothing follows row {first.number}")
    names = column_names(header)
    kept = {names.index(name) for name in _present(options.meta, names)}
    id_column = _id_column(sheet, header, names, body, left, across)
    kept.add(-1 if id_column is None else id_column)

    if options.channels is not None:
        channels = _named_channels(options.channels, names)
    elif across:
        channels = across.positions
    else:
        kept.update(names.index(name) for name in _present(options.optional_meta, names))
        numeric = [j for j in range(len(header)) if j not in kept and _holds_numbers(body, j)]
        channels = [numeric[k] for k in by_shared_name([as_text(header[j]) for j in numeric])]
        if unlike := [names[j] for j in sorted(set(numeric) - set(channels))]:
            sheet.notes.append(
                f"not taken for channels, being named unlike the {len(channels)} others: "
                f"{listing(unlike)}; channels= chooses otherwise"
            )
    channels = [j for j in channels if j not in kept]
    if not channels:
        raise ReadError(
            f"it holds no columns of numbers (read as {sheet.describe()}); "
            "if the separator or the header was missed, pass sep= or header="
        )
    series = across
    if options.channels is not None or (across and channels != across.positions):
        series = find_series([header[j] for j in channels], sheet.notation)
        series = series if series and len(series.positions) == len(channels) else None
    if options.header is None and len(body) > 1:
        _refuse_second_header(sheet, body, channels)
    indexed = False
    if id_column is not None and options.id is None and is_index_word(header[id_column]):
        indexed = len(body) > 1 and all(
            as_text(r.at(id_column)) == str(i) for i, r in enumerate(body[:5])
        )
    return InRows(after, header, names, channels, series, id_column, indexed)


def long_format(name: str) -> ReadError:
    """Return the error for a table with one row per sample and wavelength."""
    return ReadError(
        f"column {name!r} repeats its wavelengths, as in a table with one row per point; "
        "pivot it to one row or one column per spectrum"
    )


def _present(wanted: Sequence[str], names: list[str]) -> list[str]:
    # The others may come from the laboratory's file; `read` checks that none is left over.
    folded = {str(name).casefold() for name in wanted}
    return [name for name in names if name.casefold() in folded]


def _holds_numbers(body: list[Row], column: int) -> bool:
    cells = [row.at(column) for row in body[:50]]
    numbers = sum(map(is_number, cells))
    return numbers > 0 and numbers >= sum(map(is_text, cells)) and not any(map(is_code, cells))


def _named_channels(wanted: str | Sequence[str], names: list[str]) -> list[int]:
    positions = {name: j for j, name in enumerate(names)}

    def position(name: object) -> int:
        text = as_text(name if isinstance(name, float) else str(name).strip())
        return positions[text if text in positions else find_name(text, names)]

    if isinstance(wanted, str) and ":" in wanted and wanted not in positions:
        first, last = sorted(map(position, wanted.split(":", 1)))
        return list(range(first, last + 1))
    return list(map(position, [wanted] if isinstance(wanted, str) else wanted))


def _id_column(
    sheet: Sheet,
    header: list[Cell],
    names: list[str],
    body: list[Row],
    left: int,
    across: Series | None,
) -> int | None:
    if sheet.options.id is not None:
        return names.index(find_name(sheet.options.id, names))
    channels = set(across.positions if across else ())
    others = (j for j in range(len(header)) if j not in channels)
    worded = [j for j in others if is_id_word(header[j]) and any(r.at(j) != "" for r in body)]
    if worded:
        return worded[0]
    if left in channels:
        return None
    cells = [row.at(left) for row in body]
    unnamed = is_index_word(header[left])
    if across and (unnamed or is_axis_word(header[left])):
        return left
    if all(is_text(cell) or is_code(cell) for cell in cells):
        alone = across is not None and len(channels) == sum(cell != "" for cell in header) - 1
        return left if unnamed or alone or len(set(cells)) == len(cells) else None
    values = sheet.notation.numbers(cells)
    counts = values is not None and likeness(values) == Likeness.COUNTER
    return left if counts and (unnamed or len(cells) > 4) else None


def _refuse_second_header(sheet: Sheet, body: list[Row], channels: list[int]) -> None:
    first, second = (_values(sheet, row, channels) for row in body[:2])
    if first is None or second is None or len(channels) < 5 or not first.min() >= 100:
        return
    if likeness(first) > Likeness.COUNTER and likeness(second) == Likeness.NONE:
        raise ReadError(
            f"row {body[0].number} looks like wavelengths, but lies under a header; pass "
            f"header={body[0].number}, or the number of the row above if it is a spectrum"
        )
