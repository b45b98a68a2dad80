"""The rows of a study: their labels, their values, and the part that each plays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._arrays import Floats, Indices
from ._expressions import Columns
from ._labels import listing
from ._training import Training

# For these arguments, a list holds a value for each row and not column names.
_PER_ROW = ("select", "groups")


@dataclass(frozen=True)
class Cases:
    """All of the user's rows. Index arrays hold positions among them."""

    x: NDArray[Any]
    y: Floats  # always 2-D
    labels: pd.Index[Any]
    x_names: pd.Index[Any]
    y_names: pd.Index[Any]
    training: Indices  # selected and complete
    test: Indices  # not selected, and complete
    no_response: Indices  # X is complete, but a response is missing
    dropped: Indices  # a value of X is missing

    def x_of(self, rows: Indices) -> NDArray[Any]:
        """Return those rows of X, without a copy if they are consecutive."""
        if len(rows) > 0 and rows[-1] - rows[0] == len(rows) - 1:
            return self.x[rows[0] : rows[-1] + 1]
        return self.x[rows]


def resolve(data: Any, X: Any, **others: Any) -> tuple[Any, dict[str, Any]]:
    """Replace names and expressions by the columns that they stand for.

    They are looked up in `data`. Without it they are looked up in X, whose remaining columns are
    then the predictors. Other values pass through.
    """
    named = [key for key, value in others.items() if _is_named(value, key, data)]
    if data is None and not named and not _is_named(X, "X", data):
        return X, others
    if data is None and not hasattr(type(X), "columns"):
        raise ValueError("column names and expressions need a data frame: pass it as data=")
    columns, used = Columns(X if data is None else data), {}
    for key in named:
        term, columns.used = others[key], set()
        others[key] = columns.column(term) if key in _PER_ROW else columns.table(term)
        used[key] = set(columns.used)
        if key == "select" and not others[key].dropna().isin([0, 1]).all():
            raise ValueError(f"select must be a condition, or a column of 0 and 1; got {term!r}")
    if data is None or X is None:
        return _remaining(columns.frame, used), others
    if not hasattr(type(X), "columns") and np.ndim(X) < 2:
        X = columns.table(X)
    for key in {"y", "Y"} & set(used):
        # A response may be worked out from several predictors, but it may not be one of them.
        sources = columns.frame.columns[sorted(used[key])]
        if len(sources) <= others[key].shape[1] and (
            both := [n for n in sources if n in getattr(X, "columns", ())]
        ):
            raise ValueError(f"{listing(both)} is both a response and a predictor")
    return X, others


def _remaining(frame: pd.DataFrame, used: dict[str, set[int]]) -> pd.DataFrame:
    responses = used.get("y", used.get("Y", set()))
    for j in used.get("select", set()) - responses:
        if frame.dtypes.iloc[j].kind in "iuf":
            raise ValueError(
                f"select uses {frame.columns[j]!r}, which may or may not be a predictor. "
                "Name the predictors in X, and pass the frame as data=."
            )
    taken = set().union(*used.values())
    return frame.iloc[:, [j for j in range(frame.shape[1]) if j not in taken]]


def _is_named(value: Any, key: str, data: Any) -> bool:
    if isinstance(value, str) or (data is not None and isinstance(value, (int, float))):
        return True
    if not isinstance(value, (list, tuple, pd.Index)) or key in _PER_ROW or len(value) == 0:
        return False
    is_short = data is not None and np.ndim(value) == 1 and len(value) != len(data)
    return is_short or any(isinstance(term, str) for term in value)


def variable_index(names: Any, count: int) -> pd.Index[Any]:
    """Return the names of X's columns, or else their numbers."""
    index = pd.RangeIndex(count) if names is None else pd.Index(list(names))
    return index.to_flat_index().rename("variable")


def response_index(names: Any, count: int) -> pd.Index[Any]:
    """Return the names of the responses, or else y, or y0, y1, ..."""
    unnamed = ["y"] if count == 1 else [f"y{k}" for k in range(count)]
    index = pd.Index(unnamed if names is None else list(names))
    if not index.is_unique:
        raise ValueError(f"the responses need different names, got {listing(index.tolist())}")
    return index.to_flat_index().rename("response")


def equation_table(constant: Any, slopes: Floats, variables: Any, responses: Any) -> pd.DataFrame:
    """Return the constant and then a row per variable, with a column per response."""
    index = pd.Index(["Constant", *variables], name="variable", tupleize_cols=False)
    return pd.DataFrame(
        np.vstack([np.reshape(constant, (1, -1)), np.atleast_2d(slopes).T]), index, responses
    )


def make_cases(data: Training, select: Any = None) -> Cases:
    n, p = data.x.shape
    y = np.array(data.y, dtype=np.float64).reshape(n, -1)
    labels = pd.RangeIndex(n) if data.labels is None else data.labels
    x_names, y_names = variable_index(data.x_names, p), response_index(data.y_names, y.shape[1])
    if y.shape[1] == 0:
        raise ValueError("there is no response")
    has_x = complete_rows(data.x, "X", labels, x_names)
    has_y = complete_rows(y, "y", labels, y_names)
    selected = _selection(select, data, labels)
    parts = has_x & has_y & selected, has_x & has_y & ~selected, has_x & ~has_y, ~has_x
    cases = Cases(
        data.x,
        y,
        labels if any(labels.names) or labels.nlevels > 1 else labels.rename("row"),
        x_names,
        y_names,
        *map(np.flatnonzero, parts),
    )
    if len(cases.dropped) == n and (empty := x_names[np.isnan(data.x).all(axis=0)].tolist()):
        raise ValueError(f"X has no values in column {listing(empty)}")
    if len(cases.training) < 3:
        raise ValueError(
            f"at least 3 training rows are needed, got {len(cases.training)}: of {n} rows, "
            f"{selected.sum()} are selected, {len(cases.dropped)} lack a value of X and "
            f"{len(cases.no_response)} lack a response"
        )
    return cases


def complete_rows(values: NDArray[Any], name: str, rows: Any, columns: Any) -> NDArray[np.bool_]:
    """Return which rows have no NaN. Infinity is a mistake, not a gap, and is refused."""
    with np.errstate(all="ignore"):
        complete: NDArray[np.bool_] = np.isfinite(values.sum(axis=1, dtype=np.float64))
    doubtful = np.flatnonzero(~complete)
    for i, j in np.argwhere(np.isinf(values[doubtful]))[:1]:
        where = f"row {listing([rows[doubtful[i]]])}, column {listing([columns[j]])}"
        raise ValueError(f"{name} contains infinity at {where}")
    return complete


def _selection(select: Any, data: Training, labels: pd.Index[Any]) -> NDArray[np.bool_]:
    n = len(labels)
    if select is None or isinstance(select, slice):
        mask = np.zeros(n, dtype=bool)
        if select and not all(
            isinstance(end, (int, type(None))) for end in (select.start, select.stop)
        ):
            select = labels.slice_indexer(select.start, select.stop, select.step)
        mask[select or slice(None)] = True
        return mask
    if isinstance(select, pd.Series) and len(select) == n:
        select = (
            data.matched(select, "select")
            .astype(object)
            .where(lambda s: s.notna(), 0)
            .infer_objects()
        )
    values = np.asarray(select)
    if values.ndim != 1:
        raise ValueError(f"select must be a condition, a mask, a slice or rows; got {select!r}")
    if values.dtype == bool or (len(values) == n and set(values.tolist()) <= {0, 1}):
        data.require_one_per_row(values, "select")
        return values.astype(bool)
    unknown = pd.Index(values).difference(labels, sort=False)
    if len(unknown) > 0:
        raise ValueError(
            f"select is not a condition, and {listing(unknown.tolist())} are not rows of the data"
        )
    return np.asarray(labels.isin(values))
