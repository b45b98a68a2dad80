"""Cross-validation, its pooled statistics, and the choice of a component count."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import Floats, Indices
from ._estimator import FitWarning
from ._labels import listing
from ._pipeline import predict_pipeline_folds
from ._training import Training
from .folds import make_folds

Rule = Literal["min", "one-se", "f-test"]

# Haaland and Thomas accept a count unless its PRESS is worse than the best at this level.
_F_TEST_LEVEL = 0.25


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation:
    """The result of `cross_validate`. Index a - 1 belongs to a components.

    Statistics are pooled over the predicted rows, with their sample weights.

    Attributes
    ----------
    predictions : ndarray of shape (n_components, n_samples, n_responses)
        NaN for rows that no fold predicts.
    press : ndarray of shape (n_components, n_responses)
        The sum of squared prediction errors.
    press0 : ndarray of shape (n_responses,)
        The same with no components: each fold predicts its training mean.
    fold_components : ndarray of shape (n_folds,)
        Components that each fold held. Beyond that count it repeats its last prediction.
    n_predicted : int
        Predicted rows of positive weight.
    response_names : list
        The columns of y, or their numbers.
    """

    predictions: Floats
    press: Floats
    press0: Floats
    fold_components: Indices
    n_predicted: int
    response_names: list[Any]
    _error_sums: Floats = field(kw_only=True)
    _total_squares: Floats = field(kw_only=True)
    _weight: float = field(kw_only=True)

    @property
    def rmsecv(self) -> Floats:
        """(n_components, n_responses): sqrt(PRESS / n)."""
        return np.sqrt(self.press / self._weight)

    @property
    def q2(self) -> Floats:
        """(n_components, n_responses): 1 - PRESS / the sum of squares of the predicted rows' y.

        NaN for a response that is constant on those rows.
        """
        return 1 - self.press / np.where(self._total_squares > 0, self._total_squares, np.nan)

    def select(self, rule: Rule = "one-se", response: Any = None) -> int:
        """Choose a component count, of at least 1.

        Parameters
        ----------
        rule : {"one-se", "min", "f-test"}
            "min" takes the lowest PRESS. "one-se" takes the fewest components whose RMSECV is
            within its own standard error of the lowest. "f-test" takes the fewest whose PRESS is
            not worse than the lowest by Haaland and Thomas's F test, at the level 0.25.
        response : name or number, optional
            By default all responses count equally, each relative to its variance.
        """
        shares = self._shares(response)
        press, n = self.press @ shares, self.n_predicted
        best = int(np.argmin(press))
        if rule == "min":
            good = press <= press[best]
        elif rule == "one-se":
            scatter = np.maximum(press - self._error_sums**2 @ shares / self._weight, 0)
            good = np.sqrt(press) - np.sqrt(scatter / max(n - 1, 1)) <= np.sqrt(press[best])
        elif rule == "f-test":
            from scipy.special import fdtri

            good = press <= press[best] * fdtri(n, n, 1 - _F_TEST_LEVEL)
        else:
            raise ValueError(f"rule must be 'min', 'one-se' or 'f-test', got {rule!r}")
        return int(np.argmax(good)) + 1

    def __repr__(self) -> str:
        return (
            f"CrossValidation({len(self.fold_components)} folds, {self.n_predicted} rows, "
            f"1 to {len(self.press)} components, select() = {self.select()})"
        )

    def _shares(self, response: Any) -> Floats:
        names = self.response_names
        if response is None:
            totals = np.where(self._total_squares > 0, self._total_squares, self.press0)
            return 1 / np.where(totals > 0, totals, np.inf)
        if response not in names and response not in range(len(names)):
            raise ValueError(f"there is no response {response!r}; there are {listing(names)}")
        shares = np.zeros(len(names))
        shares[names.index(response) if response in names else response] = 1
        return shares


def cross_validate(
    model: Any, X: Any, y: Any, cv: Any = "loo", groups: Any = None, sample_weight: Any = None
) -> CrossValidation:
    """Predict each row from a model fitted without it, for every component count.

    Centring and scaling are learnt anew in each fold, so each prediction equals that of a fresh
    fit to the fold's training rows.

    Parameters
    ----------
    model : PLS or PCR, or a scikit-learn Pipeline that ends in one
        Only its parameters are used; it is not changed. PCA is validated as PCR, and a share of
        the variance stands for the count that it gives on all rows. A pipeline's steps are
        refitted in each fold, with the weights if they take any.
    X, y, sample_weight
        As in `PLS.fit`.
    cv : default "loo"
        "loo"; a number of consecutive folds; `Interleaved`, `Blocks` or `EveryKth`; a fold label
        for each row; or a scikit-learn splitter or list of (train, test) rows that tests no row
        twice.
    groups : array-like of shape (n_samples,), optional
        Rows with the same label, such as replicate scans, leave together. The built-in schemes
        then divide groups, not rows. Labels or splitters that split a group are refused.
    """
    result = validate_quietly(model, X, y, cv, groups, sample_weight)
    final = model.steps[-1][1] if hasattr(model, "steps") else model
    _warn_of_shortfall(result, explicit_count=final.n_components is not None)
    return result


def validate_quietly(
    model: Any, X: Any, y: Any, cv: Any, groups: Any, sample_weight: Any = None
) -> CrossValidation:
    """`cross_validate` without its warnings."""
    final = model.steps[-1][1] if hasattr(model, "steps") else model
    if isinstance(final, type) or not hasattr(final, "_predict_folds"):
        raise TypeError(
            f"model must be a PLS(...), a PCR(...) or a Pipeline that ends in one, got {model!r}"
        )
    data = (Training if final is model else Training.without_features)(X, y, sample_weight)
    folds = make_folds(cv, data, groups)
    try:
        if final is model:
            predictions, components = model._predict_folds(data, folds)
        else:
            predictions, components = predict_pipeline_folds(model, X, data, folds)
        press, sums, totals, weight, rows = _core.pooled_errors(predictions, data.y, data.weights)
    except ValueError as error:
        raise data.explained(error) from None
    count, responses = len(press) - 1, press.shape[1]
    return CrossValidation(
        predictions[1:].reshape(count, -1, responses),
        press[1:],
        press[0],
        components,
        rows,
        list(range(responses) if data.y_names is None else data.y_names),
        _error_sums=sums[1:],
        _total_squares=totals[0],
        _weight=weight,
    )


def _warn_of_shortfall(result: CrossValidation, explicit_count: bool) -> None:
    press0, held, count = result.press0.tolist(), result.fold_components, len(result.press)
    constant = [name for name, e in zip(result.response_names, press0, strict=True) if e == 0]
    if constant:
        message = f"y is constant in column {listing(constant)}, and is predicted as that constant"
        warnings.warn(message, FitWarning, stacklevel=3)
    if explicit_count and any(press0) and held[held.argmin()] < count:
        message = (
            f"{(held < count).sum()} of {len(held)} folds hold fewer than {count} components (as "
            f"few as {held.min()}), and repeat their last prediction; see fold_components"
        )
        warnings.warn(message, FitWarning, stacklevel=3)
