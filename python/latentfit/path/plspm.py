"""PLS path modelling."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._progress import Progress
from ._data import Indicators
from ._engine import engine
from ._estimator import PathEstimator
from ._options import as_choice, as_flag
from ._task import Rule, Task, describe
from .model import Model
from .modes import Mode, PLScow, PLSMode, is_formative
from .prediction import fold_numbers

_MOST_TRIED = 15
_PLAIN_RULES = {"A": ("covariance", 0.0), "B": ("inverse", 0.0), "newA": ("covariance", 1.0)}
_PROCEDURES = {"wold": "Wold", "lohmoeller": "Lohmoeller"}


@dataclass(frozen=True)
class InnerRegression:
    """The PLS regression of a construct's standardised inner estimate on its indicators.

    Attributes
    ----------
    weights, loadings : DataFrame of shape (indicators, components)
    explained_variance : DataFrame of shape (components, 2)
        Each component's share of the variance of the `indicators` and of the `inner_estimate`.
    inner_weights : Series
        The inner estimate, as a sum of the standardised scores.
    q2 : Series or None
        The cross-validated Q2 of each number of components, if that number was chosen so.
    """

    weights: pd.DataFrame
    loadings: pd.DataFrame
    explained_variance: pd.DataFrame
    inner_weights: pd.Series[float]
    q2: pd.Series[float] | None

    @property
    def n_components(self) -> int:
        return len(self.explained_variance)


class PLSPM(PathEstimator):
    """Partial least squares path modelling, with the modes that the model gives its blocks.

    Parameters
    ----------
    model : Model or str
    scheme : {"path", "factorial", "centroid"}
        How a construct's neighbours are weighted in its inner estimate.
    procedure : {"wold", "lohmoeller"}
        Wold's uses each block's new weights at once. Lohmoeller's, which most programs use, waits
        for the next sweep, and can alternate between two states for ever.
    consistent : bool
        Take reflective blocks as common factors, and correct their loadings and correlations, and
        so the paths, for the unreliability of the scores.
    standardize : bool
        If False, indicators are only centred, and the weights apply to their own units.
    missing : {"listwise", "mean", "pairwise"}, optional
        The treatment of missing values. Without one they are an error.
    missing_code : number or list of numbers, optional
        Values that mean missing, such as -99. NaN always does.
    cv : int, "loo" or fold labels
        The folds that choose k for ``PLScore("cv")`` and ``PLScow("cv")``.
    tol : float
        The iteration stops when no standardised weight changes by more.
    max_iter : int
    """

    title = "PLS-PM"
    _collinear_remedy = "Mode B cannot separate them; drop one, or give the block PLScore(k)."

    def __init__(
        self,
        model: Model | str,
        scheme: str = "path",
        *,
        procedure: str = "wold",
        consistent: bool = False,
        standardize: bool = True,
        missing: str | None = None,
        missing_code: float | Sequence[float] | None = None,
        cv: Any = None,
        tol: float = 1e-8,
        max_iter: int = 1000,
    ) -> None:
        self.model, self.scheme, self.procedure = model, scheme, procedure
        self.standardize, self.missing, self.missing_code = standardize, missing, missing_code
        self.consistent, self.cv, self.tol, self.max_iter = consistent, cv, tol, max_iter

    @property
    def modes_(self) -> dict[str, Mode]:
        """Each block's mode, with the number of components that a PLS mode was given."""
        return {
            name: type(mode)(rule.components) if isinstance(mode, PLSMode) else mode
            for (name, mode), rule in zip(self.model_.modes.items(), self._task.rules, strict=True)
        }

    @property
    def inner_regressions_(self) -> dict[str, InnerRegression]:
        """The regression behind each block that has a PLS mode."""
        found, constructs = {}, self.model_.constructs
        for q, (weights, loadings, variances, slopes, inner) in self._found["regressions"].items():
            name, count = constructs[q], len(variances)
            indicators = pd.Index(self._data.columns[name], name="indicator", tupleize_cols=False)
            deviations = self._found["moments"][1, self._slices()[name]]
            total = len(indicators) if self._task.standardize else np.sum(deviations**2)
            explained = {
                "indicators": variances * np.sum(loadings[:count] ** 2, axis=1) / total,
                "inner_estimate": variances * slopes**2,
            }
            q2 = self._q2.get(q)
            found[name] = InnerRegression(
                pd.DataFrame(weights[:count].T, indicators, _components(count), copy=True),
                pd.DataFrame(loadings[:count].T, indicators, _components(count), copy=True),
                pd.DataFrame(explained, _components(count)),
                pd.Series(inner, constructs)[inner != 0],
                None if q2 is None else pd.Series(q2, _components(len(q2)), name="q2"),
            )
        return found

    def _configure(self, task: Task, model: Model, data: Indicators) -> None:
        self._require_paths(task)
        self._require_narrow(task)
        task.scheme = as_choice(self.scheme, "scheme", ("path", "factorial", "centroid"))
        spelling = str(self.procedure).lower().replace("\u00f6", "oe").replace("moll", "moell")
        task.procedure = as_choice(spelling, "procedure", _PROCEDURES)
        task.standardize = as_flag(self.standardize, "standardize")
        task.consistent = as_flag(self.consistent, "consistent")
        if task.consistent:
            _check_consistent(self._spec, task)
        asked = []
        for q, (name, mode) in enumerate(model.modes.items()):
            formative = name in model.formative
            if isinstance(mode, str):
                task.rules.append(Rule(*_PLAIN_RULES[mode], 1, formative))
                continue
            most = (
                mode.k
                if not isinstance(mode.k, str)
                else _MOST_TRIED
                if mode.k == "cv"
                else task.sizes[q]
            )
            task.rules.append(
                Rule(
                    "pls", float(isinstance(mode, PLScow)), min(int(most), task.sizes[q]), formative
                )
            )
            if mode.k == "cv":
                asked.append(q)
        self._q2 = self._choose_components(task, asked, data) if asked else {}

    def _choose_components(
        self, task: Task, asked: list[int], data: Indicators
    ) -> dict[int, list[float]]:
        if data.n:
            raise ValueError("choosing k by cross-validation needs rows; give each PLS mode its k")
        counts, q2, outcome = engine.choose_components(
            task.for_prediction(), asked, fold_numbers(self.cv, 0, data), Progress
        )
        if outcome[0] != "ok":
            raise ValueError(f"k cannot be chosen: in every fold {describe(outcome, data)}")
        for q, count in zip(asked, counts, strict=True):
            task.rules[q] = task.rules[q]._replace(components=count)
        return dict(zip(asked, q2, strict=True))

    def _objective(self) -> str | None:
        task, taus = self._task, set()
        for rule, size in zip(task.rules, task.sizes, strict=True):
            if size == 1 and task.standardize:
                continue
            full = (
                rule.update == "inverse"
                or size == 1
                or (rule.update == "pls" and rule.components == size)
            )
            if not (full if rule.tau == 0 else rule.components == 1):
                return None
            taus.add(rule.tau)
        if task.scheme == "path":
            return None
        what = "correlations" if 1 not in taus else "covariances"
        return (
            f"the sum of {'absolute' if task.scheme == 'centroid' else 'squared'} {what} "
            "of linked scores, maximised"
        )

    def _settings(self) -> dict[str, str]:
        modes = {
            name: f"{mode}{' by cross-validation' * (q in self._q2)}"
            for q, (name, mode) in enumerate(self.modes_.items())
        }
        kinds = set(modes.values())
        return {
            "Modes": f"{kinds.pop()} for all"
            if len(kinds) == 1
            else ", ".join(f"{name}: {mode}" for name, mode in modes.items()),
            "Scheme": self._task.scheme,
            "Procedure": _PROCEDURES[self._task.procedure],
        } | (
            {"Consistent PLS": "reflective blocks are common factors"}
            if self._task.consistent
            else {}
        )

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        shares = {name: found.explained_variance for name, found in self.inner_regressions_.items()}
        return {"inner_regressions": pd.concat(shares, names=["construct"])} if shares else {}


def _check_consistent(model: Model, task: Task) -> None:
    factors = [name for pair in model.terms.values() for name in pair]
    conflicts = {
        "standardize=False: rho_A is defined for standardised indicators": not task.standardize,
        "repeated indicators: the copies share their errors": (
            model.higher_order == "repeated" and model.lower_order
        ),
        "product indicators: they share their errors; use interaction='two_stage'": (
            model.interaction != "two_stage" and factors
        ),
        "a square, or interactions that share a construct: their errors are not independent": (
            len(set(factors)) < len(factors)
        ),
    }
    for name, mode in model.modes.items():
        conflict = f"{mode} on the reflective block {name!r}: rho_A needs Mode A's weights"
        conflicts[conflict] = name not in model.formative and is_formative(mode)
    for conflict, found in conflicts.items():
        if found:
            raise ValueError(f"consistent PLS cannot be combined with {conflict}")


def _components(count: int) -> pd.RangeIndex:
    return pd.RangeIndex(1, count + 1, name="component")
