"""Orthogonal PLS, as a rotation of the PLS components."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import Floats, as_count
from ._latent import DIVISOR, FoldResults
from ._regressor import LatentRegressor
from ._settings import Settings, make_settings
from ._training import Training
from .folds import Folds


class OPLS(LatentRegressor):
    """One predictive component, and others that are orthogonal to the one response.

    Its predictions are those of `PLS` with ``1 + n_orthogonal`` components. Column 0 of
    `transform`, `x_scores_`, `x_weights_` and `x_loadings_` is the predictive component. In
    `cross_validate`, index a belongs to a orthogonal components.

    Parameters
    ----------
    n_orthogonal : int, default 1
    scale
        As in `PLS`.
    """

    _parameters = ("n_orthogonal", "scale")

    def __init__(self, n_orthogonal: int = 1, scale: bool | Literal["x"] = True) -> None:
        self.n_orthogonal = n_orthogonal
        self.scale = scale

    @property
    def predictive_scores_(self) -> Floats:
        """(n_samples,)"""
        return self.x_scores_[:, 0]

    @property
    def orthogonal_scores_(self) -> Floats:
        """(n_samples, n_orthogonal)"""
        return self.x_scores_[:, 1:]

    def filter(self, X: Any) -> Floats:
        """Return X, in its own units, less its orthogonal part."""
        x = self._features(X)
        scores = self._apply(self._asked, x, scores=True)[:, 1:]
        return np.asarray(x - scores @ self.x_loadings_[:, 1:].T * self._row("x_columns", DIVISOR))

    def _settings(self) -> Settings:
        return make_settings(1 + as_count(self.n_orthogonal, "n_orthogonal", 0), self.scale, False)

    def _fit(self, data: Training) -> tuple[_core.LinearMap, bool]:
        _require_one_response(data)
        result = super()._fit(data)
        self._model = _rotated(self._model) if self.n_components_ > 1 else self._model
        return result

    def _predict_folds(self, data: Training, folds: Folds, adjust: bool = False) -> FoldResults:
        _require_one_response(data)
        return super()._predict_folds(data, folds, adjust)

    def _predictor_for(self, n_components: int | None) -> _core.LinearMap:
        if self._count(n_components) != self._asked:
            raise ValueError("an OPLS model predicts with all its components; refit with fewer")
        return super()._predictor_for(n_components)

    def _has_count(self) -> bool:
        return True

    def _output_names(self) -> list[str]:
        return [f"orthogonal{a}" if a else "predictive" for a in range(self.n_components_)]


def _require_one_response(data: Training) -> None:
    if data.y.size != len(data.y):
        raise ValueError(f"OPLS takes one response, got {data.y.shape[1]}; fit a model for each")


def _rotated(model: _core.Model) -> _core.Model:
    """The orthogonal weights are PLS's later ones, and their scores are taken out first."""
    arrays = dict(model.arrays())
    lengths = np.sqrt(arrays["score_squares"][0])
    # X W = T P'W, and P'W is bidiagonal. In units of the scores' lengths:
    links = np.triu(np.tril(arrays["loadings"] @ arrays["weights"].T, 1))
    signs = np.append(1, np.sign(np.diag(links, 1)))
    basis, triangle = np.linalg.qr(np.roll(lengths[:, None] * links * signs, -1, axis=1))
    new_lengths = np.roll(np.diag(triangle), 1)
    basis = np.roll(basis, 1, axis=1)
    forward = (basis * new_lengths / lengths[:, None]).T
    backward = (basis / new_lengths * lengths[:, None]).T
    arrays["weights"] = arrays["weights"] * signs[:, None]
    arrays["score_squares"] = new_lengths[None] ** 2
    for name, turn in {
        "rotations": forward,
        "scores": forward,
        "loadings": backward,
        "y_loadings": backward,
    }.items():
        arrays[name] = turn @ arrays[name]
    arrays["y_loadings"][1:] = 0
    return _core.Model(arrays, model.degrees_of_freedom)
