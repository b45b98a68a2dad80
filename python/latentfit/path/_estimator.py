"""What PLS-PM, RGCCA and GSCA have in common: everything but their options."""

from __future__ import annotations

import copy
import inspect
import numbers
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import pandas as pd

from .._arrays import as_count
from .._estimator import FitWarning
from .._files import PathLike
from .._labels import listing
from .._progress import Progress
from ..reports import Report, Reportable, save_tables
from . import _constraints, _data, _report, _tables
from ._dot import to_dot
from ._engine import engine
from ._measures import Measures
from ._notes import notes
from ._options import as_choice
from ._scoring import Scoring
from ._source import Source
from ._stages import Stage, stages_of
from ._task import Task, collinear_indicators, describe
from .bootstrap import Bootstrap
from .groups import Groups
from .model import Model
from .moderation import simple_slopes
from .plots import Plots
from .prediction import Prediction
from .rebus import Classes

MOST_INDICATORS = 3000
MOST_ITERATIONS = 10**7

_Self = TypeVar("_Self", bound="PathEstimator")


class PathEstimator(Scoring, Reportable):
    """Fitting, scoring, resampling and reporting.

    Attributes
    ----------
    n_samples_ : int
        The rows used.
    missing_ : MissingValues
        The treatment, and the counts of missing cells and incomplete rows.
    n_iter_ : int
    converged_ : bool
    bootstrap_ : Bootstrap or None
        The latest bootstrap, which the summary and the diagram then show.
    prediction_ : Prediction or None
        The latest cross-validation, likewise.
    groups_ : Groups or None
        The latest result of `by_group` or `rebus`, likewise.
    model_ : Model
        The model of the last stage: a block for each interaction and higher-order construct.
    admissible_ : bool
        False if consistent PLS gave a solution that no population could have.
    notes_ : list of str
        What the fit warned of.
    """

    title: ClassVar[str]
    _collinear_remedy: ClassVar[str]

    model: Model | str
    missing: str | None
    missing_code: float | Sequence[float] | None
    tol: float
    max_iter: int
    bootstrap_: Bootstrap | None
    prediction_: Prediction | None
    groups_: Groups | None
    _earlier: Any  # the estimator of the stage before, or None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self: _Self, **params: Any) -> _Self:
        """Change the constructor's arguments. They take effect at the next fit."""
        for name, value in params.items():
            setattr(self, as_choice(name, "a parameter", self.get_params()), value)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        shown = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if name != "model" and repr(value) != repr(defaults[name].default)
        ]
        return f"{type(self).__name__}({', '.join([repr(self.model), *shown])})"

    def fit(self: _Self, data: Any) -> _Self:
        """Estimate the model.

        `data` is a DataFrame with the model's columns, a mapping or list with an array for each
        block, or a `Covariance`.
        """
        for name in [name for name in vars(self) if name.strip("_") != name]:
            delattr(self, name)
        model = Model(self.model) if isinstance(self.model, str) else self.model
        if not isinstance(model, Model):
            raise ValueError(f"model must be a Model or model text, got {type(model).__name__}")
        source = Source(model, data, self.missing, self.missing_code)
        *first_stages, last = stages_of(model, source.rows.columns)
        earlier = None
        for stage in first_stages:
            earlier = type(self)(**self.get_params())._plan(model, source, stage, earlier)
        self._plan(model, source, last, earlier)
        found = engine.fit(self._task, Progress)
        if "values" not in found:
            raise ValueError(self._explain(found))
        self._adopt(found)
        for note in self.notes_:
            warnings.warn(note, FitWarning, stacklevel=2)
        return self

    @property
    def first_stage_(self: _Self) -> _Self | None:
        """The fit that made the lower-order scores, or else the one without the interactions."""
        first: _Self | None = self._earlier
        while first is not None and first._earlier is not None:
            first = first._earlier
        return first

    @property
    def criterion_(self) -> float | None:
        """The value of what the iteration optimises, or None if it optimises nothing known."""
        return float(self._found["courses"][0][0][-1]) if self._objective() else None

    def bootstrap(
        self,
        n_resamples: int = 5000,
        seed: int | None = 0,
        *,
        level: float = 0.95,
        measures: Sequence[str] | None = None,
        indices: Any = None,
        inadmissible: str = "drop",
    ) -> Bootstrap:
        """Refit on resampled rows, for the standard error and intervals of every measure.

        Parameters
        ----------
        seed : int or None
            The same seed gives the same result on any number of threads. None draws one.
        level : float
            The coverage of the intervals.
        measures : list of str, optional
            Keep only these, to save memory. `measures_` lists them.
        indices : array of shape (resamples, rows), optional
            Your own resamples, as positions among the fitted rows.
        inadmissible : {"drop", "keep"}
            What to do with inadmissible resamples of consistent PLS. They are counted either way.
        """
        self._require_whole("the bootstrap")
        self.bootstrap_ = Bootstrap(self, n_resamples, seed, level, measures, indices, inadmissible)
        self.bootstrap_._warn()
        return self.bootstrap_

    def cross_validate(
        self, cv: Any = None, seed: int = 0, *, groups: Any = None, antecedents: str = "direct"
    ) -> Prediction:
        """Predict each row's endogenous indicators from a model that was fitted without it.

        `cv` is a number of random folds, "loo", a fold label for each row, or a splitter. The
        default is 10 folds, if there are rows for them. Rows with the same label in `groups` leave
        together, and so by default do identical rows. `antecedents` is as for `predict`.
        """
        self._require_rows("cross-validation", converged=True)
        self.prediction_ = Prediction(self, cv, seed, antecedents, groups)
        return self.prediction_

    def by_group(self, labels: Any, *, equal: Any = ()) -> Groups:
        """Fit the model in each group of rows, for tests of their differences.

        `labels` has each row's group, such as ``survey["country"]``. `equal` lists the paths that
        are the same in every group, as (from, to) pairs, or is "paths" for all of them.
        """
        self._require_whole("a fit by group")
        self.groups_ = Groups(self, labels, equal)
        return self.groups_

    def rebus(self, n_classes: int = 2, *, stop: float = 0.005, max_iter: int = 100) -> Classes:
        """Find classes of rows that follow the model with different coefficients, by REBUS.

        It stops when a smaller share of the rows than `stop` changes class.
        """
        self._require_whole("REBUS")
        self.groups_ = classes = Classes(self, n_classes, stop, max_iter)
        return classes

    def simple_slopes(self, at: Sequence[float] | None = None) -> pd.DataFrame:
        """Return the slope of A in each interaction A:B, with B `at` these standard deviations.

        The default is -1, 0 and 1, or each `level` if B is one indicator that is categorical or has
        two values. After a bootstrap, the table has standard errors and percentile intervals.
        """
        return simple_slopes(self, at)

    def report(self) -> Report:
        """Return the findings, tables and figures that every kind of output shows."""
        return _report.report(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return every table by name, with those of the latest bootstrap and cross-validation."""
        return _tables.tables(self)

    def save_results(self, path: PathLike) -> list[Path]:
        """Write `tables` as one .xlsx workbook, or as CSV files, and return the files written."""
        return save_tables(path, self.tables())

    def _repr_html_(self) -> Any:
        return super()._repr_html_() if "_found" in vars(self) else None

    def to_dot(self, path: PathLike | None = None, *, indicators: bool = True) -> str:
        """Return the diagram in Graphviz's DOT language, and write it if `path` is given."""
        return to_dot(self, path, indicators)

    @property
    def plot(self) -> Plots:
        """The figures: ``plot.diagram()`` and others."""
        return Plots(self)

    def _configure(self, task: Task, model: Model, data: _data.Indicators) -> None:
        """Check the estimator's own options, and put them in the task."""
        raise NotImplementedError

    def _settings(self) -> dict[str, str]:
        """Return the estimator's own options, for the report."""
        raise NotImplementedError

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables that only this estimator has."""
        return {}

    def _plan(self: _Self, spec: Model, source: Source, stage: Stage, earlier: Any) -> _Self:
        """Make the task of one stage. Its rows are the source's until the engine has made them."""
        self._spec, self._source, self._stage, self._earlier = spec, source, stage, earlier
        self._members = None
        data = replace(source.rows, columns=stage.names, earlier=earlier and earlier._data)
        self._columns = {
            name: source.columns.get(name, names) for name, names in stage.names.items()
        }
        task = self._new_task(stage.model, data, source.pairwise)
        task.constraints = _constraints.for_engine(stage.model)
        if earlier is None:
            task.categories = source.categories.for_engine(data)
        else:
            task.earlier, task.columns = earlier._task, stage.columns
        self._data, self._task = data, task
        self._configure(task, stage.model, data)
        if not task.standardize and (task.earlier or task.categories):
            raise ValueError(
                "standardize=False has no meaning with categorical indicators, higher-order "
                "constructs or interactions: their values have no units of their own"
            )
        return self

    def _adopt(self, found: dict[str, Any], members: Any = None) -> None:
        """Take the engine's result, which is for the rows that `members` marks, or for all."""
        if self._earlier is not None:
            self._earlier = copy.copy(self._earlier)
            self._earlier._adopt(found["earlier"], members)
        given = self._source.rows
        data = replace(self._data, values=found.pop("rows", given.values), labels=given.labels)
        if members is not None:
            data.values, data.labels = data.values[members], data.row_index()[members]
            data.used = None
        self._data, self._found, self._members = data, found, members
        self._measures = Measures(
            self._task, data, found["starts"], self._source.categories.keys, self._stage.repeats
        )
        self.model_, self.missing_ = self._stage.model, self._source.missing
        self.n_samples_ = data.n or len(data.values)
        self.n_iter_ = sum(len(changes) for _, changes in found["courses"])
        self.converged_ = found["outcome"][0] == "ok"
        self.admissible_ = found["inadmissible"][0] == "ok"
        self.bootstrap_ = self.prediction_ = self.groups_ = None
        self.notes_ = notes(self)

    def _new_task(self, model: Model, data: _data.Indicators, pairwise: bool) -> Task:
        if not (isinstance(self.tol, numbers.Real) and 0 <= self.tol < 1):
            raise ValueError(f"tol must be a number from 0 up to 1, got {self.tol!r}")
        if as_count(self.max_iter, "max_iter") > MOST_ITERATIONS:
            raise ValueError(f"max_iter may be at most {MOST_ITERATIONS}, got {self.max_iter}")
        number = {name: q for q, name in enumerate(model.blocks)}
        sizes = [len(names) for names in data.columns.values()]
        paths = [(number[source], number[target]) for source, target in model.paths]
        return Task(
            data.values, data.n, pairwise, sizes, paths, float(self.tol), int(self.max_iter)
        )

    def _require_paths(self, task: Task) -> None:
        if not task.paths:
            raise ValueError(f"{self.title} needs paths between the constructs; RGCCA does not")

    def _require_narrow(self, task: Task) -> None:
        if sum(task.sizes) > MOST_INDICATORS:
            raise ValueError(
                f"this model has {sum(task.sizes)} indicators, and a correlation matrix is formed "
                f"for at most {MOST_INDICATORS}. RGCCA takes blocks of any width, if it is given "
                "rows, fewer than the widest block has columns, and no pairwise treatment."
            )

    def _require_whole(self, what: str) -> None:
        self._require_rows(what, converged=True)
        if self._members is not None:
            raise ValueError(
                f"{what} is not available for one group alone. The groups have a bootstrap() of "
                "their own, which gives each fit its intervals."
            )

    def _explain(self, found: dict[str, Any]) -> str:
        status, where, depth, _ = found["outcome"]
        message = describe(found["outcome"], self._data)
        if status == "collinear_block":
            stage, data = found, self._data
            for _ in range(depth):
                stage, data = stage["earlier"], data.earlier or data
            names = collinear_indicators(data, stage["correlations"], where)
            return f"{message}: {listing(names, 10)}. {self._collinear_remedy}"
        if status == "exhausted_block":
            return f"{message}; its rank is below n_components"
        if found["inadmissible"][0] != "ok":
            message = describe(found["inadmissible"], self._data)
        if status == "unreliable_block" or found["inadmissible"][0] != "ok":
            return f"consistent PLS has no admissible solution: {message}. Use consistent=False."
        return message
