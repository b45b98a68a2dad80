"""The figures of a fitted path model."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._arrays import as_axis, as_count
from ..plots import style
from ._diagram import Diagram
from ._graph import graph_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ._estimator import PathEstimator

MOST_ROWS = 80


class Plots:
    """``fit.plot``. Each method draws on `ax`, or on a new figure, and returns the axes."""

    def __init__(self, fit: PathEstimator) -> None:
        self._fit = fit

    def diagram(self, ax: Axes | None = None, *, indicators: bool = True, digits: int = 3) -> Axes:
        """The path diagram, with stars for significance once there is a bootstrap.

        Save it with ``ax.figure.savefig("model.pdf")``.
        """
        diagram = Diagram(graph_of(self._fit, indicators, min(as_count(digits, "digits"), 4)))
        target = style.axes(ax)
        (diagram.fill if ax is None else diagram.draw)(target)
        return target

    def estimates(self, measure: str = "path_coefficients", ax: Axes | None = None) -> Axes:
        """Any measure as dots, with the latest bootstrap's percentile intervals."""
        values, bootstrap = self._fit.measure(measure), self._fit.bootstrap_
        if not 0 < len(values) <= MOST_ROWS:
            raise ValueError(
                f"this plot holds 1 to {MOST_ROWS} values; {measure} has {len(values)}"
            )
        ax, rows = style.axes(ax), np.arange(len(values))
        if bootstrap is not None and bootstrap.has(measure):
            table = bootstrap.table(measure, bca=False)
            ax.hlines(rows, table["lower"], table["upper"], color=style.BLUE, linewidth=1.2)
        ax.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
        style.points(ax, values.to_numpy(), rows, markersize=5)
        joint = " \u2192 " if values.index.names[0] == "from" else ", "
        keys = [key if isinstance(key, tuple) else (key,) for key in values.index]
        ax.set_yticks(rows, [joint.join(style.literal(part, 24) for part in key) for key in keys])
        ax.set(ylim=(len(rows) - 0.5, -0.5), xlabel=measure.replace("_", " ").strip())
        return ax

    def block(self, construct: str, ax: Axes | None = None, *, measure: str = "weights") -> Axes:
        """A block's "weights" or "loadings" as a line over its columns, as suits spectra."""
        fit = self._fit
        fit.model_._known(construct, "the plot")
        if measure not in ("weights", "loadings"):
            raise ValueError(f"measure must be 'weights' or 'loadings', got {measure!r}")
        own, names = fit._slices()[construct], fit._data.columns[construct]
        wavelengths = as_axis(None, names)
        axis = np.arange(len(names)) if wavelengths is None else wavelengths
        ax = style.axes(ax)
        if fit.bootstrap_ is not None and fit.bootstrap_.has(measure):
            table = fit.bootstrap_.table(measure, bca=False).iloc[own]
            ax.fill_between(
                axis, table["lower"], table["upper"], color=style.SKY, alpha=0.35, linewidth=0
            )
        style.guide(ax, 0)
        ax.plot(
            axis, fit._values(measure)[own], color=style.BLUE, marker="o" if len(names) < 30 else ""
        )
        ax.set(xlabel=f"columns of {style.literal(construct)}", ylabel=measure)
        return ax

    def convergence(self, ax: Axes | None = None) -> Axes:
        """The largest change of a weight in each iteration."""
        from matplotlib.ticker import MaxNLocator

        ax = style.axes(ax)
        for a, (_, changes) in enumerate(self._fit._found["courses"]):
            ax.semilogy(
                np.arange(len(changes)) + 1,
                np.maximum(changes, 1e-16),
                marker=".",
                label=f"component {a + 1}",
                **style.series_style(a),
            )
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.set(xlabel="iteration", ylabel="largest change of a weight")
        style.legend(ax)
        return ax
