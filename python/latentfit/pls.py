"""Partial least squares regression."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import Floats
from ._chunks import Source, StreamSource, fit_source
from ._estimator import warn
from ._labels import listing
from ._latent import DIVISOR, FoldResults
from ._lazy import is_lazy
from ._progress import Progress
from ._regressor import LatentRegressor
from ._settings import Settings
from ._training import Training
from .folds import Folds
from .validation import CrossValidation

# What only some kinds of fit leave behind.
_OCCASIONAL = ("cv_", "converged_", "x_missing_", "y_missing_")


class PLS(LatentRegressor):
    """Partial least squares regression for one or many responses.

    The result is that of NIPALS with deflation, run to convergence. X and y are always centred.

    Parameters
    ----------
    n_components : int, optional
        At most min(n_samples - 1, n_features). The default is 10, or as many as the data holds.
    scale : {True, False, "x"}, default True
        Divide the columns of X and y, of neither, or of X alone by their standard deviations.
    missing : bool, default False
        Take NaN in X and y for missing values, and run NIPALS over the observed cells.

    Attributes
    ----------
    n_components_ : int
        Components extracted. It is below `n_components`, with a `FitWarning`, if fewer already
        give the least-squares solution.
    n_features_in_ : int
    feature_names_in_, response_names_ : ndarray of objects
        The columns of X and of y, if they had names.
    x_missing_, y_missing_ : ndarray
        With `missing`: the cells that each column lacked.
    converged_ : ndarray of bool, of shape (n_components_,)
        With `missing`. A component that did not converge also gives a `FitWarning`.
    cv_ : CrossValidation
        After `fit_chunks` with `cv`.

    The other fitted attributes are properties, each with its own description.

    Examples
    --------
    >>> import latentfit as lf
    >>> data = lf.datasets.tecator()
    >>> model = lf.PLS(14).fit(data.X, data.meta["fat"])
    >>> round(model.predict_one(data.X[0]))
    19
    """

    _parameters = ("n_components", "scale", "missing")

    cv_: CrossValidation

    def __init__(
        self,
        n_components: int | None = None,
        scale: bool | Literal["x"] = True,
        missing: bool = False,
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.missing = missing

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> PLS:
        if type(X) is np.ndarray or not is_lazy(X):
            return super().fit(X, y, sample_weight)
        from ._dask import DaskSource

        return self._fit_source(DaskSource(X, y, sample_weight))

    fit.__doc__ = LatentRegressor.fit.__doc__

    def fit_chunks(self, chunks: Any, cv: Any = None) -> PLS:
        """Fit in one pass over data that need not fit in memory.

        If one pass cannot give every component accurately, a source that can be read again is read
        again. Failing that, the model stops at the last reliable component, with a `FitWarning`.

        Parameters
        ----------
        chunks : iterable, or function that returns one
            Each chunk is (X, y), (X, y, sample_weight) or (X, y, sample_weight, groups).
        cv : int or Interleaved, optional
            Also cross-validate, into `cv_`. A number deals whole chunks into that many folds, and
            `Interleaved` deals rows. Chunks that have groups are dealt by group.
        """
        return self._fit_source(StreamSource(chunks, cv))

    @property
    def vip_(self) -> Floats:
        """(n_features,): variable importance in projection. Its mean square is 1.

        Constant columns get 0 and are left out of that mean.
        """
        self._require_fitted()
        return self._model.vip().ravel()

    def _settings(self) -> Settings:
        if self.missing not in (False, True):
            raise ValueError(f"missing must be True or False, got {self.missing!r}")
        return super()._settings()

    def _fit_source(self, source: Source) -> PLS:
        if self.missing:
            raise ValueError("missing values need all rows in memory, so not chunks or Dask")
        fitted = fit_source(source, self._settings())
        self._adopt(fitted.model, fitted.asked, source.first)
        self._predictor = fitted.model.predictor(fitted.asked)
        if fitted.validation:
            self.cv_ = fitted.validation
        self._warn_of_shortfall()
        return self

    def _validate_lazily(
        self, X: Any, y: Any, cv: Any, groups: Any, weights: Any
    ) -> CrossValidation:
        from ._dask import DaskSource

        source = DaskSource(X, y, weights, cv, groups)
        return source.with_predictions(
            PLS(**self.get_params())._fit_source(source).cv_, self._settings()
        )

    def _adopt(self, model: _core.Model, asked: int, data: Training) -> None:
        if "_model" in self.__dict__:
            for name in _OCCASIONAL:
                self.__dict__.pop(name, None)
        super()._adopt(model, asked, data)

    def _fit(self, data: Training) -> tuple[_core.LinearMap, bool]:
        if not self.missing:
            return super()._fit(data)
        x_missing, y_missing = np.isnan(data.x).sum(axis=0), np.isnan(data.y).sum(axis=0)
        if x_missing.any() or y_missing.any():
            try:
                model, asked, iterations = _core.fit_incomplete(
                    data.x, data.y, data.weights, self._settings(), Progress
                )
            except ValueError as error:
                raise data.explained(error) from None
            self._adopt(model, asked, data)
            result = model.predictor(asked), False
        else:
            result, iterations = super()._fit(data), [1] * self.n_components_
        self.x_missing_, self.y_missing_ = x_missing, np.atleast_1d(y_missing)
        self.converged_ = np.array(iterations, dtype=int) < _core.most_iterations
        if not self.converged_.all():
            warn(
                f"component {self.converged_.argmin() + 1} did not "
                f"converge in {_core.most_iterations} "
                "iterations; see converged_. Fit the responses one "
                "at a time, or use fewer components."
            )
        return result

    def _predict_folds(self, data: Training, folds: Folds, adjust: bool = False) -> FoldResults:
        if not (self.missing and (np.isnan(data.x).any() or np.isnan(data.y).any())):
            return super()._predict_folds(data, folds, adjust)
        predictions, held, unconverged = _core.validate_incomplete(
            data.x, data.y, data.weights, self._settings(), *folds, Progress
        )
        if unconverged:
            warn(f"in {unconverged} of {len(held)} folds a component did not converge")
        return FoldResults(predictions, held)

    def _apply_to_array(self, count: int, x: Any, scores: bool) -> Floats:
        if self.missing and np.isnan(x).any():
            result = np.ascontiguousarray(_core.apply_incomplete(self._model, x, count, scores))
            if not scores:
                self._warn_of_gaps(np.isnan(x), count)
            return result
        return super()._apply_to_array(count, x, scores)

    def _warn_of_gaps(self, gaps: Any, count: int) -> None:
        """Try the rows' gaps on typical spectra, whose predictions without them are known."""
        rows, arrays = np.flatnonzero(gaps.any(axis=1)), self._model.arrays()
        spread = np.sqrt(arrays["score_squares"][0] / self._model.degrees_of_freedom)
        # The strongest components leak into the weak ones, so they do the harm.
        steps = (spread[:, None] * arrays["loadings"] * arrays["x_columns"][DIVISOR])[:3]
        squares = np.zeros((len(rows), len(self.y_std_)))
        for typical in self.x_mean_ + steps:
            gapped = np.where(gaps[rows], np.nan, typical)
            whole = super()._apply_to_array(count, typical[None], False)
            squares += (_core.apply_incomplete(self._model, gapped, count, False) - whole) ** 2
        if unreliable := rows[(squares > (self.y_std_ / 2) ** 2).any(axis=1)].tolist():
            warn(
                f"the gaps in row {listing(unreliable)} would move an ordinary prediction by over "
                "half of sd(y). If the same columns always lack values, fit without them."
            )
