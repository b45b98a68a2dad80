"""Reads a table with the axis down one column and a spectrum in each of the others."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..spectra import Spectra, find_name
from ._axis import axis_notes, find_series, is_axis_word, is_id_word, unit_in
from ._cells import Cell, as_text, is_number, is_text, typed_column
from ._errors import ReadError, check_size
from ._header import column_names, find_summaries, is_summary, is_units, left_out, place
from ._layout import InColumns, long_format
from ._sheet import Row, Selection, Sheet


def read_in_columns(sheet: Sheet, table: InColumns, stem: str) -> Spectra:
    """Return the spectra. `stem` is the id of a lone spectrum."""
    first = table.body[0]
    width = max(row.extent for row in table.body[:20] if row.at(table.axis) != "")
    labels = [row for row in table.labels if row.filled > 1 or row.at(table.axis) == ""]
    if labels and sheet.sep != " " and width > 2:
        width = max(width, labels[0].extent)
    filled = [
        j for j in range(width) if any(row.at(j) != "" for row in [*labels[-1:], *table.body])
    ]
    filled.remove(table.axis)
    aside = [j for j in filled if table.holds_words(j) or _counts_rows(sheet, table, j)]
    samples = [j for j in filled if j not in aside]
    if not samples:
        words = [(j, cell) for j in aside for row in table.body[:5] if is_text(cell := row.at(j))]
        cause = "".join(f": column {j + 1} has text such as {cell!r}" for j, cell in words[:1])
        raise ReadError(f"it holds an axis, but no spectra beside it{cause}")
    if sheet.options.variable is not None:
        titles = {as_text(row.at(j)): j for row in labels for j in samples if is_text(row.at(j))}
        samples = [titles[find_name(sheet.options.variable, titles)]]

    blocks, count = [], 0
    for block in sheet.blocks(Selection(first.number - 1, width, samples, [table.axis])):
        blocks.append(block)
        check_size(count := count + block.values.size)
    numbers = [number for block in blocks for number in block.numbers]
    marks = [cell for block in blocks for cell in block.others[0]]
    rejects = [row for block in blocks for row in block.rejects]
    series = find_series([*marks, *(row.at(table.axis) for row in rejects)], sheet.notation)
    assert series is not None
    if series.positions[-1] >= len(marks):
        row = rejects[next(i for i in series.positions if i >= len(marks)) - len(marks)]
        if not sheet.fits(row, width, samples[-1] + 1):
            raise sheet.ragged(row, width)
        j = next(j for j in samples if sheet.notation.number(row.cells[j]) is None)
        name = column_names(labels[0].cells + [""] * width if labels else [""] * width)[j]
        raise ReadError(sheet.notation.complaint(row.cells[j], place(row.number, j, name)))
    values = sheet.notation.blank_codes(np.concatenate([block.values for block in blocks]))

    # Rows that are not channels may only follow the channels.
    extra = list(rejects)
    for i in sorted(set(range(len(marks))) - set(series.positions)):
        cells: list[Cell] = [""] * width
        for j, cell in zip([table.axis, *samples], [marks[i], *values[i].tolist()], strict=True):
            cells[j] = cell if cell == cell else ""
        extra.append(Row(numbers[i], cells))
    for row in extra:
        if row.number < numbers[series.positions[-1]] and row.filled > 1:
            where = f"row {row.number}, column {table.axis + 1}"
            raise ReadError(f"{where} holds {row.at(table.axis)!r} in place of a wavelength")
    corner = next((c for row in labels if is_axis_word(c := row.at(table.axis))), "")
    if len(np.unique(series.values)) < 0.6 * len(series.values):
        raise long_format(as_text(corner) or f"column {table.axis + 1}")

    X = values[series.positions].T
    # Some instruments write the axis again before each spectrum.
    copies = (series.values == X).all(axis=1) & (len(samples) > 1)
    for j, copy in zip(samples, copies, strict=True):
        if not copy and len(str(corner)) > 1 and any(row.at(j) == corner for row in labels):
            raise ReadError(
                f"column {j + 1} is a second axis that differs from the first; save each "
                "spectrum in a file of its own, and pass resample=True"
            )
    summaries = find_summaries([labels[0].at(j) for j in samples] if labels else [])
    totals = np.isin(np.arange(len(samples)), summaries)
    notes = [
        f"left out as a total: column {j + 1} ({labels[0].at(j)!r})"
        for j, total in zip(samples, totals, strict=True)
        if total and len(samples) > 1
    ]
    notes += [f"left out as text: column {j + 1}" for j in aside if table.holds_words(j)]
    keep = ~copies & ~(totals & (len(samples) > 1))
    samples = [j for j, kept in zip(samples, keep, strict=True) if kept]
    if not samples:
        raise ReadError("it holds an axis, but no spectra beside it")

    lone = len(samples) == 1 and not any(is_id_word(row.at(table.axis)) for row in labels)
    if lone and sheet.options.id is None:
        ids, columns, misfits = [stem], dict[str, Any](), dict[str, str]()
    else:
        described = [row for row in extra if row.filled > 1 and not is_summary(row.at(table.axis))]
        notes += left_out([(r.number, r.at(table.axis)) for r in extra if r not in described])
        ids, columns, misfits = _labels(sheet, table, labels + described, samples, copies.any())
    found = "one spectrum as x, y" if len(samples) == 1 else "samples in columns"
    return Spectra(
        np.ascontiguousarray(X if keep.all() else X[keep]),
        series.axis,
        ids or [str(i + 1) for i in range(len(samples))],
        columns,
        unit=series.unit or unit_in(corner),
        layout=f"{sheet.describe()}: {found}, channels from row {first.number}",
        notes=(
            *sheet.remarks([*ids, *columns]),
            *axis_notes(series.axis),
            *notes,
            *misfits.values(),
        ),
        named=bool(ids),
        misfits=misfits,
    )


def _counts_rows(sheet: Sheet, table: InColumns, column: int) -> bool:
    """Tell whether a column before the axis is an index, or the number of the pixel."""
    if column > table.axis:
        return False
    values = sheet.notation.numbers([row.at(column) for row in table.body[:20]])
    return values is not None and bool((values[:-1] + 1 == values[1:]).all())


def _labels(
    sheet: Sheet, table: InColumns, rows: list[Row], samples: list[int], paired: bool
) -> tuple[list[str], dict[str, Any], dict[str, str]]:
    """Return the ids, the other columns and their misfits, from the rows that are no channels."""
    if not rows:
        return [], {}, {}
    for row in rows:
        if sheet.sep == " " and not is_number(row.cells[-1]) and row.extent != samples[-1] + 1:
            raise sheet.ragged(row, samples[-1] + 1)
    names = column_names([row.at(table.axis) or f"row {row.number}" for row in rows])
    worded = [i for i, row in enumerate(rows) if is_id_word(row.at(table.axis))]
    distinct = [len({row.at(j) for j in samples}) == len(samples) for row in rows]
    titled = [i for i, row in enumerate(rows) if is_axis_word(row.at(table.axis)) and distinct[i]]
    chosen = [*worded, *(i for i in reversed(titled) if not is_units(rows[i])), 0][0]
    if sheet.options.id is not None:
        chosen = names.index(find_name(sheet.options.id, names, "row"))
    source = rows[chosen]
    if paired and is_axis_word(source.at(table.axis)) and sheet.options.id is None:
        # Pairs headed "Wavelength, Abs" have their names in the row above.
        above = [row for row in sheet.head if row.number == source.number - 1]
        if len({source.at(j) for j in samples}) == 1 and above and above[0].filled == len(samples):
            source = above[0]
    ids = [
        as_text(source.at(j)) or (as_text(source.at(j - 1)) if paired else "") or f"column {j + 1}"
        for j in samples
    ]
    columns, misfits = {}, {}
    for row, name in zip(rows, names, strict=True):
        if row is not source and not is_axis_word(name) and not is_units(row):
            places = [f"row {row.number} ({name}), column {j + 1}" for j in samples]
            cells = [row.at(j) for j in samples]
            columns[name], misfit = typed_column(cells, sheet.notation, places.__getitem__)
            if misfit:
                misfits[name] = misfit
    return ids, columns, misfits
