"""What every model with latent components does once it is fitted."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._arrays import Floats, as_count, as_numbers
from ._estimator import Estimator, FitWarning
from ._labels import column_order, listing, row_labels, with_labels
from ._training import Training

_Self = TypeVar("_Self", bound="LatentRegressor")

_PICKLE_FORMAT = 1

# Rows of the engine's column statistics.
_MEAN, _DEVIATION = 0, 2


class LatentModel(Estimator):
    """Scores, loadings and leverage. Arrays are read-only views of the fitted model."""

    _model: _core.Model
    _asked: int  # components, which may be more than the data held

    def transform(self, X: Any, n_components: int | None = None) -> Any:
        """Return the scores of X, of shape (n_samples, n_components)."""
        count = self._count(n_components)
        return self._as_output(self._apply(self._model.scorer(count), X, flat=False), X)

    @property
    def x_mean_(self) -> Floats:
        """(n_features,): the training means."""
        return self._row("x_columns", _MEAN)

    @property
    def x_std_(self) -> Floats:
        """(n_features,): the training standard deviations, with n - 1."""
        return self._row("x_columns", _DEVIATION)

    @property
    def x_weights_(self) -> Floats:
        """(n_features, n_components_): W, whose columns are orthonormal."""
        return self._array("weights").T

    @property
    def x_rotations_(self) -> Floats:
        """(n_features, n_components_): W (P'W)^-1, which maps centred and scaled X to scores."""
        return self._array("rotations").T

    @property
    def x_loadings_(self) -> Floats:
        """(n_features, n_components_): P."""
        return self._array("loadings").T

    @property
    def x_scores_(self) -> Floats:
        """(n_samples, n_components_): T, the scores of the training rows."""
        return self._array("scores").T

    @property
    def leverage_(self) -> Floats:
        """(n_samples,): w t'(T'T)^-1 t for a training row of weight w, without a 1/n term."""
        self._require_fitted()
        return self._model.leverage().ravel()

    @property
    def x_explained_variance_ratio_(self) -> Floats:
        """(n_components_,): each component's share of the centred and scaled X."""
        self._require_fitted()
        return self._model.x_explained().ravel()

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_predictor"}
        if "_model" in state:
            model = state["_model"]
            state["_model"] = (_PICKLE_FORMAT, model.arrays(), model.degrees_of_freedom)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_model" in state:
            version, *contents = state["_model"]
            if version > _PICKLE_FORMAT:
                raise ValueError("this model was pickled by a newer latentfit; upgrade to load it")
            arrays = {name: as_numbers(array, name) for name, array in contents[0].items()}
            self._model = _core.Model(arrays, contents[1])

    def _adopt(self, model: _core.Model, asked: int, features: int, names: Any) -> None:
        self._model = model
        self._asked = asked
        self.n_components_ = model.components
        self.n_features_in_ = features
        self._set_names("feature_names_in_", names)

    def _set_names(self, attribute: str, names: Any) -> None:
        if names is None:
            self.__dict__.pop(attribute, None)
        else:
            self.__dict__[attribute] = names

    def _array(self, name: str) -> Floats:
        self._require_fitted()
        return self._model.arrays()[name]

    def _row(self, name: str, row: int) -> Floats:
        values: Floats = self._array(name)[row]
        return values

    def _count(self, n_components: int | None) -> int:
        self._require_fitted()
        if n_components is None:
            return self._asked
        count = as_count(n_components, "n_components")
        if count > self._asked:
            raise ValueError(f"n_components={count}, but the model was fitted with {self._asked}")
        return count

    def _apply(self, linear_map: _core.LinearMap, X: Any, flat: bool) -> Floats:
        array = self._features(X)
        try:
            result: Floats = linear_map.apply(array, False, flat)
        except ValueError as error:
            names = getattr(self, "feature_names_in_", None)
            raise with_labels(error, row_labels(X), X=names) from None
        return result


class LatentRegressor(LatentModel):
    """Predictions and coefficients of a regression on the components."""

    response_names_: np.ndarray[Any, np.dtype[np.object_]]

    _predictor: _core.LinearMap | None = None
    _flat: bool  # whether y was one-dimensional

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
        result: Floats | None = predictor.apply(X, False, self._flat)
        return self._apply(predictor, X, self._flat) if result is None else result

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
        result = predictor.apply(x, True, self._flat)
        if result is None:
            result = predictor.apply(self._features(self._as_row(x)), True, self._flat)
        return result

    def fit(self: _Self, X: Any, y: Any, sample_weight: Any = None) -> _Self:
        raise NotImplementedError

    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """Fit, and return the scores of X."""
        return self._as_output(np.array(self.fit(X, y, sample_weight).x_scores_, order="C"), X)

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
        press, _, total, _, _ = _core.pooled_errors(predicted.reshape(1, -1), data.y, data.weights)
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
        return self._row("y_columns", _MEAN)

    @property
    def y_std_(self) -> Floats:
        """(n_responses,): the training standard deviations, with n - 1."""
        return self._row("y_columns", _DEVIATION)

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
    def vip_(self) -> Floats:
        """(n_features,): variable importance in projection. Its mean square is 1.

        Constant columns get 0 and are left out of that mean.
        """
        self._require_fitted()
        return self._model.vip().ravel()

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags, TargetTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor"
        tags.target_tags = TargetTags(required=True, multi_output=True)
        tags.regressor_tags = RegressorTags()
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.__sklearn_is_fitted__():
            self._predictor = self._model.predictor(self._asked)

    def _predictor_for(self, n_components: int | None) -> _core.LinearMap:
        count = self._count(n_components)
        return (count == self._asked and self._predictor) or self._model.predictor(count)

    def _as_row(self, x: Any) -> Any:
        if hasattr(type(x), "columns") and len(x) == 1:
            return x
        is_mapping = isinstance(x, Mapping)
        if is_mapping or (hasattr(type(x), "iloc") and x.ndim == 1):
            names = getattr(self, "feature_names_in_", None)
            if names is None and is_mapping:
                raise ValueError("a mapping needs a model that was fitted on named columns")
            values = list(x.values()) if is_mapping else x.to_numpy()
            order = None if names is None else column_order(names, list(x.keys()))
            x = values if order is None else [values[j] for j in order]
        row = as_numbers(x, "x")
        if row.ndim == 0 or row.size != row.shape[-1]:
            raise ValueError(f"predict_one takes one spectrum, got shape {row.shape}; use predict")
        return row.reshape(1, -1)

    def _warn_of_shortfall(self, explicit_count: bool) -> None:
        names = getattr(self, "response_names_", range(len(self.y_std_)))
        constant = [names[k] for k in np.flatnonzero(self.y_std_ == 0)]
        if constant:
            message = (
                f"y is constant in column {listing(constant)}, and is predicted as that constant"
            )
            warnings.warn(message, FitWarning, stacklevel=3)
        if explicit_count and self.n_components_ < self._asked and self.y_std_.any():
            message = (
                f"only {self.n_components_} of {self._asked} components were extracted: the rank "
                "of X is used up, or nothing left in X covaries with y. The model is the "
                "least-squares solution."
            )
            warnings.warn(message, FitWarning, stacklevel=3)
