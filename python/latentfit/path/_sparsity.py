"""Checks sparse RGCCA's sparsity, and chooses it by permutation or cross-validation."""

from __future__ import annotations

import numbers
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._arrays import Floats, as_count
from .._progress import Progress
from ._data import Indicators
from ._engine import engine
from ._options import as_choice
from ._task import Task
from .prediction import fold_numbers

if TYPE_CHECKING:
    from .rgcca import RGCCA

MOST_CANDIDATES, MOST_PERMUTATIONS = 1000, 10_000


def as_sparsity(value: Any, block: str, size: int) -> float:
    """Return a block's sparsity, raised if need be to what keeps one indicator."""
    if value is None:
        return 1.0
    if not (isinstance(value, numbers.Real) and 0 < float(value) <= 1):
        raise ValueError(f"the sparsity of {block!r} must be above 0 and up to 1, got {value!r}")
    return float(max(float(value), size**-0.5))


def choose(estimator: RGCCA, task: Task, data: Indicators) -> pd.DataFrame:
    """Put the chosen sparsity in the task, and return the evidence on every candidate."""
    method = as_choice(estimator.sparsity, "sparsity, if it is text,", ("permutation", "cv"))
    if data.n:
        raise ValueError("choosing the sparsity needs rows, not a matrix")
    grid, seed = _candidates(estimator, task, data), as_count(estimator.seed, "seed", 0)
    if method == "cv":
        folds = fold_numbers(estimator.cv, seed, data)
        criterion, se = engine.cross_validate_sparsity(task, grid, folds, Progress).T
        evidence = {"criterion": criterion, "se": se}
        close = criterion + se >= np.fmax.reduce(criterion)
        merit = np.where(close, -grid.sum(axis=1), np.nan)
    else:
        evidence = _permute(estimator, task, grid, seed)
        merit = evidence["z"]
    if np.isnan(merit).all():
        raise ValueError("the sparsity cannot be chosen: no candidate could be fitted throughout")
    best = int(np.nanargmax(merit))
    task.rules = [r._replace(sparsity=s) for r, s in zip(task.rules, grid[best], strict=True)]
    shares = {f"sparsity of {name}": grid[:, q] for q, name in enumerate(data.columns)}
    table = pd.DataFrame(shares | evidence).rename_axis("candidate")
    return table.assign(chosen=table.index == best)


def _permute(estimator: RGCCA, task: Task, grid: Floats, seed: int) -> dict[str, Floats]:
    if estimator._spec.lower_order or estimator._spec.terms:
        raise ValueError(
            "sparsity='permutation' has no meaning with higher-order constructs or interactions, "
            "whose blocks are made from each other; use 'cv'"
        )
    count = as_count(estimator.permutations, "permutations", 2)
    if count > MOST_PERMUTATIONS:
        raise ValueError(f"permutations may be at most {MOST_PERMUTATIONS}, got {count}")
    criteria = engine.permute_blocks(task, grid, count, seed, Progress)
    observed = criteria[:, 0].copy()
    _, mean, sd, _, _ = engine.summarize(criteria[:, 1:], observed).T
    with np.errstate(all="ignore"):
        return {"criterion": observed, "permuted": mean, "sd": sd, "z": (observed - mean) / sd}


def _candidates(estimator: RGCCA, task: Task, data: Indicators) -> Floats:
    given = estimator.candidates
    listed = isinstance(given, (list, tuple, np.ndarray))
    if not 1 <= (len(given) if listed else as_count(given, "candidates", 2)) <= MOST_CANDIDATES:
        raise ValueError(f"there must be 1 to {MOST_CANDIDATES} candidates")
    if not listed:
        grid: Floats = np.array(task.sizes) ** np.linspace(-0.5, 0, given)[:, None]
        return grid
    return np.array(
        [
            [
                *map(
                    as_sparsity,
                    estimator._per_block(row, "candidates", 1),
                    data.columns,
                    task.sizes,
                )
            ]
            for row in given
        ]
    )
