"""Out-of-sample prediction of the endogenous constructs' indicators."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import Floats, as_count
from .._estimator import FitWarning
from .._progress import Progress
from ._data import Indicators
from ._engine import engine
from ._options import as_choice
from ._task import describe

if TYPE_CHECKING:
    from ._estimator import PathEstimator

_USUAL_FOLDS = 10


class Prediction:
    """The result of ``fit.cross_validate()``.

    Attributes
    ----------
    table : DataFrame
        For each indicator, errors pooled over the rows: `rmse` and `mae`; `lm_rmse` and `lm_mae`
        of a linear regression on the antecedents' indicators; and `q2`, which is above 0 if the
        model beats the training mean. Wide blocks have no linear benchmark.
    predictions, lm_predictions : DataFrame of shape (rows, indicators)
    folds : Series
        Each row's fold.
    n_failed : int
        Folds that could not be fitted. Their rows are NaN, and no error counts them.
    """

    def __init__(
        self, fit: PathEstimator, cv: Any, seed: int, antecedents: str, groups: Any
    ) -> None:
        data, endogenous = fit._data, fit.model_.endogenous
        if not endogenous:
            raise ValueError("prediction follows the paths, and this model has none")
        self.antecedents = fit._antecedents(antecedents)
        task = fit._task.for_prediction()
        if fit._members is not None:
            if any(constraint.shared for constraint in task.constraints):
                raise ValueError("a group that shares paths cannot be cross-validated alone")
            task.values = task.values[fit._members]
        folds = fold_numbers(cv, seed, replace(data, values=task.values), groups)
        model, linear, mean, scored, failed = engine.cross_predict(
            task, folds, self.antecedents, Progress
        )
        self.n_folds, self.n_failed = max(folds) + 1, len(failed)
        if failed:
            reason = describe(next(iter(failed.values())), data)
            message = f"{len(failed)} of {self.n_folds} folds failed; in the first, {reason}"
            if len(failed) == self.n_folds:
                raise ValueError(message)
            warnings.warn(message, FitWarning, stacklevel=3)

        targets = np.array([block in endogenous for block, _ in data.pairs()])
        observed, index, rows = (
            data.values[:, targets],
            fit.loadings_.index[targets],
            data.row_index(),
        )
        if task.earlier or task.categories:
            observed = np.where(np.isnan(observed), np.nan, scored)
        counted = ~np.isnan(observed - model)

        def pooled(predicted: Floats, power: int) -> Any:
            errors = np.abs(observed - predicted) ** power
            return errors.sum(axis=0, where=counted) / counted.sum(axis=0)

        with np.errstate(all="ignore"):
            columns = {
                "q2": 1 - pooled(model, 2) / pooled(mean, 2),
                "rmse": np.sqrt(pooled(model, 2)),
                "lm_rmse": np.sqrt(pooled(linear, 2)),
                "mae": pooled(model, 1),
                "lm_mae": pooled(linear, 1),
            }
        self.table = pd.DataFrame(columns, index)
        self.predictions = pd.DataFrame(model, rows, index)
        self.lm_predictions = pd.DataFrame(linear, rows, index)
        self.folds = pd.Series(folds, rows, name="fold")

    def __repr__(self) -> str:
        title = f"{self.n_folds}-fold prediction from the {self.antecedents} antecedents"
        return f"{title}\n{self.table.round(3)}"


def fold_numbers(cv: Any, seed: int, data: Indicators, groups: Any = None) -> list[int]:
    """Return each row's fold, from 0. Rows of a group, or else identical rows, share one."""
    n = len(data.values)
    if groups is not None:
        groups = pd.factorize(data.per_row(groups, "groups", "a label"))[0]
    if hasattr(type(cv), "split") and not isinstance(cv, str):
        folds = _from_splitter(cv, data.values, groups)
    elif np.ndim(cv) == 0:
        folds = _deal(cv, seed, _identical_rows(data.values) if groups is None else groups)
    else:
        folds = pd.factorize(data.per_row(cv, "cv", "a fold label"))[0]
    if groups is not None and len(np.unique(groups * n + folds)) > groups.max() + 1:
        raise ValueError("cv puts rows of one group in different folds")
    if n - np.bincount(folds).max() < 3:
        raise ValueError("cv must leave at least 3 training rows in every fold")
    numbers: list[int] = folds.tolist()
    return numbers


def _identical_rows(values: Floats) -> Any:
    """Number the distinct rows, in the order of their first appearance."""
    rows = np.ascontiguousarray(values + 0.0).view(f"V{values.shape[1] * values.itemsize}")
    return pd.factorize(np.unique(rows.ravel(), return_inverse=True)[1])[0]


def _deal(cv: Any, seed: int, units: Any) -> Any:
    count = int(units.max()) + 1
    if isinstance(cv, str):
        as_choice(cv, "cv, if it is text,", ["loo"])
        return units
    folds = min(_USUAL_FOLDS, count) if cv is None else as_count(cv, "the number of folds", 2)
    if folds > count:
        kind = "rows" if count == len(units) else "distinct rows or groups"
        raise ValueError(f"cv={cv} needs at least {cv} {kind}, got {count}")
    # NumPy keeps this generator's stream the same from release to release.
    order = np.random.RandomState(as_count(seed, "seed", 0) % 2**32).permutation(count)
    return order[units] % folds


def _from_splitter(splitter: Any, values: Floats, groups: Any) -> Any:
    folds = np.full(len(values), -1)
    splits = splitter.split(values) if groups is None else splitter.split(values, groups=groups)
    for fold, (train, test) in enumerate(splits):
        if len(train) + len(test) != len(values) or (folds[test] >= 0).any():
            break
        folds[test] = fold
    else:
        if folds.min() >= 0:
            return folds
    raise ValueError("cv must test every row once, and train each fold on all the other rows")
