"""A path diagram in Graphviz's DOT language."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._files import PathLike, replacing
from ._graph import graph_of

if TYPE_CHECKING:
    from ._estimator import PathEstimator


def to_dot(fit: PathEstimator, path: PathLike | None, indicators: bool) -> str:
    graph = graph_of(fit, indicators)
    lines = [
        "rankdir=LR",
        'node [fontname="Helvetica"]',
        'edge [fontname="Helvetica", fontsize=11]',
    ]
    for q, node in enumerate(graph.nodes):
        lines.append(f"c{q} [shape=ellipse, label={_quoted(node.name, node.caption)}]")
        for j, (name, value) in enumerate(node.boxes):
            box = f"c{q}_{j}"
            arrow = f"{box} -> c{q}" if node.formative else f"c{q} -> {box}"
            lines.append(f"{box} [shape=box, height=0.3, label={_quoted(name)}]")
            lines.append(f"{arrow} [color=gray40, label={_quoted(value)}]")
    for edge in graph.edges:
        style = ", style=dashed" * edge.dashed + ", dir=none" * (not edge.directed)
        lines.append(f"c{edge.source} -> c{edge.target} [label={_quoted(edge.label)}{style}]")
    text = "digraph model {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"
    if path is not None:
        with replacing(path) as file:
            file.write(text.encode("utf-8"))
    return text


def _quoted(*lines: str) -> str:
    """Return a label that Graphviz shows as it is. It would read entities and backslashes."""
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;"}
    shown = (
        "".join(escapes.get(c, c) if c.isprintable() else " " for c in line)
        for line in lines
        if line
    )
    return '"' + "\\n".join(shown) + '"'
