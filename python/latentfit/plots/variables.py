"""Plots whose horizontal axis is the variables: wavelengths, or else names."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Floats
from . import style

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_BARS = 30
_MOST_SPECTRA = 120
_MOST_VECTOR_POINTS = 20_000


@dataclass(frozen=True)
class VariableAxis:
    names: pd.Index[Any]
    axis: Floats | None
    title: str = "Variable"

    def prepare(self, ax: Axes, part: slice = slice(None)) -> Floats:
        """Label the horizontal axis, and return the variables' positions on it."""
        if self.axis is not None:
            ax.set_xlabel("Wavelength or wavenumber")
            if self.axis[0] > self.axis[-1] and not ax.xaxis_inverted():
                ax.invert_xaxis()
            return self.axis[part]
        positions = np.arange(len(self.names), dtype=np.float64)[part]
        ticks = positions if len(positions) <= _MOST_BARS else positions[:: len(positions) // 8]
        labels = [style.literal(self.names[int(j)], 20) for j in ticks]
        crowded = sum(map(len, labels)) > 45
        ax.set_xticks(
            ticks, labels, rotation=60 if crowded else 0, ha="right" if crowded else "center"
        )
        ax.set_xlabel(self.title)
        return positions

    def band(self, ax: Axes, estimate: Floats, lower: Floats, upper: Floats, label: str) -> Axes:
        """Draw estimates with their intervals: whiskers for a few, and otherwise a band."""
        positions = self.prepare(ax)
        if self.axis is None and len(positions) <= _MOST_BARS:
            ax.vlines(positions, lower, upper, color=style.BLUE)
            style.points(ax, positions, estimate)
        else:
            spread, low = _broken(positions, lower)
            high, many = _broken(positions, upper)[1], len(positions) > 1500
            ax.fill_between(
                spread, low, high, color=style.SKY, alpha=0.5, linewidth=0, rasterized=many
            )
            ax.plot(*_broken(positions, estimate), color=style.BLUE, linewidth=0.8)
        style.guide(ax, 0)
        ax.set_ylabel(label)
        return ax

    def draw(self, ax: Axes, table: pd.DataFrame, label: str, part: slice = slice(None)) -> Axes:
        """Draw each column of `table`: bars for a few named variables, and otherwise a line."""
        positions, count = self.prepare(ax, part), table.shape[1]
        for k, (name, values) in enumerate(table.items()):
            look: dict[str, Any] = style.series_style(k) | {"label": style.literal(name)}
            if self.axis is None and len(positions) <= _MOST_BARS and count <= len(style.COLOURS):
                width = 0.8 / count
                ax.bar(positions + (k + 0.5) * width - 0.4, values, width, **look)
            else:
                look["marker"] = "o" if len(positions) == 1 else ""
                ax.plot(
                    *_broken(positions, values.to_numpy()),
                    linewidth=1 if len(positions) < 1500 else 0.5,
                    **look,
                )
        style.guide(ax, 0)
        ax.set_ylabel(label)
        style.legend(ax)
        return ax


def draw_spectra(ax: Axes, variables: VariableAxis, x: Any, names: Any, unusual: Any) -> Axes:
    """Draw an even sample of the rows over the range of all, and the first few unusual ones."""
    positions = variables.prepare(ax)
    sample = x[:: -(-len(x) // _MOST_SPECTRA)]
    if len(sample) < len(x):
        spread, low = _broken(positions, x.min(axis=0))
        high = _broken(positions, x.max(axis=0))[1]
        ax.fill_between(spread, low, high, color=style.GREY, alpha=0.15, linewidth=0, label="Range")
    many = sample.size > _MOST_VECTOR_POINTS
    ax.plot(
        *_broken(positions, sample.T), color=style.BLUE, linewidth=0.5, alpha=0.3, rasterized=many
    )
    for k, i in enumerate(unusual[:5]):
        look: dict[str, Any] = style.series_style(k + 1) | {
            "label": f"Row {style.literal(names[i], 16)}"
        }
        ax.plot(*_broken(positions, x[i]), linewidth=1, **look)
    ax.set_ylabel("X")
    style.legend(ax, fewest=1)
    return ax


def _broken(positions: Floats, values: Any) -> tuple[Floats, Floats]:
    """Insert NaN where a range of the axis has been cut out, so that no line crosses it."""
    steps = np.abs(np.diff(positions))
    gaps: Any = np.flatnonzero(steps > 5 * np.median(steps)) + 1 if len(steps) > _MOST_BARS else []
    return np.insert(positions, gaps, np.nan), np.insert(values.astype(float), gaps, np.nan, axis=0)
