"""Cross-validation beyond one pass: nested, which judges a choice, and repeated."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import _core
from .._arrays import Floats, Indices, as_count, as_permutations, as_seed
from .._cases import response_index
from .._labels import response_number
from .._latent import LatentModel
from .._progress import Progress
from .._samples import Samples
from .._settings import Settings
from ..folds import fold_labels
from ..plots import style
from ..preprocessing import Step, as_steps, describe_spec, specs_of
from ..reports import Figure, Report, Reportable, Section, Table, counted, format_number
from ..validation import Rule
from .building import Choices

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DEFAULT_COMPONENTS = 10
_MOST_RESPONSES = 7  # that get findings and lines


def nested_cross_validate(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = None,
    groups: Any = "auto",
    *,
    rule: Rule = "one-se",
    preprocess: Any = None,
    axis: Any = None,
    ids: Any = None,
    exclude: Any = None,
) -> NestedValidation:
    """Find the error of a model whose component count is chosen by cross-validation.

    Each fold is predicted with the count that `rule` chooses on the other folds alone.

    Parameters
    ----------
    model : PLS or PCR
        Its `n_components` is the most to try.
    cv : optional
        As in `cross_validate`, for 3 to 100 folds. The default is 10 interleaved ones.
    X, y, groups, preprocess, axis, ids, exclude
        As in `calibrate`.
    """
    samples = Samples.gather(X, y, axis, ids, groups, cv, exclude)
    return NestedValidation(samples, [as_steps(preprocess)], _settings_of(model), rule)


def repeated_cross_validate(
    model: Any,
    X: Any,
    y: Any,
    folds: int = 10,
    repeats: int = 20,
    groups: Any = "auto",
    *,
    seed: int = 0,
    preprocess: Any = None,
    axis: Any = None,
    ids: Any = None,
    exclude: Any = None,
) -> RepeatedValidation:
    """Cross-validate `repeats` times, dealing the samples into `folds` at random each time.

    The other arguments are as in `nested_cross_validate`.
    """
    samples = Samples.gather(X, y, axis, ids, groups, None, exclude)
    data, folds, seed = samples.data, as_count(folds, "folds", 2), as_seed(seed)
    try:
        press = _core.repeated_press(
            data.x,
            data.y,
            samples.axis,
            specs_of(preprocess),
            samples.groups,
            min(folds, 2**31),
            as_permutations(repeats, "repeats", 2),
            seed,
            _settings_of(model),
            Progress,
        )
    except ValueError as error:
        raise samples.explained(error) from None
    names = response_index(data.y_names, data.y[0].size)
    rmsecv = np.sqrt(press / len(data.x)).reshape(len(press), -1, len(names))
    return RepeatedValidation(rmsecv, names, samples.groups, folds, seed)


def _settings_of(model: Any) -> Settings:
    if not isinstance(model, LatentModel) or model._settings().share:
        raise TypeError(f"model must be a PLS(...) or a PCR(...) with a count, got {model!r}")
    return model._settings()


def recipe_name(steps: list[Step]) -> str:
    return ", ".join(map(describe_spec, specs_of(steps))) or "none"


class NestedValidation(Reportable):
    """The result of `nested_cross_validate`, and the outer validation of a `search`.

    Attributes
    ----------
    predictions : ndarray of shape (n_samples, n_responses)
    rmsecv, q2 : ndarray of shape (n_responses,)
    choices : DataFrame
        By outer fold: the candidate and the components that the other folds chose.
    """

    def __init__(
        self, samples: Samples, candidates: list[list[Step]], settings: Settings, rule: Rule
    ) -> None:
        data = samples.data
        labels = fold_labels(samples.folds(), len(data.x), "a nested cross-validation")
        settings = settings._replace(components=settings.components or _DEFAULT_COMPONENTS)
        try:
            counts, scores, press, predictions, _ = _core.search(
                data.x,
                data.y,
                samples.axis,
                list(map(specs_of, candidates)),
                samples.groups,
                labels,
                settings,
                Choices(rule=rule).for_engine()["rule"],
                Progress,
            )
        except ValueError as error:
            text = re.sub(
                r"\[candidate (\d+)\]$",
                lambda at: f"(with {recipe_name(candidates[int(at[1])])})",
                str(error),
            )
            raise samples.explained(ValueError(text)) from None
        self._names = response_index(data.y_names, data.y[0].size)
        self._observed = np.array(data.y, dtype=np.float64).reshape(len(data.y), -1)
        self._counts, self._scores = counts[:, -1].astype(int), scores[:, -1]
        self._curves = np.sqrt(press / len(data.y)).reshape(len(press), -1, len(self._names))
        winners = scores[:, :-1].argmin(axis=0)
        chosen = {
            "candidate": winners,
            "components": counts[winners, np.arange(len(winners))].astype(int),
        }
        self.choices = pd.DataFrame(chosen).rename_axis("fold")
        self.predictions = np.ascontiguousarray(predictions)
        errors = _core.pooled_errors(self.predictions.reshape(1, -1), data.y, None)
        self.rmsecv = np.sqrt(errors.squares[0] / len(data.y))
        self.q2 = 1 - errors.squares[0] / np.where(
            errors.total_squares[0] > 0, errors.total_squares[0], np.nan
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """By response: the rmsecv and q2 of the outer validation, and the winner's inner_rmsecv."""
        best = self._scores.argmin()
        inner = self._curves[best, self._counts[best] - 1]
        return pd.DataFrame(
            {"rmsecv": self.rmsecv, "q2": self.q2, "inner_rmsecv": inner}, self._names
        )

    def plot(self, ax: Axes | None = None, response: Any = 0) -> Axes:
        """Draw the observed values against their outer predictions."""
        ax, k = style.axes(ax), response_number(self._names.tolist(), response)
        name, start = style.literal(self._names[k]), self._observed[0, k]
        style.points(ax, self.predictions[:, k], self._observed[:, k])
        ax.axline((start, start), slope=1, color=style.GREY, linewidth=0.8, zorder=1)
        ax.set(xlabel=f"Predicted {name}", ylabel=f"Reference {name}")
        return ax

    def report(self) -> Report:
        shown, title = self.table.head(_MOST_RESPONSES), "Outer cross-validation"
        findings = [
            f"Allowing for the choices made, expect an error of "
            f"{format_number(row['rmsecv'], 3)} for {name} "
            f"(Q² {row['q2']:.3f}); the winner's own RMSECV is "
            f"{format_number(row['inner_rmsecv'], 3)}."
            for name, row in shown.iterrows()
        ]
        items: list[Table | Figure] = [
            Figure(f"Outer predictions of {name}", partial(self.plot, response=name))
            for name in shown.index
        ]
        choices = self.choices if len(self._scores) > 1 else self.choices[["components"]]
        items += [Table("Errors", self.table), Table("What each fold chose", choices)]
        return Report(
            title, f"{counted(len(self.choices), 'fold')}.", findings, [Section(title, items)]
        )

    def __repr__(self) -> str:
        return self.table.to_string()


@dataclass(frozen=True, eq=False, repr=False)
class RepeatedValidation(Reportable):
    """The result of `repeated_cross_validate`.

    Attributes
    ----------
    rmsecv : ndarray of shape (repeats, n_components, n_responses)
    """

    rmsecv: Floats
    _names: pd.Index[Any]
    _groups: Indices
    _folds: int
    _seed: int

    def folds(self, repeat: int) -> Indices:
        """Return each row's fold in that repeat."""
        return _core.deal(self._groups, self._folds, self._seed, as_count(repeat, "repeat", 0))

    @property
    def table(self) -> pd.DataFrame:
        """By response and component: the pooled rmsecv, and its sd, lowest and highest over
        repeats.
        """
        each = self.rmsecv
        columns = {
            "rmsecv": self._pooled,
            "sd": each.std(axis=0, ddof=1),
            "lowest": each.min(axis=0),
            "highest": each.max(axis=0),
        }
        index = pd.MultiIndex.from_product(
            [self._names, pd.RangeIndex(1, each.shape[1] + 1, name="component")]
        )
        return pd.DataFrame({name: values.T.ravel() for name, values in columns.items()}, index)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the pooled errors, within their range over the repeats."""
        ax, counts = style.axes(ax), np.arange(1, self.rmsecv.shape[1] + 1)
        for k, name in enumerate(self._names[:_MOST_RESPONSES]):
            each, colour = self.rmsecv[:, :, k], style.series_style(k)["color"]
            ax.fill_between(
                counts, each.min(axis=0), each.max(axis=0), color=colour, alpha=0.2, linewidth=0
            )
            style.by_count(ax, self._pooled[:, k], k, name)
        ax.set(ylabel="RMSECV", ylim=(0, None))
        style.legend(ax)
        return ax

    def report(self) -> Report:
        title, findings = "Repeated cross-validation", []
        for k, name in enumerate(self._names[:_MOST_RESPONSES]):
            a = int(self._pooled[:, k].argmin())
            low, pooled, high = (
                format_number(v, 3)
                for v in (
                    self.rmsecv[:, a, k].min(),
                    self._pooled[a, k],
                    self.rmsecv[:, a, k].max(),
                )
            )
            findings.append(
                f"Over repeats, the error for {name} is lowest with "
                f"{counted(a + 1, 'component')}: {pooled}, from {low} to {high}."
            )
        note = f"{len(self.rmsecv)} repeats of {self._folds} random folds, seed {self._seed}."
        items: list[Table | Figure] = [
            Figure("Errors", self.plot, note, (9.2, 2.8)),
            Table("By component", self.table),
        ]
        return Report(title, note, findings, [Section(title, items)])

    def __repr__(self) -> str:
        return self.table.to_string()

    @property
    def _pooled(self) -> Floats:
        return np.asarray(np.sqrt((self.rmsecv**2).mean(axis=0)))
