from collections.abc import Callable
from typing import Any, Protocol, final

import numpy as np
from numpy.typing import NDArray

from .._settings import Settings

_Floats = NDArray[np.float64]
_Lists = tuple[NDArray[np.intp], NDArray[np.intp]]

class _Progress(Protocol):
    def update(self, stage: str, done: int, total: int) -> None: ...
    def close(self) -> None: ...

version: str
compiler: str
eigen_version: str
instruction_set: str
available_instruction_sets: list[str]
max_threads: int

def num_threads() -> int: ...
def set_num_threads(count: int) -> None: ...

@final
class LinearMap:
    def apply(self, x: object, one_row: bool, flat: bool, /) -> Any: ...
    def coefficients(self) -> _Floats: ...
    def intercepts(self) -> _Floats: ...

@final
class Model:
    def __init__(self, arrays: dict[str, _Floats], degrees_of_freedom: float) -> None: ...
    @property
    def components(self) -> int: ...
    @property
    def degrees_of_freedom(self) -> float: ...
    def arrays(self) -> dict[str, _Floats]: ...
    def predictor(self, count: int) -> LinearMap: ...
    def scorer(self, count: int) -> LinearMap: ...
    def leverage(self) -> _Floats: ...
    def vip(self) -> _Floats: ...
    def x_explained(self) -> _Floats: ...
    def y_explained(self) -> _Floats: ...

def fit(
    x: NDArray[Any],
    y: NDArray[Any],
    weights: _Floats | None,
    settings: Settings,
    make_progress: Callable[[], _Progress] | None = None,
) -> tuple[Model, LinearMap, int, bool, str]: ...
def cross_validate(
    x: NDArray[Any],
    y: NDArray[Any],
    weights: _Floats | None,
    settings: Settings,
    left_out: _Lists,
    predicted: _Lists,
    make_progress: Callable[[], _Progress] | None = None,
) -> tuple[_Floats, NDArray[np.intp], dict[str, int]]: ...
def pooled_errors(
    predictions: _Floats, y: NDArray[Any], weights: _Floats | None
) -> tuple[_Floats, _Floats, _Floats, float, int]: ...
def diagnose_x(
    model: Model, x: NDArray[Any], with_residuals: bool
) -> tuple[_Floats, _Floats, _Floats, _Floats]: ...
def diagnose_y(model: Model, y: NDArray[Any]) -> tuple[_Floats, _Floats, _Floats]: ...
def permuted_press(
    x: NDArray[Any],
    y: NDArray[Any],
    settings: Settings,
    left_out: _Lists,
    groups: _Lists,
    permutations: int,
    seed: int,
    make_progress: Callable[[], _Progress] | None,
) -> _Floats: ...
def least_squares(
    covariates: NDArray[Any], composites: NDArray[Any], y: NDArray[Any], choose: bool
) -> tuple[int, int, _Floats, _Floats]: ...
def permuted_t(
    x: NDArray[Any],
    y: NDArray[Any],
    settings: Settings,
    covariates: NDArray[Any],
    choose: bool,
    permutations: int,
    seed: int,
    make_progress: Callable[[], _Progress] | None,
) -> _Floats: ...
