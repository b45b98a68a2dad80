"""What the engine is given, and the words for how a fit can fail."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Floats
from .._labels import listing
from ._data import Indicators
from .model import suggestion


class Rule(NamedTuple):
    """A block's update. See cpp/src/path/problem.hpp."""

    update: str
    tau: float
    components: int
    formative: bool


@dataclass
class Task:
    """A problem in plain values. See problem_of in cpp/bindings/path.cpp."""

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


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """Return the choice that `value` spells, in any case."""
    if isinstance(value, str) and value.lower() in choices:
        return value.lower()
    raise ValueError(
        f"{name} must be one of {listing(list(choices), 40)}, "
        f"got {value!r}{suggestion(value, choices)}"
    )


def as_flag(value: Any, name: str) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def describe(outcome: tuple[str, int], data: Indicators) -> str:
    """Return why a fit failed, as a clause."""
    status, where = outcome
    if status == "not_converged":
        return "the weights did not converge"
    if status == "constant_indicator":
        return f"{data.pairs()[where][1]!r} is constant"
    if status == "unpaired_indicator":
        pair = [data.pairs()[j][1] for j in divmod(where, data.values.shape[1])]
        return f"{pair[0]!r} and {pair[1]!r} do not vary in the rows that have both"
    return {
        "collinear_block": "the indicators of {!r} are collinear",
        "collinear_predecessors": "the scores of the constructs that lead to {!r} are collinear",
        "unrelated_block": "{!r} is uncorrelated with its neighbours, so its weights are arbitrary",
        "exhausted_block": "{!r} has no variance left for a component",
    }[status].format(list(data.columns)[where])


def collinear_indicators(data: Indicators, correlations: Floats, q: int) -> list[Any]:
    """Return the indicators of block q that take part in a linear dependence."""
    block, names = list(data.columns.items())[q]
    own = np.flatnonzero([key[0] == block for key in data.pairs()])
    if correlations.size == 0:
        return list(names)
    values, vectors = np.linalg.eigh(correlations[np.ix_(own, own)])
    share = np.linalg.norm(vectors[:, values <= max(values[0], 1e-9)], axis=1)
    return [name for name, part in zip(names, share, strict=True) if part > 1e-4]
