"""Draws a path diagram with matplotlib."""

from __future__ import annotations

import textwrap
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Floats
from .._optional import require
from ..plots.style import BLUE, literal
from ._graph import Graph, Node
from ._layout import FAN, ROW, STUB, Planner

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CONSTRUCTS, MOST_EDGES = 30, 80

_INK, _FAINT, _FILL = "#1c2430", "#5c6672", "#e8f2f8"
_NAME, _PATH, _SMALL = 9.5, 8.5, 7.5  # font sizes
_LINE = 0.155  # inches per line of a construct's name
_MARGIN = 0.12


def can_draw(constructs: int, edges: int) -> bool:
    return constructs <= MOST_CONSTRUCTS and edges <= MOST_EDGES


class Diagram:
    """A laid-out graph. `size` is the natural one, in inches."""

    def __init__(self, graph: Graph) -> None:
        if not can_draw(len(graph.nodes), len(graph.edges)):
            raise ValueError(
                f"a diagram holds at most {MOST_CONSTRUCTS} constructs and {MOST_EDGES} paths; "
                "use to_dot() for a larger model"
            )
        self.graph = graph
        self.names = [_wrapped(node.name) for node in graph.nodes]
        widest = max(_width(line, _NAME) for lines in self.names for line in lines)
        lines = max(
            len(n) + bool(node.caption) for n, node in zip(self.names, graph.nodes, strict=True)
        )
        self.radii = np.array([max(0.56, 0.62 * widest + 0.08), 0.14 + 0.095 * max(lines, 2)])
        self.widths = [
            0.14 + max((_width(literal(name, 28), _SMALL) for name, _ in node.boxes), default=0)
            for node in graph.nodes
        ]
        planner = Planner(
            self.radii,
            [len(node.boxes) for node in graph.nodes],
            self.widths,
            [(edge.source, edge.target) for edge in graph.edges],
            graph.edges[0].directed,
        )
        self.layout = planner.plan(
            np.array([(_width(e.label, _PATH) + 0.05, 0.16) for e in graph.edges])
        )
        self.size: Floats = self.layout.bounds[2:] - self.layout.bounds[:2] + 2 * _MARGIN

    def fill(self, ax: Axes) -> None:
        """Give the axes' figure the natural size, and draw over all of it."""
        figure: Any = ax.figure
        figure.set_layout_engine("none")
        figure.set_size_inches(*self.size)
        ax.set_position((0, 0, 1, 1))
        self.draw(ax)

    def draw(self, ax: Axes) -> None:
        """Draw as large as the axes allow. Text is scaled along."""
        from matplotlib.patches import Ellipse

        left, bottom = self.layout.bounds[:2] - _MARGIN
        pen = _Pen(ax, float(min(np.array(ax.bbox.size) / ax.figure.dpi / self.size)))
        ax.set(
            xlim=(left, left + self.size[0]), ylim=(bottom, bottom + self.size[1]), aspect="equal"
        )
        ax.set_axis_off()
        for q, node in enumerate(self.graph.nodes):
            x, y = self.layout.centres[q]
            ax.add_patch(
                Ellipse(
                    (x, y),
                    *2 * self.radii,
                    facecolor=_FILL,
                    edgecolor=BLUE,
                    linewidth=1.2 * pen.scale,
                    zorder=3,
                )
            )
            lines = [(line, _NAME, _INK) for line in self.names[q]]
            lines += [(node.caption, _SMALL, _FAINT)] * bool(node.caption)
            for i, (line, size, colour) in enumerate(lines):
                pen.text(x, y + _LINE * ((len(lines) - 1) / 2 - i), line, size, colour)
            self._draw_block(pen, q, node)
        for edge, curve, (x, y) in zip(
            self.graph.edges, self.layout.curves, self.layout.labels, strict=True
        ):
            colour = _FAINT if edge.dashed else _INK
            pen.arrow(curve, colour, 1.1, 0.11 * edge.directed, edge.dashed)
            pen.text(
                x,
                y,
                edge.label,
                _PATH,
                colour,
                bbox={"facecolor": "white", "edgecolor": "none", "pad": pen.scale},
            )

    def _draw_block(self, pen: _Pen, q: int, node: Node) -> None:
        from matplotlib.patches import Rectangle

        (x, y), outward, width = self.layout.centres[q], self.layout.outward[q], self.widths[q]
        elbow = x + outward * (self.radii[0] + FAN)
        edge = elbow + outward * STUB
        for j, (name, value) in enumerate(node.boxes):
            rise = ROW * ((len(node.boxes) - 1) / 2 - j)
            angle = 0.9 * rise / max(ROW * len(node.boxes) / 2, 0.8)
            rim = (x + outward * self.radii[0] * np.cos(angle), y + self.radii[1] * np.sin(angle))
            line = np.array([rim, (elbow, y + rise), (edge, y + rise)])
            pen.arrow(line[::-1] if node.formative else line, _FAINT, 0.7, 0.07)
            pen.text(
                elbow + outward * (STUB - 0.08) / 2, y + rise + 0.075, value, _SMALL - 0.5, _INK
            )
            pen.ax.add_patch(
                Rectangle(
                    (edge, y + rise - 0.1),
                    outward * width,
                    0.2,
                    facecolor="white",
                    edgecolor=_FAINT,
                    linewidth=0.7 * pen.scale,
                )
            )
            pen.text(edge + outward * width / 2, y + rise, literal(name, 28), _SMALL, _INK)


class _Pen:
    def __init__(self, ax: Axes, scale: float) -> None:
        self.ax, self.scale = ax, scale

    def text(self, x: float, y: float, text: str, size: float, colour: str, **style: Any) -> None:
        self.ax.text(
            x,
            y,
            text,
            size=size * self.scale,
            color=colour,
            ha="center",
            va="center_baseline",
            zorder=4,
            usetex=False,
            **style,
        )

    def arrow(
        self, line: Floats, colour: str, width: float, head: float, dashed: bool = False
    ) -> None:
        tip = line[-1]
        # The line stops inside the head, so that its square end does not blunt the point.
        line = line[np.hypot(*(line - tip).T) > head]
        along = (tip - line[-1]) / np.hypot(*(tip - line[-1]))
        base, across = tip - head * along, 0.33 * head * np.array([-along[1], along[0]])
        self.ax.plot(
            *np.vstack([line, base]).T,
            color=colour,
            linewidth=width * self.scale,
            linestyle=(0, (4, 2.5)) if dashed else "-",
        )
        if head:
            self.ax.fill(
                *np.array([tip, base + across, base - across]).T,
                color=colour,
                linewidth=0,
                zorder=3.5,
            )


def _wrapped(name: str) -> list[str]:
    lines = textwrap.wrap(name, 18 if " " not in name else 15) or [name]
    return [literal(line, 18) for line in [*lines[:2], " ".join(lines[2:])] if line]


def _width(text: str, size: float) -> float:
    measure = require("matplotlib.textpath", "Plotting").text_to_path
    font = require("matplotlib.font_manager", "Plotting").FontProperties(size=size)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return float(measure.get_text_width_height_descent(text, font, False)[0]) / 72
