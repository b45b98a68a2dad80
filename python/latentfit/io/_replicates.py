"""Finds the replicates among ids such as s1_1, s1_2, where no laboratory's id says so."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, Indices
from .._labels import listing
from ..spectra import Spectra
from ._ids import stem_of

# Spectra within a stem are "far closer" at this share of the distance between stems.
CLOSE = 0.25
# A few long runs, such as wheat_1 to wheat_30 and rye_1 to rye_30, are kinds and not samples.
FEW_STEMS, FEW_SCANS = 5, 6


class _Says(Enum):
    """What a column of numbers says of the stems."""

    NOTHING = auto()  # it is constant, or numbers the rows, the scans or the stems
    SAME_LEVEL = auto()
    SAME_VALUE = auto()
    OTHER_LEVEL = auto()
    OTHER_VALUE = auto()


def by_pattern(data: Spectra, pattern: str) -> Spectra:
    """Return the spectra with their ids, less what the pattern matches, as the samples."""
    try:
        return replace(data, samples=[re.sub(pattern, "", name) or name for name in data.ids])
    except re.error as error:
        raise ValueError(f"replicates={pattern!r} is no regular expression: {error}") from None


def by_evidence(data: Spectra, responses: Sequence[str], known: bool = False) -> Spectra:
    """Return the spectra with the stems of their ids as the samples, if the data bear that out.

    Otherwise `data` itself. `known` says that an earlier part of the file has settled it.
    """
    groups = data.groups
    probe = [*groups[:200], *groups[:: len(groups) // 200 + 1]]
    if not data.named or data.image_shape:
        return data
    if not known and len({stem for name in probe if (stem := stem_of(name)) != name}) < 2:
        return data
    stems = {name: stem_of(name) for name in groups}
    if len(set(stems.values())) == len(stems) and not known:
        return data
    rows = {name: i for i, name in reversed(list(enumerate(groups)))}
    names = sorted(sorted(stems), key=len)  # so that _2 comes before _10
    runs = _Runs([stems[name] for name in names], np.array([rows[name] for name in names]))
    if len(runs.starts) < 2 and not known:
        return data
    columns = {str(name): np.asarray(data.columns[name]) for name in data.columns}
    numbers = {n: c.astype(np.float64) for n, c in columns.items() if c.dtype.kind in "biuf"}
    says = {name: runs.judge(values) for name, values in numbers.items()}
    wanted = {str(name).casefold() for name in responses}
    named = [name for name in columns if name.casefold() in wanted]
    reason = "" if known else _reason(data.X, runs, says, {name: columns[name] for name in named})
    if reason is None:
        return data
    # Among replicates there may be a series of samples, such as check_1 and check_2.
    apart = np.zeros(len(runs.starts), dtype=bool)
    for name in (name for name in says if says[name] is _Says.SAME_VALUE):
        apart |= runs.mostly_differ(numbers[name])
    series = set(runs.names[apart])
    samples = [name if stems[name] in series else stems[name] for name in groups]
    shown = [groups[i] for i in runs.rows[np.repeat(~apart, runs.sizes)][:2]]
    note = (
        f"ids such as {listing(shown)} were taken for replicates, since {reason}: {len(data)} "
        f"spectra are {len(set(samples))} samples; replicates=False keeps them apart"
    )
    return replace(data, samples=samples, notes=(*data.notes, note))


def _reason(
    X: Floats, runs: _Runs, says: dict[str, _Says], named: dict[str, NDArray[Any]]
) -> str | None:
    """Return why the stems are samples, or None if they are not."""
    count, size = len(runs.starts), np.median(runs.sizes)
    if count < FEW_STEMS and size > FEW_SCANS:
        return None
    found, of_named = set(says.values()), {says.get(name) for name in named}
    same = [name for name in says if says[name] is _Says.SAME_VALUE]
    if same:
        # A temperature may differ between scans; the response decides, or else the spectra.
        deciding = of_named if of_named & {_Says.SAME_VALUE, _Says.OTHER_VALUE} else found
        if _Says.OTHER_VALUE not in deciding:
            return f"they share their {listing(same, 3)}"
        if _Says.OTHER_VALUE in of_named:
            return None
    elif found & {_Says.OTHER_VALUE, _Says.OTHER_LEVEL} or size > max(count, FEW_SCANS):
        return None
    elif any(len(set(column[runs.rows].tolist())) == count for column in named.values()):
        return None  # each stem is a class
    elif count >= FEW_STEMS and _Says.SAME_LEVEL in found:
        return f"they share their {listing([n for n in says if says[n] is _Says.SAME_LEVEL], 3)}"
    return "their spectra are nearly the same" if count > 2 and runs.are_close(X) else None


class _Runs:
    """The rows of each stem that several ids share, one run after another."""

    def __init__(self, stems: list[str], rows: Indices) -> None:
        codes: dict[str, int] = {}
        code = np.array([codes.setdefault(stem, len(codes)) for stem in stems])
        sizes, order = np.bincount(code), np.argsort(code, kind="stable")
        self.names = np.array(list(codes), dtype=object)[sizes > 1]
        self.rows, self.sizes = rows[order[sizes[code[order]] > 1]], sizes[sizes > 1]
        self.starts = np.cumsum(self.sizes) - self.sizes

    def judge(self, column: Floats) -> _Says:
        values = column[self.rows]
        levels = np.unique(values[np.isfinite(values)])
        if len(levels) < 2:
            return _Says.NOTHING
        low, high = (f.reduceat(values, self.starts) for f in (np.fmin, np.fmax))
        # A run with one value, and blanks for its other scans, agrees.
        agree = low == high
        whole = bool((levels == np.round(levels)).all())
        consecutive = whole and levels[-1] - levels[0] == len(levels) - 1
        shared = len(np.unique(low[agree]))
        varied = shared >= min(FEW_STEMS, max(2, agree.sum() / 2))
        if varied and not consecutive and agree.sum() >= 0.5 * np.isfinite(low).sum():
            return _Says.SAME_VALUE
        if not (low < high).any():
            return _Says.NOTHING if shared == len(low) else _Says.SAME_LEVEL
        steps = np.delete(np.diff(values), self.starts[1:] - 1)
        scans = (steps > 0).all() and len(levels) <= 2 * self.sizes.max()
        if whole and (scans or (steps == 1).all() or (np.diff(column) == 1).all()):
            return _Says.NOTHING
        return _Says.OTHER_LEVEL if len(levels) <= self.sizes.max() else _Says.OTHER_VALUE

    def mostly_differ(self, column: Floats) -> NDArray[np.bool_]:
        """Tell for each run whether most of its values differ from the one before."""
        changes = np.append(False, np.abs(np.diff(column[self.rows])) > 0)
        changes[self.starts] = False
        return np.asarray(np.add.reduceat(changes, self.starts) > 0.7 * (self.sizes - 1))

    def are_close(self, X: Floats) -> bool:
        """Compare the ends of each run with the next run, so that a slow drift is no evidence."""
        starts, sizes = self.starts[:500], self.sizes[:500]
        first, last = X[self.rows[starts]], X[self.rows[starts + sizes - 1]]
        with np.errstate(all="ignore"):
            within, between = (
                np.median(np.nansum(step**2, axis=1))
                for step in (last - first, np.diff(first, axis=0))
            )
        return bool(within < CLOSE**2 * between)
