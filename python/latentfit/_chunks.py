"""Fits from data that comes a chunk at a time, by way of condensed rows."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sized
from contextlib import closing
from typing import Any, NamedTuple, Protocol

import numpy as np

from . import _core
from ._arrays import Indices, as_count
from ._estimator import warn
from ._labels import column_key, column_order
from ._progress import Progress
from ._settings import Settings
from ._training import Training
from .folds import Interleaved, number_labels, per_row
from .validation import CrossValidation

_MOST_FOLDS, _MOST_REMEMBERED = 100, 100_000


class Source(Protocol):
    """Rows that can be condensed into a part per fold, or into one if there are no folds."""

    first: Training  # has the columns, once `condense` has run
    validated: bool
    can_repeat: bool

    def condense(self, careful: bool) -> list[_core.Condensed]: ...


class Fitted(NamedTuple):
    model: _core.Model
    asked: int
    validation: CrossValidation | None


def fit_source(source: Source, settings: Settings) -> Fitted:
    """Fit from the quick pass if that is accurate, and otherwise as well as the source allows."""

    def solve() -> Any:
        filled = [part for part in parts if part.count > 0]
        if len(filled) < 1 + source.validated:
            raise ValueError(
                "all rows fall in one fold: there is one chunk to deal, or one group"
                if filled
                else "there are no rows with a positive weight"
            )
        return _core.fit_condensed(
            filled, source.first.x.shape[1], settings, source.validated, Progress
        )

    parts = source.condense(careful=False)
    model, asked, reliable, errors, held = solve()
    if errors and len(held) < len(parts):
        warn(f"there are only enough chunks or groups for {len(held)} of {len(parts)} folds")
    if reliable < model.components and source.can_repeat:
        counts, parts = [part.count for part in parts], source.condense(careful=True)
        if counts != [part.count for part in parts]:
            raise ValueError("the chunks had to be read again, but the second pass gave other rows")
        model, asked, reliable, errors, held = solve()
    if reliable < model.components:
        message = f"the chunks give only {reliable} of {asked} components accurately"
        advice = "Pass a list, or a function that returns the chunks, so they can be read again."
        advice = "Fit in memory for more." if source.can_repeat else advice
        if reliable == 0:
            raise ValueError(f"{message}. {advice}")
        warn(f"{message}, so the model stops there. {advice}")
        settings = settings._replace(components=reliable)
        model, asked, _, errors, held = solve()
    validation = errors and CrossValidation.of_errors(
        errors, np.empty(0), held, source.first.y_names
    )
    return Fitted(model, asked, validation)


def count_folds(count: Any) -> int:
    if as_count(count, "the number of folds", 2) > _MOST_FOLDS:
        raise ValueError(f"chunks and Dask arrays allow at most {_MOST_FOLDS} folds, got {count}")
    return int(count)


def add_rows(condensers: list[_core.Condenser], data: Training, labels: Indices) -> None:
    """Give each row to the condenser of its fold."""
    starts = np.cumsum([0, *np.bincount(labels, minlength=len(condensers))], dtype=np.intp)
    try:
        _core.condense(
            condensers, data.x, data.y, data.weights, (np.argsort(labels, kind="stable"), starts)
        )
    except ValueError as error:
        raise data.explained(error) from None


def make_condensers(data: Training, folds: int, careful: bool) -> list[_core.Condenser]:
    return [_core.Condenser(data.x.shape[1], data.y[0].size, careful) for _ in range(folds)]


class StreamSource:
    """The arguments of `PLS.fit_chunks`."""

    first: Training

    def __init__(self, chunks: Any, cv: Any) -> None:
        if not (cv is None or isinstance(cv, (int, np.integer, Interleaved))):
            raise ValueError(f"cv must be a number of folds or Interleaved(k), got {cv!r}")
        self._chunks, self._by_row = chunks, isinstance(cv, Interleaved)
        self._folds = 1 if cv is None else count_folds(getattr(cv, "k", cv))
        self.validated, self.can_repeat = cv is not None, not isinstance(chunks, Iterator)

    def condense(self, careful: bool) -> list[_core.Condensed]:
        chunks = self._chunks() if callable(self._chunks) else self._chunks
        condensers: list[_core.Condenser] = []
        rows = used = 0
        self._turns: dict[Any, int] = {}
        with closing(Progress()) as progress:
            for number, chunk in enumerate(chunks):
                if isinstance(chunks, Sized):
                    progress.update("reading", number, len(chunks))
                try:
                    if (data := self._read(chunk)) is None:
                        continue
                    condensers = condensers or make_condensers(data, self._folds, careful)
                    add_rows(condensers, data, self._labels(chunk, data, used, rows) % self._folds)
                except ValueError as error:
                    raise ValueError(f"chunk {number}: {error}") from None
                rows, used = rows + len(data.x), used + 1
        # One at a time, so that each one's buffers are freed before the next grows.
        return [condensers.pop(0).finish() for _ in range(len(condensers))]

    def _read(self, chunk: Any) -> Training | None:
        if not (isinstance(chunk, (tuple, list)) and 2 <= len(chunk) <= 4):
            raise ValueError(f"each chunk must be a pair (X, y), got {type(chunk).__name__}")
        if np.shape(chunk[0])[:1] == np.shape(chunk[1])[:1] == (0,):
            return None
        data = Training(*chunk[:3])
        if not hasattr(self, "first"):
            self.first = Training(data.x[:1].copy(), data.y[:1].copy())
            self.first.x_names, self.first.y_names = data.x_names, data.y_names
        for part, name in (("x", "X"), ("y", "y")):
            names, given = getattr(self.first, f"{part}_names"), getattr(data, f"{part}_names")
            order = None if names is None or given is None else column_order(names, given, name)
            if order is not None:
                setattr(data, part, getattr(data, part)[:, order])
                setattr(data, f"{part}_names", names)
        return data

    def _labels(self, chunk: Any, data: Training, number: int, first_row: int) -> Indices:
        if self._folds == 1 or len(chunk) < 4 or chunk[3] is None:
            return (
                first_row + np.arange(len(data.x)) if self._by_row else np.full(len(data.x), number)
            )
        groups = per_row(chunk[3], data, "groups")
        numbers = number_labels(groups, "groups")
        keys = map(column_key, groups[np.unique(numbers, return_index=True)[1]].tolist())
        return np.array(list(map(self._turn_of, keys)), dtype=np.intp)[numbers]

    def _turn_of(self, group: Any) -> int:
        """Groups take turns as they appear. Past so many, a hash keeps the memory bounded."""
        if len(self._turns) < _MOST_REMEMBERED:
            return self._turns.setdefault(group, len(self._turns))
        return self._turns.get(group, zlib.crc32(str(group).encode()) >> 8)
