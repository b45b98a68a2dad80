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
from ._data import Indicators
from ._engine import engine
from ._measures import Measures
from ._options import as_choice
from ._task import INADMISSIBLE, Outcome, Task, describe

if TYPE_CHECKING:
    from ._estimator import PathEstimator

MOST_NUMBERS = 250_000_000  # 2 GB of replicates
MOST_RESAMPLES = 1_000_000
_MOST_JACKKNIFE_GROUPS = 1000
# Zero is not a value that these could have, so there is nothing for t and p to test.
_UNTESTED = (
    *("htmt", "vif_inner", "vif_outer", "eigenvalue_1", "eigenvalue_2", "srmr", "gof"),
    *("fit_indices", "communality", "rho_c", "rho_dg", "component_ave"),
)

Replicates = tuple[Floats, dict[int, Outcome]]


class Sampler:
    """Resamples all the rows of a task."""

    groups: Sequence[Any] = ()

    def __init__(self, task: Task) -> None:
        self.task = task

    def bootstrap(self, kept: list[int], count: int, seed: int) -> Replicates:
        return engine.bootstrap(self.task, kept, count, seed, Progress)

    def jackknife(self, kept: list[int], count: int) -> Floats:
        return engine.jackknife(self.task, kept, count, Progress)[0]

    def counts(self, seed: int, resample: int) -> Floats:
        return engine.bootstrap_counts([0] * len(self.task.values), seed, resample)


class Bootstrap:
    """The result of ``fit.bootstrap()``.

    ``table("path_coefficients")``, or the attribute of that name, summarises a measure. Each
    resample is a fresh fit, with its own means, scales and imputed values, and with every stage
    repeated. Its scores are signed like the original ones, so weights, loadings and paths flip
    together.

    Attributes
    ----------
    n_resamples, n_failed : int
        Resamples that fail are counted, and left out of every statistic.
    n_inadmissible : int
        Of consistent PLS. Unless they were kept, they are among those that failed.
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
        inadmissible: str,
        sampler: Sampler | None = None,
    ) -> None:
        self._task, self._layout, self._estimates = fit._task, fit._measures, fit._found["values"]
        self._n, self._exploratory = fit.n_samples_, fit._source.chose_the_model
        self._sampler = sampler or Sampler(fit._task)
        keep = as_choice(inadmissible, "inadmissible", ("drop", "keep")) == "keep"
        self.level = as_level(level)
        self._kept = self._layout.numbers(fit.measures_ if measures is None else measures)
        self.measures = [engine.measures[number] for number in self._kept]
        self._listed = None if indices is None else _as_indices(indices, self._n)
        self.n_resamples = as_count(
            n_resamples if self._listed is None else len(self._listed), "n_resamples", 2
        )
        check_size(self._layout, self._kept, self.n_resamples, len(self._sampler.groups) or 1)

        self.seed: int | None = None
        if self._listed is None:
            self.seed = secrets.randbits(32) if seed is None else as_count(seed, "seed", 0)
            found = self._sampler.bootstrap(self._kept, self.n_resamples, self.seed)
        else:
            found = engine.bootstrap_listed(self._task, self._kept, self._listed, Progress)
        self._replicates, failed = found
        doubtful = [i for i, outcome in failed.items() if outcome[0] in INADMISSIBLE]
        if keep:
            kept = {i for i in doubtful if not np.isnan(self._replicates[:, i]).all()}
            failed = {i: outcome for i, outcome in failed.items() if i not in kept}
        else:
            self._replicates[:, doubtful] = np.nan
        self.n_failed, self.n_inadmissible = len(failed), len(doubtful)
        self._kept_inadmissible = keep and len(kept)
        self._reasons = count_reasons(failed, fit._data, self._sampler.groups)

    @property
    def failures(self) -> pd.Series[Any]:
        return pd.Series(self._reasons, dtype=int, name="resamples")

    def describe_failures(self) -> str:
        """Return a sentence on the resamples that failed."""
        text = describe_reasons(self._reasons, self.n_resamples, "resamples")
        if self._kept_inadmissible:
            text += f" {self._kept_inadmissible} inadmissible resamples were kept."
        elif self.n_inadmissible:
            text += (
                f" {self.n_inadmissible} were inadmissible; leaving many out narrows the "
                "intervals, and inadmissible='keep' shows by how much."
            )
        return text

    def table(
        self, measure: str = "path_coefficients", level: float | None = None, bca: bool = True
    ) -> pd.DataFrame:
        """Summarise a measure.

        The columns are `estimate`, the resamples' `mean`, `se`, `t` (estimate over se), its
        two-sided `p` with n - 1 degrees of freedom, the percentile interval `lower` and `upper`,
        and the bias-corrected and accelerated one, `bca_lower` and `bca_upper`. t and p are NaN
        where zero is not a possible value, as for HTMT and VIF.
        """
        number, rows = self._locate(measure)
        estimate = self._estimates[self._layout.span(number)]
        acceleration = (
            self._acceleration[rows] if bca and len(estimate) else estimate if bca else None
        )
        table = self._summarize(self._replicates[rows], estimate, level, acceleration)
        if engine.measures[number] in _UNTESTED:
            table[["t", "p"]] = np.nan
        table.index = self._layout.index(number)
        return table

    def _summarize(
        self, replicates: Floats, estimate: Floats, level: float | None, acceleration: Floats | None
    ) -> pd.DataFrame:
        from scipy.special import ndtr, ndtri, stdtr

        tail = (1 - (self.level if level is None else as_level(level))) / 2
        levels = np.tile([tail, 1 - tail], (len(estimate), 1))
        names = ["estimate", "mean", "se", "t", "p", "lower", "upper"]
        if acceleration is not None:
            names += ["bca_lower", "bca_upper"]
        if len(estimate) == 0:
            return pd.DataFrame(np.empty((0, len(names))), columns=names)
        _, mean, se, _, below = engine.summarize(replicates, estimate).T
        # A number that the model fixes, such as a single indicator's loading, varies by rounding.
        fixed = se <= 1e-12 * np.abs(estimate)
        se = np.where(fixed, 0, se)
        with np.errstate(all="ignore"):
            t = np.where(fixed | self._exploratory, np.nan, estimate / se)
            if acceleration is not None:
                bias = ndtri(below)[:, None]
                shifted = bias + ndtri(levels)
                room = 1 - acceleration[:, None] * shifted
                adjusted = np.where(room > 0, ndtr(bias + shifted / room), np.nan)
                levels = np.hstack([levels, np.where(fixed[:, None], levels, adjusted)])
        columns = [estimate, mean, se, t, 2 * stdtr(self._n - 1, -np.abs(t))]
        values = np.column_stack([*columns, engine.quantiles(replicates, levels)])
        return pd.DataFrame(values, columns=names)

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
        counts = self._sampler.counts(self.seed or 0, resample)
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
        groups = min(len(self._task.values), _MOST_JACKKNIFE_GROUPS, max(100, self.n_resamples))
        values = self._sampler.jackknife(self._kept, groups)
        skew: Floats = engine.summarize(values, np.zeros(len(values)))[:, 3]
        return -skew / 6

    def _locate(self, measure: str) -> tuple[int, slice]:
        number = self._layout.number(measure)
        return number, self._layout.rows_among(number, self._kept, "bootstrap")

    def _warn(self) -> None:
        if self.n_failed or self.n_inadmissible:
            warnings.warn(self.describe_failures(), FitWarning, stacklevel=3)


def count_reasons(
    failed: dict[int, Outcome], data: Indicators, groups: Sequence[Any]
) -> dict[str, int]:
    reasons: Counter[str] = Counter()
    for outcome, count in Counter(failed.values()).items():
        reasons[describe(outcome, data, groups)] += count
    return dict(reasons.most_common())


def describe_reasons(reasons: dict[str, int], total: int, noun: str) -> str:
    clauses = [f"in {count}, {reason}" for reason, count in reasons.items()]
    detail = "; ".join(clauses[:3]) + ("; and others" if clauses[3:] else "")
    return f"{sum(reasons.values())} of {total} {noun} failed and were left out" + (
        f": {detail}." if reasons else "."
    )


def check_size(layout: Measures, kept: list[int], count: int, fits: int) -> None:
    size = fits * sum(map(layout.size, kept))
    if size == 0:
        raise ValueError("measures lists nothing that this model has")
    if count > MOST_RESAMPLES:
        raise ValueError(f"n_resamples may be at most {MOST_RESAMPLES}, got {count}")
    if size * max(count, 100) > MOST_NUMBERS:
        raise ValueError(
            f"{count} resamples of {size} numbers exceed the limit of 2 GB. Use "
            "fewer resamples, or keep less: measures=['weights', 'construct_correlations']."
        )


def as_level(level: Any) -> float:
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
