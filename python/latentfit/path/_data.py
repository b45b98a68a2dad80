"""Gathers a model's indicators from what users pass as data, and treats missing values."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats, as_count, as_matrix, as_numbers
from .._labels import column_order, in_row_order, listing, row_labels
from ._options import suggestion
from .model import Blocks

LARGEST = 1e50  # raw covariances are raised to the third power

Columns = dict[str, tuple[Hashable, ...]]
# Given a block, an indicator and its column, returns numbers for it, or None to leave it alone.
Recode = Callable[[str, Hashable, Any], Any]


class Covariance:
    """A covariance or correlation matrix, to fit in place of rows.

    Parameters
    ----------
    matrix : DataFrame or array of shape (p, p)
        Covariances have divisor n - 1. One triangle may be left as NaN.
    n : int
        The number of observations behind it.
    names : list, optional
        The variables' names, if `matrix` has none.
    """

    def __init__(self, matrix: Any, n: int, names: Sequence[Hashable] | None = None) -> None:
        self.n = as_count(n, "n", 3)
        if names is None and hasattr(matrix, "columns"):
            names = list(matrix.columns)
            if isinstance(matrix, pd.DataFrame) and set(matrix.index) == set(names):
                matrix = in_row_order(matrix, matrix.columns, "the matrix")
        values = as_matrix(matrix, "the matrix").astype(np.float64)
        self.names = list(range(len(values)) if names is None else names)
        if values.shape != (len(self.names),) * 2:
            raise ValueError(
                f"the matrix must be square, with a name for each variable; it has shape "
                f"{values.shape} and {len(self.names)} names"
            )
        values = np.where(np.isnan(values), values.T, values)
        self._refuse(~(np.abs(values) < LARGEST**2), "has no usable value")
        self._refuse(np.diag(np.diag(values) < 0), "has a negative variance")
        bound = np.outer(*2 * [np.sqrt(np.diag(values))])
        self._refuse(
            np.abs(values - values.T) > 1e-6 * bound,
            "is not symmetric (leave an empty triangle as NaN)",
        )
        self._refuse(np.abs(values) > (1 + 1e-6) * bound, "has a correlation beyond 1")
        self.matrix: Floats = (values + values.T) / 2

    def _refuse(self, faults: Any, fault: str) -> None:
        for cell in np.argwhere(faults)[:1]:
            raise ValueError(f"the matrix {fault} at {listing([self.names[i] for i in cell])}")


@dataclass
class Indicators:
    """The model's columns, block after block, in an array of their own."""

    values: Floats
    columns: Columns
    labels: Any = None  # of the rows
    n: int | None = None  # set if `values` is a covariance matrix
    earlier: Indicators | None = None  # of the stage before
    used: Any = None  # the mask of the given rows that these are, if some were left out

    def pairs(self) -> list[tuple[str, Hashable]]:
        return [(block, name) for block, names in self.columns.items() for name in names]

    def row_index(self) -> pd.Index[Any]:
        return pd.RangeIndex(len(self.values)) if self.labels is None else self.labels

    def per_row(self, values: Any, name: str, what: str) -> Any:
        """Return one of `values` for each row. They may cover rows that were left out."""
        n = len(self.values)
        if isinstance(values, str):
            raise ValueError(f"{name} takes {what} for each row, such as data[{values!r}]")
        if isinstance(values, pd.Series) and len(values) > n and values.index.is_unique:
            values = values.reindex(self.row_index())
        elif self.used is not None and np.shape(values) == self.used.shape:
            values = np.asarray(values)[self.used]
        labels = np.asarray(in_row_order(values, self.labels, name))
        if labels.shape != (n,) or pd.isna(labels).any():
            gaps = f"; {pd.isna(labels).sum()} are missing" if labels.shape == (n,) else ""
            raise ValueError(f"{name} must have {what} for each of the {n} fitted rows{gaps}")
        return labels

    def select(self, kept: Any) -> Indicators:
        """Return the indicators that a mask keeps."""
        flags = iter(kept)
        columns = {b: tuple(n for n in names if next(flags)) for b, names in self.columns.items()}
        values = self.values[:, kept]
        return replace(self, values=values[kept] if self.n else values, columns=columns)

    def cell(self, faults: Any) -> str:
        row, column = np.argwhere(faults)[0]
        block, name = self.pairs()[column]
        label = listing([self.row_index()[row]])
        return f"row {label}, column {listing([name])} (block {block!r})"


def gather(
    blocks: Blocks, data: Any, constructs: Sequence[str], recode: Recode | None = None
) -> Indicators:
    """Return the indicators of `blocks`, which are some or all of the model's `constructs`."""
    if isinstance(data, (str, bytes)) or hasattr(data, "__fspath__") or data is None:
        raise ValueError(f"data must be a DataFrame or arrays, got {data!r}; read a file first")
    if isinstance(data, Mapping):
        data = {name: _as_frame(part) for name, part in data.items()}
    else:
        data = [*map(_as_frame, data)] if isinstance(data, (list, tuple)) else _as_frame(data)
    unnamed = [block for block, names in blocks.items() if names is None]
    if isinstance(data, (list, tuple)) and (
        unnamed or any(hasattr(a, "columns") or getattr(a, "ndim", 0) == 2 for a in data)
    ):
        if len(data) != len(constructs):
            raise ValueError(f"the model has {len(constructs)} blocks, but got {len(data)} arrays")
        data = dict(zip(constructs, data, strict=True))
    if isinstance(data, Mapping):
        if (
            unnamed
            or all(block in data for block in blocks)
            or any(np.ndim(a) == 2 for a in data.values())
        ):
            return _from_arrays(blocks, data, recode)
        data = pd.DataFrame(data)
    if unnamed:
        raise ValueError(
            f"block {unnamed[0]!r} lists no columns, so data must be a mapping from each construct "
            "to its own array, or a list of those arrays"
        )
    columns = {block: names for block, names in blocks.items() if names}
    _refuse_shared(columns)
    if isinstance(data, Covariance):
        order = _positions(columns, data.names, constructs)
        return Indicators(data.matrix[np.ix_(order, order)], columns, n=data.n)
    if hasattr(data, "columns"):
        return Indicators(_take(data, columns, constructs, recode), columns, row_labels(data))
    array = as_matrix(data, "data")
    if any(isinstance(name, str) for names in columns.values() for name in names):
        raise ValueError("the model names its columns, so data must be a DataFrame, not an array")
    order = _positions(columns, range(array.shape[1]), constructs)
    return Indicators(array[:, order].astype(np.float64, copy=False), columns)


def _as_frame(data: Any) -> Any:
    """Return spectra from `lf.read` as a DataFrame, and anything else as it is."""
    if not (hasattr(type(data), "meta") and hasattr(data, "axis") and hasattr(data, "X")):
        return data
    names = data.channels if data.axis is None else data.axis
    return pd.DataFrame(data.X, data.meta.index, names)


def _refuse_shared(columns: Columns) -> None:
    owners: dict[Hashable, str] = {}
    for block, names in columns.items():
        for name in names:
            if owners.setdefault(name, block) != block:
                raise ValueError(
                    f"{name!r} is an indicator of both {owners[name]!r} and {block!r}, which would "
                    "inflate their correlation. If that is meant, copy the column under a new name."
                )


def _positions(columns: Columns, given: Sequence[Any], constructs: Sequence[str]) -> Any:
    wanted = [name for names in columns.values() for name in names]
    try:
        order = column_order(wanted, given, "the data")
    except ValueError:
        present = set(given)
        unknown = [
            (b, name) for b, names in columns.items() for name in names if name not in present
        ]
        if not unknown:
            repeated = [name for name in wanted if list(given).count(name) > 1]
            raise ValueError(
                f"the data has several columns named {listing(repeated or wanted)}"
            ) from None
        raise ValueError(_unknown_indicator(unknown, given, constructs)) from None
    return np.arange(len(wanted)) if order is None else order


def _unknown_indicator(
    unknown: list[tuple[str, Hashable]], given: Sequence[Any], constructs: Sequence[str]
) -> str:
    block, name = unknown[0]
    words = str(name).split()
    if len(words) > 1 and all(word in given or word in constructs for word in words):
        return f"{name!r} is not a column of the data; put + between the names"
    if name == block:
        others = [*given, *(other for other in constructs if other != name)]
        return f"{name!r} is neither a construct nor a column of the data{suggestion(name, others)}"
    if name in constructs:
        return (
            f"{name!r} is a construct, and cannot be an indicator of {block!r}: "
            "a higher-order construct lists constructs alone"
        )
    more = f"; nor are {listing([name for _, name in unknown[1:]])}" if unknown[1:] else ""
    return (
        f"the indicator {name!r} of {block!r} is not a column of the data"
        f"{suggestion(name, given)}{more}. The columns are {listing(given)}."
    )


def _take(frame: Any, columns: Columns, constructs: Sequence[str], recode: Recode | None) -> Floats:
    given = frame.columns.tolist() if hasattr(frame.columns, "tolist") else list(frame.columns)
    order = _positions(columns, given, constructs)
    if recode:
        pairs = [(block, name) for block, names in columns.items() for name in names]
        taken = {}
        for key, j in zip(pairs, order.tolist(), strict=True):
            column = frame.iloc[:, j] if hasattr(frame, "iloc") else frame[:, j]
            numbers = recode(*key, column)
            taken[key] = as_numbers(column, repr(key[1])) if numbers is None else numbers
        return np.column_stack(list(taken.values())).astype(np.float64, copy=False)
    if len(order) < len(given):
        frame = frame.take(order, axis=1) if hasattr(frame, "iloc") else frame[:, order.tolist()]
        order = np.arange(len(order))
    return as_matrix(frame, "data")[:, order].astype(np.float64, copy=False)


def _from_arrays(blocks: Blocks, data: Mapping[Any, Any], recode: Recode | None) -> Indicators:
    parts: dict[str, Any] = {}
    columns: Columns = {}
    labels = None
    for block, names in blocks.items():
        if block not in data:
            raise ValueError(f"the data has no array for block {block!r}{suggestion(block, data)}")
        part, title = data[block], f"block {block!r}"
        labels = row_labels(part) if labels is None else labels
        part = in_row_order(part, labels, title)
        if hasattr(part, "columns"):
            columns[block] = names or tuple(part.columns)
            if len(set(columns[block])) < len(columns[block]):
                raise ValueError(f"{title} has several columns of the same name")
            parts[block] = _take(part, {block: columns[block]}, (), recode)
            continue
        if recode and np.ndim(part) == 1:
            numbers = recode(block, names[0] if names else block, part)
            part = part if numbers is None else numbers
        array = as_numbers(part, title)
        parts[block] = as_matrix(array[:, None] if array.ndim == 1 else array, title)
        width = parts[block].shape[1]
        columns[block] = names or ((block,) if array.ndim == 1 else tuple(range(width)))
        if len(columns[block]) != width:
            raise ValueError(
                f"{title} has {len(columns[block])} indicators, but its array has {width} columns"
            )
    if len({len(part) for part in parts.values()}) > 1:
        counts = ", ".join(f"{block!r} has {len(part)}" for block, part in parts.items())
        raise ValueError(f"the blocks must have the same rows, but {counts}")
    return Indicators(
        np.concatenate(list(parts.values()), axis=1, dtype=np.float64), columns, labels
    )
