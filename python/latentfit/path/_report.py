"""The report of a fitted path model: its sections, and their tables and figures."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..reports import Figure, Report, Section, Table, counted
from ._diagram import Diagram, can_draw
from ._findings import LONGEST_SCALE, findings, is_survey
from ._graph import graph_of
from ._tables import main_tables
from .moderation import moderated_paths
from .plots import MOST_ROWS

if TYPE_CHECKING:
    from ._estimator import PathEstimator

_HEADERS = {
    "r2": "R2",
    "r2_adjusted": "adjusted R2",
    "vif": "VIF",
    "rho_a": "rho_A",
    "rho_c": "rho_C",
    "ave": "AVE",
    "rho_dg": "rho_DG",
    "eigenvalue_1": "eigenvalue 1",
    "eigenvalue_2": "eigenvalue 2",
    "se": "SE",
    "bca_lower": "BCa lower",
    "bca_upper": "BCa upper",
    "q2": "Q2",
    "rmse": "RMSE",
    "mae": "MAE",
    "lm_rmse": "linear RMSE",
    "lm_mae": "linear MAE",
    "ave_outer": "outer AVE",
    "ave_inner": "inner AVE",
    "inner_estimate": "inner estimate",
}
_MOST_SHOWN = 120
_BY_INDICATOR = (
    *("indicators", "cross_loadings", "component_weights"),
    *("bootstrap_weights", "bootstrap_loadings"),
)

# Each section's title, whether the summary leaves it out, and its tables' names, titles and notes.
_SECTIONS = [
    (
        "Structural model",
        False,
        [
            ("paths", "Path coefficients", ""),
            ("constraints", "Constraints", "f2 is not given where a constraint binds."),
            ("simple_slopes", "Simple slopes", "The moderator is in standard deviations."),
            ("r2", "Explained variance", ""),
            ("effects", "Effects", ""),
        ],
    ),
    (
        "Components",
        False,
        [
            ("components", "Each component", ""),
            ("component_ave", "Share of each block's variance, by component", ""),
            ("tau", "Tau, by component", ""),
            ("sparsity_choice", "Choice of the sparsity", ""),
            ("selection", "Selected indicators", "Of the first component."),
        ],
    ),
    (
        "Measurement model",
        False,
        [
            ("indicators", "Indicators", ""),
            ("reliability", "Reliability", "These assume a reflective block."),
            (
                "inner_regressions",
                "Inner regressions of the PLS modes",
                "Shares of variance that each component explains.",
            ),
            ("htmt", "Heterotrait-monotrait ratios", ""),
            (
                "fornell_larcker",
                "Fornell-Larcker criterion",
                "The scores' correlations, with the root of AVE on the diagonal.",
            ),
        ],
    ),
    (
        "First stage",
        False,
        [
            ("first_stage_indicators", "Indicators of the lower-order constructs", ""),
            ("first_stage_reliability", "Their reliability", "These assume a reflective block."),
            ("first_stage_htmt", "Heterotrait-monotrait ratios", ""),
        ],
    ),
    (
        "Optimal scaling",
        False,
        [("quantifications", "Quantifications", "Each indicator has mean 0 and variance 1.")],
    ),
    (
        "Fit and prediction",
        False,
        [
            ("fit", "Fit", ""),
            (
                "prediction",
                "Out-of-sample prediction",
                "Q2 above 0 beats the training mean. The linear benchmark uses the "
                "antecedents' indicators.",
            ),
        ],
    ),
    (
        "Bootstrap",
        True,
        [
            ("bootstrap_total_effects", "Total effects", ""),
            ("bootstrap_indirect_effects", "Indirect effects", ""),
            ("bootstrap_specific", "Specific indirect effects", ""),
            ("bootstrap_weights", "Weights", ""),
            ("bootstrap_loadings", "Loadings", ""),
            (
                "bootstrap_htmt",
                "Heterotrait-monotrait ratios",
                "Compare the upper limit with 0.9.",
            ),
            ("bootstrap_r2", "R2", ""),
            ("bootstrap_failures", "Resamples that failed", ""),
        ],
    ),
    (
        "Details",
        True,
        [
            ("specific_indirect_effects", "Specific indirect effects", ""),
            ("unidimensionality", "Unidimensionality", ""),
            ("cross_loadings", "Cross-loadings", ""),
            ("component_weights", "Weights, by component", ""),
            ("missing", "Missing values", ""),
        ],
    ),
    ("Estimation", False, [("settings", "Settings", "")]),
]


def report(fit: PathEstimator) -> Report:
    shown = {name for _, _, entries in _SECTIONS for name, _, _ in entries}
    found, model, bootstrap = main_tables(fit, shown), fit.model_, fit.bootstrap_
    if "bootstrap_specific" in found:
        del found["specific_indirect_effects"]
    if bootstrap is not None and "paths" in found:
        # The effect sizes move to the next table, so that the intervals fit a line of text.
        sizes = found["paths"][["f2", "vif"]]
        found["paths"] = found["paths"].drop(columns=["f2", "vif"])
        found["effects"] = found["effects"].join(sizes)
    _trim(fit, found)
    sections = [Section("Path diagram", _diagram(fit))]
    for title, detail, entries in _SECTIONS:
        items: list[Any] = [
            _table(heading, found[name], note or _note(fit, found[name]))
            for name, heading, note in entries
            if name in found
        ]
        sections.append(Section(title, items + _figures(fit, title), detail))
        if title == "Fit and prediction" and fit.groups_ is not None:
            sections += fit.groups_._sections()
    shape = (
        f"{len(fit._spec.blocks)} constructs, {len(fit._source.rows.pairs())} indicators, "
        f"{counted(len(model.paths), 'path')}"
    )
    rows = f"a matrix of {fit.n_samples_} observations" if fit._data.n else f"{fit.n_samples_} rows"
    title = f"{'Consistent ' * fit._task.consistent}{fit.title} path model"
    return Report(title, f"{shape}; {rows}", findings(fit), sections)


def _trim(fit: PathEstimator, found: dict[str, pd.DataFrame]) -> None:
    """Leave out of a report what suits only surveys, and the rows of blocks that are plotted."""
    if not is_survey(fit):
        for name in (
            "reliability",
            "htmt",
            "bootstrap_htmt",
            "fornell_larcker",
            "unidimensionality",
        ):
            found.pop(name, None)
    long = [name for name, names in fit._data.columns.items() if len(names) > LONGEST_SCALE]
    for name in _BY_INDICATOR:
        if name in found and long:
            found[name] = found[name][~found[name].index.isin(long, level="construct")]
            if found[name].empty:
                del found[name]
    for name in ("bootstrap_htmt", "bootstrap_r2"):
        if name in found:
            found[name] = found[name].drop(columns=["t", "p"])


def _table(title: str, frame: pd.DataFrame, note: str) -> Table:
    # Most headers are ours, but the columns of a square table or of cross-loadings are constructs.
    ours = not (frame.columns.equals(frame.index) or title == "Cross-loadings")
    headers, p_columns = (_HEADERS, ["p"]) if ours else ({}, [])
    return Table(title, frame, note, headers, p_columns, _MOST_SHOWN, max_columns=30, digits=3)


def _note(fit: PathEstimator, frame: pd.DataFrame) -> str:
    if "weight" in frame and "loading" in frame:
        pairwise = "Under pairwise treatment, scores_ fill gaps with means and vary less."
        return f"Weights give scores of unit variance. {pairwise * fit._task.pairwise}".strip()
    if fit.bootstrap_ is None or "bca_lower" not in frame:
        return ""
    return f"{100 * fit.bootstrap_.level:g}% percentile and BCa intervals."


def _diagram(fit: PathEstimator) -> list[Figure]:
    graph = graph_of(fit, True)
    if not can_draw(len(graph.nodes), len(graph.edges)):
        return []
    return [Figure(fit.title, lambda ax: Diagram(graph).fill(ax), graph.legend, (8, 6))]


def _figures(fit: PathEstimator, section: str) -> list[Figure]:
    paths = len(fit.model_.paths)
    if section == "Structural model":
        figures = [
            Figure(f"Simple slopes of {term}", partial(fit.plot.slopes, term, to))
            for term, to in moderated_paths(fit)
        ]
        if fit.bootstrap_ is not None and 0 < paths <= MOST_ROWS:
            draw, size = partial(fit.plot.estimates, "path_coefficients"), (8, 0.8 + 0.22 * paths)
            figures.insert(0, Figure("Paths with their percentile intervals", draw, size=size))
        return figures
    if section == "Optimal scaling":
        blocks = dict.fromkeys(key[0] for key in fit._source.categories.keys)
        return [
            Figure(f"Levels in {name}", partial(fit.plot.quantifications, name)) for name in blocks
        ]
    if section == "Measurement model":
        wide = [name for name, names in fit._data.columns.items() if len(names) > LONGEST_SCALE]
        return [Figure(f"Weights of {name}", partial(fit.plot.block, name)) for name in wide]
    return [Figure("Convergence", fit.plot.convergence)] if section == "Estimation" else []
