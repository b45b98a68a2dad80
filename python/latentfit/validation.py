"""Cross-validation, its pooled statistics, and the choice of a component count."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import Floats, Indices
from ._estimator import warn
from ._labels import listing, response_number
from ._lazy import is_lazy
from ._pipeline import predict_pipeline_folds
from ._training import Training
from .folds import Folds, fold_labels, make_folds

Rule = Literal["min", "one-se", "f-test"]

RULES = ("min", "one-se", "f-test")


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation:
    """The result of `cross_validate`. Index a - 1 belongs to a components.

    Statistics are pooled over the predicted rows, with their sample weights.

    Attributes
    ----------
    predictions : ndarray of shape (n_components, n_samples, n_responses)
        NaN for rows that no fold predicts. From Dask it is a lazy array, and from chunks it has
        no rows.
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
    adjcv : ndarray of shape (n_components, n_responses), or None
        With `adjust`: RMSECV less its bias from training on fewer rows, as R's pls gives it.
    """

    predictions: Floats
    press: Floats
    press0: Floats
    fold_components: Indices
    n_predicted: int
    response_names: list[Any]
    _errors: _core.Errors
    adjcv: Floats | None = None

    @classmethod
    def of(
        cls, predictions: Floats, held: Indices, data: Training, names: Any, may_lack: bool = False
    ) -> CrossValidation:
        """Pool the engine's predictions, whose first row is for no components."""
        errors = _core.pooled_errors(predictions, data.y, data.weights, may_lack)
        return cls.of_errors(errors, predictions[1:], held, names)

    @classmethod
    def of_errors(
        cls, errors: _core.Errors, predictions: Floats, held: Indices, names: Any
    ) -> CrossValidation:
        press = errors.squares
        by_row = predictions.reshape(len(press) - 1, -1, press.shape[1])
        names = list(range(press.shape[1]) if names is None else names)
        return cls(by_row, press[1:], press[0], held, errors.rows, names, errors)

    @property
    def rmsecv(self) -> Floats:
        """(n_components, n_responses): sqrt(PRESS / n)."""
        return np.sqrt(self.press / self._errors.weight)

    @property
    def q2(self) -> Floats:
        """(n_components, n_responses): 1 - PRESS / the sum of squares of the predicted rows' y.

        NaN for a response that is constant on those rows.
        """
        total = self._errors.total_squares
        return 1 - self.press / np.where(total > 0, total, np.nan)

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
        if rule not in RULES:
            raise ValueError(f"rule must be 'min', 'one-se' or 'f-test', got {rule!r}")
        number = -1 if response is None else response_number(self.response_names, response)
        return self._errors.choose(RULES.index(rule), number)

    def __repr__(self) -> str:
        return (
            f"CrossValidation({len(self.fold_components)} folds, {self.n_predicted} rows, "
            f"1 to {len(self.press)} components, select() = {self.select()})"
        )


def cross_validate(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = "loo",
    groups: Any = None,
    sample_weight: Any = None,
    *,
    adjust: bool = False,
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
    adjust : bool, default False
        Also find `adjcv`, which costs one more fit.
    """
    if is_lazy(X) and hasattr(model, "_validate_lazily") and not adjust:
        result: CrossValidation = model._validate_lazily(X, y, cv, groups, sample_weight)
    else:
        result = validate_quietly(model, X, y, cv, groups, sample_weight, adjust)
    final = model.steps[-1][1] if hasattr(model, "steps") else model
    _warn_of_shortfall(result, explicit_count=final._has_count())
    return result


def validate_quietly(
    model: Any,
    X: Any,
    y: Any,
    cv: Any,
    groups: Any,
    sample_weight: Any = None,
    adjust: bool = False,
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
            predictions, components, squares = model._predict_folds(data, folds, adjust)
        else:
            (predictions, components), squares = predict_pipeline_folds(model, X, data, folds), None
        result = CrossValidation.of(
            predictions, components, data, data.y_names, getattr(final, "missing", False)
        )
    except ValueError as error:
        raise data.explained(error) from None
    return (
        replace(result, adjcv=_adjusted(result, model, data, folds, squares)) if adjust else result
    )


def _adjusted(
    result: CrossValidation, model: Any, data: Training, folds: Folds, squares: Floats | None
) -> Floats:
    """MSEP + the fit's MSE - the mean, by fold size, of each fold's model's MSE on all rows."""
    if squares is None or data.weights is not None:
        raise ValueError("adjust does not work with a pipeline, weights or missing values")
    n, count = len(data.x), len(result.press)
    labels = fold_labels(folds, n, "adjust")
    y = data.y.reshape(n, -1)
    fitted = _core.fit(
        data.x, data.y, None, model._settings()._replace(components=count, share=0.0)
    )[0]
    explained = np.zeros_like(result.press)
    explained[: fitted.components] = fitted.y_explained()
    training = y.var(axis=0, dtype=np.float64) * (1 - explained.cumsum(axis=0))
    shares = np.bincount(labels, minlength=len(squares)) / n
    on_own = (shares @ squares).reshape(count, -1)
    on_others = shares[labels] @ (result.predictions - y) ** 2
    return np.asarray(
        np.sqrt(np.maximum(0, result.press / n + training - (on_own + on_others) / n))
    )


def _warn_of_shortfall(result: CrossValidation, explicit_count: bool) -> None:
    press0, held, count = result.press0.tolist(), result.fold_components, len(result.press)
    constant = [name for name, e in zip(result.response_names, press0, strict=True) if e == 0]
    if constant:
        message = f"y is constant in column {listing(constant)}, and is predicted as that constant"
        warn(message)
    if explicit_count and any(press0) and held[held.argmin()] < count:
        message = (
            f"{(held < count).sum()} of {len(held)} folds hold fewer than {count} components (as "
            f"few as {held.min()}), and repeat their last prediction; see fold_components"
        )
        warn(message)
