"""Preprocessing of spectra. Each step goes in `calibrate`, and is a scikit-learn transformer too.

The axis is `calibrate`'s, `fit`'s, or a frame's numeric column names. Without one, the channels
count as 0, 1, 2, ...
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np

from . import _core
from ._arrays import Floats, as_axis, as_matrix, as_numbers
from ._estimator import Estimator
from ._labels import column_names, row_labels, wavelengths_among, with_labels
from .spectra import Spectra

_Self = TypeVar("_Self", bound="Step")
Spec = tuple[int, list[float]]


class Kind(IntEnum):
    """The engine's kinds of step."""

    RANGES = 1
    RESAMPLE = 2
    ABSORBANCE = 3
    SNV = 4
    SCATTER = 5
    DETREND = 6
    SAVITZKY_GOLAY = 7
    GAP_SEGMENT = 8
    NORMALIZE = 9
    ASLS = 10
    CHANNELS = 11
    LOW_RANK = 12
    BANDED = 13
    SELECT_VIP = 14
    SELECT_JACKKNIFE = 15
    SELECT_INTERVALS = 16


_BY_KIND: dict[int, Any] = {}


class Step(Estimator):
    """What all steps share.

    Attributes
    ----------
    axis_ : ndarray or None
        The axis of the output, if the input had one.
    """

    _kind: ClassVar[Kind]
    _parameters: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        if "_kind" in vars(cls):
            _BY_KIND.setdefault(cls._kind, cls)

    def fit(self: _Self, X: Any, y: Any = None, axis: Any = None) -> _Self:
        """Check the step against X's axis, and learn if it learns. Most steps ignore `y`."""
        if isinstance(X, Spectra):
            X, axis = X.X, X.axis if axis is None else axis
        x, names = as_matrix(X), column_names(X)
        values = as_axis(axis, range(x.shape[1]) if names is None else names)
        try:
            self._recipe = _core.Recipe(values, x.shape[1], [self._learn(X, y, values)], x)
        except ValueError as error:
            raise with_labels(error, row_labels(X), X=names) from None
        self.n_features_in_, self.axis_ = x.shape[1], self._recipe.output_axis
        self._set_names("feature_names_in_", names)
        return self

    def transform(self, X: Any) -> Any:
        """Return the processed spectra. A spectrum that the step is undefined for is refused."""
        axis: Any
        x, axis = (
            (self._features(X.X), X.axis) if isinstance(X, Spectra) else (self._features(X), None)
        )
        if hasattr(type(X), "columns") and not hasattr(self, "feature_names_in_"):
            found = wavelengths_among(list(X.columns))
            axis = list(found.values()) if len(found) == x.shape[1] else None
        if (
            axis is not None
            and self.axis_ is not None
            and self._recipe.is_reversed(np.array(axis, dtype=float))
        ):
            x = x[:, ::-1]
        try:
            return self._as_output(self._recipe.transform(x, True), X)
        except ValueError as error:
            names = getattr(self, "feature_names_in_", None)
            raise with_labels(error, row_labels(X), X=names) from None

    def fit_transform(self, X: Any, y: Any = None, axis: Any = None) -> Any:
        """Fit, and return the processed X."""
        return self.fit(X, y, axis).transform(X)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        if "_recipe" in state:
            state["_recipe"] = (self._recipe.axis, self._recipe.channels, self._recipe.steps)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_recipe" in state:
            axis, channels, steps = state["_recipe"]
            self._recipe = _core.Recipe(None if axis is None else np.array(axis), channels, steps)

    def _learn(self, X: Any, y: Any, axis: Floats | None) -> Spec:
        return self._spec()

    def _values(self) -> Sequence[Any]:
        return [getattr(self, name) for name in self._parameters]

    def _spec(self) -> Spec:
        try:
            return self._kind, [float(value) for value in self._values()]
        except TypeError:
            raise ValueError(f"the parameters of {self!r} must be numbers") from None

    def _output_names(self) -> list[str]:
        # Wavelengths as names carry the axis on to the next step of a pipeline.
        values = range(self._recipe.output_channels) if self.axis_ is None else self.axis_.tolist()
        return [str(value) for value in values]


class Ranges(Step):
    """Keep the channels within ranges of the axis, ends included.

    `ranges` is ``(low, high)`` or a list of such pairs, in either order. Later filters do not
    reach across what is cut out; for that, a pandas frame stays a frame if there are several.
    """

    _kind, _parameters = Kind.RANGES, ("ranges",)

    def __init__(self, ranges: Any) -> None:
        self.ranges = ranges

    def _values(self) -> Sequence[Any]:
        ends = as_numbers(self.ranges, "ranges")
        if ends.ndim not in (1, 2) or ends.shape[-1] != 2:
            raise ValueError(f"ranges must be (low, high) or a list of such, got {self.ranges!r}")
        return list(ends.ravel())

    def _default_container(self, X: Any) -> str | None:
        # An array would hide the cuts from the next step of a pipeline.
        return "pandas" if np.size(self.ranges) > 2 and row_labels(X) is not None else None


class Resample(Step):
    """Interpolate linearly onto `axis`. Points outside the spectra, or in a gap, are refused."""

    _kind, _parameters = Kind.RESAMPLE, ("axis",)

    def __init__(self, axis: Any) -> None:
        self.axis = axis

    def _values(self) -> Sequence[Any]:
        return list(as_numbers(self.axis, "axis").ravel())


class Absorbance(Step):
    """-log10 of transmittance or reflectance, given as a fraction or, if `percent`, out of 100."""

    _kind, _parameters = Kind.ABSORBANCE, ("percent",)

    def __init__(self, percent: bool = False) -> None:
        self.percent = percent

    def _values(self) -> Sequence[Any]:
        return [100 if self.percent else 1]


class SNV(Step):
    """Standard normal variate: each spectrum less its mean, over its sd (with channels - 1)."""

    _kind = Kind.SNV


class EMSC(Step):
    """Extended multiplicative scatter correction.

    Each spectrum is fitted as b times the reference plus a polynomial of `order` in the
    wavelength, and becomes (spectrum - polynomial) / b. The reference is the mean of the training
    spectra, unless one is given.
    """

    _kind = Kind.SCATTER
    _parameters: ClassVar[tuple[str, ...]] = ("order", "reference")

    def __init__(self, order: int = 2, reference: Any = None) -> None:
        self.order = order
        self.reference = reference

    @property
    def reference_(self) -> Floats:
        """The reference spectrum in use."""
        self._require_fitted()
        return np.array(self._recipe.steps[0][1][1:])

    def _values(self) -> Sequence[Any]:
        given = () if self.reference is None else as_numbers(self.reference, "reference").ravel()
        return [self.order, *given]


class MSC(EMSC):
    """Multiplicative scatter correction: `EMSC` with a constant in place of the polynomial."""

    _parameters = ("reference",)
    order = 0

    def __init__(self, reference: Any = None) -> None:
        self.reference = reference


class Detrend(Step):
    """Subtract each spectrum's least-squares polynomial of `order` in the wavelength."""

    _kind, _parameters = Kind.DETREND, ("order",)

    def __init__(self, order: int = 2) -> None:
        self.order = order


class SavitzkyGolay(Step):
    """Smooth or differentiate by a local polynomial.

    Derivatives are per unit of the axis, which may be uneven. The (window - 1) / 2 channels at
    each end, and beside each gap, are dropped.

    Parameters
    ----------
    window : int
        An odd number of channels.
    polyorder : int, optional
        By default 2, or `deriv` if that is higher.
    deriv : int, default 0
    """

    _kind, _parameters = Kind.SAVITZKY_GOLAY, ("window", "polyorder", "deriv")

    def __init__(self, window: int = 11, polyorder: int | None = None, deriv: int = 0) -> None:
        self.window = window
        self.polyorder = polyorder
        self.deriv = deriv

    def _values(self) -> Sequence[Any]:
        return [
            self.window,
            max(2, self.deriv) if self.polyorder is None else self.polyorder,
            self.deriv,
        ]


class GapSegment(Step):
    """Norris's derivative: differences between means of `segment` channels that are `gap` apart.

    It is per unit of the axis, which must be even. Channels without a whole window are dropped.
    """

    _kind, _parameters = Kind.GAP_SEGMENT, ("deriv", "gap", "segment")

    def __init__(self, deriv: int = 1, gap: int = 5, segment: int = 3) -> None:
        self.deriv = deriv
        self.gap = gap
        self.segment = segment


class Normalize(Step):
    """Divide each spectrum by its length ("l2"), sum of sizes ("l1") or largest size ("max")."""

    _kind, _parameters = Kind.NORMALIZE, ("norm",)
    _NORMS = ("max", "l1", "l2")

    def __init__(self, norm: Literal["l2", "l1", "max"] = "l2") -> None:
        self.norm = norm

    def _values(self) -> Sequence[Any]:
        if self.norm not in self._NORMS:
            raise ValueError(f"norm must be 'l2', 'l1' or 'max', got {self.norm!r}")
        return [self._NORMS.index(self.norm)]


class AsLS(Step):
    """Subtract a baseline found by asymmetric least squares.

    Parameters
    ----------
    smoothness : float
        The penalty on the baseline's second differences, per channel.
    asymmetry : float
        The weight of channels above the baseline; those below have 1 - asymmetry.
    max_iter : int
        It stops earlier when the weights no longer change.
    """

    _kind, _parameters = Kind.ASLS, ("smoothness", "asymmetry", "max_iter")

    def __init__(
        self, smoothness: float = 1e5, asymmetry: float = 0.01, max_iter: int = 50
    ) -> None:
        self.smoothness = smoothness
        self.asymmetry = asymmetry
        self.max_iter = max_iter


def specs_of(steps: Any) -> list[Spec]:
    """Return a step, a list of steps or None in the form that the engine takes."""
    return [step._spec() for step in as_steps(steps)]


def as_steps(steps: Any) -> list[Step]:
    """Return a step, a list of steps or None as a list."""
    steps = [] if steps is None else list(steps) if isinstance(steps, (list, tuple)) else [steps]
    for step in steps:
        if not isinstance(step, Step):
            raise TypeError(f"preprocess takes latentfit's steps, such as lf.SNV(); got {step!r}")
    return list(steps)


def describe_spec(spec: Spec) -> str:
    """Return a step as the call that makes it, without any long array."""
    kind, values = spec[0], map(float, spec[1])
    numbers: list[Any] = [int(v) if v.is_integer() else v for v in values]
    if kind == Kind.RESAMPLE:
        return f"Resample({len(numbers)} channels from {numbers[0]} to {numbers[-1]})"
    if kind == Kind.SCATTER:
        return f"EMSC(order={numbers[0]})" if numbers[0] else "MSC()"
    if kind == Kind.CHANNELS:
        return f"{len(numbers)} selected channels"
    if kind == Kind.LOW_RANK:
        return f"DirectStandardization(rank={numbers[0]})"
    if kind == Kind.BANDED:
        return f"PiecewiseStandardization(half_window={numbers[0]})"
    if kind == Kind.RANGES:
        numbers = [list(zip(numbers[::2], numbers[1::2], strict=True))]
    elif kind == Kind.ABSORBANCE:
        numbers = [numbers[0] == 100]
    elif kind == Kind.NORMALIZE:
        numbers = [Normalize._NORMS[numbers[0]]]
    return repr(_BY_KIND[kind](*numbers))
