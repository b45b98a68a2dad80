"""What every saved model does, whether it gives values or classes."""

from __future__ import annotations

import json
import os
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._arrays import Floats, as_axis, as_numbers
from .._labels import (
    column_key,
    column_names,
    column_order,
    is_labelled_row,
    row_labels,
    wavelengths_among,
)
from ..preprocessing import describe_spec
from ..spectra import Spectra
from .assessment import Contributions

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

    from .._files import PathLike
    from ..reports import Report, Summary
    from .transfer import Transfer

_Self = TypeVar("_Self", bound="FrozenModel")


class Limits(NamedTuple):
    """The frozen limits, the share of ordinary spectra that they flag, and the intervals' level."""

    t2: float
    q: float
    neighbor: float
    alpha: float
    level: float


class FrozenModel:
    """Preprocessing, a PLS model and outlier limits. It never changes.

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

    def __init__(self, native: _core.Calibration) -> None:
        self._native, self._run = native, native.run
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

    def save(self, path: PathLike) -> None:
        """Write the model file. If that fails, an earlier file stays whole."""
        self._native.save(os.path.expanduser(path))

    def transfer(
        self,
        primary: Any,
        secondary: Any,
        method: Any = "auto",
        axis: Any = None,
        *,
        test: Any = None,
    ) -> Transfer:
        """Move the model to a secondary instrument, by standards that were measured on both.

        Parameters
        ----------
        primary, secondary
            The standards' spectra, at least 4. Rows are matched by id or label if both have any.
        method : "auto", "ds", "pds", or a standardising step
            "auto" takes the one of "ds" and "pds" that does better on held-out standards.
        axis : array-like, optional
            The secondary instrument's. If it differs from the model's, spectra are resampled.
        test : (X, y), optional
            Other samples on the secondary instrument, for errors before and after.
        """
        from .transfer import Transfer

        return Transfer(self, primary, secondary, method, axis, test)

    def report(self) -> Report:
        """Return the findings, tables and figures that every kind of output shows."""
        raise NotImplementedError

    def summary(self) -> Summary:
        """Return the findings and the main tables as text."""
        from ..reports import Reportable

        return Reportable.summary(self)  # type: ignore[arg-type]

    def to_html(self, path: PathLike, *others: Any) -> Path:
        """Write the whole report, with its plots, as one self-contained page."""
        from ..reports import Reportable

        return Reportable.to_html(self, path, *others)  # type: ignore[arg-type]

    @cached_property
    def axis(self) -> Floats | None:
        """The wavelengths that it was calibrated on, or None."""
        axis = self._native.recipe.axis
        if axis is not None:
            axis.setflags(write=False)
        return axis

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
    def outliers(self) -> pd.DataFrame:
        """Calibration samples that a model fitted without them flags. They are in the model."""
        return self._recorded("outliers", ["sample", "reasons", "t2", "q", "residual"])

    @property
    def excluded(self) -> pd.DataFrame:
        """Samples that the user left out, and why."""
        return self._recorded("excluded", ["sample", "reason"])

    def __reduce__(self) -> tuple[Any, ...]:
        return _revive, (type(self), self._native.to_bytes())

    def __repr__(self) -> str:
        names = ", ".join(map(str, self.response_names))
        return (
            f"{type(self).__name__}({names}: {self.n_components} "
            f"components, {self.n_channels} channels)"
        )

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def _changed(
        self: _Self, record: dict[str, Any], native: Any = None, slope: Any = None, bias: Any = None
    ) -> _Self:
        """Return a new model with more in its record, and perhaps a correction."""
        return type(self)(
            with_record(native or self._native, self.record | record, {}, slope, bias)
        )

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
        keys = set(map(column_key, names))
        if self.axis is not None and not set(map(column_key, expected or self.axis)) <= keys:
            found = wavelengths_among(names)
            if found:
                spectral = sorted(found, key=found.__getitem__)
                return _take(X, spectral), [found[j] for j in spectral]
            if expected is None or keys == set(range(len(names))):
                return X, None
        order = column_order(expected or list(self.axis), names)  # type: ignore[arg-type]
        return X if order is None else _take(X, order), None


def _take(X: Any, columns: Any) -> Any:
    if hasattr(type(X), "columns"):
        return getattr(X, "iloc", X)[:, columns]
    return np.asarray(X, dtype=object if isinstance(X, list) else None)[..., columns]


def now() -> str:
    """Return the time, as a model's record keeps it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def _revive(kind: type[FrozenModel], data: bytes) -> FrozenModel:
    return kind(_core.from_bytes(data))


def with_record(
    native: _core.Calibration,
    record: dict[str, Any],
    texts: dict[str, str],
    slope: Floats | None = None,
    bias: Floats | None = None,
) -> _core.Calibration:
    """Return the calibration with that record, those further texts, and perhaps a correction."""
    count = native.responses.shape[1]
    text = json.dumps(record, default=lambda v: v.item() if isinstance(v, np.generic) else str(v))
    metadata = native.metadata | {
        k.encode(): v.encode() for k, v in {**texts, "record": text}.items()
    }
    return native.corrected(
        np.ones(count) if slope is None else slope,
        np.zeros(count) if bias is None else bias,
        metadata,
    )
