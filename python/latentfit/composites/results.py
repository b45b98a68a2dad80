"""The tables and reports of regressions on composites."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from ..reports import Report, Reportable, Section, Table, counted, format_p, in_words

_LEVEL = 0.05
_TITLES = {"ols": "Least squares", "pls": "PLS composites", "pca": "PCA composites"}
_HEADERS = {
    "response": "Response", "term": "Term", "method": "Method", "component": "Component",
    "variable": "Predictor", "beta": "β", "se": "Standard error", "permutation_p": "Permutation p",
    "x_percent": "% of X", "x_cumulative_percent": "Cumulative % of X", "r2": "R²",
    "adjusted_r2": "Adjusted R²", "sigma": "Residual sd", "df_residual": "Residual df",
}  # fmt: skip
_table = partial(Table, headers=_HEADERS, p_columns=("p", "permutation_p"), max_rows=200)


@dataclass(frozen=True)
class OneResponse:
    coefficients: pd.DataFrame
    fit: pd.Series[float]
    by_component: pd.DataFrame = field(default_factory=pd.DataFrame)
    loadings: pd.DataFrame = field(default_factory=pd.DataFrame)
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)


class CompositeRegression(Reportable):
    """The result of `composite_regression`. Every table's outer index is the response.

    Attributes
    ----------
    coefficients : DataFrame
        By term: beta, se, t, p and, for PLS composites, permutation_p.
    fit : DataFrame
        r2, adjusted_r2, sigma and df_residual.
    n_components : Series
        The composites used.
    by_component : DataFrame
        For every count tried: x_percent, x_cumulative_percent, r2 and adjusted_r2.
    loadings, scores : DataFrame
        Predictors by composites, and rows by composites.
    n_complete, n_dropped : int
    """

    def __init__(
        self,
        method: str,
        parts: dict[Any, OneResponse],
        n_complete: int,
        n_dropped: int,
        permutations: int,
    ) -> None:
        def joined(name: str) -> Any:
            return pd.concat(
                {key: getattr(part, name) for key, part in parts.items()}, names=["response"]
            )

        self.method, self.n_complete, self.n_dropped = method, n_complete, n_dropped
        self._parts, self._permutations = parts, permutations
        responses = pd.Index(list(parts), name="response", tupleize_cols=False)
        self.coefficients, self.by_component = joined("coefficients"), joined("by_component")
        self.loadings, self.scores = joined("loadings"), joined("scores")
        self.fit = pd.DataFrame([part.fit for part in parts.values()], responses).astype(
            {"df_residual": int}
        )
        self.n_components = pd.Series([part.scores.shape[1] for part in parts.values()], responses)

    def report(self) -> Report:
        title = f"Regression of {in_words(list(self._parts))}: {_TITLES[self.method]}"
        return Report(title, self._subtitle(), self._findings(), [self._section()])

    def __repr__(self) -> str:
        return f"CompositeRegression({self.method!r}) of {in_words(list(self._parts))}"

    def _subtitle(self) -> str:
        return f"{self.n_complete} complete rows; {self.n_dropped} dropped for missing values."

    def _findings(self) -> list[str]:
        found = []
        for name, part in self._parts.items():
            table, count = part.coefficients.iloc[1:], part.scores.shape[1]
            column = "permutation_p" if "permutation_p" in table else "p"
            p = table[column].iloc[: count or None]
            shown = [
                f"{term} (p {format_p(value, relation=True)})"
                for term, value in p.items()
                if value <= _LEVEL
            ]
            text = (
                f"{_TITLES[self.method]} for {name}: adjusted R² is {part.fit['adjusted_r2']:.3f}"
            )
            if count:
                share = part.by_component["x_cumulative_percent"].iloc[count - 1]
                text += f" with {counted(count, 'composite')}, "
                text += f"holding {share:.1f}% of the predictors' variance"
            if self.method == "pls" and column == "p":
                found.append(f"{text}. Without permutations, the composites have no valid test.")
            elif self.method == "pls":
                # The composites test one hypothesis, so the first speaks for them all.
                verdict = "The" if p.iloc[0] <= _LEVEL else "There is no evidence that the"
                evidence = f"permutation p {format_p(p.iloc[0], relation=True)} for Component 1"
                found.append(f"{text}. {verdict} predictors are associated with it ({evidence}).")
            else:
                found.append(f"{text}. Significant at 5%, each alone: {in_words(shown) or 'none'}.")
        return found

    def _section(self) -> Section:
        note = ""
        if self.method == "pls":
            note = (
                "The classical p of a composite is too small, since it was built from the response."
            )
        if "permutation_p" in self.coefficients:
            note += (
                f" The permutation p is the share of {self._permutations + 1} data sets, in which "
                "the predictors add nothing to the covariates, that give as large a |t|."
            )
        items = [_table("Coefficients", self.coefficients, note), _table("Fit", self.fit)]
        if self.method != "ols":
            items += [
                _table("Loadings, by composite", self.loadings),
                _table("By number of composites", self.by_component),
            ]
        return Section(_TITLES[self.method], items)


@dataclass(frozen=True, eq=False, repr=False)
class CompositeComparison(Reportable):
    """The result of `compare_composites`: three regressions, and tables that join them.

    `ols` is None if least squares has no single answer, and `reason` then says why.
    """

    ols: CompositeRegression | None
    pls: CompositeRegression
    pca: CompositeRegression
    reason: str = ""

    @property
    def coefficients(self) -> pd.DataFrame:
        """By response and term; the outer column is the method."""
        table = pd.concat(
            {fit.method: fit.coefficients for fit in self._fits}, axis=1, names=["method"]
        )
        responses = self.pls.fit.index.get_indexer(table.index.get_level_values(0))
        return table.iloc[responses.argsort(kind="stable")]

    @property
    def loadings(self) -> pd.DataFrame:
        """By response and predictor; the outer column is the method."""
        return pd.concat(
            {"pls": self.pls.loadings, "pca": self.pca.loadings}, axis=1, names=["method"]
        )

    @property
    def fit(self) -> pd.DataFrame:
        """By method and response."""
        return pd.concat({fit.method: fit.fit for fit in self._fits}, names=["method"])

    def report(self) -> Report:
        findings = [finding for fit in self._fits for finding in fit._findings()]
        if self.ols is None:
            findings.insert(0, f"Least squares is left out: {self.reason}.")
        columns: list[Any] = [
            column for column in self.coefficients.columns.tolist() if column[1] not in ("se", "t")
        ]
        tests = [column for column in columns if column[1] != "beta"]
        names = {
            column: f"{column[0].upper()} {_HEADERS.get(column[1], column[1])}"
            for column in columns
        }
        coefficients = Table(
            "Coefficients", self.coefficients[columns], "", _HEADERS | names, tests, 200
        )
        side_by_side = Section(
            "Side by side",
            [coefficients, _table("Fit", self.fit), _table("Loadings", self.loadings)],
        )
        title = f"Least squares, PLS and PCA for {in_words(self.pls.fit.index.tolist())}"
        return Report(
            title,
            self.pls._subtitle(),
            findings,
            [side_by_side, *(fit._section() for fit in self._fits)],
        )

    def __repr__(self) -> str:
        return f"CompositeComparison of {in_words([fit.method for fit in self._fits])}"

    @property
    def _fits(self) -> list[CompositeRegression]:
        return [fit for fit in (self.ols, self.pls, self.pca) if fit is not None]
