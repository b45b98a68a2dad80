"""Jackknife and bootstrap intervals for the coefficients and VIP of a PLS model."""

from __future__ import annotations

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from .. import _core
from .._arrays import Floats, as_axis, as_permutations, as_seed, as_share
from .._cases import response_index, variable_index
from .._labels import response_number
from .._latent import DIVISOR
from .._progress import Progress
from .._samples import Samples
from ..folds import fold_labels, group_members
from ..plots import style
from ..plots.variables import VariableAxis
from ..pls import PLS
from ..reports import Figure, Report, Reportable, Section, Table, counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Units = Literal["original", "scaled"]
_MOST_RESPONSES = 6  # that get findings and plots


def jackknife(
    model: PLS,
    X: Any,
    y: Any,
    cv: Any = "loo",
    groups: Any = "auto",
    *,
    level: float = 0.95,
    units: Units = "original",
    axis: Any = None,
) -> Intervals:
    """Find intervals from how the coefficients and VIP vary over the folds of a cross-validation.

    With g folds the variance is (g - 1) / g times the sum of squares about their mean, and the
    tests and intervals use Student's t on g - 1 degrees of freedom.

    Parameters
    ----------
    model : PLS
        Only its parameters are used.
    X, y, groups
        As in `calibrate`: by default, rows that share an id or a spectrum stay together.
    cv : default "loo"
        As in `cross_validate`. Each row has to be left out once.
    level : float, default 0.95
    units : {"original", "scaled"}
        "scaled" leaves each refit's coefficients in its own scaled units, as R's pls does.
    axis : array-like, optional
        Wavelengths for the plots. By default, the column names if they are numbers.
    """
    samples, level = Samples.gather(X, y, axis, None, groups, cv), as_share(level, "level")
    data, (fitted, estimates) = samples.data, _estimate(model, samples, units)
    folds = samples.folds("loo")
    fold_labels(folds, len(data.x), "the jackknife")
    replicates, (errors,) = _core.jackknife(
        data.x, data.y, fitted._settings(), folds.left_out, units == "scaled", Progress
    )
    df = len(replicates) - 1
    reach = stdtrit(df, (1 + level) / 2) * errors
    t = np.divide(estimates, errors, out=np.full_like(errors, np.nan), where=errors > 0)
    columns = {
        "estimate": estimates,
        "se": errors,
        "lower": estimates - reach,
        "upper": estimates + reach,
        "t": t,
        "p": 2 * stdtr(df, -np.abs(t)),
    }
    source = f"{len(replicates)} refits, {samples.scheme(len(replicates))}"
    return Intervals("jackknife", source, level, fitted, columns, replicates, samples.axis)


def bootstrap(
    model: PLS,
    X: Any,
    y: Any,
    resamples: int = 1000,
    groups: Any = "auto",
    *,
    level: float = 0.95,
    seed: int = 0,
    units: Units = "original",
    axis: Any = None,
) -> Intervals:
    """Find percentile intervals for the coefficients and VIP, by refitting to resampled rows.

    Whole groups are drawn. The result depends on the seed, and not on the thread
    count. The other parameters are as in `jackknife`.
    """
    samples, level = Samples.gather(X, y, axis, None, groups, None), as_share(level, "level")
    resamples = as_permutations(resamples, "resamples", 2)
    data, (fitted, estimates) = samples.data, _estimate(model, samples, units)
    members = group_members(samples.groups)
    if len(members[1]) < 3:
        raise ValueError("the bootstrap needs at least 2 groups")
    replicates, (errors, lower, upper) = _core.bootstrap(
        data.x,
        data.y,
        fitted._settings(),
        members,
        resamples,
        as_seed(seed),
        units == "scaled",
        level,
        Progress,
    )
    columns = {"estimate": estimates, "se": errors, "lower": lower, "upper": upper}
    source = (
        f"{resamples} resamples of {'whole groups' if samples.are_grouped else 'rows'}, seed {seed}"
    )
    return Intervals("bootstrap", source, level, fitted, columns, replicates, samples.axis)


def _estimate(model: PLS, samples: Samples, units: Units) -> tuple[PLS, Floats]:
    """Return the model of all rows, and its coefficients and VIP as one row of replicates."""
    if not isinstance(model, PLS) or model.missing:
        raise TypeError(f"model must be a PLS(...) without missing values, got {model!r}")
    if units not in ("original", "scaled"):
        raise ValueError(f"units must be 'original' or 'scaled', got {units!r}")
    fitted = PLS(model.n_components, model.scale)
    try:
        fitted._predictor, complete = fitted._fit(samples.data)
    except ValueError as error:
        raise samples.explained(error) from None
    if not complete:
        fitted._warn_of_shortfall()
    coefficients = np.atleast_2d(fitted.coef_)
    if units == "scaled":
        coefficients = coefficients * fitted._row("x_columns", DIVISOR)
        coefficients /= fitted._row("y_columns", DIVISOR)[:, None]
    return fitted, np.append(coefficients, fitted.vip_)


class Intervals(Reportable):
    """The result of `jackknife` or `bootstrap`.

    The intervals are for the coefficients of PLS with this many components, which are shrunk. In
    correlated spectra a channel's may exclude 0 without that channel being a cause.

    Attributes
    ----------
    model : PLS
        Fitted to all rows.
    coefficient_replicates : ndarray of shape (n_refits, n_responses, n_features)
    vip_replicates : ndarray of shape (n_refits, n_features)
    """

    def __init__(
        self,
        method: str,
        source: str,
        level: float,
        model: PLS,
        columns: dict[str, Floats],
        replicates: Floats,
        axis: Any,
    ) -> None:
        self.method, self.level, self.model = method, level, model
        self._source, self._columns, p = source, columns, model.n_features_in_
        self.coefficient_replicates = replicates[:, :-p].reshape(len(replicates), -1, p)
        self.vip_replicates = replicates[:, -p:]
        self._names = getattr(model, "feature_names_in_", None)
        self._axis = as_axis(axis, range(p) if self._names is None else self._names)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """By response and variable: estimate, se, lower and upper; from the jackknife, t and p."""
        index = pd.MultiIndex.from_product([self._responses, self._variables.names])
        return pd.DataFrame({name: v[: len(index)] for name, v in self._columns.items()}, index)

    @cached_property
    def vip(self) -> pd.DataFrame:
        """By variable: estimate, se, lower and upper."""
        names = self._variables.names
        table = pd.DataFrame({name: v[-len(names) :] for name, v in self._columns.items()}, names)
        return table[["estimate", "se", "lower", "upper"]].clip(lower=0)

    def plot(self, ax: Axes | None = None, response: Any = None) -> Axes:
        """Draw one response's coefficients with their intervals."""
        k = response_number(self._responses.tolist(), response)
        return self._draw(
            ax, self._of_response(k), f"Coefficient for {style.literal(self._responses[k])}"
        )

    def plot_vip(self, ax: Axes | None = None) -> Axes:
        """Draw VIP with its intervals."""
        ax = self._draw(ax, self.vip, "VIP")
        style.guide(ax, 1, "--")
        return ax

    def report(self) -> Report:
        title, p = f"{self.method.title()} intervals", self.model.n_features_in_
        findings: list[str] = []
        items: list[str | Table | Figure] = [f"{self.level:.0%} intervals from {self._source}."]
        for k, name in enumerate(self._responses[:_MOST_RESPONSES]):
            table = self._of_response(k)
            clear = table[(table["lower"] > 0) | (table["upper"] < 0)]
            findings.append(
                f"The {self.method} finds {len(clear)} of {p} coefficients for {name} clear of "
                "zero. Neighbouring channels move together, so that count is no test of the model."
            )
            order = np.argsort(-(clear["estimate"] / clear["se"]).abs().to_numpy(), kind="stable")
            items += [
                Figure(
                    f"Coefficients for {name}", partial(self.plot, response=name), size=(9.2, 2.8)
                ),
                Table(
                    f"The steadiest coefficients for {name}",
                    clear.iloc[order],
                    p_columns=["p"],
                    max_rows=10,
                ),
            ]
        note = (
            f"The interval lies above 1 for "
            f"{counted(int((self.vip['lower'] > 1).sum()), 'variable')}."
        )
        items.append(Figure("VIP", self.plot_vip, note, (9.2, 2.8)))
        subtitle = f"PLS with {counted(self.model.n_components_, 'component')}."
        return Report(title, subtitle, findings, [Section(title, items)])

    def __repr__(self) -> str:
        return f"Intervals({self.method}: {self._source})"

    @cached_property
    def _responses(self) -> pd.Index[Any]:
        return response_index(getattr(self.model, "response_names_", None), len(self.model.y_std_))

    @cached_property
    def _variables(self) -> VariableAxis:
        names = self._axis if self._names is None else self._names
        return VariableAxis(variable_index(names, self.model.n_features_in_), self._axis)

    def _of_response(self, k: int) -> pd.DataFrame:
        p = self.model.n_features_in_
        return self.coefficients.iloc[k * p : (k + 1) * p].droplevel(0)

    def _draw(self, ax: Axes | None, table: pd.DataFrame, label: str) -> Axes:
        estimate, lower, upper = table[["estimate", "lower", "upper"]].to_numpy().T
        return self._variables.band(style.axes(ax), estimate, lower, upper, label)
