"""What a path diagram says, whichever way it is drawn."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ._estimator import PathEstimator

_MOST_BOXES = 14
_STARS = (0.05, 0.01, 0.001)


@dataclass(frozen=True)
class Node:
    name: str
    caption: str
    formative: bool
    boxes: list[tuple[str, str]]  # each indicator's name, and its loading or weight


@dataclass(frozen=True)
class Edge:
    source: int
    target: int
    label: str
    directed: bool = True
    dashed: bool = False


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    legend: str


def graph_of(fit: PathEstimator, indicators: bool, digits: int = 3) -> Graph:
    """Return the constructs and their links, with the latest bootstrap's verdicts."""

    def text(value: float) -> str:
        return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "\u2212")

    model, spec, nodes = fit.model_, fit._spec, []
    r2 = fit.r2_.to_dict() if model.paths else {}
    for name, own in fit._slices().items():
        formative, names = name in model.formative, fit._data.columns[name]
        values = fit._values("weights" if formative else "loadings")[own]
        boxes = [(f"{len(names)} indicators", "")]
        if len(names) <= _MOST_BOXES:
            boxes = [(str(n), text(value)) for n, value in zip(names, values, strict=True)]
        caption = f"R\u00b2 = {text(r2[name])}" if name in r2 else ""
        # Products and repeated indicators would only show again what is drawn elsewhere.
        copied = name in spec.terms or (fit._stage.repeats and name in spec.lower_order)
        title = " \u00d7 ".join(spec.terms.get(name, [name]))
        nodes.append(Node(title, caption, formative, boxes if indicators and not copied else []))

    measure = "path_coefficients" if model.paths else "construct_correlations"
    values = fit._values(measure)
    tested = fit.bootstrap_ is not None and measure in fit.bootstrap_.measures
    p = (
        fit.bootstrap_.table(measure, bca=False)["p"]
        if fit.bootstrap_ and tested
        else 0 * values + np.nan
    )
    pairs = fit._task.paths or [(k, q) for q in range(len(nodes)) for k in range(q)]
    edges = [
        Edge(
            a,
            b,
            text(value)
            + "*" * sum(chance < level for level in _STARS)
            + " fixed" * ((model.constructs[a], model.constructs[b]) in model.fixed),
            bool(model.paths),
            bool(chance >= _STARS[0]),
        )
        for (a, b), value, chance in zip(pairs, values, p, strict=True)
        if model.paths or fit._task.design[a * len(nodes) + b]
    ]

    legend = "Standardised path coefficients." if model.paths else "Correlations of the scores."
    if indicators:
        legend += " Arrows to indicators show loadings" + (
            ", and arrows from them weights." if model.formative else "."
        )
    if indicators and not fit._stage.repeats and spec.lower_order.keys() & model.blocks.keys():
        legend += " The boxes of a higher-order construct are scores from the first stage."
    if tested and not fit._source.chose_the_model:
        legend += " * p < 0.05, ** p < 0.01, *** p < 0.001; dashed if not significant."
    return Graph(nodes, edges, legend)
