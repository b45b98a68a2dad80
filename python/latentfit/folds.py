"""Ways to divide rows into folds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Indices, as_count
from ._training import Training

# Lists of rising row numbers, end to end: list f is rows[starts[f]:starts[f + 1]].
Lists = tuple[Indices, Indices]


class Folds(NamedTuple):
    """Each fold trains without its `left_out` rows, and predicts some or all of those."""

    left_out: Lists
    predicted: Lists

    def pairs(self, n_rows: int) -> Iterator[tuple[Indices, Indices]]:
        """Yield the training and predicted rows of each fold."""
        left_out, predicted = (np.split(rows, starts[1:-1]) for rows, starts in self)
        for without, tested in zip(left_out, predicted, strict=True):
            yield np.delete(np.arange(n_rows), without), tested


class _Scheme:
    """A division of units, which are rows or else groups in order of first appearance.

    Every scheme is also a scikit-learn splitter.
    """

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Indices, Indices]]:
        """Yield the training and test rows of each fold."""
        return self._folds(len(X), groups).pairs(len(X))

    def get_n_splits(self, X: Any, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return len(self._folds(len(X), groups).predicted[1]) - 1

    def _folds(self, n_rows: int, groups: Any) -> Folds:
        if groups is None:
            return from_numbers(self._assign(n_rows, "rows"))
        units = number_labels(groups, "groups")
        return from_numbers(self._assign(int(units.max()) + 1, "groups")[units])

    def _assign(self, count: int, units: str) -> Indices:
        """Return each unit's fold, or -1 if it is never left out."""
        raise NotImplementedError

    def _require(self, needed: int, count: int, units: str) -> None:
        if count < needed:
            raise ValueError(f"{self} needs at least {needed} {units}, got {count}")


@dataclass(frozen=True)
class Interleaved(_Scheme):
    """Venetian blinds: `k` folds, with row i in fold i mod k."""

    k: int

    def __post_init__(self) -> None:
        as_count(self.k, "the number of folds", 2)

    def _assign(self, count: int, units: str) -> Indices:
        self._require(self.k, count, units)
        return np.arange(count) % self.k


@dataclass(frozen=True)
class Blocks(_Scheme):
    """Leave out consecutive blocks of `size` rows. The last block may be shorter."""

    size: int

    def __post_init__(self) -> None:
        as_count(self.size, "the block size")

    def _assign(self, count: int, units: str) -> Indices:
        self._require(self.size + 1, count, units)
        return np.arange(count) // self.size


@dataclass(frozen=True)
class EveryKth(_Scheme):
    """Leave-one-out on the k-th, 2k-th, ... rows only, which are numbers k - 1, 2k - 1, ...

    The other rows always train. Their predictions are NaN, and no statistic counts them.
    """

    k: int

    def __post_init__(self) -> None:
        as_count(self.k, "k")

    def _assign(self, count: int, units: str) -> Indices:
        self._require(max(self.k, 2), count, units)
        numbers = np.full(count, -1, dtype=np.intp)
        numbers[self.k - 1 :: self.k] = np.arange(count // self.k)
        return numbers


@dataclass(frozen=True)
class _Consecutive(_Scheme):
    """`k` folds of consecutive rows, the larger ones first; or one row each if `k` is None."""

    k: int | None

    def __str__(self) -> str:
        return "leave-one-out" if self.k is None else f"cv={self.k}"

    def _folds(self, n_rows: int, groups: Any) -> Folds:
        if groups is not None:
            return super()._folds(n_rows, groups)
        lists = (np.arange(n_rows), self._starts(n_rows, "rows"))
        return Folds(lists, lists)

    def _assign(self, count: int, units: str) -> Indices:
        sizes = np.diff(self._starts(count, units))
        return np.repeat(np.arange(len(sizes)), sizes)

    def _starts(self, count: int, units: str) -> Indices:
        self._require(self.k or 2, count, units)
        if self.k is None:
            return np.arange(count + 1)
        size, larger = divmod(count, self.k)
        return np.array([f * size + min(f, larger) for f in range(self.k + 1)], dtype=np.intp)


def make_folds(cv: Any, data: Training, groups: Any) -> Folds:
    """Return the folds that the `cv` and `groups` arguments of `cross_validate` stand for."""
    n_rows = len(data.x)
    if groups is not None:
        groups = per_row(groups, data, "groups")
    if isinstance(cv, str) and cv.lower() == "loo":
        cv = _Consecutive(None)
    elif isinstance(cv, (int, np.integer)):
        cv = _Consecutive(as_count(cv, "the number of folds", 2))
    if isinstance(cv, _Scheme):
        return cv._folds(n_rows, groups)
    if isinstance(cv, (str, bytes)) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(
            "cv must be 'loo', a number of folds, Interleaved(k), Blocks(size), EveryKth(k), "
            f"a fold label for each row, or a splitter; got {cv!r}"
        )
    if hasattr(type(cv), "split"):
        folds = _from_pairs(cv.split(data.x, data.y, groups), n_rows)
    elif isinstance(cv, Iterator) or (isinstance(cv, (list, tuple)) and cv and _is_pair(cv[0])):
        folds = _from_pairs(cv, n_rows)
    else:
        folds = from_numbers(number_labels(per_row(cv, data, "cv"), "cv"))
    if groups is not None:
        _require_whole_groups(folds, groups)
    return folds


def describe_scheme(cv: Any, grouped: bool) -> str:
    """Return a `cv` argument in words."""
    unit = "group" if grouped else "row"
    if isinstance(cv, str):
        return f"leaving out one {unit} at a time"
    if isinstance(cv, (int, np.integer, Interleaved)):
        kind = f"{cv.k} interleaved" if isinstance(cv, Interleaved) else f"{cv} consecutive"
        return f"{kind} folds" + (" of whole groups" if grouped else "")
    if isinstance(cv, EveryKth):
        return f"leaving out one {unit} in every {cv.k}, one at a time"
    if isinstance(cv, Blocks):
        return f"leaving out blocks of {cv.size} {unit}s"
    return "the folds given"


def fold_labels(folds: Folds, n_rows: int, purpose: str) -> Indices:
    """Return each row's fold, if each is left out and predicted exactly once."""
    rows, starts = folds.predicted
    rows = rows[starts[0] :]
    if not len(rows) == n_rows == len(folds.left_out[0]) - folds.left_out[1][0]:
        raise ValueError(f"{purpose} needs folds that leave out each row exactly once")
    labels = np.empty(n_rows, dtype=np.intp)
    labels[rows] = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    return labels


def group_members(groups: Any) -> Lists:
    """Return the rows of each group; no lists for None."""
    if groups is None:
        return np.zeros(0, np.intp), np.zeros(1, np.intp)
    return from_numbers(number_labels(groups, "groups")).left_out


def _is_pair(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and len(value) == 2


def per_row(values: Any, data: Training, name: str) -> Any:
    """Return an array of one label for each row of the data."""
    # As objects, a list's NaN and numbers are not turned into text.
    dtype = object if isinstance(values, (list, tuple)) else None
    labels = np.asarray(data.matched(values, name), dtype)
    data.require_one_per_row(labels, name)
    return labels


def number_labels(values: Any, name: str) -> Indices:
    """Number the labels in order of first appearance."""
    numbers: dict[Any, int] = {}
    result = [numbers.setdefault(label, len(numbers)) for label in np.asarray(values).tolist()]
    for label, number in numbers.items():
        # NaN, NaT and pandas' NA are not equal to themselves.
        if label is None or str(label == label) != "True":
            raise ValueError(f"{name} has no label at row {result.index(number)}")
    return np.array(result, dtype=np.intp)


def from_numbers(numbers: Indices) -> Folds:
    """Return the folds of those numbers. Rows numbered -1 are never left out."""
    starts = np.cumsum(np.bincount(numbers + 1))
    lists = (np.argsort(numbers, kind="stable"), starts)
    return Folds(lists, lists)


def _from_pairs(pairs: Iterable[Any], n_rows: int) -> Folds:
    left_out, predicted = [], []
    times_predicted = np.zeros(n_rows, dtype=np.intp)
    for fold, pair in enumerate(pairs):
        if not _is_pair(pair):
            raise ValueError(f"fold {fold} of cv is not a pair of training and test rows")
        train, test = (_row_counts(rows, n_rows, fold) for rows in pair)
        times_predicted += test
        if times_predicted.max() > 1:
            raise ValueError(
                f"cv predicts row {times_predicted.argmax()} more than once. Each row has one "
                "prediction, so call cross_validate once for each repetition."
            )
        if train.max() > 1 or (train * test).any():
            raise ValueError(f"fold {fold} of cv repeats a training row, or trains on a test row")
        left_out.append(np.flatnonzero(train == 0))
        predicted.append(np.flatnonzero(test))
    if not times_predicted.any():
        raise ValueError("cv predicts no rows")
    return Folds(_joined(left_out), _joined(predicted))


def _row_counts(rows: Any, n_rows: int, fold: int) -> Indices:
    rows = np.asarray(rows)
    if rows.dtype == bool and rows.shape == (n_rows,):
        return np.asarray(rows, dtype=np.intp)
    valid = rows.dtype.kind in "iu" and rows.ndim == 1
    if rows.size > 0 and not (valid and rows.min() >= 0 and rows.max() < n_rows):
        raise ValueError(f"fold {fold} of cv must hold row numbers from 0 to {n_rows - 1}")
    return np.bincount(rows.astype(np.intp), minlength=n_rows)


def _joined(lists: list[Indices]) -> Lists:
    return np.concatenate(lists), np.cumsum([0, *map(len, lists)], dtype=np.intp)


def _require_whole_groups(folds: Folds, groups: Any) -> None:
    units = number_labels(groups, "groups")
    sizes = np.bincount(units)
    left_out, predicted = (np.split(rows, starts[1:-1]) for rows, starts in folds)
    for fold, (without, tested) in enumerate(zip(left_out, predicted, strict=True)):
        in_training = np.bincount(units[without], minlength=len(sizes)) < sizes
        split = tested[in_training[units[tested]]]
        if len(split) > 0:
            raise ValueError(
                f"fold {fold} of cv splits group {groups[split].tolist()[0]!r} between training "
                "and test rows. Use a scheme that keeps groups together, such as cv=10."
            )
