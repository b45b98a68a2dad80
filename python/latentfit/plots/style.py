"""Colours, and the pieces that all plots share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._optional import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay distinct with every common kind of colour blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, BLACK, GREY = "#CC79A7", "#56B4E9", "#000000", "#808080"
COLOURS = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK)

_MOST_LABELS = 8
_MOST_VECTOR_POINTS = 2000


def axes(ax: Axes | None, three_d: bool = False) -> Axes:
    """Return `ax`, or the axes of a new pyplot figure."""
    if ax is None:
        figure = require("matplotlib.pyplot", "Plotting").figure(layout="constrained")
        ax = figure.add_subplot(projection="3d" if three_d else None)
    if three_d != (ax.name == "3d"):
        raise ValueError(f"this plot needs {'3D axes (projection=3d)' if three_d else '2D axes'}")
    if not three_d:
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(name: Any, longest: int = 40) -> str:
    """Return a name from the data in a form that matplotlib shows as it is."""
    text = f"{name:.10g}" if isinstance(name, float) else str(name)
    text = (
        text
        if len(text) <= longest
        else f"{text[: longest // 3]}…{text[-(longest - longest // 3 - 1) :]}"
    )
    text = "".join(c if c.isprintable() else " " for c in text).replace("$", r"\$")
    # A legend skips labels that begin with an underscore.
    return f" {text}" if text.startswith("_") else text


def series_style(number: int) -> dict[str, Any]:
    """Return the colour and dashes of a plot's n-th line."""
    turn, colour = divmod(number, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": ("-", "--", ":", "-.")[turn % 4]}


def points(ax: Axes, *coordinates: Any, **style: Any) -> None:
    """Draw markers. Many become small, faint and rasterised, to stay quick and readable."""
    count = len(coordinates[0])
    size = float(np.clip(60 / np.sqrt(max(count, 1)), 1.2, 4.5))
    defaults: dict[str, Any] = {
        "marker": "o",
        "color": BLUE,
        "markersize": size,
        "markeredgewidth": 0,
    }
    many = count > _MOST_VECTOR_POINTS
    ax.plot(
        *coordinates, linestyle="", alpha=0.35 if many else 0.8, rasterized=many, **defaults | style
    )


def label_points(
    ax: Axes, coordinates: Sequence[Any], names: Any, rows: Any, most: int = _MOST_LABELS
) -> None:
    """Name the first of `rows`, skipping those whose label would cover another. Call this last."""
    placed: list[tuple[float, float]] = []
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    for i in rows[: 10 * most]:
        position = [float(values[i]) for values in coordinates]
        x, y = (position[0] - left) / (right - left), (position[1] - bottom) / (top - bottom)
        if len(placed) == most or any(abs(x - a) < 0.12 and abs(y - b) < 0.05 for a, b in placed):
            continue
        placed.append((x, y))
        text = literal(names[i], 16)
        if len(position) == 3:
            ax.text(*position, f" {text}", fontsize="small")  # type: ignore[arg-type, call-arg]
            continue
        side = -1 if x > 0.8 else 1
        ax.annotate(
            text,
            (position[0], position[1]),
            (4 * side, 2),
            textcoords="offset points",
            fontsize="small",
            horizontalalignment="left" if side > 0 else "right",
        )


def legend(ax: Axes, fewest: int = 2) -> None:
    """Put a legend above the axes, where it hides no data, if it has at least `fewest` entries."""
    count = len(ax.get_legend_handles_labels()[1])
    if not fewest <= count <= 12:
        return
    box = ax.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=min(count, 3 if ax.bbox.width < 6 * ax.figure.dpi else 6),
        frameon=False,
        fontsize="small",
        borderaxespad=0.1,
        columnspacing=1.2,
    )
    for line in box.get_lines():
        line.set(markersize=5, alpha=1)


def by_count(ax: Axes, values: Any, number: int, label: Any) -> None:
    """Draw a statistic against the number of components, as a plot's n-th line."""
    counts = np.arange(1, len(values) + 1)
    ax.plot(counts, values, marker="o", markersize=3, label=literal(label), **series_style(number))
    ax.set_xlabel("Components")
    ax.locator_params(axis="x", integer=True)


def guide(ax: Axes, level: float, linestyle: str = "-") -> None:
    """Draw a horizontal reference line."""
    ax.axhline(level, color=GREY, linewidth=0.8, linestyle=linestyle, zorder=1)
