"""Class labels of any kind, as numbers and as folds."""

from __future__ import annotations

import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._arrays import Indices, as_numbers
from .._labels import row_labels
from ..folds import number_labels
from ..spectra import Spectra, find_name


def encode(X: Any, y: Any) -> tuple[Any, NDArray[Any], Any]:
    """Return X without a column that y names, the sorted classes, and each row's class number."""
    if isinstance(y, str) and isinstance(X, Spectra):
        y = np.asarray(X.columns[find_name(y, X.columns)])
        # A column of whole numbers is read as floats if it had an empty cell.
        y = y.astype(int) if y.dtype.kind == "f" and np.array_equal(y, y.round()) else y
    elif isinstance(y, str) and hasattr(type(X), "columns"):
        name = find_name(y, X.columns)
        X, y = X[[column for column in X.columns if column != name]], X[name]
    if y is None:
        as_numbers(y, "y")
    labels = np.asarray(y, dtype=object if isinstance(y, (list, tuple)) else None)
    if labels.shape[1:] == (1,):
        kind = getattr(sys.modules.get("sklearn.exceptions"), "DataConversionWarning", UserWarning)
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected", kind, stacklevel=3
        )
        labels = labels[:, 0]
    if labels.dtype.kind == "c":
        as_numbers(labels, "y")
    if labels.ndim != 1:
        raise ValueError(f"y must hold one label for each row, got shape {labels.shape}")
    numbers = number_labels(labels, "y")
    distinct = labels[np.unique(numbers, return_index=True)[1]]
    if any(isinstance(v, float) and not v.is_integer() for v in distinct.tolist()):
        raise ValueError(
            "Unknown label type: y is continuous. Fit a regression, or make the labels text."
        )
    if (
        isinstance(y, (list, tuple))
        and len(set(map(type, distinct))) == 1
        and np.ndim(distinct.tolist()) == 1
    ):
        distinct = np.array(distinct.tolist())
    try:
        order = np.argsort(distinct, kind="stable")
    except TypeError:
        order = np.argsort(distinct.astype(str), kind="stable")
    codes = np.argsort(order)[numbers]
    return X, distinct[order], codes if row_labels(y) is None else pd.Series(codes, y.index)


def stratified(groups: Indices, codes: Indices, folds: int) -> Indices:
    """Deal the groups into folds, class by class."""
    first_rows = np.unique(groups, return_index=True)[1]
    turns = np.argsort(np.argsort(codes[first_rows], kind="stable"))
    return np.asarray(turns[groups] % folds)
