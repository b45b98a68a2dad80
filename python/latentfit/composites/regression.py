"""Builds the composites, and regresses each response on them and on the covariates."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import stdtr

from .. import _core
from .._arrays import Floats, as_count, as_numbers, as_permutations
from .._cases import complete_rows, make_cases, resolve
from .._labels import column_names
from .._progress import Progress
from .._settings import make_settings
from .._training import Training
from .results import CompositeComparison, CompositeRegression, OneResponse


def composite_regression(
    X: Any,
    y: Any,
    covariates: Any = None,
    method: Literal["pls", "pca", "ols"] = "pls",
    n_components: float | Literal["auto"] = "auto",
    *,
    data: Any = None,
    scale: bool = True,
    permutations: int = 999,
    seed: int = 0,
) -> CompositeRegression:
    """Regress each response on composites of the predictors, and on covariates.

    The covariates play no part in building the composites. Rows with a missing value are dropped
    and counted.

    Parameters
    ----------
    X, y, covariates : arrays or data frames; or column names and expressions, as in `analyze`
    method : {"pls", "pca", "ols"}
        PLS builds a set of composites for each response, and PCA one set for all. "ols" uses the
        predictors themselves.
    n_components : "auto", int, or for PCA a share of the variance
        "auto" adds composites, up to 10, while adjusted R-squared rises.
    data : data frame, optional
    scale : bool, default True
        Standardise the predictors before building composites.
    permutations, seed
        Of the test of PLS composites. 0 permutations skip it.
    """
    study = _Study(X, y, covariates, data, scale, permutations, seed)
    return study.regress(method, [n_components] * len(study.y_names))


def compare_composites(
    X: Any,
    y: Any,
    covariates: Any = None,
    n_components: int | Literal["auto"] = "auto",
    *,
    data: Any = None,
    scale: bool = True,
    permutations: int = 999,
    seed: int = 0,
) -> CompositeComparison:
    """Set ordinary least squares, PLS composites and PCA composites side by side.

    The parameters are those of `composite_regression`. PCA takes as many composites as PLS does.
    Least squares is left out, with the reason, if the predictors are too many or collinear.
    """
    study = _Study(X, y, covariates, data, scale, permutations, seed)
    pls = study.regress("pls", [n_components] * len(study.y_names))
    counts = pls.n_components.tolist()
    try:
        ols, reason = study.regress("ols", counts), ""
    except _Unidentified as error:
        ols, reason = None, str(error)
    return CompositeComparison(ols, pls, study.regress("pca", counts), reason)


class _Unidentified(ValueError):
    """Least squares has no single answer."""


class _Study:
    def __init__(
        self, X: Any, y: Any, covariates: Any, data: Any, scale: Any, permutations: int, seed: int
    ) -> None:
        X, given = resolve(data, X, y=y, covariates=covariates)
        inputs = Training(X, given["y"])
        fixed, names = np.zeros((len(inputs.x), 0)), None
        if covariates is not None and np.size(covariates) > 0:
            matched = inputs.matched(given["covariates"], "covariates")
            fixed, names = as_numbers(matched, "covariates"), column_names(matched)
            if fixed.ndim not in (1, 2) or len(fixed) != len(inputs.x):
                raise ValueError(
                    f"covariates must have {len(inputs.x)} rows, got shape {fixed.shape}"
                )
            fixed = fixed[:, None] if fixed.ndim == 1 else fixed
        self.covariate_names = (
            [f"covariate {j}" for j in range(fixed.shape[1])] if names is None else list(names)
        )
        cases = make_cases(inputs)
        rows = cases.training[
            complete_rows(fixed, "covariates", cases.labels, self.covariate_names)[cases.training]
        ]
        self.x, self.y, self.covariates = cases.x_of(rows), cases.y[rows], fixed[rows]
        self.x_names, self.y_names, self.labels = cases.x_names, cases.y_names, cases.labels[rows]
        self.n_dropped = len(cases.y) - len(rows)
        self.scale, self.permutations = scale, as_permutations(permutations)
        self.seed = as_count(seed, "seed", 0)
        self.room = len(rows) - fixed.shape[1] - 2  # terms that leave a degree of freedom
        if self.room < 1:
            raise ValueError(
                f"{len(rows)} complete rows are too few for {fixed.shape[1]} covariates"
            )
        for name, values in zip(self.y_names, self.y.T, strict=True):
            if values.min() == values.max():
                raise ValueError(f"the response {name!r} is constant")

    def regress(self, method: str, counts: list[Any]) -> CompositeRegression:
        if method not in ("pls", "pca", "ols"):
            raise ValueError(f"method must be 'pls', 'pca' or 'ols', got {method!r}")
        if method == "ols":
            parts = [self._on_predictors(y) for y in self.y.T]
        else:
            shared = self._build(self.y[:, 0], max(counts), True) if method == "pca" else None
            parts = [
                self._on_composites(y, count, shared)
                for y, count in zip(self.y.T, counts, strict=True)
            ]
        responses = dict(zip(self.y_names, parts, strict=True))
        return CompositeRegression(
            method, responses, len(self.y), self.n_dropped, self.permutations
        )

    def _build(self, y: Floats, count: Any, principal: bool) -> _core.Model:
        if count == "auto":
            count = min(10, self.room, self.x.shape[1])
        return _core.fit(self.x, y, None, make_settings(count, self.scale, principal), Progress)[0]

    def _on_predictors(self, y: Floats) -> OneResponse:
        names = [
            f"x{name}" if isinstance(self.x_names, pd.RangeIndex) else name for name in self.x_names
        ]
        table, fit, _ = self._solve(self.x, names, y, choose=False)
        return OneResponse(table, fit.iloc[-1])

    def _on_composites(self, y: Floats, count: Any, shared: _core.Model | None) -> OneResponse:
        model, choose = shared or self._build(y, count, False), count == "auto"
        arrays = model.arrays()
        available = min(count, model.components) if isinstance(count, int) else model.components
        if available == 0:
            raise ValueError(
                "there are no composites: the predictors are constant or unrelated to y"
            )
        scores = arrays["scores"][:available].T
        names = [f"Component {a + 1}" for a in range(available)]
        table, fit, used = self._solve(scores, names, y, choose)
        available = len(fit)
        if shared is None and self.permutations > 0:
            settings = make_settings(available, self.scale, False)
            t = _core.permuted_t(
                self.x, y, settings, self.covariates, choose, self.permutations, self.seed, Progress
            )
            p = np.full(len(table), np.nan)
            p[1 : 1 + used] = (t >= t[0] * (1 - 1e-9)).mean(axis=0)[:used]
            table["permutation_p"] = p
        components = pd.RangeIndex(1, available + 1, name="component")
        percent = 100 * model.x_explained()[0, :available]
        steps = pd.DataFrame(
            {"x_percent": percent, "x_cumulative_percent": percent.cumsum()}, components
        )
        steps[["r2", "adjusted_r2"]] = fit[["r2", "adjusted_r2"]].to_numpy()
        return OneResponse(
            table,
            fit.iloc[used - 1],
            steps,
            pd.DataFrame(arrays["loadings"][:used].T, self.x_names, components[:used], copy=True),
            pd.DataFrame(scores[:, :used], self.labels, components[:used], copy=True),
        )

    def _solve(
        self, terms: Any, names: list[Any], y: Floats, choose: bool
    ) -> tuple[pd.DataFrame, pd.DataFrame, int]:
        """Return the coefficients, the fit as each term is added, and the number of terms used."""
        n, fixed = len(y), 1 + len(self.covariate_names)
        if len(names) > self.room:
            raise _Unidentified(f"{len(names) + fixed} terms need more than the {n} complete rows")
        dependent, used, estimates, squares = _core.least_squares(self.covariates, terms, y, choose)
        if choose and dependent > fixed:
            # The covariates hold all that is left of the predictors, so the count stops here.
            return self._solve(terms[:, : dependent - fixed], names[: dependent - fixed], y, choose)
        labels = ["Intercept", *self.covariate_names, *names]
        if dependent >= 0:
            raise _Unidentified(
                f"{labels[dependent]!r} is constant, or a combination of other terms"
            )
        order = [0, *range(fixed, fixed + used), *range(1, fixed)]
        beta, se = estimates[:, order]
        with np.errstate(all="ignore"):
            t = beta / se
        table = pd.DataFrame(
            {"beta": beta, "se": se, "t": t, "p": 2 * stdtr(n - fixed - used, -np.abs(t))},
            pd.Index([labels[j] for j in order], name="term"),
        )
        df, unexplained = n - fixed - np.arange(1, len(names) + 1), squares[0, 1:] / (n * y.var())
        fit = {
            "r2": 1 - unexplained,
            "adjusted_r2": 1 - unexplained * (n - 1) / df,
            "sigma": np.sqrt(squares[0, 1:] / df),
            "df_residual": df,
        }
        return table, pd.DataFrame(fit), used
