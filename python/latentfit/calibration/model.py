"""The `Calibration`: a frozen model that predicts, assesses and saves itself."""

from __future__ import annotations

import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._arrays import Floats, as_axis, as_numbers
from .._labels import column_key, column_names, column_order, is_labelled_row, row_labels
from .._progress import Progress
from ..preprocessing import describe_spec
from ..spectra import Spectra
from .assessment import Assessment, Contributions

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

    from .._files import PathLike
    from ..analysis import Analysis
    from ..reports import Report, Summary
    from .monitoring import ControlChart
    from .validation import Validation

# Rows of the engine's table of responses.
RESPONSE_COLUMNS = ("residual_sd", "lowest", "highest", "slope", "bias", "sec", "rmsecv")


class Limits(NamedTuple):
    """The frozen limits, the share of ordinary spectra that they flag, and the intervals' level."""

    t2: float
    q: float
    neighbor: float
    alpha: float
    level: float


class Calibration:
    """Preprocessing, a PLS model and outlier limits, from `calibrate` or `load`. It never changes.

    Wherever it takes spectra, X is one spectrum, an array, a frame or a result of `read`. Their
    axis is `axis`, or else their own, and is checked against the model's: the same axis backwards
    is turned round, and any other is refused. A bare array is taken to be on the model's axis.

    Attributes
    ----------
    metadata : dict of str
        The texts in the model file: names, units and provenance.
    record : dict
        How it was made: the rule, the validation, exclusions, outliers and corrections.
    response_names : list
    """

    def __init__(self, native: _core.Calibration, analysis: Analysis | None = None) -> None:
        self._native, self._analysis, self._run = native, analysis, native.run
        self.metadata = {
            key.decode(errors="replace"): text.decode(errors="replace")
            for key, text in native.metadata.items()
        }
        try:
            self.record: dict[str, Any] = dict(json.loads(self.metadata.get("record", "{}")))
        except (ValueError, TypeError, RecursionError):
            raise ValueError("the model file is damaged: its record is not a JSON object") from None
        count = native.responses.shape[1]
        self.response_names: list[Any] = [
            self.metadata.get(f"response.{k}.name", f"y{k}" if count > 1 else "y")
            for k in range(count)
        ]
        self._flat = count == 1 and bool(self.record.get("flat", True))

    def predict(self, X: Any, axis: Any = None) -> Floats:
        """Return a value per spectrum, or per spectrum and response; NaN if it cannot be computed.

        It does not judge the spectra. `assess` does.
        """
        result: Floats | None = self._run(X, False, self._flat, Progress) if axis is None else None
        return (
            self._run(self._spectra(X, axis)[0], False, self._flat, Progress)
            if result is None
            else result
        )

    def assess(self, X: Any, axis: Any = None) -> Assessment:
        """Return values, intervals, diagnostics and a verdict. A bad row fails no batch."""
        table = self._run(X, True, False, Progress) if axis is None else None
        if table is not None:
            return Assessment(table, self._flat, self.response_names)
        x, labels = self._spectra(X, axis)
        return Assessment(
            self._run(x, True, False, Progress), self._flat, self.response_names, labels
        )

    def transform(self, X: Any, axis: Any = None) -> Floats:
        """Return the preprocessed spectra. Those that cannot be preprocessed hold NaN."""
        return self._native.recipe.transform(self._spectra(X, axis)[0], False)

    def contributions(self, X: Any, axis: Any = None) -> Contributions:
        """Return which wavelengths make up each spectrum's T2 and Q."""
        model = self._native.model
        scores, _, _, residuals = _core.diagnose_x(model, self.transform(X, axis), True)
        arrays = model.arrays()
        standardized = residuals + scores @ arrays["loadings"]
        pull = model.degrees_of_freedom * scores / arrays["score_squares"] @ arrays["rotations"]
        return Contributions(self._native.recipe.output_axis, standardized * pull, residuals**2)

    def validate(
        self, X: Any, y: Any = None, axis: Any = None, *, significance: float = 0.05
    ) -> Validation:
        """Compare predictions with the reference values of an independent set.

        `y` may be left out if X, from `read`, has columns named as the responses. Rows that lack a
        reference value or cannot be computed are counted, and left out of the statistics.
        """
        from .validation import Validation, pair_up

        return Validation(self, *pair_up(self, X, y, axis), significance)

    def corrected(
        self, X: Any, y: Any = None, axis: Any = None, *, slope: bool = False
    ) -> Calibration:
        """Return a new calibration without the bias that these samples show, and that records it.

        With `slope`, it follows the line of their reference values on their predictions.
        """
        return self.validate(X, y, axis).corrected(slope=slope)

    def control_chart(
        self,
        X: Any,
        y: Any = None,
        axis: Any = None,
        *,
        response: Any = None,
        sep: float | None = None,
    ) -> ControlChart:
        """Follow routine check samples, in the order given.

        The limits are 2 and 3 times `sep`: the SEP of a validation, or by default the RMSECV.
        """
        from .monitoring import ControlChart
        from .validation import pair_up

        return ControlChart(self, *pair_up(self, X, y, axis), response, sep)

    def save(self, path: PathLike) -> None:
        """Write the model file. If that fails, an earlier file stays whole."""
        self._native.save(os.path.expanduser(path))

    def export(self, path: PathLike, name: str | None = None) -> Path:
        """Write the predictor as a .csv equation, an .onnx graph or a .c source file.

        `name` is the prefix of the C identifiers, and by default comes from the file's name.
        """
        from .export import export

        return export(self, path, name)

    def report(self) -> Report:
        """Return the findings, tables and figures that every kind of output shows."""
        from .report import calibration_report

        return calibration_report(self)

    def summary(self) -> Summary:
        """Return the findings and the main tables as text."""
        from ..reports import Reportable

        return Reportable.summary(self)  # type: ignore[arg-type]

    def to_html(self, path: PathLike) -> Path:
        """Write the whole report, with its plots, as one self-contained page."""
        from ..reports import Reportable

        return Reportable.to_html(self, path)  # type: ignore[arg-type]

    @property
    def analysis(self) -> Analysis:
        """The tables and plots of `analyze`, for the preprocessed calibration set."""
        if self._analysis is None:
            raise AttributeError(
                "only a calibration fresh from calibrate() has an analysis: a model file does not "
                "hold the calibration spectra"
            )
        return self._analysis

    @cached_property
    def axis(self) -> Floats | None:
        """The wavelengths that it was calibrated on, or None."""
        return self._native.recipe.axis

    @property
    def n_components(self) -> int:
        return self._native.model.components

    @property
    def n_samples(self) -> int:
        """Rows in the calibration set."""
        return round(self._native.model.degrees_of_freedom) + 1

    @property
    def n_channels(self) -> int:
        return self._native.recipe.channels

    @property
    def preprocessing(self) -> list[str]:
        """The steps, in words."""
        return [describe_spec(spec) for spec in self._native.recipe.steps]

    @property
    def limits(self) -> Limits:
        return Limits(*self._native.limits)

    @property
    def units(self) -> list[str]:
        """Of each response; empty if not stated."""
        return [
            self.metadata.get(f"response.{k}.unit", "") for k in range(len(self.response_names))
        ]

    @property
    def responses(self) -> pd.DataFrame:
        """By response: the calibrated range, SEC, RMSECV, the intervals' sd, and the correction."""
        import pandas as pd

        index = pd.Index(self.response_names, name="response")
        table = pd.DataFrame(self._native.responses.T, index, list(RESPONSE_COLUMNS))
        return table[["lowest", "highest", "sec", "rmsecv", "residual_sd", "slope", "bias"]]

    @property
    def outliers(self) -> pd.DataFrame:
        """Calibration samples that a model fitted without them flags. They are in the model."""
        return self._recorded("outliers", ["sample", "reasons", "t2", "q", "residual"])

    @property
    def excluded(self) -> pd.DataFrame:
        """Samples that the user left out, and why."""
        return self._recorded("excluded", ["sample", "reason"])

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self._native.to_bytes(),)

    def __repr__(self) -> str:
        names = ", ".join(map(str, self.response_names))
        return f"Calibration({names}: {self.n_components} components, {self.n_channels} channels)"

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def _recorded(self, key: str, columns: list[str]) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.record.get(key, []), columns=columns).set_index("sample")

    def _spectra(self, X: Any, axis: Any) -> tuple[NDArray[Any], Any]:
        """Return the spectra in the model's order of channels, and their labels."""
        labels, names = None, None
        if isinstance(X, Spectra):
            X, labels, names, axis = X.X, X.ids, X.channels, X.axis if axis is None else axis
        elif is_labelled_row(X) and hasattr(X, "keys"):
            names, X = (
                list(X.keys()),
                list(X.values()) if isinstance(X, dict) else X.to_numpy(),
            )
        elif hasattr(type(X), "columns"):
            labels, names = row_labels(X), column_names(X)
        if axis is None and names is not None:
            X, axis = self._by_name(X, list(names))
        x = as_numbers(X, "X")
        x = x[None] if x.ndim == 1 else x
        if x.ndim != 2 or len(x) == 0:
            raise ValueError(f"X must be one spectrum or a row for each, got shape {x.shape}")
        if axis is not None:
            values = as_axis(axis, range(x.shape[1]))
            assert values is not None
            x = x[:, ::-1] if self._native.recipe.is_reversed(values) else x
        if x.shape[1] != self.n_channels:
            raise ValueError(f"X has {x.shape[1]} channels, but the model has {self.n_channels}")
        return x, labels

    def _by_name(self, X: Any, names: list[Any]) -> tuple[Any, Any]:
        """Return the model's columns of X; or X's spectral columns with an axis to be checked."""
        expected = self.record.get("columns")
        if expected is None and self.axis is None:
            return X, None
        keys = [column_key(name) for name in names]
        if self.axis is not None and not set(map(column_key, expected or self.axis)) <= set(keys):
            spectral = sorted(
                (j for j, key in enumerate(keys) if isinstance(key, float)), key=keys.__getitem__
            )
            if keys == list(range(len(keys))) or (not spectral and expected is None):
                return X, None
            if spectral:
                return _take(X, spectral), [keys[j] for j in spectral]
        order = column_order(expected or list(self.axis), names)  # type: ignore[arg-type]
        return X if order is None else _take(X, order), None


def _take(X: Any, columns: Any) -> Any:
    if hasattr(type(X), "columns"):
        return getattr(X, "iloc", X)[:, columns]
    return np.asarray(X, dtype=object if isinstance(X, list) else None)[..., columns]


def load(source: PathLike | bytes) -> Calibration:
    """Open a model file, given its path or its bytes.

    Its checksum is verified, and its check spectra must give the results that it records. A model
    file holds no code.
    """
    if isinstance(source, bytes):
        return Calibration(_core.from_bytes(source))
    try:
        return Calibration(_core.load(os.path.expanduser(source)))
    except ValueError as error:
        raise ValueError(f"{os.fspath(source)}: {error}") from None
