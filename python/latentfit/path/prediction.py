"""Out-of-sample prediction of the endogenous constructs' indicators."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import Floats, as_count
from .._estimator import FitWarning
from .._labels import in_row_order
from .._progress import Progress
from ._data import Indicators
from ._engine import engine
from ._task import as_choice, describe

if TYPE_CHECKING:
    from ._estimator import PathEstimator

ANTECEDENTS = ("direct", "earliest")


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

    def __init__(self, fit: PathEstimator, cv: Any, seed: int, antecedents: str) -> None:
        data, endogenous = fit._data, fit.model_.endogenous
        if not endogenous:
            raise ValueError("prediction follows the paths, and this model has none")
        self.antecedents = as_choice(antecedents, "antecedents", ANTECEDENTS)
        folds = fold_numbers(cv, seed, data)
        model, linear, mean, failed = engine.cross_predict(
            fit._task, folds, self.antecedents, Progress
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


def fold_numbers(cv: Any, seed: int, data: Indicators) -> list[int]:
    """Return each row's fold, from 0."""
    n = len(data.values)
    if isinstance(cv, str):
        as_choice(cv, "cv, if it is text,", ["loo"])
        folds = np.arange(n)
    elif hasattr(type(cv), "split"):
        folds = _from_splitter(cv, data.values)
    elif np.ndim(cv) == 0:
        if as_count(cv, "the number of folds", 2) > n:
            raise ValueError(f"cv={cv} needs at least {cv} rows, got {n}")
        # NumPy keeps this generator's stream the same from release to release.
        folds = np.random.RandomState(as_count(seed, "seed", 0) % 2**32).permutation(n) % cv
    else:
        if isinstance(cv, pd.Series) and len(cv) > n and cv.index.is_unique:
            cv = cv.reindex(data.row_index())
        labels = np.asarray(in_row_order(cv, data.labels, "cv"))
        if labels.shape != (n,) or pd.isna(labels).any():
            raise ValueError(f"cv must have a fold label for each of the {n} fitted rows")
        folds = pd.factorize(labels)[0]
    if n - np.bincount(folds).max() < 3:
        raise ValueError("cv must leave at least 3 training rows in every fold")
    numbers: list[int] = folds.tolist()
    return numbers


def _from_splitter(splitter: Any, values: Floats) -> Any:
    folds = np.full(len(values), -1)
    for fold, (train, test) in enumerate(splitter.split(values)):
        if len(train) + len(test) != len(values) or (folds[test] >= 0).any():
            break
        folds[test] = fold
    else:
        if folds.min() >= 0:
            return folds
    raise ValueError("cv must test every row once, and train each fold on all the other rows")
