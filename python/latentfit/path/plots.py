"""The figures of a fitted path model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import as_axis, as_count
from .._labels import listing
from ..plots import style
from ._diagram import Diagram
from ._graph import graph_of
from .moderation import plot_slopes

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
        return plot_estimates({"": self._fit}, measure, ax)

    def slopes(
        self,
        interaction: str | None = None,
        to: str | None = None,
        ax: Axes | None = None,
        *,
        at: Sequence[float] | None = None,
    ) -> Axes:
        """The outcome against A, for an `interaction` "A:B", with a line for each value of B."""
        return plot_slopes(self._fit, interaction, to, at, ax)

    def quantifications(self, construct: str, ax: Axes | None = None) -> Axes:
        """The values that optimal scaling gave the levels of a block's categorical indicators."""
        values = self._fit.quantifications_
        blocks = values.index.unique("construct").tolist()
        if construct not in blocks:
            raise ValueError(f"the blocks with categorical indicators are {listing(blocks, 12)}")
        own = values[values.index.get_level_values(0) == construct]
        levels = own.index.unique("level").tolist()
        levels = levels if any(isinstance(level, str) for level in levels) else sorted(levels)
        ax = style.axes(ax)
        for i, name in enumerate(own.index.unique("indicator")):
            line = own[own.index.get_level_values(1) == name]
            x = [levels.index(key[2]) for key in line.index]
            ax.plot(x, line, marker="o", label=style.literal(name, 16), **style.series_style(i))
        step = 1 + len(levels) // 15
        ax.set_xticks(range(0, len(levels), step), [style.literal(v, 12) for v in levels[::step]])
        ax.set(xlabel="level", ylabel="standardised value")
        style.legend(ax, 1)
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


def plot_estimates(fits: Mapping[Any, PathEstimator], measure: str, ax: Axes | None) -> Axes:
    """Draw a measure of one fit or of several, side by side."""
    index = next(iter(fits.values())).measure(measure).index
    if not 0 < len(index) <= MOST_ROWS:
        raise ValueError(f"this plot holds 1 to {MOST_ROWS} values; {measure} has {len(index)}")
    ax, rows = style.axes(ax), np.arange(len(index))
    for i, (name, fit) in enumerate(fits.items()):
        colour = style.series_style(i)["color"]
        heights = rows + 0.6 * (i - (len(fits) - 1) / 2) / len(fits)
        if fit.bootstrap_ is not None and fit.bootstrap_.has(measure):
            table = fit.bootstrap_.table(measure, bca=False)
            ax.hlines(heights, table["lower"], table["upper"], color=colour, linewidth=1.2)
        look = {"markersize": 5, "color": colour, "marker": "osD^v"[i % 5]}
        style.points(ax, fit._values(measure), heights, label=style.literal(name), **look)
    ax.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    joint = " \u2192 " if index.names[0] == "from" else ", "
    keys = [key if isinstance(key, tuple) else (key,) for key in index]
    ax.set_yticks(rows, [joint.join(style.literal(part, 24) for part in key) for key in keys])
    ax.set(ylim=(len(rows) - 0.5, -0.5), xlabel=measure.replace("_", " ").strip())
    style.legend(ax)
    return ax
