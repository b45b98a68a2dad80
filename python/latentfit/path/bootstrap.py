"""Standard errors and intervals, from refits on resampled rows."""

from __future__ import annotations

import numbers
import secrets
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import Floats, Indices, as_count
from .._estimator import FitWarning
from .._progress import Progress
from ._engine import engine
from ._task import describe

if TYPE_CHECKING:
    from ._estimator import PathEstimator

MOST_NUMBERS = 250_000_000  # 2 GB of replicates
MOST_RESAMPLES = 1_000_000
_MOST_JACKKNIFE_GROUPS = 1000


class Bootstrap:
    """The result of ``fit.bootstrap()``.

    ``table("path_coefficients")``, or the attribute of that name, summarises a measure. Each
    resample is a fresh fit, with its own means, scales and imputed values. Its scores are signed to
    agree with the original ones, so weights, loadings and paths flip together.

    Attributes
    ----------
    n_resamples, n_failed : int
        Resamples that fail are counted, and left out of every statistic.
    failures : Series
        How many failed for each reason.
    seed : int or None
        None if the resamples were given.
    level : float
    measures : list of str
    """

    def __init__(
        self,
        fit: PathEstimator,
        n_resamples: int,
        seed: int | None,
        level: float,
        measures: Sequence[str] | None,
        indices: Any,
    ) -> None:
        self._task, self._layout, self._estimates = fit._task, fit._measures, fit._found["values"]
        self._n = fit.n_samples_
        self.level = _as_level(level)
        wanted = (
            fit.measures_
            if measures is None
            else [measures]
            if isinstance(measures, str)
            else measures
        )
        self._kept = sorted({self._layout.number(name) for name in wanted})
        self.measures = [engine.measures[number] for number in self._kept]
        self._listed = None if indices is None else _as_indices(indices, self._n)
        self.n_resamples = as_count(
            n_resamples if self._listed is None else len(self._listed), "n_resamples", 2
        )
        self._check_size()

        self.seed: int | None = None
        if self._listed is None:
            self.seed = secrets.randbits(32) if seed is None else as_count(seed, "seed", 0)
            found = engine.bootstrap(self._task, self._kept, self.n_resamples, self.seed, Progress)
        else:
            found = engine.bootstrap_listed(self._task, self._kept, self._listed, Progress)
        self._replicates, failed = found
        self.n_failed = len(failed)
        self._reasons = {
            describe(outcome, fit._data): count
            for outcome, count in Counter(failed.values()).most_common()
        }
        if failed:
            warnings.warn(self.describe_failures(), FitWarning, stacklevel=3)

    @property
    def failures(self) -> pd.Series[Any]:
        return pd.Series(self._reasons, dtype=int, name="resamples")

    def describe_failures(self) -> str:
        """Return a sentence on the resamples that failed."""
        reasons = [f"in {count}, {reason}" for reason, count in self._reasons.items()]
        detail = "; ".join(reasons[:3]) + ("; and others" if reasons[3:] else "")
        return f"{self.n_failed} of {self.n_resamples} resamples failed and were left out" + (
            f": {detail}." if reasons else "."
        )

    def table(
        self, measure: str = "path_coefficients", level: float | None = None, bca: bool = True
    ) -> pd.DataFrame:
        """Summarise a measure.

        The columns are `estimate`, the resamples' `mean`, `se`, `t` (estimate over se), its
        two-sided `p` with n - 1 degrees of freedom, the percentile interval `lower` and `upper`,
        and the bias-corrected and accelerated one, `bca_lower` and `bca_upper`.
        """
        from scipy.special import ndtr, ndtri, stdtr

        number, rows = self._locate(measure)
        replicates, estimate = self._replicates[rows], self._estimates[self._layout.span(number)]
        tail = (1 - (self.level if level is None else _as_level(level))) / 2
        levels = np.tile([tail, 1 - tail], (len(estimate), 1))
        names = ["estimate", "mean", "se", "t", "p", "lower", "upper"]
        if bca:
            names += ["bca_lower", "bca_upper"]
        if len(estimate) == 0:
            return pd.DataFrame(np.empty((0, len(names))), self._layout.index(number), names)
        _, mean, se, _, below = engine.summarize(replicates, estimate).T
        # A number that the model fixes, such as a single indicator's loading, varies by rounding.
        fixed = se <= 1e-12 * np.abs(estimate)
        se = np.where(fixed, 0, se)
        with np.errstate(all="ignore"):
            t = np.where(fixed, np.nan, estimate / se)
            if bca:
                bias = ndtri(below)[:, None]
                shifted = bias + ndtri(levels)
                room = 1 - self._acceleration[rows, None] * shifted
                adjusted = np.where(room > 0, ndtr(bias + shifted / room), np.nan)
                levels = np.hstack([levels, np.where(fixed[:, None], levels, adjusted)])
        columns = [estimate, mean, se, t, 2 * stdtr(self._n - 1, -np.abs(t))]
        values = np.column_stack([*columns, engine.quantiles(replicates, levels)])
        return pd.DataFrame(values, self._layout.index(number), names)

    def has(self, measure: str) -> bool:
        """Say whether a measure was kept."""
        return self._layout.number(measure) in self._kept

    def replicates(self, measure: str = "path_coefficients") -> pd.DataFrame:
        """Return a measure's value in every resample. Rows of those that failed are NaN."""
        number, rows = self._locate(measure)
        index = pd.RangeIndex(self.n_resamples, name="resample")
        return pd.DataFrame(self._replicates[rows].T, index, self._layout.index(number), copy=True)

    def rows(self, resample: int) -> Indices:
        """Return the positions, among the fitted rows, that a resample drew."""
        if as_count(resample, "resample", 0) >= self.n_resamples:
            raise ValueError(f"there are {self.n_resamples} resamples, counted from 0")
        if self._listed is not None:
            return np.sort(self._listed[resample])
        counts = engine.bootstrap_counts(self._n, self.seed or 0, resample)
        return np.repeat(np.arange(self._n), counts.astype(np.intp))

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.rstrip("_") in (*engine.measures, "ave", "paths"):
            return self.table(name)
        raise AttributeError(f"Bootstrap has no attribute or measure {name!r}")

    def __repr__(self) -> str:
        return f"<Bootstrap of {self.n_resamples} resamples, {self.n_failed} failed; see table()>"

    @cached_property
    def _acceleration(self) -> Floats:
        """A sixth of the skew of the rows' influence, from the jackknife."""
        groups = min(self._n, _MOST_JACKKNIFE_GROUPS, max(100, self.n_resamples))
        values, _ = engine.jackknife(self._task, self._kept, groups, Progress)
        skew: Floats = engine.summarize(values, np.zeros(len(values)))[:, 3]
        return -skew / 6

    def _locate(self, measure: str) -> tuple[int, slice]:
        number = self._layout.number(measure)
        if number not in self._kept and self._layout.size(number):
            raise ValueError(f"this bootstrap kept only {', '.join(self.measures)}")
        first = sum(self._layout.size(other) for other in self._kept if other < number)
        return number, slice(first, first + self._layout.size(number))

    def _check_size(self) -> None:
        size = sum(map(self._layout.size, self._kept))
        if size == 0:
            raise ValueError("measures lists nothing that this model has")
        if self.n_resamples > MOST_RESAMPLES:
            raise ValueError(f"n_resamples may be at most {MOST_RESAMPLES}, got {self.n_resamples}")
        if size * max(self.n_resamples, 100) > MOST_NUMBERS:
            raise ValueError(
                f"{self.n_resamples} resamples of {size} numbers exceed the limit of 2 GB. Use "
                "fewer resamples, or keep less: measures=['weights', 'construct_correlations']."
            )


def _as_level(level: Any) -> float:
    if not (isinstance(level, numbers.Real) and 0 < float(level) < 1):
        raise ValueError(f"level must be between 0 and 1, such as 0.95; got {level!r}")
    return float(level)


def _as_indices(indices: Any, n: int) -> Indices:
    array = np.asarray(indices)
    if array.ndim != 2 or array.dtype.kind not in "iu" or array.shape[1] < 3:
        raise ValueError("indices must be whole numbers, with a row of 3 or more for each resample")
    if array.size and not 0 <= array.min() <= array.max() < n:
        raise ValueError(f"indices must be positions from 0 to {n - 1}")
    return np.array(array, dtype=np.intp, order="C")
