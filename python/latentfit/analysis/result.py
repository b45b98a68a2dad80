"""The tables of an analysis. Each is built when it is first asked for."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from .. import _core
from .._arrays import Floats, Indices
from .._cases import Cases, equation_table
from .._files import PathLike
from .._labels import listing, response_number
from .._regressor import LatentRegressor
from ..reports import Report, Reportable, save_tables
from ..validation import CrossValidation
from .plots import AnalysisPlots
from .report import analysis_report
from .significance import permutation_p

UNUSUAL_RESIDUAL = 2
HIGH_LEVERAGE = 3  # times the average

RESULTS = (
    "predicted",
    "y_residuals",
    "standardized_y_residuals",
    "press_residuals",
    "x_residuals",
    "leverages",
    "y_distance",
    "x_distance",
    "weights",
    "y_loadings",
    "x_loadings",
    "scores",
)
_OTHER_RESULTS = (
    "coefficients",
    "standardized_coefficients",
    "vip",
    "anova",
    "by_component",
    "comparison",
)


@dataclass(frozen=True)
class Options:
    axis: Floats | None
    convention: str
    groups: Any  # of the training rows
    permutations: int
    seed: int


class Validation(NamedTuple):
    description: str
    rows: Indices  # those that `result` covers, among all cases
    result: CrossValidation


class Analysis(Reportable):
    """The result of `analyze`. Rows keep the user's labels, and components count from 1.

    It reads X in place, so do not change X while the analysis is in use.

    Attributes
    ----------
    model : PLS
    cv : CrossValidation or None
    plot : AnalysisPlots
    """

    def __init__(
        self, cases: Cases, model: LatentRegressor, validation: Validation | None, options: Options
    ) -> None:
        self.cases, self.model, self.validation, self.options = cases, model, validation, options
        self.cv = validation.result if validation else None
        self.n_components = model.n_components_
        self._components = pd.RangeIndex(1, self.n_components + 1, name="component")
        self._rows = cases.labels[cases.training]
        self._y = cases.y[cases.training]
        self._residuals, self._studentized, self._y_distance = _core.diagnose_y(
            model._model, self._y
        )

    @property
    def plot(self) -> AnalysisPlots:
        return AnalysisPlots(self)

    @property
    def counts(self) -> dict[str, int]:
        """Rows that train, that test, that lack a response, and that lack a value of X."""
        parts = ("training", "test", "no_response", "dropped")
        return {part: len(getattr(self.cases, part)) for part in parts}

    @cached_property
    def anova(self) -> pd.DataFrame:
        """By response and source: ss, df, ms, f and p.

        The F test treats the scores as fixed, so its p is too small. Rely on `model_test`.
        """
        n, c, m = len(self._y), self.n_components, self._y.shape[1]
        total = self.model.y_std_**2 * (n - 1)
        explained = total * self.model.y_explained_variance_ratio_.sum(axis=0)
        ss = np.column_stack([explained, (self._residuals**2).sum(axis=0), total])
        df = np.array([c, n - c - 1, n - 1])
        ms, f = np.full((2, m, 3), np.nan)
        with np.errstate(all="ignore"):
            ms[:, :2] = np.where(df > 0, ss / df, np.nan)[:, :2]
            f[:, 0] = ms[:, 0] / ms[:, 1]
        columns = {"ss": ss, "df": np.tile(df, m), "ms": ms, "f": f, "p": fdtrc(df[0], df[1], f)}
        index = self._by_response(pd.Index(["Model", "Residual", "Total"], name="source"))
        return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)

    @cached_property
    def model_test(self) -> pd.DataFrame:
        """By response: p of a permutation test of the cross-validated error, and the smallest
        that it could have been.
        """
        options, p = self.options, np.full((2, self._y.shape[1]), np.nan)
        if options.permutations > 0:
            x = self.cases.x_of(self.cases.training)
            settings = self.model._settings()
            p = permutation_p(
                x, self._y, settings, options.groups, options.permutations, options.seed
            )
        return pd.DataFrame(
            {"permutations": options.permutations, "p": p[0], "smallest_p": p[1]},
            self.cases.y_names,
        )

    @cached_property
    def by_component(self) -> pd.DataFrame:
        """By response and component: y_percent, r2_percent, mean_square_press and
        prediction_r2_percent. The last two are NaN without validation.
        """
        percent = 100 * self.model.y_explained_variance_ratio_
        mean_square, r2 = self._validated
        columns = {
            "y_percent": percent,
            "r2_percent": percent.cumsum(axis=0),
            "mean_square_press": mean_square,
            "prediction_r2_percent": r2,
        }
        index = self._by_response(self._components)
        return pd.DataFrame({name: values.T.ravel() for name, values in columns.items()}, index)

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """By component, for X and Y together: percentages explained, and prediction R-squared."""
        varying = self.model.y_std_ > 0
        x = 100 * self.model.x_explained_variance_ratio_
        y = 100 * self.model.y_explained_variance_ratio_[:, varying].mean(axis=1)
        columns = {
            "x_percent": x,
            "x_cumulative_percent": x.cumsum(),
            "y_percent": y,
            "y_cumulative_percent": y.cumsum(),
            "prediction_r2_percent": self._validated[1][:, varying].mean(axis=1),
        }
        return pd.DataFrame(columns, self._components)

    @property
    def suggested_components(self) -> int | None:
        """The count at which the average prediction R-squared peaks; None without validation."""
        r2 = self.comparison["prediction_r2_percent"].to_numpy()
        return None if np.isnan(r2).all() else int(np.nanargmax(r2)) + 1

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """The equation in original units: the constant, then a row per variable."""
        return self._equation(self.model.intercept_, self.model.coef_)

    @cached_property
    def standardized_coefficients(self) -> pd.DataFrame:
        """The equation for standardised X and Y, whose constant is 0."""
        return self._equation(np.zeros(self._y.shape[1]), self.model.standardized_coef_)

    @cached_property
    def weights(self) -> pd.DataFrame:
        """Variables by components: what turns the centred and scaled X into the scores."""
        values = self.model.x_rotations_ / self._weight_lengths
        return pd.DataFrame(values, self.cases.x_names, self._components)

    @cached_property
    def y_loadings(self) -> pd.DataFrame:
        """Responses by components: Q, so that the weights times Q' are the coefficients."""
        values = self.model.y_loadings_ * self._weight_lengths
        return pd.DataFrame(values, self.cases.y_names, self._components)

    @cached_property
    def x_loadings(self) -> pd.DataFrame:
        """Variables by components: P, so that the scores times P' approximate X."""
        values = self.model.x_loadings_ * self._weight_lengths
        return pd.DataFrame(values, self.cases.x_names, self._components)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Training rows by components."""
        return pd.DataFrame(
            self.model.x_scores_ / self._weight_lengths, self._rows, self._components
        )

    @cached_property
    def vip(self) -> pd.Series[float]:
        """Variable importance in projection."""
        return pd.Series(self.model._model.vip().ravel(), self.cases.x_names, name="vip")

    @cached_property
    def leverages(self) -> pd.Series[float]:
        """Of the training rows. Their average is components / rows."""
        return pd.Series(self.model.leverage_, self._rows, name="leverage")

    @property
    def leverage_limit(self) -> float:
        return HIGH_LEVERAGE * self.n_components / len(self._y)

    @property
    def high_leverages(self) -> pd.Series[float]:
        """The leverages above three times the average."""
        return self.leverages[self.leverages.to_numpy() > self.leverage_limit]

    @cached_property
    def distances(self) -> pd.DataFrame:
        """Each training row's sums of squared residuals, x_distance and y_distance."""
        x_distance = _core.diagnose_x(
            self.model._model, self.cases.x_of(self.cases.training), False
        )[2]
        return pd.DataFrame(
            {"x_distance": x_distance[0], "y_distance": self._y_distance[0]}, self._rows
        )

    def predictions(self, response: Any = None, rows: str | Iterable[str] = "all") -> pd.DataFrame:
        """Return one response's set, observed, predicted, residual and standardized_residual.

        Parameters
        ----------
        response : name or number, optional
            It may be left out if there is only one.
        rows : "unusual", "training", "test", "missing" or "all"; or several of them
            "unusual" rows are training rows whose standardised residual exceeds 2 in size.
            "missing" rows lack a response.
        """
        k, cases = self.response_number(response), self.cases
        unusual = cases.training[np.abs(self._studentized[:, k]) > UNUSUAL_RESIDUAL]
        sets = {"training": cases.training, "test": cases.test, "missing": cases.no_response}
        filters = {"unusual": unusual, **sets, "all": self._predicted_rows}
        wanted = [rows] if isinstance(rows, str) else list(rows)
        if not wanted or not set(wanted) <= set(filters):
            raise ValueError(f"rows must be among {', '.join(map(repr, filters))}; got {rows!r}")
        shown = np.unique(np.concatenate([filters[name] for name in wanted]))
        part = np.empty(len(cases.y), dtype=object)
        for name, members in sets.items():
            part[members] = name
        columns = {
            "set": part,
            "observed": cases.y[:, k],
            "predicted": self._predicted[:, k],
            "residual": cases.y[:, k] - self._predicted[:, k],
            "standardized_residual": self._spread(self._studentized, cases.training)[:, k],
        }
        return pd.DataFrame({name: v[shown] for name, v in columns.items()}, cases.labels[shown])

    def results(self, items: str | Iterable[str] = RESULTS) -> dict[str, pd.DataFrame]:
        """Return the twelve results that can be saved, or those named, as DataFrames.

        They are predicted, y_residuals, standardized_y_residuals, press_residuals, x_residuals,
        leverages, y_distance, x_distance, weights, y_loadings, x_loadings and scores. The tables
        coefficients, standardized_coefficients, vip, anova, by_component and comparison may be
        named too.
        """
        names = [items] if isinstance(items, str) else list(items)
        if unknown := [name for name in names if name not in RESULTS + _OTHER_RESULTS]:
            raise ValueError(
                f"there is no result {listing(unknown)}; choose from {RESULTS + _OTHER_RESULTS}"
            )
        return {name: self._result(name) for name in names}

    def save_results(self, path: PathLike, items: str | Iterable[str] = RESULTS) -> list[Path]:
        """Write `results` to an .xlsx file, to .csv files named after `path`, or into a folder."""
        return save_tables(path, self.results(items))

    def report(self) -> Report:
        return analysis_report(self)

    def response_number(self, response: Any) -> int:
        """Return the position of a response that is given by name or by number."""
        return response_number(self.cases.y_names.tolist(), response)

    def __repr__(self) -> str:
        responses = listing(self.cases.y_names.tolist())
        return (
            f"Analysis of {responses}: {len(self._y)} training rows, {self.n_components} components"
        )

    @cached_property
    def _validated(self) -> tuple[Floats, Floats]:
        """Mean square PRESS and prediction R-squared, by component and response."""
        cv, blank = self.cv, np.full((self.n_components, self._y.shape[1]), np.nan)
        if cv is None:
            return blank, blank
        press = cv.press[np.minimum(np.arange(self.n_components), len(cv.press) - 1)]
        if self.options.convention == "standard":
            return press / cv.n_predicted, 100 * (
                1 - press / np.where(cv.press0 > 0, cv.press0, np.nan)
            )
        relative = press / np.where(self.model.y_std_ > 0, self.model.y_std_**2, np.nan)
        return relative / cv.n_predicted, 100 * np.maximum(0, 1 - relative / (len(self._y) - 1))

    @cached_property
    def _weight_lengths(self) -> Any:
        is_printed = self.options.convention == "statgraphics"
        return np.linalg.norm(self.model.x_rotations_, axis=0) if is_printed else 1.0

    @cached_property
    def _predicted_rows(self) -> Indices:
        return np.delete(np.arange(len(self.cases.y)), self.cases.dropped)

    @cached_property
    def _predicted(self) -> Floats:
        cases = self.cases
        predicted = self._spread(self._y - self._residuals, cases.training)
        for rows in filter(len, (cases.test, cases.no_response)):
            predicted[rows] = self.model.predict(cases.x_of(rows)).reshape(len(rows), -1)
        return predicted

    @cached_property
    def _cross_predicted(self) -> Floats:
        if self.validation is None:
            return np.full(self.cases.y.shape, np.nan)
        predictions = self.validation.result.predictions[: self.n_components]
        return self._spread(predictions[-1], self.validation.rows)

    def _spread(self, values: Floats, rows: Indices) -> Floats:
        """Return values for all cases, which are NaN outside `rows`."""
        result = np.full(self.cases.y.shape, np.nan)
        result[rows] = values
        return result

    def _result(self, name: str) -> pd.DataFrame:
        cases, rows = self.cases, self._predicted_rows
        if name in ("x_distance", "y_distance"):
            return self.distances[[name]]
        if name == "x_residuals":
            residuals = _core.diagnose_x(self.model._model, cases.x_of(cases.training), True)[3]
            return pd.DataFrame(residuals, self._rows, cases.x_names, copy=False)
        if name == "standardized_y_residuals":
            return pd.DataFrame(self._studentized, self._rows, cases.y_names, copy=True)
        if name in ("predicted", "y_residuals", "press_residuals"):
            predicted = self._cross_predicted if name == "press_residuals" else self._predicted
            values = predicted if name == "predicted" else cases.y - predicted
            return pd.DataFrame(values[rows], cases.labels[rows], cases.y_names)
        return pd.DataFrame(getattr(self, name), copy=True)

    def _by_response(self, inner: pd.Index[Any]) -> pd.MultiIndex:
        # Codes that rise keep lookups quick, whatever the order of the names.
        outer = self.cases.y_names
        levels: Any = [outer, inner]
        codes: Any = np.indices((len(outer), len(inner))).reshape(2, -1)
        return pd.MultiIndex(levels, codes, names=[outer.name, inner.name])

    def _equation(self, constant: Any, slopes: Floats) -> pd.DataFrame:
        return equation_table(constant, slopes, self.cases.x_names, self.cases.y_names)
