from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..path._task import Task
from . import _Floats, _Progress

_MakeProgress: TypeAlias = Callable[[], _Progress] | None
_Outcome: TypeAlias = tuple[str, int, int, int]
_Equation: TypeAlias = tuple[int, list[int], list[int]]
_Pairs: TypeAlias = list[tuple[int, int]]
_Replicates: TypeAlias = tuple[_Floats, dict[int, _Outcome]]

measures: list[str]
most_chains: int
most_candidates: int

def fit(task: Task, make_progress: _MakeProgress, /) -> dict[str, Any]: ...
def effects(sizes: Sequence[int], paths: _Pairs, /) -> tuple[_Pairs, _Pairs, _Pairs]: ...
def cross_predict(
    task: Task, labels: list[int], antecedents: str, make_progress: _MakeProgress, /
) -> tuple[_Floats, _Floats, _Floats, _Floats, dict[int, _Outcome]]: ...
def choose_components(
    task: Task, asked: list[int], labels: list[int], make_progress: _MakeProgress, /
) -> tuple[list[int], list[list[float]], _Outcome]: ...
def bootstrap(
    task: Task, kept: list[int], count: int, seed: int, make_progress: _MakeProgress, /
) -> _Replicates: ...
def bootstrap_listed(
    task: Task, kept: list[int], indices: NDArray[np.intp], make_progress: _MakeProgress, /
) -> _Replicates: ...
def jackknife(
    task: Task, kept: list[int], groups: int, make_progress: _MakeProgress, /
) -> _Replicates: ...
def bootstrap_counts(labels: list[int], seed: int, resample: int, /) -> _Floats: ...
def summarize(replicates: _Floats, estimates: _Floats, /) -> _Floats: ...
def quantiles(replicates: _Floats, probabilities: _Floats, /) -> _Floats: ...
def derive(extended: Task, weights: _Floats, pooled: Task | None, /) -> _Floats: ...
def fit_groups(
    task: Task, labels: list[int], make_progress: _MakeProgress, /
) -> tuple[list[dict[str, Any]], _Outcome]: ...
def resample_groups(
    task: Task,
    labels: list[int],
    kept: list[int],
    count: int,
    seed: int | None,
    make_progress: _MakeProgress,
    /,
) -> _Replicates: ...
def permute_groups(
    task: Task,
    aligned: Task,
    labels: list[int],
    kept: list[int],
    count: int,
    seed: int,
    make_progress: _MakeProgress,
    /,
) -> _Replicates: ...
def residuals(task: Task, /) -> _Floats: ...
def rebus(
    task: Task, labels: list[int], settled: float, most_rounds: int, make_progress: _MakeProgress, /
) -> tuple[list[int], list[int], _Outcome]: ...
def permute_blocks(
    task: Task, candidates: _Floats, count: int, seed: int, make_progress: _MakeProgress, /
) -> _Floats: ...
def cross_validate_sparsity(
    task: Task, candidates: _Floats, labels: list[int], make_progress: _MakeProgress, /
) -> _Floats: ...
def best_subsets(
    correlations: _Floats, n: float, equation: _Equation, most: int, /
) -> list[tuple[float, int]]: ...
def choose_subsets(
    pairs: _Floats,
    constructs: int,
    n: float,
    equations: list[_Equation],
    make_progress: _MakeProgress,
    /,
) -> _Floats: ...
