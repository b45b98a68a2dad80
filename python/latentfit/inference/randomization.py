"""Randomisation tests: of a model against chance, and of models against each other."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import _core
from .._arrays import Floats, as_numbers, as_permutations, as_seed, as_share
from .._cases import response_index
from .._labels import listing, response_number
from .._latent import LatentModel
from .._progress import Progress
from .._samples import Samples
from .._settings import Settings
from .._training import Training
from ..folds import (
    Folds,
    Lists,
    group_members,
    number_labels,
    per_row,
)
from ..plots import style
from ..reports import Figure, Report, Reportable, Section, Table, format_p
from ..validation import CrossValidation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEVEL = 0.05


def permutation_test(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = None,
    groups: Any = "auto",
    *,
    permutations: int = 999,
    seed: int = 0,
) -> PermutationTest:
    """Test whether X predicts y better than it predicts the same values in random orders.

    The statistic is the lowest cross-validated error over the component counts up to the model's,
    so the test allows for choosing the count.

    Parameters
    ----------
    model : PLS, OPLS or PCR
    X, y, cv, groups
        As in `calibrate`: by default, rows that share an id or a spectrum are a group.
        Groups are left out whole, and trade their responses whole: with any other group if y is
        constant within each, and otherwise with groups of the same size.
    """
    if not isinstance(model, LatentModel):
        raise TypeError(
            f"model must be a PLS(...), an OPLS(...) or a PCR(...), got {model!r}. For classes, "
            "pass a PLS and pandas.get_dummies(labels)."
        )
    samples = Samples.gather(X, y, None, None, groups, cv)
    data, folds = samples.data, samples.folds()
    members = group_members(samples.groups if samples.are_grouped else None)
    count = as_permutations(permutations, minimum=1)
    try:
        lowest = lowest_press(
            data.x, data.y, model._settings(), folds, members, count, as_seed(seed)
        )
    except ValueError as error:
        raise samples.explained(error) from None
    rows = len(folds.predicted[0]) - folds.predicted[1][0]
    return PermutationTest(lowest, rows, data.y_names, samples.scheme(len(folds.predicted[1]) - 1))


def lowest_press(
    x: Any, y: Any, settings: Settings, folds: Folds, members: Lists, permutations: int, seed: int
) -> Floats:
    """Return (1 + permutations, n_responses); the first row is for the data as it is."""
    press = _core.permuted_press(x, y, settings, *folds, members, permutations, seed, Progress)
    return np.asarray(press.reshape(len(press), -1, y[0].size).min(axis=1))


def shares_as_good(lowest: Floats) -> Floats:
    """Return the p values, and the smallest that they could have been."""
    # An order that ties with the real one but for rounding counts against it.
    ties = np.abs(lowest - lowest[0]) <= 1e-9 * lowest[0]
    return np.asarray(np.mean([ties | (lowest < lowest[0]), ties], axis=1))


class PermutationTest(Reportable):
    """The result of `permutation_test`.

    Attributes
    ----------
    p, rmsecv : ndarray of shape (n_responses,)
    permuted : ndarray of shape (permutations, n_responses)
        The RMSECV of each random order.
    """

    def __init__(self, lowest: Floats, rows: int, names: Any, scheme: str) -> None:
        self.p, self._smallest = shares_as_good(lowest)
        self.rmsecv, self.permuted = np.sqrt(lowest[0] / rows), np.sqrt(lowest[1:] / rows)
        self._names, self._scheme = names, scheme

    @cached_property
    def table(self) -> pd.DataFrame:
        """By response: rmsecv, the median and lowest by chance, p, and the smallest possible p."""
        columns = {
            "rmsecv": self.rmsecv,
            "chance_median": np.median(self.permuted, axis=0),
            "chance_lowest": self.permuted.min(axis=0),
            "p": self.p,
            "smallest_p": self._smallest,
        }
        return pd.DataFrame(columns, response_index(self._names, len(self.p)))

    def plot(self, ax: Axes | None = None, response: Any = None) -> Axes:
        """Draw the errors that chance gives, and the real one."""
        ax, k = style.axes(ax), response_number(self.table.index.tolist(), response)
        values = np.append(self.permuted[:, k], self.rmsecv[k])
        ends = 0.98 * values.min(), 1.02 * values.max() or 1.0
        ax.hist(self.permuted[:, k], 60, range=ends, color=style.SKY, label="Random orders")
        ax.axvline(self.rmsecv[k], color=style.VERMILION, label="The data")
        ax.set(xlabel=f"RMSECV of {style.literal(self.table.index[k])}", ylabel="Permutations")
        style.legend(ax)
        return ax

    def report(self) -> Report:
        shown, findings = self.table.head(6), []
        for name, row in shown.iterrows():
            verdict = f"X predicts {name} better than chance"
            if row["smallest_p"] > _LEVEL:
                verdict = f"There are too few groups or permutations to test {name}"
            elif row["p"] > _LEVEL:
                verdict = f"There is no evidence that X predicts {name}"
            findings.append(f"{verdict} (permutation p {format_p(row['p'], relation=True)}).")
        note = f"{len(self.permuted)} permutations, each validated by {self._scheme}."
        items: list[Table | Figure] = [
            Table("Against chance", self.table, note, p_columns=["p", "smallest_p"])
        ]
        items += [
            Figure(f"{name} by chance", partial(self.plot, response=name)) for name in shown.index
        ]
        return Report("Permutation test", note, findings, [Section("Permutation test", items)])

    def __repr__(self) -> str:
        return f"PermutationTest(p = {listing(self.p.round(6).tolist())})"


def van_der_voet(
    predictions: Any,
    y: Any,
    groups: Any = None,
    *,
    alpha: float = 0.1,
    permutations: int = 9999,
    seed: int = 0,
) -> ModelComparison:
    """Test whether each model predicts worse than the best one, on the same rows.

    The signs of the differences between squared errors are drawn at random; the test is
    two-sided. Several responses count equally, each relative to its variance.

    Parameters
    ----------
    predictions : CrossValidation, or mapping from a name to an array shaped as y
        The first compares its component counts. List simpler models first.
    groups : array-like of shape (n_samples,), optional
        Rows with the same label change sign together.
    alpha : float, default 0.1
        The level at which `choice` is made.
    """
    data = Training.without_features(y, y)
    observed = data.y.reshape(len(data.y), -1).astype(np.float64)
    if isinstance(predictions, CrossValidation):
        if predictions.predictions.shape[1] == 0:
            raise ValueError("a cross-validation from chunks keeps no predictions to compare")
        index: pd.Index[Any] = pd.RangeIndex(1, len(predictions.press) + 1, name="components")
        stacked = list(np.asarray(predictions.predictions))
    elif isinstance(predictions, Mapping) and len(predictions) > 1:
        index = pd.Index(list(predictions), name="model", tupleize_cols=False)
        stacked = [as_numbers(data.matched(v, str(k)), str(k)) for k, v in predictions.items()]
    else:
        raise TypeError("predictions must be a CrossValidation, or a mapping of at least 2 models")
    for name, values in zip(index, stacked, strict=True):
        if values.shape not in (
            observed.shape,
            data.y.shape,
            (observed.size,)[: 1 // observed.shape[1]],
        ):
            raise ValueError(
                f"the predictions of {name!r} have shape {values.shape}, but y has {data.y.shape}"
            )
    squares = (np.array([values.reshape(observed.shape) for values in stacked]) - observed) ** 2
    rows = ~np.isnan(squares).any(axis=(0, 2))
    if rows.sum() < 2 or np.isinf(squares).any():
        raise ValueError("the models need at least 2 rows with a finite error in all of them")
    spread = observed[rows].var(axis=0) if observed.shape[1] > 1 else np.ones(1)
    losses = (squares[:, rows] / np.where(spread > 0, spread, np.inf)).mean(axis=2)
    errors = losses.mean(axis=1)
    differences = losses - losses[errors.argmin()]
    if groups is not None:
        units = number_labels(per_row(groups, data, "groups")[rows], "groups")
        differences = np.array([np.bincount(units, row) for row in differences])
    p = _core.sign_flip_p(differences, as_permutations(permutations, minimum=1), as_seed(seed))[0]
    return ModelComparison(
        pd.DataFrame({"rmse": np.sqrt(errors), "p": p}, index), as_share(alpha, "alpha")
    )


class ModelComparison(Reportable):
    """The result of `van_der_voet`.

    Attributes
    ----------
    table : DataFrame
        By model: rmse (for several responses, over their sd), and p against the best.
    best, choice
        The model with the lowest error, and the first that is not significantly worse.
    """

    def __init__(self, table: pd.DataFrame, alpha: float) -> None:
        self.table, self.alpha = table, alpha
        names = table.index.tolist()
        self.best = names[int(table["rmse"].to_numpy().argmin())]
        self.choice = names[int((table["p"].to_numpy() > alpha).argmax())]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the errors, marking the models that are worse than the best."""
        ax, errors = style.axes(ax), self.table["rmse"].to_numpy()
        worse, positions = self.table["p"].to_numpy() <= self.alpha, np.arange(len(errors))
        ax.bar(positions[~worse], errors[~worse], color=style.BLUE, label="As good as the best")
        ax.bar(positions[worse], errors[worse], color=style.GREY, label="Worse")
        ticks = positions[:: 1 + len(positions) // 25]
        ax.set_xticks(ticks, [style.literal(self.table.index[i], 16) for i in ticks])
        ax.set(xlabel=str(self.table.index.name).title(), ylabel="RMSE")
        style.legend(ax)
        return ax

    def report(self) -> Report:
        title, unit = "Van der Voet's test", " components" * (self.table.index.name == "components")
        finding = (
            f"The error is lowest with {self.best}{unit}. The first that van der Voet's test finds "
            f"no worse, at the level {self.alpha:g}, is {self.choice}."
        )
        items: list[Table | Figure] = [
            Figure("Errors", self.plot, size=(9.2, 2.8)),
            Table("Against the best", self.table, p_columns=["p"]),
        ]
        return Report(title, f"{len(self.table)} models.", [finding], [Section(title, items)])

    def __repr__(self) -> str:
        return f"ModelComparison(best={self.best!r}, choice={self.choice!r})"
