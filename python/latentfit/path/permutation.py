"""Tests of the differences between groups by permutation, and MICOM.

Dealing rows anew is exact only if the groups differ in nothing. Two steps keep the level when they
differ in what is not being tested. Each group is standardised before its rows are dealt, and the
permuted differences are widened if the bootstrap finds the groups' own difference less certain.
"""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import Floats, as_count
from .._estimator import FitWarning
from .._progress import Progress
from ._engine import engine
from ._pairs import ROUNDING, Pair, Pairwise
from ._task import INADMISSIBLE, Task, describe
from .bootstrap import as_level, check_size, count_reasons, describe_reasons

if TYPE_CHECKING:
    from .groups import Groups

_USUAL_MEASURES = (
    *("weights", "loadings", "path_coefficients", "total_effects"),
    *("indirect_effects", "specific_indirect_effects", "r2"),
)
_MOST_RESAMPLES = 300  # they give the spread of a difference to about 5%


class PermutationTest(Pairwise):
    """The result of ``groups.permutation_test()``.

    Attributes
    ----------
    n_permutations, n_failed : int
        The first is for each pair of groups, and the second over all pairs. Inadmissible fits of
        consistent PLS do not count as failed, since the test needs only a number.
    seed, level, measures, robust
    """

    def __init__(
        self,
        groups: Groups,
        count: int,
        seed: int,
        level: float,
        measures: Sequence[str] | None,
        robust: bool,
    ) -> None:
        super().__init__(groups)
        pooled, codes = groups._pooled, np.array(groups._codes)
        usual = [name for name in _USUAL_MEASURES if name in pooled.measures_]
        self._kept = self._layout.numbers(usual if measures is None else measures)
        self.measures = [engine.measures[number] for number in self._kept]
        self.n_permutations = as_count(count, "n_permutations")
        self.seed, self.level = as_count(seed, "seed", 0), as_level(level)
        check_size(self._layout, self._kept, self.n_permutations, 2 * len(self._pairs))
        self._constructs = pooled.model_.constructs
        self._values: dict[Pair, Floats] = {}
        self._widening: dict[Pair, Floats] = {}
        self._size, self.robust = sum(map(self._layout.size, self._kept)), bool(robust)
        task = pooled._task
        dealt = _aligned(task, codes) if robust else task
        reasons: Counter[str] = Counter()
        for pair in self._pairs:
            labels = np.select([codes == g for g in pair], [0, 1], -1)
            values, failed = engine.permute_groups(
                task, dealt, labels.tolist(), self._kept, self.n_permutations, self.seed, Progress
            )
            failed = {
                i: outcome
                for i, outcome in failed.items()
                if outcome[0] not in INADMISSIBLE or np.isnan(values[0, i])
            }
            if 0 in failed:
                raise ValueError(describe(failed[0], pooled._data, [self._names[g] for g in pair]))
            self._values[pair] = values
            self._widening[pair] = (
                self._widen(dealt, labels, values) if robust else np.ones(self._size)
            )
            reasons.update(count_reasons(failed, pooled._data, ()))
        self._reasons, self.n_failed = dict(reasons.most_common()), reasons.total()
        if self.n_failed:
            warnings.warn(self.describe_failures(), FitWarning, stacklevel=3)

    def _widen(self, task: Task, labels: Any, permuted: Floats) -> Any:
        """Return how much more each difference varies in resamples than in permutations, or 1."""
        resampled, _ = engine.resample_groups(
            replace(task, values=task.values[labels >= 0]),
            labels[labels >= 0].tolist(),
            self._kept,
            min(self.n_permutations, _MOST_RESAMPLES) + 1,
            self.seed,
            Progress,
        )
        own, dealt = (_spread(np.subtract(*self._halves(x))) for x in (resampled, permuted))
        return np.divide(own, dealt, np.ones(self._size), where=(own > dealt) & (dealt > ROUNDING))

    def _halves(self, values: Floats) -> tuple[Floats, Floats]:
        return values[: self._size], values[self._size : 2 * self._size]

    def describe_failures(self) -> str:
        """Return a sentence on the permutations that failed."""
        total = self.n_permutations * len(self._pairs)
        return describe_reasons(self._reasons, total, "permutations")

    def table(self, measure: str = "path_coefficients") -> pd.DataFrame:
        """Test a measure's difference between the `first` and the `second` group of each pair.

        `lower` and `upper` enclose the permuted differences at the test's level. `p` is two-sided.
        """
        number = self._layout.number(measure)
        rows = self._layout.rows_among(number, self._kept, "permutation test")

        def compare(pair: Pair) -> pd.DataFrame:
            first, second = (half[rows] for half in self._halves(self._values[pair]))
            differences, tail = first - second, (1 - self.level) / 2
            differences[:, 1:] *= self._widening[pair][rows, None]
            lower, upper = _quantiles(differences, [tail, 1 - tail])
            varies = np.fmax.reduce(np.abs(differences), axis=1) > ROUNDING
            columns = {
                "first": first[:, 0],
                "second": second[:, 0],
                "difference": differences[:, 0],
                "lower": lower,
                "upper": upper,
                "p": np.where(varies & (not self._exploratory), _p(np.abs(differences)), np.nan),
            }
            return pd.DataFrame(columns, self._layout.index(number))

        return self._over_pairs(compare)

    @property
    def micom(self) -> pd.DataFrame:
        """Measurement invariance of each construct.

        `c` is the correlation of the scores that the two groups' weights give. If it is not
        significantly below 1, the `invariance` is "partial", and paths can be compared. It is
        "full" if the scores' means and variances do not differ either.
        """

        def assess(pair: Pair) -> pd.DataFrame:
            c, means, ratios = np.split(self._values[pair][-3 * len(self._constructs) :], 3)
            columns = {
                "c": c[:, 0],
                "c_limit": _quantiles(c, [1 - self.level])[0],
                "p_c": _p(-c),
                "mean_difference": means[:, 0],
                "p_mean": _p(np.abs(means)),
                "log_variance_ratio": ratios[:, 0],
                "p_variance": _p(np.abs(ratios)),
            }
            table = pd.DataFrame(columns, pd.Index(self._constructs, name="construct"))
            differs = table[["p_c", "p_mean", "p_variance"]] <= 1 - self.level
            verdicts = np.select([differs["p_c"], differs.any(axis=1)], ["none", "partial"], "full")
            return table.assign(invariance=verdicts)

        return self._over_pairs(assess)

    def __repr__(self) -> str:
        return f"<PermutationTest of {self.n_permutations} permutations; see table() and micom>"


def _p(values: Floats) -> Any:
    """Return the share of each row that is as large as its first value, which counts too."""
    counts = (values >= values[:, :1] - ROUNDING).sum(axis=1)
    return np.where(counts > 0, counts / np.maximum((~np.isnan(values)).sum(axis=1), 1), np.nan)


def _quantiles(values: Floats, levels: list[float]) -> Any:
    if len(values) == 0:
        return np.empty((len(levels), 0))
    return engine.quantiles(values[:, 1:], np.tile(levels, (len(values), 1))).T


def _spread(values: Floats) -> Any:
    """Return a width that the stray values of consistent PLS do not sway."""
    return np.ptp(_quantiles(values, [0.1, 0.9]), axis=0)


def _aligned(task: Task, codes: Any) -> Task:
    """Return the task with each group's numeric indicators standardised: its fit stays the same."""
    first = task
    while first.earlier:
        first = first.earlier
    values = task.values.copy()
    numeric = np.setdiff1d(range(values.shape[1]), [column for column, _, _ in first.categories])
    for group in range(codes.max() + 1):
        cells = np.ix_(codes == group, numeric)
        own = values[cells] - np.nanmean(values[cells], axis=0)
        scales = np.nanstd(own, axis=0) if task.standardize else 1
        values[cells] = own / np.where(scales > 0, scales, 1)
    return replace(task, values=values)
