"""Draws the ratios of a run beside their goals."""

from __future__ import annotations

from harness import Result
from latentfit.plots import style
from matplotlib.figure import Figure


def draw(results: list[Result], path: str) -> None:
    figure = Figure(figsize=(8, 1 + 0.24 * len(results)), layout="constrained")
    ax, rows = style.axes(figure.add_subplot()), range(len(results))
    ax.barh(rows, [result.ratio for result in results], color=style.SKY, label="Measured")
    ax.plot(
        [result.goal for result in results],
        rows,
        "|",
        color=style.BLACK,
        markersize=11,
        label="Goal",
    )
    for row, result in enumerate(results):
        ax.annotate(
            f"{result.ratio:.3g}x",
            (max(result.ratio, result.goal), row),
            (5, 0),
            textcoords="offset points",
            va="center",
            size=8,
        )
    ax.set_yticks(rows, [result.job for result in results], size=8)
    ax.set(
        xscale="log",
        xlim=(1, None),
        ylim=(len(results) - 0.4, -0.6),
        xlabel="The fastest peer's time over latentfit's",
    )
    ax.xaxis.set_major_formatter("{x:g}x")
    style.legend(ax)
    figure.savefig(path, dpi=110)
