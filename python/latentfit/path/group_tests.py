"""Tests of the differences between groups, by the bootstrap and by permutation, and MICOM."""

from __future__ import annotations

import itertools
import secrets
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import Floats, as_count
from .._estimator import FitWarning
from .._progress import Progress
from ._engine import engine
from ._task import INADMISSIBLE, Task, describe
from .bootstrap import (
    Bootstrap,
    Replicates,
    Sampler,
    as_level,
    check_size,
    count_reasons,
    describe_reasons,
)

if TYPE_CHECKING:
    from .groups import Groups

_USUAL_MEASURES = (
    *("weights", "loadings", "path_coefficients", "total_effects"),
    *("indirect_effects", "specific_indirect_effects", "r2"),
)
_ROUNDING = 1e-10  # values this close count as tied

_Pair = tuple[int, int]


class _GroupSampler(Sampler):
    """One group's part of the resamples of all. `runs` is common to the groups."""

    def __init__(self, task: Task, groups: Groups, group: int, runs: dict[Any, Replicates]) -> None:
        super().__init__(task)
        self.groups, self._codes, self._group, self._runs = (
            groups._names,
            groups._codes,
            group,
            runs,
        )

    def bootstrap(self, kept: list[int], count: int, seed: int | None) -> Replicates:
        if seed not in self._runs:
            self._runs[seed] = engine.resample_groups(
                self.task, self._codes, kept, count, seed, Progress
            )
        values, failed = self._runs[seed]
        return np.split(values, len(self.groups))[self._group], failed

    def jackknife(self, kept: list[int], count: int) -> Floats:
        return self.bootstrap(kept, count, None)[0]

    def counts(self, seed: int, resample: int) -> Floats:
        counts: Floats = engine.bootstrap_counts(self._codes, seed, resample)
        return np.compress(np.equal(self._codes, self._group), counts)


class _Pairwise:
    def __init__(self, groups: Groups) -> None:
        self._names, self._layout = groups._names, groups._pooled._measures
        self._pairs = list(itertools.combinations(range(len(self._names)), 2))
        self._exploratory = groups._pooled._source.chose_the_model

    def _over_pairs(self, make: Callable[[_Pair], pd.DataFrame]) -> pd.DataFrame:
        """Return one pair's table, or all pairs' with Holm's adjustment of `p` over the pairs."""
        tables = {f"{self._names[a]} - {self._names[b]}": make((a, b)) for a, b in self._pairs}
        if len(tables) == 1:
            return next(iter(tables.values()))
        table = pd.concat(tables, names=["groups"])
        if "p" in table:
            p = table["p"].to_numpy().reshape(len(tables), -1)
            order, adjusted = p.argsort(axis=0), np.empty_like(p)
            steps = np.take_along_axis(p, order, 0) * np.arange(len(p), 0, -1)[:, None]
            np.put_along_axis(adjusted, order, np.maximum.accumulate(steps), 0)
            table["p_holm"] = np.minimum(adjusted, 1).ravel()
        return table


class GroupBootstrap(_Pairwise):
    """The result of ``groups.bootstrap()``. Each group's fit also gets its own `bootstrap_`.

    Attributes
    ----------
    n_resamples, n_failed, n_inadmissible, failures, seed, level
        As for `Bootstrap`. A resample fails if any of its groups does.
    """

    def __init__(
        self,
        groups: Groups,
        n_resamples: int,
        seed: int | None,
        level: float,
        measures: Sequence[str] | None,
        inadmissible: str,
    ) -> None:
        super().__init__(groups)
        seed = secrets.randbits(32) if seed is None else seed
        runs: dict[Any, Replicates] = {}
        self._parts: list[Bootstrap] = []
        for g, fit in enumerate(groups.fits.values()):
            sampler = _GroupSampler(fit._task, groups, g, runs)
            fit.bootstrap_ = Bootstrap(
                fit, n_resamples, seed, level, measures, None, inadmissible, sampler
            )
            self._parts.append(fit.bootstrap_)
        first = self._parts[0]
        self.n_resamples, self.seed, self.level = first.n_resamples, seed, first.level
        self.n_failed, self.n_inadmissible = first.n_failed, first.n_inadmissible
        self.failures, self.measures = first.failures, first.measures

    def table(self, measure: str = "path_coefficients", level: float | None = None) -> pd.DataFrame:
        """Test a measure's difference between the `first` and the `second` group of each pair.

        `se`, `lower` and `upper` are those of the resampled `difference`. `p` is two-sided, from
        Welch's t. `p_henseler` is PLS-MGA's one-sided probability that the first is not the larger.
        """
        return self._over_pairs(lambda pair: self._compare(measure, level, pair))

    def _compare(self, measure: str, level: float | None, pair: _Pair) -> pd.DataFrame:
        from scipy.special import stdtr

        parts = [self._parts[g] for g in pair]
        number, rows = parts[0]._locate(measure)
        first, second = (part._estimates[self._layout.span(number)] for part in parts)
        a, b = (part._replicates[rows] for part in parts)
        table = parts[0]._summarize(a - b, first - second, level, None)
        same = (table["se"] <= _ROUNDING).to_numpy()
        table.loc[same, "t"] = np.nan
        variances = [engine.summarize(x, first)[:, 2] ** 2 for x in (a, b)]
        with np.errstate(all="ignore"):
            freedom = np.sum(variances, axis=0) ** 2 / sum(
                v**2 / (part._n - 1) for v, part in zip(variances, parts, strict=True)
            )
        table["p"] = 2 * stdtr(freedom, -table["t"].abs())
        table["p_henseler"] = np.where(table["t"].isna(), np.nan, [*map(_henseler, a, b)])
        table = table.drop(columns="mean").rename(columns={"estimate": "difference"})
        table.insert(0, "first", first)
        table.insert(1, "second", second)
        table.index = self._layout.index(number)
        return table

    def __repr__(self) -> str:
        return f"<GroupBootstrap of {self.n_resamples} resamples; see table()>"


def _henseler(a: Floats, b: Floats) -> float:
    """Return the share of all pairs of centred replicates in which the first is not the larger."""
    a, b = a[np.isfinite(a)], b[np.isfinite(b)]
    if not (len(a) and len(b)):
        return np.nan
    below = np.searchsorted(np.sort(2 * b.mean() - b), np.sort(2 * a.mean() - a))
    return float(1 - below.mean() / len(b))


class PermutationTest(_Pairwise):
    """The result of ``groups.permutation_test()``.

    Attributes
    ----------
    n_permutations, n_failed : int
        The first is for each pair of groups, and the second over all pairs. Inadmissible fits of
        consistent PLS do not count as failed, since the test needs only a number.
    seed, level, measures
    """

    def __init__(
        self, groups: Groups, count: int, seed: int, level: float, measures: Sequence[str] | None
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
        self._values: dict[_Pair, Floats] = {}
        reasons: Counter[str] = Counter()
        for pair in self._pairs:
            labels = np.select([codes == g for g in pair], [0, 1], -1).tolist()
            values, failed = engine.permute_groups(
                pooled._task, labels, self._kept, self.n_permutations, self.seed, Progress
            )
            failed = {
                i: outcome
                for i, outcome in failed.items()
                if outcome[0] not in INADMISSIBLE or np.isnan(values[0, i])
            }
            if 0 in failed:
                raise ValueError(describe(failed[0], pooled._data, [self._names[g] for g in pair]))
            self._values[pair] = values
            reasons.update(count_reasons(failed, pooled._data, ()))
        self._reasons, self.n_failed = dict(reasons.most_common()), reasons.total()
        if self.n_failed:
            warnings.warn(self.describe_failures(), FitWarning, stacklevel=3)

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
        size = sum(map(self._layout.size, self._kept))

        def compare(pair: _Pair) -> pd.DataFrame:
            first, second = self._values[pair][rows], self._values[pair][size:][rows]
            differences, tail = first - second, (1 - self.level) / 2
            lower, upper = _quantiles(differences, [tail, 1 - tail])
            varies = np.fmax.reduce(np.abs(differences), axis=1) > _ROUNDING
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

        def assess(pair: _Pair) -> pd.DataFrame:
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
    counts = (values >= values[:, :1] - _ROUNDING).sum(axis=1)
    return np.where(counts > 0, counts / np.maximum((~np.isnan(values)).sum(axis=1), 1), np.nan)


def _quantiles(values: Floats, levels: list[float]) -> Any:
    if len(values) == 0:
        return np.empty((len(levels), 0))
    return engine.quantiles(values[:, 1:], np.tile(levels, (len(values), 1))).T
