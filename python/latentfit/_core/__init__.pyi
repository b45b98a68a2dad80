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
def pooled_errors(predictions: _Floats, y: NDArray[Any], weights: _Floats | None) -> Errors: ...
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

_Steps = list[tuple[int, list[float]]]

@final
class Errors:
    @property
    def squares(self) -> _Floats: ...
    @property
    def total_squares(self) -> _Floats: ...
    @property
    def weight(self) -> float: ...
    @property
    def rows(self) -> int: ...
    def choose(self, rule: int, response: int) -> int: ...

@final
class Recipe:
    axis: _Floats | None
    output_axis: _Floats | None
    channels: int
    output_channels: int
    steps: _Steps
    def __init__(
        self, axis: _Floats | None, channels: int, steps: _Steps, x: NDArray[Any] | None = None
    ) -> None: ...
    def transform(self, x: NDArray[Any], strict: bool) -> _Floats: ...
    def is_reversed(self, axis: _Floats) -> bool: ...
    def part(self, first: int, last: int) -> Recipe: ...
    def vectors(self, step: int) -> _Floats: ...

@final
class Calibration:
    recipe: Recipe
    predictor: LinearMap
    model: Model
    responses: _Floats
    check_spectra: _Floats
    metadata: dict[bytes, bytes]
    limits: tuple[float, float, float, float, float]
    def run(
        self, x: object, assessed: bool, flat: bool, make_progress: Callable[[], _Progress] | None
    ) -> Any: ...
    def corrected(
        self, slope: _Floats, bias: _Floats, metadata: dict[bytes, bytes]
    ) -> Calibration: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: str) -> None: ...

def calibrate(
    x: NDArray[Any],
    y: NDArray[Any],
    axis: _Floats | None,
    groups: NDArray[np.intp],
    folds: tuple[_Lists, _Lists] | None,
    steps: _Steps,
    options: dict[str, Any],
    make_progress: Callable[[], _Progress] | None,
) -> tuple[Calibration, _Floats, NDArray[np.intp], _Floats, _Floats]: ...
def load(path: str) -> Calibration: ...
def from_bytes(data: bytes) -> Calibration: ...
def link_rows(x: NDArray[Any], ids: NDArray[np.intp]) -> NDArray[np.intp]: ...
def spanning_sets(
    x: NDArray[Any], sizes: list[int], make_progress: Callable[[], _Progress] | None
) -> list[list[int]]: ...
