"""Predictions and coefficients of a regression on latent components."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

from . import _core
from ._arrays import Floats, as_numbers
from ._estimator import warn
from ._labels import column_order, in_column_order, is_labelled_row, listing
from ._latent import DEVIATION, MEAN, LatentModel
from ._lazy import is_lazy, map_rows
from ._training import Training

_Self = TypeVar("_Self", bound="LatentRegressor")


class LatentRegressor(LatentModel):
    """What PLS and PCR have in common."""

    response_names_: np.ndarray[Any, np.dtype[np.object_]]

    missing = False

    _predictor: _core.LinearMap | None = None
    _flat: bool  # whether y was one-dimensional

    def fit(self: _Self, X: Any, y: Any, sample_weight: Any = None) -> _Self:
        """Fit the model. The inputs are not changed, and large arrays are not copied.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            `PLS` also takes Dask arrays.
        y : array-like, series or data frame of shape (n_samples,) or (n_samples, n_responses)
            The rows of pandas objects are matched by label.
        sample_weight : array-like of shape (n_samples,), optional
            A weight of k acts as k copies of the row. Weights that average less than 1 are
            relative.
        """
        self._predictor, complete = self._fit(Training(X, y, sample_weight))
        if not complete:
            self._warn_of_shortfall()
        return self

    def predict(self, X: Any, n_components: int | None = None) -> Floats:
        """Predict the responses.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            If the model was fitted on a frame, a frame's columns are matched by name.
        n_components : int, optional
            Use only the first so many components. The result is that of a fit with this count.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_responses), as y was.
        """
        predictor = self._predictor
        if predictor is None or n_components is not None:
            predictor = self._predictor_for(n_components)
        result: Floats | None = None if self.missing else predictor.apply(X, False, self._flat)
        if result is not None:
            return result
        if is_lazy(X):
            shape = () if self._flat else self.y_std_.shape
            lazy: Floats = map_rows(self, "predict", X, n_components, shape)
            return lazy
        result = self._apply(self._count(n_components), X, scores=False)
        return result[:, 0] if self._flat else result

    def predict_one(self, x: Any, n_components: int | None = None) -> Any:
        """Predict from one spectrum, at the lowest latency.

        Parameters
        ----------
        x : array-like of shape (n_features,), pandas Series or mapping
            If the model was fitted on a frame, a Series or mapping is matched by name.
        n_components : int, optional
            As in `predict`.

        Returns
        -------
        float if y was one-dimensional, and otherwise ndarray of shape (n_responses,).
        """
        predictor = self._predictor
        if predictor is None or n_components is not None:
            predictor = self._predictor_for(n_components)
        result = None if self.missing else predictor.apply(x, True, self._flat)
        if result is None:
            row = self._apply(self._count(n_components), self._as_row(x), scores=False)[0]
            return float(row[0]) if self._flat else row
        return result

    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """Fit, and return the scores of X."""
        return self.fit(X, y, sample_weight)._training_scores(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R-squared, averaged over the responses."""
        data = Training(X, y, sample_weight)
        predicted = self.predict(X)
        names = getattr(self, "response_names_", None)
        if names is not None and data.y_names is not None and len(names) > 1:
            order = column_order(names, data.y_names, "y")
            data.y = data.y if order is None else data.y[:, order]
        if predicted.size != data.y.size:
            raise ValueError(f"y has shape {data.y.shape}, but predictions have {predicted.shape}")
        errors = _core.pooled_errors(predicted.reshape(1, -1), data.y, data.weights, self.missing)
        press, total = errors.squares, errors.total_squares
        # As in scikit-learn, a constant response scores 1 if it is met exactly, and otherwise 0.
        return float(np.mean(1 - np.divide(press, total, out=np.sign(press), where=total > 0)))

    def set_score_request(self: _Self, *, sample_weight: bool | str | None) -> _Self:
        """Say whether scikit-learn's metadata routing passes weights to ``score``."""
        return self._request("score", sample_weight)

    def coefficients(self, n_components: int | None = None) -> tuple[Floats, Any]:
        """Return `coef_` and `intercept_` as they would be with this many components."""
        predictor = self._predictor_for(n_components)
        slopes, intercepts = predictor.coefficients(), predictor.intercepts()
        return (slopes[0], intercepts[0]) if self._flat else (slopes, intercepts)

    @property
    def coef_(self) -> Floats:
        """(n_features,) or (n_responses, n_features), in original units."""
        return self.coefficients()[0]

    @property
    def intercept_(self) -> Any:
        """float or (n_responses,): ``X @ coef_.T + intercept_`` is ``predict(X)``."""
        return self.coefficients()[1]

    @property
    def standardized_coef_(self) -> Floats:
        """Shaped as `coef_`: standard deviations of y per standard deviation of X."""
        y_std = np.where(self.y_std_ > 0, self.y_std_, 1.0)
        return self.coef_ * self.x_std_ / (y_std if self._flat else y_std[:, None])

    @property
    def y_mean_(self) -> Floats:
        """(n_responses,): the training means."""
        return self._row("y_columns", MEAN)

    @property
    def y_std_(self) -> Floats:
        """(n_responses,): the training standard deviations, with n - 1."""
        return self._row("y_columns", DEVIATION)

    @property
    def y_loadings_(self) -> Floats:
        """(n_responses, n_components_): Q, the regression of centred and scaled y on the scores."""
        return self._array("y_loadings").T

    @property
    def y_explained_variance_ratio_(self) -> Floats:
        """(n_components_, n_responses): each component's share of each response."""
        self._require_fitted()
        return self._model.y_explained()

    @property
    def selectivity_ratio_(self) -> Floats:
        """Shaped as `coef_`: each column's variance along the fitted response, over the rest."""
        self._require_fitted()
        ratios = self._model.selectivity_ratio()
        return ratios[0] if self._flat else ratios

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags, TargetTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor"
        tags.target_tags = TargetTags(required=True, multi_output=True)
        tags.input_tags.allow_nan = self.missing is True
        tags.regressor_tags = RegressorTags()
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.__sklearn_is_fitted__():
            self._predictor = self._model.predictor(self._asked)

    def _with(self: _Self, model: _core.Model, data: Training) -> _Self:
        """Take on a model that the engine has fitted to this data."""
        self._adopt(model, model.components, data)
        self._predictor = model.predictor(model.components)
        return self

    def _adopt(self, model: _core.Model, asked: int, data: Training) -> None:
        super()._adopt(model, asked, data)
        self._set_names("response_names_", data.y_names)
        self._flat = data.y.ndim == 1

    def _predictor_for(self, n_components: int | None) -> _core.LinearMap:
        count = self._count(n_components)
        return (count == self._asked and self._predictor) or self._model.predictor(count)

    def _as_row(self, x: Any) -> Any:
        if hasattr(type(x), "columns") and len(x) == 1:
            return x
        if is_labelled_row(x):
            x = in_column_order(x, getattr(self, "feature_names_in_", None))
        row = as_numbers(x, "x")
        if row.ndim == 0 or row.size != row.shape[-1]:
            raise ValueError(f"predict_one takes one spectrum, got shape {row.shape}; use predict")
        return row.reshape(1, -1)

    def _warn_of_shortfall(self) -> None:
        names = getattr(self, "response_names_", range(len(self.y_std_)))
        constant = [names[k] for k in np.flatnonzero(self.y_std_ == 0)]
        if constant:
            message = (
                f"y is constant in column {listing(constant)}, and is predicted as that constant"
            )
            warn(message)
        if self.y_std_.any():
            self._warn_of_rank()
