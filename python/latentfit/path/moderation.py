"""Simple slopes: the effect of a predictor at chosen values of its moderator."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import Floats, as_numbers
from ..plots import style
from ._measures import ordered_index
from ._options import suggestion

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ._estimator import PathEstimator

_MOST_LEVELS = 8  # more would be a tangle of lines


def moderated_paths(fit: PathEstimator) -> list[tuple[str, str]]:
    return [path for path in fit.model_.paths if path[0] in fit._spec.terms]


def levels_of(fit: PathEstimator, moderator: str) -> dict[str, float]:
    """Return the score at each level of a lone indicator that is categorical or has two values."""
    rows = fit._source.rows
    if len(names := rows.columns.get(moderator, ())) != 1:
        return {}
    column = rows.values[:, rows.pairs().index((moderator, names[0]))]
    column = column if fit._members is None else column[fit._members]
    scores = pd.Series(fit.scores_[moderator].to_numpy()).groupby(column).first()
    labels = [key[2] for key in fit._source.categories.keys if key[0] == moderator]
    if len(scores) > (_MOST_LEVELS if labels else 2):
        return {}
    return {
        str(labels[int(value)]) if labels else f"{value:g}": score
        for value, score in zip(scores.index, scores, strict=True)
    }


def _points(fit: PathEstimator, term: str, at: Sequence[float] | None) -> list[tuple[str, float]]:
    """Return the moderator's values, each with its level's name or an empty one."""
    if at is None and (levels := levels_of(fit, fit._spec.terms[term][1])):
        return list(levels.items())
    return [("", value) for value in _as_values((-1, 0, 1) if at is None else at)]


def simple_slopes(fit: PathEstimator, at: Sequence[float] | None) -> pd.DataFrame:
    paths, keys, contrasts, levels = fit.model_.paths, [], [], []
    for term, target in _require_terms(fit):
        predictor, moderator = fit._spec.terms[term]
        for level, value in _points(fit, term, at):
            contrast = np.zeros(len(paths))
            contrast[paths.index((predictor, target))] = 1
            contrast[paths.index((term, target))] = value * (2 if predictor == moderator else 1)
            keys.append((predictor, target, moderator, round(value, 3) if level else float(value)))
            contrasts.append(contrast)
            levels.append(level)
    estimate, bootstrap = np.array(contrasts) @ fit._values("path_coefficients"), fit.bootstrap_
    table = pd.DataFrame({"estimate": estimate})
    if bootstrap is not None and bootstrap.has("path_coefficients"):
        replicates = np.array(contrasts) @ bootstrap.replicates().to_numpy().T
        table = bootstrap._summarize(np.ascontiguousarray(replicates), estimate, None, None)
        del table["mean"]
    if any(levels):
        table.insert(0, "level", levels)
    table.index = ordered_index(keys, "from", "to", "moderator", "at")
    return table


def plot_slopes(
    fit: PathEstimator,
    term: str | None,
    to: str | None,
    at: Sequence[float] | None,
    ax: Axes | None,
) -> Axes:
    every = _require_terms(fit)
    chosen = [(a, b) for a, b in every if term in (None, a) and to in (None, b)]
    if len(chosen) != 1:
        raise ValueError(
            f"give one interaction and its outcome{suggestion(term, fit._spec.terms)}; the model "
            f"has {', '.join(map(repr, every))}"
        )
    (term, to), b = chosen[0], fit.path_coefficients_
    (predictor, moderator), values = fit._spec.terms[term], _points(fit, term, at)
    ax, x = style.axes(ax), np.linspace(-2, 2, 41)
    if predictor == moderator:
        ax.plot(x, b[predictor, to] * x + b[term, to] * (x**2 - 1), color=style.BLUE)
    for i, (name, value) in enumerate(values if predictor != moderator else ()):
        slope = b[predictor, to] + b[term, to] * value
        level = (f"{value:+g} SD" if value else "mean").replace("-", "\u2212")
        ax.plot(
            x,
            b[moderator, to] * value + slope * x,
            color=style.COLOURS[i % len(style.COLOURS)],
            linestyle=("--", "-", "-.", ":")[i % 4],
            label=(style.literal(name) or level) + f": slope {slope:.2f}".replace("-", "\u2212"),
        )
    if predictor != moderator:
        ax.legend(title=style.literal(moderator), frameon=False, fontsize="small")
    ax.set(xlabel=f"{style.literal(predictor)} (SD)", ylabel=f"{style.literal(to)} (SD)")
    return ax


def _require_terms(fit: PathEstimator) -> list[tuple[str, str]]:
    if paths := moderated_paths(fit):
        return paths
    raise ValueError("simple slopes need an interaction, as in 'Y ~ A + B + A:B'")


def _as_values(at: Any) -> Floats:
    values = np.ravel(as_numbers(np.atleast_1d(at), "at")).astype(np.float64)
    if not (0 < len(values) <= 1000 and np.isfinite(values).all()):
        raise ValueError("at must list 1 to 1000 values of the moderator, in standard deviations")
    return values
