"""Classes of rows that the data suggest, by REBUS."""

from __future__ import annotations

import numbers
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import as_count
from .._estimator import FitWarning
from .._labels import listing
from .._progress import Progress
from ._engine import engine
from ._task import describe
from .groups import MOST_GROUPS, Groups

if TYPE_CHECKING:
    from ._estimator import PathEstimator

MOST_ROWS = 10_000  # Ward's tree needs the distance of every pair of rows: 400 MB


class Classes(Groups):
    """The result of ``fit.rebus()``: groups that were found in the data, numbered from 0.

    They differ by construction, so there are no tests of their differences.

    Attributes
    ----------
    labels, initial_labels : Series
        Each row's class, at the end and in the cut of Ward's tree that was the start.
    gqi_, pooled_gqi_ : float
        The group quality index of the classes, and of all rows as one.
    n_iter_ : int
    converged_ : bool
    """

    _noun = "class"

    def __init__(self, fit: PathEstimator, n_classes: int, stop: float, max_iter: int) -> None:
        count, n = as_count(n_classes, "n_classes", 2), fit.n_samples_
        _check(fit, count, stop)
        first = _cut_tree(engine.residuals(fit._task), count)
        labels, moved, outcome = engine.rebus(
            fit._task, first.tolist(), stop * n, as_count(max_iter, "max_iter"), Progress
        )
        sizes = np.bincount(labels, minlength=count)
        if outcome[0] != "ok" or sizes.min() < 3:
            cause = "one has too few rows" if sizes.min() < 3 else describe(outcome, fit._data)
            raise ValueError(
                f"REBUS cannot fit {count} classes: with {listing(sizes.tolist(), 20)} rows, "
                f"{cause}. Try fewer classes, or remove outlying rows."
            )
        super().__init__(fit, np.array(labels), ())
        self.initial_labels = pd.Series(first, self.labels.index, name=self._noun)
        self.pooled_gqi_ = float(np.sqrt(np.mean(fit.loadings_**2) * fit.r2_.mean()))
        self.n_iter_, self.converged_ = len(moved), moved[-1] < max(stop * n, 1)
        if not self.converged_:
            note = (
                f"REBUS did not settle in {max_iter} rounds: {moved[-1]} rows still change class."
            )
            self.notes_.append(note)
            warnings.warn(note, FitWarning, stacklevel=3)

    def _findings(self) -> list[str]:
        return [
            f"Exploratory: REBUS raises the group quality index from {self.pooled_gqi_:.3f} to "
            f"{self.gqi_:.3f}. It finds classes, and raises the index, in any data.",
            *super()._findings(),
        ]

    def _require_testable(self, what: str) -> None:
        raise ValueError(
            f"{what} has no meaning for REBUS classes, which were chosen to differ on these data"
        )


def _check(fit: PathEstimator, count: int, stop: Any) -> None:
    task = fit._task
    if not (isinstance(stop, numbers.Real) and 0 <= float(stop) < 1):
        raise ValueError(f"stop must be a share of the rows, from 0 up to 1, got {stop!r}")
    if count > min(MOST_GROUPS, fit.n_samples_ // 3):
        raise ValueError(f"n_classes may be at most {MOST_GROUPS}, with 3 rows each; got {count}")
    if fit.n_samples_ > MOST_ROWS:
        raise ValueError(f"REBUS takes at most {MOST_ROWS} rows, got {fit.n_samples_}")
    if not task.paths:
        raise ValueError("REBUS needs paths, whose residuals it compares")
    if formative := [name for name in fit.model_.formative if len(fit._data.columns[name]) > 1]:
        raise ValueError(
            f"REBUS cannot be combined with formative blocks, whose indicators have no residuals: "
            f"{listing(formative)}"
        )
    if task.consistent:
        raise ValueError("REBUS cannot be combined with consistent PLS: factors have no scores")


def _cut_tree(residuals: Any, count: int) -> Any:
    """Cut Ward's tree, on unsquared distances. Classes are numbered by their first row."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import pdist

    distances = pdist(residuals)
    tree = linkage(np.sqrt(distances, out=distances), "ward")
    return pd.factorize(fcluster(tree, count, "maxclust"))[0]
