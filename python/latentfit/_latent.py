"""What every model with latent components does."""

from __future__ import annotations

from typing import Any, ClassVar, NamedTuple

import numpy as np

from . import _core
from ._arrays import Floats, Indices, as_count
from ._estimator import Estimator, warn
from ._labels import row_labels, with_labels
from ._lazy import is_lazy, map_rows
from ._progress import Progress
from ._settings import Settings, make_settings
from ._training import Training
from .folds import Folds

_PICKLE_FORMAT = 1

# Rows of the engine's column statistics.
MEAN, DEVIATION, DIVISOR = 0, 2, 3


class FoldResults(NamedTuple):
    predictions: Floats  # a row per count from 0
    components: Indices  # that each fold held
    training_squares: Floats | None = None


class LatentModel(Estimator):
    """Scores, loadings and leverage. Arrays are read-only views of the fitted model."""

    _parameters: ClassVar[tuple[str, ...]] = ("n_components", "scale")
    _principal: ClassVar[bool] = False  # principal components in place of PLS

    n_components_: int
    n_components: Any
    scale: Any
    _model: _core.Model
    _asked: int  # components, which may be more than the data held

    def transform(self, X: Any, n_components: int | None = None) -> Any:
        """Return the scores of X, of shape (n_samples, n_components)."""
        count = self._count(n_components)
        if is_lazy(X):
            return map_rows(self, "transform", X, count, (min(count, self.n_components_),))
        return self._as_output(self._apply(count, X, scores=True), X)

    @property
    def x_mean_(self) -> Floats:
        """(n_features,): the training means."""
        return self._row("x_columns", MEAN)

    @property
    def x_std_(self) -> Floats:
        """(n_features,): the training standard deviations, with n - 1."""
        return self._row("x_columns", DEVIATION)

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
        self._require_rows()
        return self._array("scores").T

    @property
    def leverage_(self) -> Floats:
        """(n_samples,): w t'(T'T)^-1 t for a training row of weight w, without a 1/n term."""
        self._require_rows()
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
            self._model = _core.Model(*contents)

    def _settings(self) -> Settings:
        return make_settings(self.n_components, self.scale, self._principal)

    def _fit(self, data: Training) -> tuple[_core.LinearMap, bool]:
        """Return the predictor, and whether there is nothing to warn of."""
        try:
            fitted = _core.fit(data.x, data.y, data.weights, self._settings(), Progress)
        except ValueError as error:
            raise data.explained(error) from None
        model, predictor, asked, complete, _ = fitted
        self._adopt(model, asked, data)
        return predictor, complete

    def _adopt(self, model: _core.Model, asked: int, data: Training) -> None:
        """Take on a model that the engine has fitted to data with these columns."""
        self._model, self._asked, self.n_components_ = model, asked, model.components
        self.n_features_in_ = data.x.shape[1]
        self._set_names("feature_names_in_", data.x_names)

    def _predict_folds(self, data: Training, folds: Folds, adjust: bool = False) -> FoldResults:
        settings = self._settings()
        if settings.share:
            count = _core.fit(data.x, data.y, data.weights, settings, Progress)[2]
            settings = settings._replace(components=max(count, 1), share=0.0)
        predictions, held, _, squares = _core.cross_validate(
            data.x, data.y, data.weights, settings, *folds, Progress, adjust
        )
        return FoldResults(predictions, held, squares if adjust else None)

    def _require_rows(self) -> None:
        if self._array("scores").shape[1] == 0:
            raise AttributeError("a model fitted in chunks keeps nothing per row; use transform")

    def _has_count(self) -> bool:
        return self.n_components is not None

    def _warn_of_rank(self) -> None:
        if not self._has_count() or self.n_components_ == self._asked:
            return
        message = f"only {self.n_components_} of {self._asked} components were extracted: "
        message += "the rank of X is used up"
        if not self._principal:
            message += (
                ", or nothing left in X covaries with y. The model is the least-squares solution."
            )
        warn(message)

    def _training_scores(self, X: Any) -> Any:
        return self._as_output(np.array(self.x_scores_, order="C"), X)

    def _output_names(self) -> list[str]:
        return [f"{type(self).__name__.lower()}{a}" for a in range(self.n_components_)]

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

    def _apply(self, count: int, X: Any, scores: bool) -> Floats:
        """Return the scores or the predictions, with a column for each, of any kind of X."""
        array = self._features(X)
        try:
            return self._apply_to_array(count, array, scores)
        except ValueError as error:
            names = getattr(self, "feature_names_in_", None)
            raise with_labels(error, row_labels(X), X=names) from None

    def _apply_to_array(self, count: int, x: Any, scores: bool) -> Floats:
        linear_map = self._model.scorer(count) if scores else self._predictor_for(count)
        result: Floats = linear_map.apply(x, False, False)
        return result

    def _predictor_for(self, n_components: int | None) -> _core.LinearMap:
        return self._model.predictor(self._count(n_components))
