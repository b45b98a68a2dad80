"""One model, fitted in each of several groups of rows."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._estimator import FitWarning
from .._labels import listing
from .._progress import Progress
from ..reports import Report, Reportable, Section
from . import _constraints, _group_report
from ._codes import spellings
from ._engine import engine
from ._task import describe
from .group_bootstrap import GroupBootstrap
from .permutation import PermutationTest
from .plots import plot_estimates

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ._estimator import PathEstimator

MOST_GROUPS = 20


class Groups(Reportable):
    """The result of ``fit.by_group()``.

    Each group has its own means, scales and weights, and its scores are signed like those of the
    fit to all rows.

    Attributes
    ----------
    fits : dict
        Each group's fitted estimator, with its own tables, scores, diagram and report.
    labels : Series
        Each fitted row's group.
    equal : tuple of (from, to)
        The paths that are the same in every group.
    bootstrap_ : GroupBootstrap or None
    permutation_test_ : PermutationTest or None
        The latest of each, which the report then shows.
    """

    _noun = "group"

    def __init__(self, fit: PathEstimator, labels: Any, equal: Any) -> None:
        given = fit._data.per_row(labels, "labels", "a group")
        if coded := pd.Series(given).isin(spellings(fit.missing_code)).sum():
            raise ValueError(
                f"{coded} row(s) have the missing-value code for their group; fit without them"
            )
        if isinstance(order := getattr(labels, "dtype", None), pd.CategoricalDtype):
            given = pd.Categorical(given, order.categories)
        codes, names = pd.factorize(given, sort=True)
        self._codes, self._names = codes.tolist(), names.tolist()
        self._check_sizes(np.bincount(codes))
        self.labels = pd.Series(given, fit._data.row_index(), name=self._noun)
        model = fit.model_
        if isinstance(equal, str) and equal != "paths":
            raise ValueError(f"equal must be 'paths' or a list of (from, to) pairs, got {equal!r}")
        listed = model.paths if isinstance(equal, str) else equal
        self.equal = tuple(_constraints.as_path(path, model.paths, "equal") for path in listed)

        # A copy, so that fitting the estimator again leaves these groups as they are.
        self._pooled = pooled = copy.copy(fit)
        pooled.groups_ = None
        constraints = _constraints.for_engine(model, self.equal, len(names))
        pooled._task = replace(fit._task, constraints=constraints)
        results, outcome = engine.fit_groups(pooled._task, self._codes, Progress)
        for g, found in enumerate(results):
            if "values" not in found:
                status, where, depth, _ = found["outcome"]
                outcome = status, where, depth, g
        if outcome[0] not in ("ok", "not_converged"):
            raise ValueError(describe(outcome, fit._data, self._names))
        self.fits: dict[Any, PathEstimator] = {}
        for g, (name, found) in enumerate(zip(self._names, results, strict=True)):
            self.fits[name] = copy.copy(pooled)
            self.fits[name]._adopt(found, codes == g)
        self.notes_ = [
            f"In {self._noun} {listing([name])}: {note}"
            for name, own in self.fits.items()
            for note in own.notes_
            if note not in fit.notes_
        ]
        self.bootstrap_: GroupBootstrap | None = None
        self.permutation_test_: PermutationTest | None = None
        for note in self.notes_:
            warnings.warn(note, FitWarning, stacklevel=3)

    @property
    def sizes(self) -> pd.Series[int]:
        """The rows in each group."""
        sizes = {name: fit.n_samples_ for name, fit in self.fits.items()}
        return pd.Series(sizes, name="rows").rename_axis(self._noun)

    @property
    def gqi_(self) -> float:
        """The group quality index: GoF, with each group weighted by its share of the rows."""
        squares = [np.mean(fit.loadings_**2) * fit.r2_.mean() for fit in self.fits.values()]
        return float(np.sqrt(np.average(squares, weights=self.sizes)))

    @property
    def fit_indices_(self) -> pd.Series[float]:
        """GSCA's FIT and AFIT of all groups together, which count equally, and its parameters."""
        task, count = self._pooled._task, len(self.fits)
        indices = self.table("fit_indices").mean(axis=1)
        free = {c.parameter: c.shared for c in task.constraints if c.parameter >= 0}
        paths = len(free) if task.constraints else len(task.paths)
        own = sum(size * (2 - r.formative) for size, r in zip(task.sizes, task.rules, strict=True))
        parameters = count * (own + paths) - (count - 1) * sum(free.values())
        cells = len(self._codes) * sum(task.sizes)
        room = cells - parameters
        indices["afit"] = 1 - (1 - indices["fit"]) * cells / room if room > 0 else np.nan
        indices["n_parameters"] = parameters
        return indices

    def table(self, measure: str = "path_coefficients") -> pd.DataFrame:
        """Return a measure with a column for each group."""
        return pd.DataFrame({name: fit.measure(measure) for name, fit in self.fits.items()})

    def bootstrap(
        self,
        n_resamples: int = 5000,
        seed: int | None = 0,
        *,
        level: float = 0.95,
        measures: Sequence[str] | None = None,
        inadmissible: str = "drop",
    ) -> GroupBootstrap:
        """Resample within each group, for tests of the differences and each fit's own intervals.

        The arguments are those of an estimator's `bootstrap`.
        """
        self._require_testable("the bootstrap")
        self.bootstrap_ = GroupBootstrap(self, n_resamples, seed, level, measures, inadmissible)
        self.bootstrap_._parts[0]._warn()
        return self.bootstrap_

    def permutation_test(
        self,
        n_permutations: int = 5000,
        seed: int = 0,
        *,
        level: float = 0.95,
        measures: Sequence[str] | None = None,
        robust: bool = True,
    ) -> PermutationTest:
        """Deal the rows of each pair of groups anew, for tests of their differences and MICOM.

        By default it keeps the weights, loadings, paths, effects and R2. `robust` keeps the level
        when the groups differ in what is not being tested, such as their means or the collinearity
        of predecessors. False gives the plain test, which assumes that they differ in nothing.
        """
        self._require_testable("a permutation test")
        if self.equal:
            raise ValueError(
                "a permutation test cannot be combined with paths that are equal across groups, "
                "since it tests whether anything differs; use bootstrap(), or drop `equal`"
            )
        self.permutation_test_ = PermutationTest(
            self, n_permutations, seed, level, measures, robust
        )
        return self.permutation_test_

    def plot(self, measure: str = "path_coefficients", ax: Axes | None = None) -> Axes:
        """Draw a measure as dots by group, with the latest bootstrap's percentile intervals."""
        return plot_estimates(self.fits, measure, ax)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the report's tables by name."""
        return _group_report.tables(self)

    def report(self) -> Report:
        """Return the findings, tables and figures that every kind of output shows."""
        title = f"{self._pooled.title} path model, by {self._noun}"
        return Report(title, f"{len(self._codes)} rows", self._findings(), self._sections())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {listing(self.sizes.tolist(), 20)} rows; see summary()>"

    def _findings(self) -> list[str]:
        return _group_report.findings(self)

    def _sections(self) -> list[Section]:
        return _group_report.sections(self)

    def _require_testable(self, what: str) -> None:
        for fit in self.fits.values():
            fit._require_rows(what, converged=True)

    def _check_sizes(self, sizes: Any) -> None:
        if not 2 <= len(sizes) <= MOST_GROUPS:
            raise ValueError(
                f"there must be 2 to {MOST_GROUPS} groups, got {len(sizes)}: {listing(self._names)}"
            )
        if sizes.min() < 3:
            name = listing([self._names[sizes.argmin()]])
            raise ValueError(f"{self._noun} {name} has {sizes.min()} row(s), and a fit needs 3")
