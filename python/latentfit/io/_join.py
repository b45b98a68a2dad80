"""Joins laboratory values to spectra by sample id."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._labels import listing
from ..spectra import Spectra, find_name
from ._axis import is_id_word
from ._cells import Notation, as_cell, as_text, is_text
from ._errors import ReadError
from ._files import is_known_suffix
from ._tables import PlainTable

# The end of the id of a replicate: _1, -2, .0, _a, " rep3", " (2)".
_REPLICATE = re.compile(
    r"([-_ .#]+((rep|replicate|r|scan)[-_ ]?)?\d{1,3}|[-_ .][a-z]| ?\(\d+\)|(?<=\d)[a-z])$",
    re.IGNORECASE,
)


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
    spectra: Spectra, table: PlainTable, key: str | None, suffixes: bool, average: bool, source: str
) -> Spectra:
    """Return the spectra with the table's columns, matched through its column `key`.

    With `suffixes`, an id that matches only without an ending such as _2 is a replicate. With
    `average`, differing numbers for one sample are averaged and not refused.
    """
    if not spectra.named:
        raise ReadError(
            "the spectra have no sample ids to join by; name the column that holds them with id="
        )
    names = list(dict.fromkeys(spectra.groups))
    key = _key_column(table, names, suffixes) if key is None else find_name(key, table.cells)
    rows: dict[str, list[int]] = defaultdict(list)
    for i, cell in enumerate(table.cells[key]):
        rows[as_text(cell)].append(i)
    nameless = [table.rows[i] for i in rows.pop("", [])]
    matches = _match(names, rows, suffixes)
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


def _loose(name: str) -> str:
    """Return an id without what retyping changes: case, spacing, leading zeros, a file type."""
    stem, suffix = os.path.splitext(name)
    if is_known_suffix(suffix) and (suffix == ".0" or not suffix[1:].isdigit()):
        name = stem
    return re.sub(r"(?<![\d.])0+(?=\d)", "", re.sub(r"[\s_-]+", " ", name.casefold()))


def _match(names: Sequence[str], samples: Iterable[str], suffixes: bool) -> dict[str, str]:
    """Return the laboratory's id for each name that has exactly one."""
    exact = dict.fromkeys(samples)
    if all(name in exact for name in names):
        return {name: name for name in names}
    loose: dict[str, list[str]] = defaultdict(list)
    for sample in exact:
        loose[_loose(sample)].append(sample)
    # Where the laboratory has 12 and 12a, the spectrum 12b is a third sample.
    divided = {_loose(stem) for sample in exact if (stem := _REPLICATE.sub("", sample)) != sample}
    matches, taken = {}, set(names)
    for name in names:
        stem = _REPLICATE.sub("", name) if suffixes else name
        close = loose.get(_loose(name), [])
        if name in exact:
            close = [name]
        elif taken.intersection(close):
            continue  # spectra named both 07 and 7 are two samples
        elif not close and stem != name and _loose(stem) not in divided:
            close = [stem] if stem in exact else loose.get(_loose(stem), [])
        if len(close) == 1:
            matches[name] = close[0]
    return matches


def _key_column(table: PlainTable, names: Sequence[str], suffixes: bool) -> str:
    """Return the column of ids. Numbers can match by chance, so a column of them needs a sign."""
    worded = [name for name in table.cells if is_id_word(name)]
    textual = [name for name, cells in table.cells.items() if any(map(is_text, cells))]
    candidates = list(dict.fromkeys((worded or list(table.cells)[:1]) + textual))
    texts = {name: list(map(as_text, table.cells[name])) for name in candidates}
    counts = {name: len(_match(names, texts[name], suffixes)) for name in candidates}
    best = [name for name in candidates if counts[name] == max(counts.values())]
    if counts[best[0]] and any(texts[name] != texts[best[0]] for name in best):
        raise ReadError(f"the ids could be in {listing(best)}; choose one with reference_id=")
    return best[0]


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
