"""Tables and plots of a fitted PLS or OPLS model, which need none of its data."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import as_axis
from .._cases import equation_table, response_index, variable_index
from ..opls import OPLS
from ..plots import style
from ..plots.variables import VariableAxis
from ..pls import PLS
from ..reports import Figure, Report, Reportable, Section, Table, counted, format_number, in_words
from ..validation import CrossValidation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDE = (9.2, 2.8)
_MOST_RESPONSES = 7


def describe(model: PLS | OPLS, cv: CrossValidation | None = None, axis: Any = None) -> Description:
    """Report on a fitted model, also one from chunks, Dask or data with missing values.

    `cv` adds its errors; by default it is the model's `cv_`. `axis` gives wavelengths for the
    plots.
    """
    if not isinstance(model, (PLS, OPLS)):
        raise TypeError(f"model must be a fitted PLS or OPLS, got {model!r}")
    model._require_fitted()
    return Description(model, cv or getattr(model, "cv_", None), axis)


class Description(Reportable):
    """The result of `describe`.

    Attributes
    ----------
    coefficients, selectivity_ratio : DataFrame
        Variables by responses.
    loadings : DataFrame
        Variables by components.
    components : DataFrame
        The percentages of X and of y that each explains.
    """

    def __init__(self, model: PLS | OPLS, cv: CrossValidation | None, axis: Any) -> None:
        self.model, self.cv = model, cv
        p, names = model.n_features_in_, getattr(model, "feature_names_in_", None)
        axis = as_axis(axis, range(p) if names is None else names)
        variables = variable_index(axis if names is None else names, p)
        responses = response_index(getattr(model, "response_names_", None), len(model.y_std_))
        numbers = (
            model._output_names() if isinstance(model, OPLS) else range(1, model.n_components_ + 1)
        )
        components = pd.Index(numbers, name="component")
        self._variables = VariableAxis(variables, axis)
        self.coefficients = pd.DataFrame(np.atleast_2d(model.coef_).T, variables, responses)
        self.selectivity_ratio = pd.DataFrame(
            np.atleast_2d(model.selectivity_ratio_).T, variables, responses
        )
        self.loadings = pd.DataFrame(model.x_loadings_, variables, components)
        shares = {
            "x_percent": model.x_explained_variance_ratio_,
            "y_percent": model.y_explained_variance_ratio_.mean(axis=1),
        }
        self.components = 100 * pd.DataFrame(shares, components)

    @property
    def equation(self) -> pd.DataFrame:
        """The constant, and then the coefficients."""
        return equation_table(self.model.intercept_, self.model.coef_, *self.coefficients.axes)

    def plot(self, ax: Axes | None = None, what: str = "coefficients") -> Axes:
        """Draw "coefficients", "selectivity_ratio" or "loadings"; or "scores", "errors" or
        "missing".
        """
        ax = style.axes(ax)
        if what in ("coefficients", "selectivity_ratio", "loadings"):
            table = getattr(self, what).iloc[:, : 3 if what == "loadings" else _MOST_RESPONSES]
            return self._variables.draw(ax, table, what.replace("_", " ").capitalize())
        if what == "missing" and hasattr(self.model, "x_missing_"):
            return self._variables.draw(
                ax, pd.DataFrame({"X": self.model.x_missing_}), "Missing cells"
            )
        if what == "errors" and self.cv is not None:
            for k, name in enumerate(self.coefficients.columns[:_MOST_RESPONSES]):
                style.by_count(ax, self.cv.rmsecv[:, k], k, name)
            ax.set(ylabel="RMSECV", ylim=(0, None))
            style.legend(ax)
        elif what == "scores" and self.model.n_components_ > 1:
            style.points(ax, *self.model.x_scores_[:, :2].T)
            first, second = (f"Score: {name}" for name in self.components.index[:2])
            ax.set(xlabel=first, ylabel=second)
        else:
            raise ValueError(f"this model has no plot {what!r}")
        return ax

    def report(self) -> Report:
        model, names = self.model, self.coefficients.columns.tolist()
        x, y = self.components.sum()
        findings = [f"The model explains {x:.1f}% of X and {y:.1f}% of y in its training rows."]
        fit: list[Table | Figure] = [
            Table(
                "Components",
                self.components,
                headers={"x_percent": "% of X", "y_percent": "% of y"},
            )
        ]
        if self.cv is not None and model.n_components_ > 0:
            errors = self.cv.rmsecv[: model.n_components_][-1]
            pairs = [
                f"{format_number(e, 3)} for {name}" for name, e in zip(names, errors, strict=True)
            ]
            findings.append(
                f"RMSECV is {in_words(pairs)}. The one-standard-error rule chooses "
                f"{self._choice()}."
            )
            fit.append(self._figure("Cross-validated error", "errors"))
        if isinstance(model, OPLS) and model.n_components_ > 1:
            predictive = self.components["x_percent"].iloc[0]
            findings.append(
                f"{predictive:.1f}% of X is predictive, and "
                f"{x - predictive:.1f}% is orthogonal to y."
            )
            fit += [
                self._figure("Predictive and orthogonal scores", "scores"),
                self._figure("Loadings", "loadings"),
            ]
        fit.append(self._figure("Coefficients", "coefficients"))
        sections = [Section("Fit", fit), self.selectivity_section()]
        if isinstance(model, PLS) and hasattr(model, "x_missing_"):
            text = (
                f"{counted(int(model.x_missing_.sum()), 'cell')} of X and "
                f"{model.y_missing_.sum()} of y are missing."
            )
            if failed := self.components.index[~model.converged_].tolist():
                text += f" Component {in_words(failed)} did not converge."
            findings.append(text)
            sections.append(Section("Missing values", [self._figure("By variable", "missing")]))
        subtitle = (
            f"{counted(model.n_features_in_, 'variable')}, "
            f"{counted(model.n_components_, 'component')}."
        )
        return Report(
            f"{type(model).__name__} model of {in_words(names)}", subtitle, findings, sections
        )

    def selectivity_section(self) -> Section:
        """Return the part of the report on the selectivity ratio."""
        order = np.argsort(-self.selectivity_ratio.max(axis=1).to_numpy(), kind="stable")
        best = Table(
            "The most selective variables", self.selectivity_ratio.iloc[order], max_rows=10
        )
        return Section(
            "Selectivity", [self._figure("Selectivity ratio", "selectivity_ratio"), best]
        )

    def __repr__(self) -> str:
        return f"Description of {self.model!r}"

    def _choice(self) -> str:
        assert self.cv is not None
        if isinstance(self.model, OPLS):
            return counted(self.cv.select() - 1, "orthogonal component")
        return counted(self.cv.select(), "component")

    def _figure(self, title: str, what: str) -> Figure:
        return Figure(title, partial(self.plot, what=what), size=_WIDE)
