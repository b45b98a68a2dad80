"""Partial least squares regression."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import Floats, Indices, as_count
from ._latent import LatentRegressor
from ._progress import Progress
from ._training import Training
from .folds import Folds


class PLS(LatentRegressor):
    """Partial least squares regression for one or many responses.

    The result is that of NIPALS with deflation, run to convergence. X and y are always centred.

    Parameters
    ----------
    n_components : int, optional
        At most min(n_samples - 1, n_features). The default is 10, or as many as the data holds.
    scale : {True, False, "x"}, default True
        Divide the columns of X and y, of neither, or of X alone by their standard deviations.

    Attributes
    ----------
    n_components_ : int
        Components extracted. It is below `n_components`, with a `FitWarning`, if fewer already
        give the least-squares solution.
    n_features_in_ : int
    feature_names_in_, response_names_ : ndarray of objects
        The columns of X and of y, if they had names.

    The other fitted attributes are properties, each with its own description.

    Examples
    --------
    >>> import latentfit as lf
    >>> data = lf.datasets.tecator()
    >>> model = lf.PLS(14).fit(data.X, data.meta["fat"])
    >>> round(model.predict_one(data.X[0]))
    19
    """

    _parameters = ("n_components", "scale")

    def __init__(self, n_components: int | None = None, scale: bool | Literal["x"] = True) -> None:
        self.n_components = n_components
        self.scale = scale

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> PLS:
        """Fit the model. The inputs are not changed, and large arrays are not copied.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
        y : array-like, series or data frame of shape (n_samples,) or (n_samples, n_responses)
            The rows of pandas objects are matched by label.
        sample_weight : array-like of shape (n_samples,), optional
            A weight of k acts as k copies of the row. Weights that average less than 1 are
            relative.
        """
        data = Training(X, y, sample_weight)
        count, scaling = self._settings()
        try:
            model, self._predictor, asked, complete, _ = _core.fit(
                data.x, data.y, data.weights, count, scaling, Progress
            )
        except ValueError as error:
            raise data.explained(error) from None
        self._adopt(model, asked, data.x.shape[1], data.x_names)
        self._set_names("response_names_", data.y_names)
        self._flat = data.y.ndim == 1
        if not complete:
            self._warn_of_shortfall(explicit_count=count > 0)
        return self

    def _predict_folds(self, data: Training, folds: Folds) -> tuple[Floats, Indices]:
        count, scaling = self._settings()
        predictions, components, _ = _core.cross_validate(
            data.x, data.y, data.weights, count, scaling, folds.left_out, folds.predicted, Progress
        )
        return predictions, components

    def _settings(self) -> tuple[int, int]:
        count, scale = self.n_components, self.scale
        if type(count) is not int or not 0 < count < 2**31:
            count = 0 if count is None else as_count(count, "n_components")
        if isinstance(scale, (bool, np.bool_)):
            return count, 2 if scale else 0
        if not (isinstance(scale, str) and scale == "x"):
            raise ValueError(f"scale must be True, False or 'x', got {scale!r}")
        return count, 1
