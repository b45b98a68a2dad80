"""What the engine is given, and the words for how a fit can fail."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Floats
from .._labels import listing
from ._constraints import Constraint
from ._data import Indicators

# The status, the indicator or block, how many stages before the last, and the group or -1.
Outcome = tuple[str, int, int, int]

INADMISSIBLE = ("reliability_above_one", "loading_above_one", "indefinite_correlations")
_OF_INDICATORS = ("constant_indicator", "loading_above_one")
_CAUSES = {
    "not_converged": "the weights did not converge",
    "constant_indicator": "{} is constant",
    "unpaired_indicator": "{} do not vary in the rows that have both",
    "collinear_block": "the indicators of {} are collinear",
    "collinear_predecessors": "the scores of the constructs that lead to {} are collinear",
    "unrelated_block": "{} is uncorrelated with its neighbours, so its weights are arbitrary",
    "exhausted_block": "{} has no variance left for a component",
    "unreliable_block": "the reliability of {} is not positive",
    "reliability_above_one": "rho_A of {} is above 1",
    "loading_above_one": "the loading of {} is above 1",
    "indefinite_correlations": "the corrected correlations have a negative eigenvalue",
}


class Rule(NamedTuple):
    """A block's update. See cpp/src/path/problem.hpp."""

    update: str
    tau: float
    components: int
    formative: bool
    sparsity: float = 1.0


@dataclass
class Task:
    """A problem in plain values. See problem_of in cpp/bindings/path_problem.cpp."""

    values: Floats
    n: int | None
    pairwise: bool
    sizes: list[int]
    paths: list[tuple[int, int]]
    tol: float
    max_iter: int
    method: str = "plspm"
    rules: list[Rule] = field(default_factory=list)
    design: list[float] = field(default_factory=list)
    scheme: str = "path"
    procedure: str = "wold"
    block_scaling: str = "none"
    standardize: bool = True
    sample_space: bool = False
    restarts: int = 0
    seed: int = 0
    consistent: bool = False
    categories: list[tuple[int, int, bool]] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)
    earlier: Task | None = None  # whose `values`, `n` and `pairwise` are not read
    columns: list[tuple[int, int]] = field(default_factory=list)

    def for_prediction(self) -> Task:
        """Return the task without consistent PLS, since it is the scores that predict."""
        earlier = self.earlier and self.earlier.for_prediction()
        return replace(self, consistent=False, earlier=earlier)


def describe(outcome: Outcome, data: Indicators, groups: Sequence[Any] = ()) -> str:
    """Return why a fit failed, or is inadmissible, as a clause."""
    status, where, depth, group = outcome
    for _ in range(depth):
        data = data.earlier or data
    names = [name for _, name in data.pairs()]
    if status == "unpaired_indicator":
        subject = " and ".join(repr(names[j]) for j in divmod(where, len(names)))
    else:
        subject = repr((names if status in _OF_INDICATORS else list(data.columns))[where])
    places = [f" in group {listing([groups[group]])}"] if group >= 0 and len(groups) else []
    return _CAUSES[status].format(subject) + "".join(places) + " in an earlier stage" * (depth > 0)


def collinear_indicators(data: Indicators, correlations: Floats, q: int) -> list[Any]:
    """Return the indicators of block q that take part in a linear dependence."""
    block, names = list(data.columns.items())[q]
    own = np.flatnonzero([key[0] == block for key in data.pairs()])
    if correlations.size == 0:
        return list(names)
    values, vectors = np.linalg.eigh(correlations[np.ix_(own, own)])
    share = np.linalg.norm(vectors[:, values <= max(values[0], 1e-9)], axis=1)
    return [name for name, part in zip(names, share, strict=True) if part > 1e-4]
