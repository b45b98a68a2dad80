"""The plots of an analysis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import as_count
from ..plots import style
from ..plots.variables import VariableAxis, draw_spectra

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .result import Analysis


class AnalysisPlots:
    """Each method draws on `ax`, or on a new figure, and returns the axes.

    Components and first/last ranges count from 1, with both ends included. `response` is a name or
    a position from 0, and is the first by default.
    """

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._variables = VariableAxis(analysis.cases.x_names, analysis.options.axis)

    def spectra(self, ax: Axes | None = None) -> Axes:
        """The training rows of X, with those of high leverage picked out."""
        analysis, cases = self._analysis, self._analysis.cases
        unusual = _beyond(analysis.leverages.to_numpy(), analysis.leverage_limit)
        x = cases.x_of(cases.training)
        return draw_spectra(style.axes(ax), self._variables, x, analysis.leverages.index, unusual)

    def model_comparison(self, ax: Axes | None = None) -> Axes:
        """Cumulative percentages of X and Y, and average prediction R-squared, by component."""
        ax, table = style.axes(ax), self._analysis.comparison
        lines = {
            "x_cumulative_percent": "X",
            "y_cumulative_percent": "Y",
            "prediction_r2_percent": "Prediction R²",
        }
        for (column, label), marker, colour in zip(
            lines.items(), "os^", style.COLOURS, strict=False
        ):
            if table[column].notna().any():
                ax.plot(
                    table.index,
                    table[column],
                    marker=marker,
                    markersize=4,
                    color=colour,
                    label=label,
                )
        if suggested := self._analysis.suggested_components:
            ax.axvline(suggested, color=style.GREY, linewidth=0.8, linestyle="--")
        ax.set(xlabel="Components", ylabel="Percent", ylim=(max(ax.get_ylim()[0], -100), 102))
        ax.locator_params(axis="x", integer=True)
        style.legend(ax)
        return ax

    def coefficients(
        self,
        ax: Axes | None = None,
        *,
        standardized: bool = True,
        first_x: int = 1,
        last_x: int | None = None,
        first_y: int = 1,
        last_y: int | None = None,
    ) -> Axes:
        """The coefficients of a range of responses, over a range of variables."""
        analysis = self._analysis
        table = (
            analysis.standardized_coefficients if standardized else analysis.coefficients
        ).iloc[1:]
        part = _span(first_x, last_x, len(table), "x")
        table = table.iloc[part, _span(first_y, last_y, table.shape[1], "y")]
        label = "Standardised coefficient" if standardized else "Coefficient"
        return self._variables.draw(style.axes(ax), table, label, part)

    def y_loadings(
        self,
        ax: Axes | None = None,
        *,
        first_component: int = 1,
        last_component: int | None = None,
        first_y: int = 1,
        last_y: int | None = None,
    ) -> Axes:
        """The loadings Q of a range of responses, over a range of components."""
        table = self._analysis.y_loadings.T
        part = _span(first_component, last_component, len(table), "component")
        components = VariableAxis(table.index, None, "Component")
        table = table.iloc[part, _span(first_y, last_y, table.shape[1], "y")]
        return components.draw(style.axes(ax), table, "Y loading", part)

    def vip(self, ax: Axes | None = None) -> Axes:
        """Variable importance in projection. Values above 1 are above average."""
        ax = self._variables.draw(style.axes(ax), self._analysis.vip.to_frame(), "VIP")
        style.guide(ax, 1, "--")
        return ax

    def scores(self, ax: Axes | None = None, components: Sequence[int] = (1, 2)) -> Axes:
        """The training rows' scores on two or three components."""
        ax, columns = self._space(components, ax, "Score")
        analysis = self._analysis
        values = analysis.scores.to_numpy()[:, columns].T
        unusual = _beyond(analysis.leverages.to_numpy(), analysis.leverage_limit)
        _scatter(ax, list(values), analysis.scores.index, unusual, "High leverage")
        return ax

    def weights(self, ax: Axes | None = None, components: Sequence[int] = (1, 2)) -> Axes:
        """The variables' weights and the responses' loadings on two or three components."""
        ax, columns = self._space(components, ax, "Weight")
        weights, loadings = self._analysis.weights, self._analysis.y_loadings
        x, y = weights.to_numpy()[:, columns].T, loadings.to_numpy()[:, columns].T
        style.points(ax, *x, label="X variables")
        style.points(ax, *y, label="Responses", color=style.ORANGE, marker="s", markersize=6)
        style.legend(ax)
        # Responses are named first, then variables from all round, the farthest first.
        farthest = np.argsort(-(x**2).sum(axis=0))[:: max(1, x.shape[1] // 100)]
        order = np.concatenate([np.arange(len(loadings)), len(loadings) + farthest])
        axis = self._variables.axis
        names = [*loadings.index, *(weights.index if axis is None else (f"{v:.5g}" for v in axis))]
        style.label_points(ax, list(np.hstack([y, x])), names, order, most=len(loadings) + 12)
        return ax

    def observed_vs_predicted(self, ax: Axes | None = None, response: Any = 0) -> Axes:
        """Observed against predicted values, for the training and test rows."""
        return self._by_prediction("observed", response, ax)

    def residuals(self, ax: Axes | None = None, response: Any = 0) -> Axes:
        """Residuals against predicted values, for the training and test rows."""
        return self._by_prediction("residual", response, ax)

    def leverage(self, ax: Axes | None = None) -> Axes:
        """Leverage by row, with a line at three times the average."""
        analysis = self._analysis
        return self._by_row(analysis.leverages.to_numpy(), "Leverage", analysis.leverage_limit, ax)

    def x_distance(self, ax: Axes | None = None) -> Axes:
        """X residual distance by row, with a line 3 standard deviations above the mean."""
        return self._by_row(
            self._analysis.distances["x_distance"].to_numpy(), "X distance", None, ax
        )

    def y_distance(self, ax: Axes | None = None) -> Axes:
        """Y residual distance by row, with a line 3 standard deviations above the mean."""
        return self._by_row(
            self._analysis.distances["y_distance"].to_numpy(), "Y distance", None, ax
        )

    def _space(
        self, components: Sequence[int], ax: Axes | None, what: str
    ) -> tuple[Axes, list[int]]:
        most = self._analysis.n_components
        if np.shape(components) not in ((2,), (3,)) or not set(components) <= set(
            range(1, most + 1)
        ):
            raise ValueError(
                f"components must be 2 or 3 numbers from 1 to {most}, got {components}"
            )
        ax = style.axes(ax, three_d=len(components) == 3)
        ax.set(
            **{f"{side}label": f"{what} {a}" for side, a in zip("xyz", components, strict=False)}
        )
        if len(components) == 2:
            style.guide(ax, 0)
            ax.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
        return ax, [a - 1 for a in components]

    def _by_prediction(self, column: str, response: Any, ax: Axes | None) -> Axes:
        ax, analysis = style.axes(ax), self._analysis
        name = style.literal(analysis.cases.y_names[analysis.response_number(response)])
        training, test = (analysis.predictions(response, rows) for rows in ("training", "test"))
        if len(test) > 0:
            style.points(
                ax,
                test["predicted"],
                test[column],
                label="Test",
                color=style.GREEN,
                marker="^",
                zorder=3,
            )
        if column == "residual":
            style.guide(ax, 0)
        else:
            middle = float(training["predicted"].mean())
            ax.axline((middle, middle), slope=1, color=style.GREY, linewidth=0.8, zorder=1)
        ax.set(xlabel=f"Predicted {name}", ylabel=f"{column.capitalize()} {name}")
        unusual = _beyond(np.abs(training["standardized_residual"].to_numpy()), 2)
        values = [training["predicted"].to_numpy(), training[column].to_numpy()]
        _scatter(ax, values, training.index, unusual, "Unusual residual")
        return ax

    def _by_row(self, values: Any, label: str, limit: float | None, ax: Axes | None) -> Axes:
        ax, rows = style.axes(ax), self._analysis.leverages.index
        # The floor keeps rounding from being labelled when nothing is left to explain.
        limit = max(values.mean() + 3 * values.std(), 1e-20) if limit is None else limit
        numbered = rows.dtype.kind in "iu"
        style.guide(ax, limit, "--")
        ax.set(xlabel="Row" if numbered else "Row, in order", ylabel=label)
        positions = rows.to_numpy() if numbered else self._analysis.cases.training + 1
        _scatter(ax, [positions, values], rows, _beyond(values, limit), None)
        return ax


def _beyond(values: Any, limit: float) -> Any:
    """Positions of the values above the limit, the largest first."""
    rows = np.flatnonzero(values > limit)
    return rows[np.argsort(-values[rows])]


def _scatter(ax: Axes, values: list[Any], names: Any, unusual: Any, kind: str | None) -> None:
    ordinary = [np.delete(v, unusual) for v in values]
    style.points(ax, *ordinary, label="Training" if kind else None)
    if len(unusual) > 0:
        style.points(
            ax, *(v[unusual] for v in values), label=kind, color=style.VERMILION, marker="D"
        )
    style.legend(ax)
    style.label_points(ax, values, names, unusual)


def _span(first: int, last: int | None, size: int, name: str) -> slice:
    first, last = (
        as_count(first, f"first_{name}"),
        size if last is None else as_count(last, f"last_{name}"),
    )
    if not first <= last <= size:
        raise ValueError(
            f"first_{name} to last_{name} must lie within 1 to {size}, got {first} to {last}"
        )
    return slice(first - 1, last)
