"""The results that every estimator has, as pandas objects that are built when they are read."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._estimator import NotFittedError
from ._data import Indicators
from ._measures import Measures
from ._task import Task
from .model import Model


class _Measure:
    """An attribute that reads the measure of the same name."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, fit: Results | None, owner: type) -> pd.Series[float]:
        return self if fit is None else fit.measure(self._name)  # type: ignore[return-value]


class Results:
    """Tables of a fitted path model. Paths are between standardised scores."""

    model_: Model
    _data: Indicators  # without constant indicators
    _columns: dict[str, Any]  # with them
    _task: Task
    _found: dict[str, Any]
    _measures: Measures

    loadings_ = _Measure("Correlations of the indicators with their own construct.")
    path_coefficients_ = _Measure("Direct effects, by (from, to).")
    total_effects_ = _Measure("Direct plus indirect effects, for each pair that paths join.")
    indirect_effects_ = _Measure("The sum over all chains of two paths or more.")
    specific_indirect_effects_ = _Measure("The product along each chain, by (from, through, to).")
    r2_ = _Measure("R2 of each endogenous construct.")
    r2_adjusted_ = _Measure("R2, adjusted for the number of predecessors.")
    f2_ = _Measure("Cohen's effect size of each path, with the scores held fixed.")
    vif_inner_ = _Measure("Variance inflation among each construct's predecessors.")
    vif_outer_ = _Measure("Variance inflation within each block.")
    communality_ = _Measure("The mean squared loading of each block.")
    ave_ = _Measure("Average variance extracted, which is the communality.")
    redundancy_ = _Measure("Communality times R2.")
    alpha_ = _Measure("Cronbach's alpha, in its standardised form.")
    rho_a_ = _Measure("Dijkstra and Henseler's reliability. NaN for a formative block.")
    rho_c_ = _Measure("Composite reliability.")
    quantifications_ = _Measure("The standardised value of each level of a categorical indicator.")
    srmr_ = _Measure("Standardised root mean square residual, under each implied matrix.")

    def __getattr__(self, name: str) -> Any:
        fitted_only = name.endswith("_") or name in (
            "_measures",
            "_found",
            "_data",
            "_task",
            "_source",
        )
        if fitted_only and not name.startswith("__") and "_found" not in vars(self):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        return object.__getattribute__(self, name)

    @property
    def measures_(self) -> list[str]:
        """The names that `measure` and the bootstrap's `table` accept for this model."""
        return self._measures.available()

    def measure(self, name: str) -> pd.Series[float]:
        """Return any measure as a Series, indexed as the bootstrap's table of it is."""
        number = self._measures.number(name)
        return pd.Series(
            self._values(name), self._measures.index(number), name=name.rstrip("_"), copy=True
        )

    @property
    def weights_(self) -> pd.Series[float]:
        """Weights that give scores of unit variance, by (construct, indicator)."""
        return self._with_constants(self.measure("weights"))  # type: ignore[no-any-return]

    @property
    def cross_loadings_(self) -> pd.DataFrame:
        """Correlations of every indicator with every score."""
        values = self._values("cross_loadings").reshape(-1, len(self._columns))
        return pd.DataFrame(values, self.loadings_.index, self.model_.constructs, copy=True)

    @property
    def construct_correlations_(self) -> pd.DataFrame:
        """Correlations of the scores."""
        return self._symmetric("construct_correlations", 1.0)

    @property
    def htmt_(self) -> pd.DataFrame:
        """Heterotrait-monotrait ratios of absolute correlations."""
        return self._symmetric("htmt", 1.0)

    @property
    def fornell_larcker_(self) -> pd.DataFrame:
        """The scores' correlations, with the square root of AVE on the diagonal."""
        return self._symmetric("construct_correlations", np.sqrt(self._values("ave")))

    @property
    def gof_(self) -> float:
        """The root of the mean communality of multi-item blocks times the mean R2."""
        return float(self._values("gof")[0])

    @property
    def effects_(self) -> pd.DataFrame:
        """Direct, indirect and total effects, by (from, to)."""
        total = self.total_effects_
        parts = {"direct": self.path_coefficients_, "indirect": self.indirect_effects_}
        columns = {name: part.reindex(total.index, fill_value=0.0) for name, part in parts.items()}
        return pd.DataFrame({**columns, "total": total})

    @property
    def reliability_(self) -> pd.DataFrame:
        """Alpha, rho_A, rho_C and AVE of each block."""
        return self._side_by_side("alpha", "rho_a", "rho_c", "ave")

    @property
    def unidimensionality_(self) -> pd.DataFrame:
        """Each block's first two eigenvalues, alpha and Dillon-Goldstein's rho.

        A block is `unidimensional` if its first eigenvalue alone exceeds 1.
        """
        table = self._side_by_side("eigenvalue_1", "eigenvalue_2", "alpha", "rho_dg")
        return table.assign(unidimensional=~(table["eigenvalue_2"] >= 1))

    @property
    def trace_(self) -> pd.DataFrame:
        """The criterion, where there is one, and the largest weight change of each iteration."""
        return self._trace(0)

    def _trace(self, component: int) -> pd.DataFrame:
        criteria, changes = self._found["courses"][component]
        index = pd.RangeIndex(1, len(changes) + 1, name="iteration")
        table = pd.DataFrame({"criterion": criteria, "change": changes}, index)
        return table if self._objective() else table[["change"]]

    def _objective(self) -> str | None:
        """Return in words what the iteration optimises, if anything."""
        raise NotImplementedError

    def _values(self, name: str) -> Floats:
        values: Floats = self._found["values"][self._measures.span(self._measures.number(name))]
        return values

    def _side_by_side(self, *names: str) -> pd.DataFrame:
        index = pd.Index(self.model_.constructs, name="construct")
        return pd.DataFrame({name: self._values(name) for name in names}, index)

    def _symmetric(self, name: str, diagonal: Any) -> pd.DataFrame:
        constructs = self.model_.constructs
        matrix = np.zeros((len(constructs), len(constructs)))
        matrix[np.tril_indices(len(constructs), -1)] = self._values(name)
        matrix += matrix.T
        np.fill_diagonal(matrix, diagonal)
        return pd.DataFrame(matrix, constructs, constructs)

    def _with_constants(self, weights: Any) -> Any:
        keys = [(block, name) for block, names in self._columns.items() for name in names]
        if len(keys) == len(weights):
            return weights
        return weights.reindex(keys, fill_value=0.0)
