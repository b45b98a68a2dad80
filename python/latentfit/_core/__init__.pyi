from collections.abc import Callable
from typing import Any, Protocol, final

import numpy as np
from numpy.typing import NDArray

from .._settings import Settings

_Array = NDArray[Any]
_Floats = NDArray[np.float64]
_Indices = NDArray[np.intp]
_Lists = tuple[_Indices, _Indices]

class _Progress(Protocol):
    def update(self, stage: str, done: int, total: int) -> None: ...
    def close(self) -> None: ...

_MakeProgress = Callable[[], _Progress] | None

version: str
compiler: str
eigen_version: str
instruction_set: str
available_instruction_sets: list[str]
max_threads: int
most_iterations: int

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
    def selectivity_ratio(self) -> _Floats: ...
    def x_explained(self) -> _Floats: ...
    def y_explained(self) -> _Floats: ...

def fit(
    x: _Array,
    y: _Array,
    weights: _Floats | None,
    settings: Settings,
    make_progress: _MakeProgress = None,
) -> tuple[Model, LinearMap, int, bool, str]: ...
def cross_validate(
    x: _Array,
    y: _Array,
    weights: _Floats | None,
    settings: Settings,
    left_out: _Lists,
    predicted: _Lists,
    make_progress: _MakeProgress = None,
    with_training_squares: bool = False,
) -> tuple[_Floats, _Indices, dict[str, int], _Floats]: ...
def pooled_errors(
    predictions: _Floats, y: _Array, weights: _Floats | None, may_lack: bool = False
) -> Errors: ...
def diagnose_x(
    model: Model, x: _Array, with_residuals: bool
) -> tuple[_Floats, _Floats, _Floats, _Floats]: ...
def diagnose_y(model: Model, y: _Array) -> tuple[_Floats, _Floats, _Floats]: ...
def permuted_press(
    x: _Array,
    y: _Array,
    settings: Settings,
    left_out: _Lists,
    predicted: _Lists,
    groups: _Lists,
    permutations: int,
    seed: int,
    make_progress: _MakeProgress,
) -> _Floats: ...
def jackknife(
    x: _Array,
    y: _Array,
    settings: Settings,
    left_out: _Lists,
    as_scaled: bool,
    make_progress: _MakeProgress,
) -> tuple[_Floats, _Floats]: ...
def bootstrap(
    x: _Array,
    y: _Array,
    settings: Settings,
    groups: _Lists,
    resamples: int,
    seed: int,
    as_scaled: bool,
    level: float,
    make_progress: _MakeProgress,
) -> tuple[_Floats, _Floats]: ...
def resample_counts(groups: _Lists, rows: int, seed: int, number: int) -> _Floats: ...
def sign_flip_p(differences: _Floats, permutations: int, seed: int) -> _Floats: ...
def fit_incomplete(
    x: _Array, y: _Array, weights: _Floats | None, settings: Settings, make_progress: _MakeProgress
) -> tuple[Model, int, list[int]]: ...
def validate_incomplete(
    x: _Array,
    y: _Array,
    weights: _Floats | None,
    settings: Settings,
    left_out: _Lists,
    predicted: _Lists,
    make_progress: _MakeProgress,
) -> tuple[_Floats, _Indices, int]: ...
def apply_incomplete(model: Model, x: _Array, count: int, scores: bool) -> _Floats: ...

@final
class Condensed:
    count: int

@final
class Condenser:
    def __init__(self, variables: int, responses: int, careful: bool) -> None: ...
    def merge(self, other: Condensed) -> None: ...
    def finish(self) -> Condensed: ...

def condense(
    condensers: list[Condenser], x: _Array, y: _Array, weights: _Floats | None, members: _Lists
) -> None: ...
def fit_condensed(
    parts: list[Condensed],
    variables: int,
    settings: Settings,
    validated: bool,
    make_progress: _MakeProgress,
) -> tuple[Model, int, int, Errors | None, _Indices]: ...
def least_squares(
    covariates: _Array, composites: _Array, y: _Array, choose: bool
) -> tuple[int, int, _Floats, _Floats]: ...
def permuted_t(
    x: _Array,
    y: _Array,
    settings: Settings,
    covariates: _Array,
    choose: bool,
    permutations: int,
    seed: int,
    make_progress: _MakeProgress,
) -> _Floats: ...

_Steps = list[tuple[int, list[float]]]

@final
class Errors:
    @property
    def squares(self) -> _Floats: ...
    @property
    def total_squares(self) -> _Floats: ...
    @property
    def weight(self) -> _Floats: ...
    @property
    def rows(self) -> int: ...
    def choose(self, rule: int, response: int) -> int: ...

@final
class Recipe:
    axis: _Floats | None
    output_axis: _Floats | None
    channels: int
    output_channels: int
    output_positions: list[float]
    steps: _Steps
    def __init__(
        self, axis: _Floats | None, channels: int, steps: _Steps, x: _Array | None = None
    ) -> None: ...
    def transform(self, x: _Array, strict: bool) -> _Floats: ...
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
    def run(self, x: object, assessed: bool, flat: bool, make_progress: _MakeProgress) -> Any: ...
    def corrected(
        self, slope: _Floats, bias: _Floats, metadata: dict[bytes, bytes]
    ) -> Calibration: ...
    classes: int
    def classifying(self, table: _Floats) -> Calibration: ...
    def transferred(
        self,
        axis: _Floats | None,
        steps: _Steps,
        secondary: _Array,
        primary: _Array,
        held_out: _Array,
    ) -> Calibration: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: str) -> None: ...

def calibrate(
    x: _Array,
    y: _Array,
    axis: _Floats | None,
    groups: _Indices,
    folds: tuple[_Lists, _Lists] | None,
    steps: _Steps,
    options: dict[str, Any],
    make_progress: _MakeProgress,
) -> tuple[Calibration, _Floats, _Indices, _Floats, _Floats]: ...
def classify(table: _Floats, indicators: _Floats) -> tuple[_Floats, _Floats]: ...
def select_channels(
    step: _Steps, x: _Array, y: _Array, groups: _Indices, settings: Settings
) -> list[float]: ...
def learn_piecewise(
    secondary: _Array, primary: _Array, axis: _Floats | None, half: int, components: int
) -> list[float]: ...
def search(
    x: _Array,
    y: _Array,
    axis: _Floats | None,
    candidates: list[_Steps],
    groups: _Indices,
    labels: _Indices,
    settings: Settings,
    rule: int,
    make_progress: _MakeProgress,
) -> tuple[_Floats, _Floats, _Floats, _Floats, _Floats]: ...
def repeated_press(
    x: _Array,
    y: _Array,
    axis: _Floats | None,
    steps: _Steps,
    groups: _Indices,
    folds: int,
    repeats: int,
    seed: int,
    settings: Settings,
    make_progress: _MakeProgress,
) -> _Floats: ...
def deal(groups: _Indices, folds: int, seed: int, repeat: int) -> _Indices: ...
def load(path: str) -> Calibration: ...
def from_bytes(data: bytes) -> Calibration: ...
def link_rows(x: _Array, ids: _Indices) -> _Indices: ...
def spanning_sets(x: _Array, sizes: list[int], make_progress: _MakeProgress) -> list[list[int]]: ...
