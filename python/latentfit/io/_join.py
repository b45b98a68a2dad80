"""Joins laboratory values to spectra by sample id."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._labels import listing
from ..spectra import Spectra, find_name
from ._cells import Notation, as_cell, as_text
from ._errors import ReadError
from ._ids import key_column, match_ids, refuse_other_ids
from ._tables import PlainTable


def from_frame(frame: Any, notation: Notation) -> PlainTable:
    """Return a pandas frame as a table. An index that is more than a count becomes a column."""
    if frame.index.name is not None or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index()
    cells = {
        str(name): list(map(as_cell, column.astype(object).where(column.notna(), None)))
        for name, column in frame.items()
    }
    positions = {name: j for j, name in enumerate(cells)}
    return PlainTable(cells, list(range(1, len(frame) + 1)), positions, notation, [])


def join(
    spectra: Spectra,
    table: PlainTable,
    key: str | None,
    source: str,
    *,
    ids_stated: bool,
    suffixes: bool,
    average: bool,
) -> Spectra:
    """Return the spectra with the table's columns, matched through its column `key`.

    With `suffixes`, an id that matches only without an ending such as _2 is a replicate. With
    `average`, differing numbers for one sample are averaged and not refused. Unless
    `ids_stated`, the spectra's ids are checked against their other columns.
    """
    if not spectra.named:
        raise ReadError(
            "the spectra have no sample ids to join by, and rows are never paired by position; "
            "name the column that holds the ids with id="
        )
    names = list(dict.fromkeys(spectra.groups))
    key = key_column(table, names, suffixes) if key is None else find_name(key, table.cells)
    if not ids_stated:
        refuse_other_ids(spectra, table, key, suffixes)
    rows: dict[str, list[int]] = defaultdict(list)
    for i, cell in enumerate(table.cells[key]):
        rows[as_text(cell)].append(i)
    nameless = [table.rows[i] for i in rows.pop("", [])]
    matches = match_ids(names, rows, suffixes)
    if not matches:
        raise ReadError(
            f"no sample id matches: the spectra have {listing(names)}, and column {key!r} has "
            f"{listing(list(rows))}; name the right columns with id= and reference_id="
        )
    samples = list(dict.fromkeys(matches.values()))
    used = table.take([i for sample in samples for i in rows[sample]])
    starts = np.cumsum([0, *(len(rows[sample]) for sample in samples)])
    position = {sample: k for k, sample in enumerate(samples)}
    picks = np.array([position[matches[g]] if g in matches else -1 for g in spectra.groups])

    columns = {str(name): spectra.columns[name] for name in spectra.columns}
    misfits, notes = dict(spectra.misfits), list(table.notes)
    for name in table.cells:
        if name == key:
            continue
        values, misfit = used.typed(name)
        values = _per_sample(values, starts, samples, used, name, average)
        if picks.min() < 0:
            values = np.append(values, [None if values.dtype == object else np.nan])
        values = values[picks]
        for own in [own for own in spectra.columns if str(own).casefold() == name.casefold()]:
            misfits.pop(str(own), None)
            if _differ(earlier := columns.pop(str(own), values), values):
                columns[f"{own} (spectra)"] = earlier
                notes.append(
                    f"column {name!r} conflicts with the spectra's own, "
                    f"which is kept as '{own} (spectra)'"
                )
        columns[name] = values
        if misfit:
            misfits[name] = f"{source}: {misfit}"
            notes.append(misfit)

    unmatched = [i for i, k in zip(spectra.ids, picks, strict=True) if k < 0]
    unused = [sample for sample in rows if sample not in position]
    if unmatched:
        notes.append(f"no row for {len(unmatched)} of the spectra: {listing(unmatched)}")
    if unused:
        notes.append(f"no spectrum for {len(unused)} of its ids: {listing(unused)}")
    if nameless:
        notes.append(f"no id in row {listing(nameless)}")
    inexact = [f"{name} = {sample}" for name, sample in matches.items() if name != sample]
    how = f", matching {listing(inexact, 2)}" if inexact else ""
    return replace(
        spectra,
        columns=columns,
        samples=[matches.get(group, group) for group in spectra.groups],
        layout=f"{spectra.layout}; {len(samples)} samples joined by {key!r} of {source}{how}",
        notes=(*spectra.notes, *(f"{source}: {note}" for note in notes)),
        unmatched=tuple(unmatched),
        unused=tuple(unused),
        misfits=misfits,
    )


def _per_sample(
    values: NDArray[Any],
    starts: NDArray[Any],
    samples: list[str],
    table: PlainTable,
    name: str,
    average: bool,
) -> NDArray[Any]:
    """Return one value per sample. The rows of sample k run from starts[k] to starts[k + 1]."""
    if len(values) == len(samples):
        return values
    merged, conflicts = [], []
    for sample, start, stop in zip(samples, starts, starts[1:], strict=False):
        given = [value for value in values[start:stop].tolist() if not _is_blank(value)]
        distinct = list(dict.fromkeys(given))
        if len(distinct) < 2:
            merged.append(distinct[0] if distinct else values[start])
        elif not average:
            rows = listing(table.rows[start:stop])
            conflicts.append(f"{sample!r} has {listing(distinct)} in rows {rows}")
        else:
            merged.append("; ".join(distinct) if values.dtype == object else np.mean(given))
    if conflicts:
        raise ReadError(
            f"{len(conflicts)} of its ids have conflicting values of {name!r}: "
            f"{'; '.join(conflicts[:3])}. Correct them, or pass duplicates='mean'"
        )
    return np.array(merged, dtype=object if values.dtype == object else None)


def _is_blank(value: Any) -> bool:
    return value is None or value != value


def _differ(own: NDArray[Any], joined: NDArray[Any]) -> bool:
    pairs = zip(own.tolist(), joined.tolist(), strict=True)
    return any(a != b and not _is_blank(a) for a, b in pairs)
