"""`search`: the best of many recipes, with an error that allows for having searched."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import _core
from .._arrays import as_count
from .._labels import response_number
from .._samples import Samples
from .._settings import Settings
from ..plots import style
from ..preprocessing import (
    MSC,
    SNV,
    Detrend,
    Kind,
    Ranges,
    SavitzkyGolay,
    Spec,
    Step,
    as_steps,
    specs_of,
)
from ..reports import Figure, Report, Reportable, Section, Table, counted
from ..selection import Selection
from .building import Choices, build
from .nesting import NestedValidation, recipe_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CANDIDATES = 100_000


def search(
    X: Any,
    y: Any,
    recipes: Any = None,
    intervals: Any = None,
    axis: Any = None,
    *,
    ids: Any = None,
    groups: Any = "auto",
    cv: Any = None,
    exclude: Any = None,
    **options: Any,
) -> Search:
    """Try each recipe on each interval with every component count, and calibrate the best.

    Each candidate takes the count that `rule` chooses, and the lowest RMSECV wins. An outer
    cross-validation repeats that whole choice without each fold, to find the error to expect.

    Parameters
    ----------
    recipes : list of lists of steps, optional
        By default no correction, SNV, MSC, or SNV and detrend, each followed by no filter or by
        Savitzky-Golay smoothing, first or second derivatives, in two or three widths.
    intervals : int or list, optional
        Ranges of the axis, each as `Ranges` takes them or None for all of it. They are cut after
        the recipe, and before any selection. A number divides the axis into so many, and tries the
        whole and each part.
    cv : optional
        As in `cross_validate`, for 3 to 100 folds. The default is 10 interleaved ones.
    X, y, axis, ids, groups, exclude, **options
        As in `calibrate`: rule, max_components, scale, level, alpha, limits, units and metadata.
    """
    if "n_components" in options or "preprocess" in options:
        raise TypeError(
            "search chooses the components and the steps; give max_components and recipes"
        )
    samples, choices = Samples.gather(X, y, axis, ids, groups, cv, exclude), Choices(**options)
    if recipes is None:
        recipes = _default_recipes(samples)
    elif not isinstance(recipes, Sequence) or len(recipes) == 0:
        raise TypeError("recipes must be a list of recipes, each of them a step or a list of steps")
    cuts = _intervals(intervals, samples)
    if len(recipes) * len(cuts) > _MOST_CANDIDATES:
        raise ValueError(
            f"a search may have {_MOST_CANDIDATES} candidates, not {len(recipes) * len(cuts)}"
        )
    return Search(samples, [(as_steps(recipe), cut) for recipe in recipes for cut in cuts], choices)


def _default_recipes(samples: Samples) -> list[list[Step]]:
    x = samples.data.x
    if x.shape[1] < 8:
        return [[]]
    windows = sorted({max(5, x.shape[1] // part) | 1 for part in (70, 30, 15)})
    filters = [SavitzkyGolay(window, deriv=deriv) for deriv in (0, 1, 2) for window in windows]
    # A window has to fit between the gaps of the axis.
    filters = [step for step in filters if _suits([step._spec()], samples)]
    corrections: list[list[Step]] = [[], [SNV()], [MSC()], [SNV(), Detrend()]]
    return [first + then for first in corrections for then in [[], *([step] for step in filters)]]


def _suits(specs: list[Spec], samples: Samples) -> bool:
    try:
        _core.Recipe(samples.axis, samples.data.x.shape[1], specs)
    except ValueError:
        return False
    return True


def _intervals(intervals: Any, samples: Samples) -> list[Any]:
    if intervals is None:
        return [None]
    if samples.axis is None:
        raise ValueError("intervals are in axis units, so the spectra need an axis")
    if isinstance(intervals, (list, tuple)):
        if len(intervals) == 0 or any(cut is not None and np.ndim(cut) == 0 for cut in intervals):
            raise ValueError(
                f"intervals must be a number, or a list of (low, high); got {intervals!r}"
            )
        return list(intervals)
    parts = np.array_split(
        samples.axis, min(as_count(intervals, "intervals", 2), len(samples.axis))
    )
    return [None, *((float(part.min()), float(part.max())) for part in parts)]


def _with_cut(steps: list[Step], cut: Any) -> list[Step]:
    place = len(steps) - sum(isinstance(step, Selection) for step in steps)
    return steps if cut is None else [*steps[:place], Ranges(cut), *steps[place:]]


class Search(Reportable):
    """The result of `search`.

    Attributes
    ----------
    calibration : Calibration
        The winner, ready to save. Its RMSECV and intervals rest on the outer validation.
    steps : list
        The winner's, with its interval.
    ranking : DataFrame
        By candidate, best first: recipe, interval, components, and each response's RMSECV. These
        flatter the best; `rmsecv` does not.
    rmsecv, q2 : ndarray of shape (n_responses,)
        From the outer cross-validation, which is `outer`.
    """

    def __init__(
        self, samples: Samples, given: list[tuple[list[Step], Any]], choices: Choices
    ) -> None:
        # A wide filter drops the ends of the axis, and with them perhaps a whole interval.
        given = [pair for pair in given if not _is_cut_away(*pair, samples)] or given
        candidates, engine = [_with_cut(*pair) for pair in given], choices.for_engine()
        settings = Settings(engine["max_components"], engine["scaling"])
        self.outer = outer = NestedValidation(samples, candidates, settings, choices.rule)
        self.rmsecv, self.q2 = outer.rmsecv, outer.q2
        order = np.argsort(outer._scores, kind="stable")
        errors = outer._curves[np.arange(len(given)), outer._counts - 1]
        columns = {
            "recipe": [recipe_name(steps) for steps, _ in given],
            "interval": ["all" if cut is None else _describe(cut) for _, cut in given],
            "components": outer._counts,
        }
        names = ["rmsecv"] if errors.shape[1] == 1 else [f"rmsecv_{name}" for name in outer._names]
        self.ranking = (
            pd.DataFrame(columns | dict(zip(names, errors.T, strict=True)))
            .iloc[order]
            .rename_axis("candidate")
        )
        self.steps = candidates[order[0]]
        choices = replace(choices, max_components=outer._curves.shape[1])
        self.calibration = build(samples, self.steps, choices, outer.rmsecv).calibration(
            candidates=len(given)
        )

    def plot(self, ax: Axes | None = None, response: Any = 0) -> Axes:
        """Draw the errors of the best 50 candidates by component, with the outer error."""
        ax, k = style.axes(ax), response_number(self.outer._names.tolist(), response)
        curves = self.outer._curves[self.ranking.index[:50], :, k]
        ax.plot(
            np.arange(1, curves.shape[1] + 1), curves.T, color=style.GREY, linewidth=0.5, alpha=0.5
        )
        style.by_count(ax, curves[0], 0, "The winner")
        ax.axhline(self.rmsecv[k], color=style.VERMILION, linestyle="--", label="Error to expect")
        ax.set(ylabel=f"RMSECV of {style.literal(self.outer._names[k])}", ylim=(0, None))
        style.legend(ax)
        return ax

    def report(self) -> Report:
        outer, model = self.outer.report(), self.calibration.report()
        best = (
            f"Of {counted(len(self.ranking), 'candidate')}, the best is {recipe_name(self.steps)}."
        )
        items: list[Table | Figure] = [
            Figure("Candidates", self.plot, size=(9.2, 3.0)),
            Table("Ranking", self.ranking, max_rows=12),
        ]
        own = Report(f"Search: {model.title}", model.subtitle, [best], [Section("Search", items)])
        return own.including(outer, model)

    def __repr__(self) -> str:
        return f"Search({len(self.ranking)} candidates; best: {recipe_name(self.steps)})"


def _is_cut_away(steps: list[Step], cut: Any, samples: Samples) -> bool:
    if cut is None:
        return False
    fixed = [
        spec for spec in specs_of(steps) if spec[0] != Kind.SCATTER and spec[0] < Kind.SELECT_VIP
    ]
    alone = [Ranges(cut)._spec()]
    return _suits(alone, samples) and _suits(fixed, samples) and not _suits(fixed + alone, samples)


def _describe(cut: Any) -> str:
    return ", ".join(f"{low:g} to {high:g}" for low, high in np.reshape(cut, (-1, 2)))
