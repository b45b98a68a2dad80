"""Tests of the differences between groups, by the bootstrap."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._progress import Progress
from ._engine import engine
from ._pairs import ROUNDING, Pair, Pairwise
from ._task import Task
from .bootstrap import Bootstrap, Replicates, Sampler

if TYPE_CHECKING:
    from .groups import Groups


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


class GroupBootstrap(Pairwise):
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

    def _compare(self, measure: str, level: float | None, pair: Pair) -> pd.DataFrame:
        from scipy.special import stdtr

        parts = [self._parts[g] for g in pair]
        number, rows = parts[0]._locate(measure)
        first, second = (part._estimates[self._layout.span(number)] for part in parts)
        a, b = (part._replicates[rows] for part in parts)
        table = parts[0]._summarize(a - b, first - second, level, None)
        same = (table["se"] <= ROUNDING).to_numpy()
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
