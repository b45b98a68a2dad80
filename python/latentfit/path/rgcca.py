"""Regularized generalized canonical correlation analysis."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats, as_count, as_matrix
from .._labels import listing
from . import _sparsity
from ._data import Indicators
from ._estimator import PathEstimator
from ._options import as_choice, as_flag, suggestion
from ._task import Rule, Task
from .model import Model

# Up to this many indicators their correlation matrix is cheap, and gives the full assessment.
_ALWAYS_NARROW = 200
MOST_COORDINATES = 12_000
_ESTIMATED = -1.0


class RGCCA(PathEstimator):
    """Regularized generalized canonical correlation analysis.

    It maximises the sum of g(covariance) over linked blocks, with each block's weights held to
    ``tau w'w + (1 - tau) var(X w) = 1``. The attributes that all estimators share describe the
    first component, as standardised scores; those that begin with ``component_`` have them all.

    Parameters
    ----------
    model : Model or str
        Blocks are linked where a path joins them, and all with all if it has no paths. Its PLS
        modes play no part.
    scheme : {"factorial", "centroid", "horst"}
        g is the square, the absolute value or the identity.
    tau : number, "optimal", or a list or mapping of those by block
        0 maximises correlations (Mode B), and 1 covariances (New Mode A). "optimal" is Schaefer and
        Strimmer's estimate. The default is 0 for blocks in Mode B and 1 for the others.
    n_components : int, or a list or mapping by block
        Later components come from deflated blocks. A block has no more than its columns.
    scale_blocks : {"inertia", "lambda1", "none"}
        Gives each block a total variance of 1, or a first eigenvalue of 1, or leaves it.
    design : array or DataFrame of shape (blocks, blocks), optional
        Symmetric, non-negative weights of the links, in place of the paths.
    sparsity : number, list or mapping by block, "permutation" or "cv", optional
        Selects indicators: a block's weights have length 1, and absolute values that sum to at most
        this times the root of its size. 1 keeps all, and a small value one. A sparse block has tau
        1. "permutation" and "cv" choose among `candidates`.
    candidates : int, or a list of sparsities as above
        A number is that many steps from one indicator per block to all of them.
    permutations, cv, seed
        The count of permutations, or the folds, of that choice, and their seed.
    standardize, missing, missing_code, tol, max_iter
        As for `PLSPM`.
    """

    title = "RGCCA"
    _collinear_remedy = "That needs a larger tau, such as 'optimal'; or use PLS-PM with PLScore(k)."

    def __init__(
        self,
        model: Model | str,
        scheme: str = "factorial",
        *,
        tau: Any = None,
        n_components: Any = 1,
        scale_blocks: str = "inertia",
        design: Any = None,
        sparsity: Any = None,
        candidates: Any = 10,
        permutations: int = 20,
        cv: Any = None,
        seed: int = 0,
        standardize: bool = True,
        missing: str | None = None,
        missing_code: float | Sequence[float] | None = None,
        tol: float = 1e-8,
        max_iter: int = 1000,
    ) -> None:
        self.model, self.scheme, self.tau, self.n_components = model, scheme, tau, n_components
        self.scale_blocks, self.design, self.standardize = scale_blocks, design, standardize
        self.missing, self.missing_code = missing, missing_code
        self.sparsity, self.candidates, self.permutations = sparsity, candidates, permutations
        self.cv, self.seed, self.tol, self.max_iter = cv, seed, tol, max_iter

    @property
    def sparsity_(self) -> pd.Series[float]:
        """Each block's sparsity, which is 1 if it is not sparse."""
        return pd.Series([rule.sparsity for rule in self._task.rules], self.ave_.index)

    @property
    def sparsity_choice_(self) -> pd.DataFrame | None:
        """The evidence on each candidate, if the sparsity was chosen."""
        return None if self._choice is None else self._choice.copy()

    @property
    def selection_(self) -> pd.DataFrame:
        """Each indicator's first weight, and after a bootstrap how often it is not zero."""
        weights = self.measure("weights")
        table = pd.DataFrame({"weight": weights, "selected": weights != 0})
        if self.bootstrap_ is not None and self.bootstrap_.has("weights"):
            table["frequency"] = (self.bootstrap_.replicates("weights").dropna() != 0).mean()
        return table

    @property
    def component_weights_(self) -> pd.DataFrame:
        """Weights of the scaled and deflated blocks, a column for each component."""
        return self._with_constants(self._by_indicator(self._values("component_weights")))  # type: ignore[no-any-return]

    @property
    def component_rotations_(self) -> pd.DataFrame:
        """Weights that give the same scores from the scaled blocks, without deflation."""
        return self._with_constants(self._by_indicator(self._found["rotations"]))  # type: ignore[no-any-return]

    @property
    def component_loadings_(self) -> pd.DataFrame:
        """Correlations of the indicators with their block's components."""
        return self._by_indicator(self._values("component_loadings"))

    @property
    def component_scores_(self) -> pd.DataFrame:
        """The fitted rows' scores, in columns by (construct, component)."""
        self._require_rows("component_scores_")
        return self._component_scores(self._data)

    def transform_components(self, data: Any) -> pd.DataFrame:
        """Return the scores of new rows on every component."""
        return self._component_scores(self._new_rows(data, self.model_.constructs, "transform"))

    @property
    def component_ave_(self) -> pd.DataFrame:
        """The share of each block's variance that each of its components explains."""
        return self._by_block(self._values("component_ave"))

    @property
    def tau_(self) -> pd.DataFrame:
        """The tau of each block and component."""
        return self._by_block(self._found["tau"])

    @property
    def components_(self) -> pd.DataFrame:
        """Each component's criterion, outer and inner AVE, iterations and convergence."""
        courses = self._found["courses"]
        columns = {
            "criterion": [criteria[-1] for criteria, _ in courses],
            "ave_outer": self._found["ave"][:, 0],
            "ave_inner": self._found["ave"][:, 1],
            "iterations": [len(changes) for _, changes in courses],
            "converged": [changes[-1] <= self._task.tol for _, changes in courses],
        }
        return pd.DataFrame(columns, self._components())

    @property
    def component_traces_(self) -> pd.DataFrame:
        """`trace_` for every component."""
        traces = {a: self._trace(a - 1) for a in self._components()}
        return pd.concat(traces, names=["component"])

    @property
    def design_(self) -> pd.DataFrame:
        """The weights of the links."""
        names = self.model_.constructs
        return pd.DataFrame(np.reshape(self._task.design, (len(names), -1)), names, names)

    def _components(self) -> pd.RangeIndex:
        return pd.RangeIndex(1, len(self._found["courses"]) + 1, name="component")

    def _by_indicator(self, values: Floats) -> pd.DataFrame:
        columns = self._components()
        return pd.DataFrame(
            values.reshape(len(columns), -1).T, self.loadings_.index, columns, copy=True
        )

    def _by_block(self, values: Floats) -> pd.DataFrame:
        columns = self._components()
        return pd.DataFrame(values.reshape(len(columns), -1).T, self.ave_.index, columns, copy=True)

    def _component_scores(self, rows: Indicators) -> pd.DataFrame:
        scales = np.repeat(self._found["scales"][0], self._task.sizes)
        if self._task.standardize:
            scales /= self._found["moments"][1]
        scores = self._combine(rows, (self._found["rotations"] * scales).T)
        columns = {
            (name, a + 1): values[:, a]
            for (name, values), rule in zip(scores.items(), self._task.rules, strict=True)
            for a in range(rule.components)
        }
        return pd.DataFrame(columns, rows.row_index()).rename_axis(
            columns=["construct", "component"]
        )

    def _configure(self, task: Task, model: Model, data: Indicators) -> None:
        task.method = "rgcca"
        task.scheme = as_choice(self.scheme, "scheme", ("factorial", "centroid", "horst"))
        task.block_scaling = as_choice(
            self.scale_blocks or "none", "scale_blocks", ("inertia", "lambda1", "none")
        )
        task.standardize = as_flag(self.standardize, "standardize")
        self._check_stages(task)
        task.design = _design(self.design, model).ravel().tolist()
        n = data.n or len(data.values)
        tuned = isinstance(self.sparsity, str)
        taus = self._per_block(self.tau, "tau", None)
        counts = self._per_block(self.n_components, "n_components", 1)
        shares = self._per_block(1 if tuned else self.sparsity, "sparsity", None)
        for name, size, tau, count, share in zip(
            model.blocks, task.sizes, taus, counts, shares, strict=True
        ):
            if share is not None and tau is not None and _as_tau(tau, name) != 1:
                raise ValueError(
                    f"sparsity cannot be combined with tau {tau!r} in {name!r}: a sparse block's "
                    "weights have length 1, which is tau 1"
                )
            usual = float(model.modes[name] != "B" or share is not None)
            tau = _as_tau(usual if tau is None else tau, name)
            if tau == 0 and size >= n:
                raise ValueError(
                    f"block {name!r} has {size} columns for {n} rows, so with tau 0 it could match "
                    "any score; use a larger tau, or 'optimal'"
                )
            count = min(as_count(count, "n_components"), size, n - 1)
            update = "inverse" if share is None else "sparse"
            share = _sparsity.as_sparsity(share, name, size)
            task.rules.append(Rule(update, tau, count, name in model.formative, share))

        has_rows = not (data.n or task.pairwise)
        if not has_rows and any(rule.tau == _ESTIMATED for rule in task.rules):
            raise ValueError(
                "tau='optimal' needs rows, with listwise or mean treatment of any gaps"
            )
        task.sample_space = has_rows and max(task.sizes) > n and sum(task.sizes) > _ALWAYS_NARROW
        if not task.sample_space:
            self._require_narrow(task)
        elif (coordinates := sum(min(size, n) for size in task.sizes)) > MOST_COORDINATES:
            raise ValueError(
                f"the blocks span {coordinates} dimensions, counting for each its rows or its "
                f"columns, whichever are fewer; the limit is {MOST_COORDINATES}"
            )
        if task.sample_space and task.categories:
            raise ValueError("categorical indicators cannot be combined with wide blocks")
        self._choice = _sparsity.choose(self, task, data) if tuned else None

    def _check_stages(self, task: Task) -> None:
        if self.design is not None and (self._spec.lower_order or self._spec.terms):
            raise ValueError(
                "a design cannot be combined with higher-order constructs or interactions, whose "
                "stages have different blocks; link the blocks by paths"
            )
        if task.scheme == "horst" and (self._spec.terms or task.constraints):
            raise ValueError(
                "Horst's scheme cannot be combined with interactions or constraints: it chooses "
                "the scores' signs itself"
            )

    def _per_block(self, value: Any, name: str, default: Any) -> list[Any]:
        """Return an option for each block of this stage."""
        names = [*self._spec.blocks, *self._spec.terms]
        if isinstance(value, (Mapping, pd.Series)):
            for key in dict(value).keys() - set(names):
                raise ValueError(f"{key!r}, in {name}, is not a construct{suggestion(key, names)}")
        elif not isinstance(value, (list, tuple)) and np.ndim(value) == 0:
            value = dict.fromkeys(names, value)
        elif len(value) == len(names):
            value = dict(zip(names, value, strict=True))
        else:
            raise ValueError(f"{name} has {len(value)} values for {len(names)} blocks")
        return [value.get(block, default) for block in self._stage.names]

    def _objective(self) -> str:
        kind = {"factorial": "squared ", "centroid": "absolute ", "horst": ""}[self._task.scheme]
        return f"the sum of {kind}covariances of linked scores, maximised"

    def _settings(self) -> dict[str, str]:
        settings = {"Scheme": self._task.scheme, "Block scaling": self._task.block_scaling}
        if self._is_sparse():
            shares = ", ".join(f"{name}: {s:.3g}" for name, s in self.sparsity_.items())
            settings["Sparsity"] = shares + f"; by {self.sparsity}" * (self._choice is not None)
        return settings

    def _is_sparse(self) -> bool:
        return any(rule.update == "sparse" for rule in self._task.rules)

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        names = ("components", "component_ave", "tau", "component_weights")
        tables = {name: getattr(self, f"{name}_") for name in names}
        if self._is_sparse():
            tables["selection"] = self.selection_.query("selected").drop(columns="selected")
        if self._choice is not None:
            tables["sparsity_choice"] = self._choice
        return tables


def _as_tau(tau: Any, block: str) -> float:
    if isinstance(tau, str) and tau.lower() == "optimal":
        return _ESTIMATED
    if not (isinstance(tau, numbers.Real) and 0 <= float(tau) <= 1):
        raise ValueError(f"the tau of {block!r} must be from 0 to 1, or 'optimal', got {tau!r}")
    return float(tau)


def _design(design: Any, model: Model) -> Floats:
    names = model.constructs
    if design is None:
        return links_of(model)
    if isinstance(design, pd.DataFrame) and not isinstance(design.columns, pd.RangeIndex):
        if not sorted(map(str, design.index)) == sorted(map(str, design.columns)) == sorted(names):
            raise ValueError(f"the design's rows and columns must be named {listing(names, 12)}")
        design = design.loc[names, names]
    links = as_matrix(design, "design").astype(np.float64)
    if links.shape != (len(names), len(names)):
        raise ValueError(f"the design has shape {links.shape} for {len(names)} blocks")
    if not (((links >= 0) & (links < 1e9)).all() and np.array_equal(links, links.T)):
        raise ValueError("the design must be symmetric, with weights from 0 up to 1e9")
    if links.diagonal().any():
        raise ValueError("the design's diagonal must be 0, since no block is linked to itself")
    if isolated := [name for name, row in zip(names, links, strict=True) if not row.any()]:
        raise ValueError(f"the design leaves {listing(isolated)} isolated, without any link")
    return links


def links_of(model: Model) -> Floats:
    """Return 1 where a path joins two blocks either way, or everywhere if there are no paths."""
    names = model.constructs
    if not model.paths:
        return 1 - np.eye(len(names))
    links = np.zeros((len(names), len(names)))
    for source, target in model.paths:
        links[names.index(source), names.index(target)] = 1
    return links + links.T
