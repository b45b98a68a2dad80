from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..path._task import Task
from . import _Floats, _Progress

_MakeProgress: TypeAlias = Callable[[], _Progress] | None
_Outcome: TypeAlias = tuple[str, int]
_Pairs: TypeAlias = list[tuple[int, int]]
_Replicates: TypeAlias = tuple[_Floats, dict[int, _Outcome]]

measures: list[str]
most_chains: int

def fit(task: Task, make_progress: _MakeProgress, /) -> dict[str, Any]: ...
def effects(sizes: Sequence[int], paths: _Pairs, /) -> tuple[_Pairs, _Pairs, _Pairs]: ...
def cross_predict(
    task: Task, labels: list[int], antecedents: str, make_progress: _MakeProgress, /
) -> tuple[_Floats, _Floats, _Floats, dict[int, _Outcome]]: ...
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
def bootstrap_counts(rows: int, seed: int, resample: int, /) -> _Floats: ...
def summarize(replicates: _Floats, estimates: _Floats, /) -> _Floats: ...
def quantiles(replicates: _Floats, probabilities: _Floats, /) -> _Floats: ...
