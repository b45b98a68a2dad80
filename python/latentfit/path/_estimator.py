"""What PLS-PM, RGCCA and GSCA have in common: everything but their options."""

from __future__ import annotations

import inspect
import numbers
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from .._arrays import Floats, as_count
from .._estimator import FitWarning
from .._files import PathLike
from .._labels import listing
from .._progress import Progress
from ..reports import Report, Reportable, save_tables
from . import _data, _report
from ._dot import to_dot
from ._engine import engine
from ._measures import Measures
from ._results import Results
from ._task import Task, as_choice, collinear_indicators, describe
from .bootstrap import Bootstrap
from .model import Model
from .plots import Plots
from .prediction import ANTECEDENTS, Prediction

MOST_INDICATORS = 3000
MOST_ITERATIONS = 10**7

_Self = TypeVar("_Self", bound="PathEstimator")


class PathEstimator(Results, Reportable):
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
        treatment, code = self._missing_options()
        indicators = _data.gather(model.blocks, data, model.constructs)
        missing = (
            _data.MissingValues()
            if indicators.n
            else _data.treat_missing(indicators, code, treatment)
        )
        if not indicators.n and len(indicators.values) < 3:
            raise ValueError(
                f"a path model needs 3 usable rows or more, got {len(indicators.values)}"
            )
        columns, kept = indicators.columns, _data.varying(indicators, code)
        if kept is not None:
            indicators = indicators.select(kept)

        task = self._new_task(model, indicators, treatment == "pairwise" and missing.cells > 0)
        self._configure(task, model, indicators)
        found = engine.fit(task, Progress)
        if "values" not in found:
            raise ValueError(self._explain(found, indicators))
        self._data, self._columns, self._kept, self._code = indicators, columns, kept, code
        self._task, self._found = task, found
        self._measures = Measures(task, indicators, found["starts"])
        self.model_, self.missing_ = model, missing
        self.n_samples_ = indicators.n or len(indicators.values)
        self.n_iter_ = sum(len(changes) for _, changes in found["courses"])
        self.converged_ = found["outcome"][0] == "ok"
        self.bootstrap_: Bootstrap | None = None
        self.prediction_: Prediction | None = None
        self.notes_ = self._notes(data)
        for note in self.notes_:
            warnings.warn(note, FitWarning, stacklevel=2)
        return self

    @property
    def criterion_(self) -> float | None:
        """The value of what the iteration optimises, or None if it optimises nothing known."""
        return float(self._found["courses"][0][0][-1]) if self._objective() else None

    @property
    def scores_(self) -> pd.DataFrame:
        """The scores of the fitted rows."""
        self._require_rows("scores_")
        return self._scores(self._data)

    def transform(self, data: Any) -> pd.DataFrame:
        """Return the scores of new rows, with the fitted means, scales and weights.

        A missing value counts as its column's fitted mean, or gives its construct a NaN score if
        the treatment is listwise.
        """
        return self._scores(self._new_rows(data, self.model_.constructs, "transform"))

    def predict(self, data: Any, antecedents: str = "direct") -> pd.DataFrame:
        """Predict the indicators of the endogenous constructs, in their own units.

        Each construct is predicted from its "direct" predecessors, or from the "earliest", the
        exogenous ones. Only the columns of those are needed.
        """
        direct = as_choice(antecedents, "antecedents", ANTECEDENTS) == "direct"
        effects = self.path_coefficients_ if direct else self.total_effects_
        endogenous = self.model_.endogenous
        terms = [
            (s, to, b)
            for (s, to), b in zip(effects.index, effects, strict=True)
            if direct or s not in endogenous
        ]
        needed = [name for name in self.model_.constructs if any(name == s for s, _, _ in terms)]
        scores = self._scores(self._new_rows(data, needed, "predict"), ddof=0)
        means, deviations = self._found["moments"]
        slopes, parts = self._values("loadings") * deviations, []
        for name in endogenous:
            score = sum(b * scores[s].to_numpy() for s, to, b in terms if to == name)
            own = self._slices()[name]
            parts.append(means[own] + np.outer(score, slopes[own]))
        return pd.DataFrame(np.hstack(parts), scores.index, self.loadings_.loc[endogenous].index)

    def bootstrap(
        self,
        n_resamples: int = 5000,
        seed: int | None = 0,
        *,
        level: float = 0.95,
        measures: Sequence[str] | None = None,
        indices: Any = None,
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
        """
        self._require_rows("the bootstrap", converged=True)
        self.bootstrap_ = Bootstrap(self, n_resamples, seed, level, measures, indices)
        return self.bootstrap_

    def cross_validate(
        self, cv: Any = 10, seed: int = 0, *, antecedents: str = "direct"
    ) -> Prediction:
        """Predict each row's endogenous indicators from a model that was fitted without it.

        `cv` is a number of random folds, "loo", a fold label for each row, or a splitter.
        `antecedents` is as for `predict`.
        """
        self._require_rows("cross-validation", converged=True)
        self.prediction_ = Prediction(self, cv, seed, antecedents)
        return self.prediction_

    def report(self) -> Report:
        """Return the findings, tables and figures that every kind of output shows."""
        return _report.report(self)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return every table by name, with those of the latest bootstrap and cross-validation."""
        return _report.tables(self)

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

    def _missing_options(self) -> tuple[str | None, Any]:
        if isinstance(self.missing, numbers.Real):
            raise ValueError(
                "missing is the treatment, such as 'listwise'; pass "
                f"missing_code={self.missing} too"
            )
        treatment = self.missing and as_choice(self.missing, "missing", _data.TREATMENTS)
        if self.missing_code is not None and np.asarray(self.missing_code).dtype.kind not in "iuf":
            raise ValueError(f"missing_code must be a number or several, got {self.missing_code!r}")
        return treatment or None, self.missing_code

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

    def _require_rows(self, what: str, converged: bool = False) -> None:
        if self._data.n:
            raise ValueError(f"{what} needs rows, but this model was fitted to a matrix")
        if converged and not self.converged_:
            raise ValueError(f"{what} needs a fit that converged. {self.notes_[0]}")

    def _explain(self, found: dict[str, Any], data: _data.Indicators) -> str:
        status, where = found["outcome"]
        message = describe(found["outcome"], data)
        if status == "collinear_block":
            names = collinear_indicators(data, found["correlations"], where)
            return f"{message}: {listing(names, 10)}. {self._collinear_remedy}"
        if status == "exhausted_block":
            return f"{message}; its rank is below n_components"
        return message

    def _notes(self, given: Any) -> list[str]:
        """Return what is doubtful about the fit."""
        task, notes = self._task, []
        if not self.converged_:
            remedy = "Use procedure='wold'" if task.procedure != "wold" else "Raise max_iter"
            change = max(changes[-1] for _, changes in self._found["courses"])
            notes.append(
                f"{self.title} did not converge in {task.max_iter} iterations: a weight still "
                f"changes by {change:.2g}, and the results are those of the last. {remedy}."
            )
        if self._kept is not None:
            names = [name for names in self._columns.values() for name in names]
            constant = [name for name, kept in zip(names, self._kept, strict=True) if not kept]
            verb = "is" if len(constant) == 1 else "are"
            notes.append(f"{listing(constant)} {verb} constant, and left out with a weight of 0.")
        if task.n or task.pairwise:
            smallest = np.linalg.eigvalsh(self._found["correlations"])[0]
            if smallest < -1e-8:
                notes.append(
                    f"The correlations have a negative eigenvalue ({smallest:.2g}), so no complete "
                    "data could have given them, and R2 may exceed 1."
                )
        elif (
            isinstance(given, pd.DataFrame)
            and given.index.equals(given.columns)
            and given.equals(given.T)
        ):
            notes.append(
                "The data is symmetric, but was read as rows. If it is a covariance or correlation "
                "matrix, pass Covariance(matrix, n)."
            )
        return notes

    def _slices(self) -> dict[str, slice]:
        ends = np.cumsum(self._task.sizes).tolist()
        return dict(zip(self._columns, map(slice, [0, *ends], ends), strict=False))

    def _new_rows(self, data: Any, blocks: Sequence[str], what: str) -> _data.Indicators:
        self._require_rows(what)
        if isinstance(data, pd.Series) or (
            isinstance(data, Mapping) and all(np.ndim(value) == 0 for value in data.values())
        ):
            data = pd.DataFrame([data])
        rows = _data.gather(
            {name: self._columns[name] for name in blocks}, data, list(self._columns)
        )
        if rows.n:
            raise ValueError(f"{what} needs rows, not a matrix")
        if self._kept is not None:
            varying = set(self._data.pairs())
            rows = rows.select([key in varying for key in rows.pairs()])
        _data.mark_missing(rows, self._code, self.missing_.treatment)
        return rows

    def _combine(self, rows: _data.Indicators, weights: Floats) -> dict[str, Floats]:
        """Return each block's centred values times its part of `weights`, a row per indicator."""
        slices, scores, first = self._slices(), {}, 0
        for block, names in rows.columns.items():
            centred = (
                rows.values[:, first : first + len(names)]
                - self._found["moments"][0, slices[block]]
            )
            if self.missing_.treatment != "listwise":
                centred[np.isnan(centred)] = 0
            scores[block] = centred @ weights[slices[block]]
            first += len(names)
        return scores

    def _scores(self, rows: _data.Indicators, ddof: int = 1) -> pd.DataFrame:
        weights, n = self._values("weights"), self.n_samples_
        if self._task.standardize:
            weights = weights / self._found["moments"][1] * np.sqrt((n - ddof) / n)
        return pd.DataFrame(self._combine(rows, weights), rows.row_index())
