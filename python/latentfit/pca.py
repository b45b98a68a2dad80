"""Principal component analysis and regression."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from ._arrays import Floats, as_matrix
from ._latent import DIVISOR, LatentModel
from ._regressor import LatentRegressor
from ._training import Training


class PCA(LatentModel):
    """Principal component analysis, about the column means.

    The result is that of a full singular value decomposition. Each component's largest loading is
    positive.

    Parameters
    ----------
    n_components : int or float, optional
        A count, or a share of the variance between 0 and 1, which takes the fewest components that
        explain it. The default is 10, or as many as the data holds.
    scale : bool, default False
        Divide the columns by their standard deviations.
    """

    _principal = True

    def __init__(self, n_components: float | None = None, scale: bool = False) -> None:
        self.n_components = n_components
        self.scale = scale

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> PCA:
        """Find the components. `y` is ignored; the rest is as in `PLS.fit`."""
        self._fit(Training.without_response(X, sample_weight))
        self._warn_of_rank()
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Fit, and return the scores of X."""
        return self.fit(X, y, sample_weight)._training_scores(X)

    def inverse_transform(self, scores: Any) -> Floats:
        """Return the rows, in original units, that the leading scores stand for."""
        scores = as_matrix(scores, "scores")
        if scores.shape[1] > len(self.components_):
            raise ValueError(f"got {scores.shape[1]} scores for {self.n_components_} components")
        directions = self.components_[: scores.shape[1]] * self._row("x_columns", DIVISOR)
        return np.asarray(scores @ directions + self.x_mean_)

    @property
    def components_(self) -> Floats:
        """(n_components_, n_features): the loadings, as orthonormal rows."""
        return self.x_loadings_.T

    @property
    def explained_variance_(self) -> Floats:
        """(n_components_,): the variances of the scores, with n - 1."""
        return self._row("score_squares", 0) / self._model.degrees_of_freedom

    @property
    def explained_variance_ratio_(self) -> Floats:
        """(n_components_,): each component's share of the variance."""
        return self.x_explained_variance_ratio_


class PCR(LatentRegressor):
    """Least squares on the leading principal components of X.

    It takes the parameters of `PCA`, and has the methods and attributes of `PLS`, except `vip_`.
    """

    _principal = True

    def __init__(
        self, n_components: float | None = None, scale: bool | Literal["x"] = False
    ) -> None:
        self.n_components = n_components
        self.scale = scale
