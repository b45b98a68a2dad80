"""`calibrate`: from spectra and reference values to a `Calibration`."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from .. import _core
from .._arrays import Floats, as_count
from .._cases import make_cases, response_index
from .._labels import listing
from .._progress import Progress
from .._samples import Samples
from .._settings import make_settings
from .._training import Training
from ..analysis.result import Analysis, Options, Validation
from ..pls import PLS
from ..preprocessing import Kind, specs_of
from ..validation import RULES, CrossValidation, Rule
from .frozen import with_record
from .model import Calibration

LIMITS = ("cv", "jm", "chisq", "ddmoments")
_UNUSUAL_RESIDUAL = 3


def calibrate(
    X: Any,
    y: Any,
    axis: Any = None,
    preprocess: Any = None,
    n_components: int | Literal["auto"] = "auto",
    *,
    ids: Any = None,
    groups: Any = "auto",
    cv: Any = None,
    rule: Rule = "one-se",
    max_components: int = 20,
    scale: bool | Literal["x"] = False,
    exclude: Mapping[Any, str] | None = None,
    level: float = 0.95,
    alpha: float = 0.02,
    limits: Literal["cv", "jm", "chisq", "ddmoments"] = "cv",
    units: str | Mapping[Any, str] | None = None,
    metadata: Mapping[str, str] | None = None,
) -> Calibration:
    """Preprocess, cross-validate, choose the components, fit, and freeze the outlier limits.

    Parameters
    ----------
    X : array, data frame, or the result of `read`
        If most of a frame's columns are named by wavelength, the others are no part of X.
    y : array, series or data frame; or names of columns of X, or of its `meta`
    axis : array-like of shape (n_channels,), optional
        By default X's own, or its column names if they are numbers.
    preprocess : step or list of steps, optional
        Steps that learn from the data do so anew in each fold.
    n_components : "auto" or int
        "auto" chooses from 1 to `max_components` by `rule`; see `CrossValidation.select`.
    ids : array-like of shape (n_samples,), optional
        The sample that each row is a scan of. By default X's ids or index.
    groups : "auto", None or array-like
        Rows that stay in one fold. "auto" joins those that share an id or an identical spectrum.
        Labels, such as batches, join more; None joins nothing.
    cv : optional
        As in `cross_validate`. The default is 10 interleaved folds of groups.
    scale
        As in `PLS`, after the preprocessing.
    exclude : mapping, optional
        Ids to leave out, each with the reason, which the model records.
    level : float, default 0.95
        Of the prediction intervals.
    alpha : float, default 0.02
        The share of ordinary new spectra that may be called outliers. For the classical limits it
        is each statistic's own significance level.
    limits : {"cv", "jm", "chisq", "ddmoments"}
        From held-out samples, or one of the classical limits from fitted residuals.
    units : str, or mapping from response to str, optional
    metadata : mapping of str to str, optional
        Texts to keep in the model file, such as "instrument" or "axis.unit".
    """
    samples = Samples.gather(X, y, axis, ids, groups, cv, exclude)
    choices = Choices(
        n_components, rule, max_components, scale, level, alpha, limits, units, metadata
    )
    return build(samples, preprocess, choices).calibration()


@dataclass(frozen=True)
class Choices:
    """The arguments of `calibrate` that are not about the data."""

    n_components: int | Literal["auto"] = "auto"
    rule: Rule = "one-se"
    max_components: int = 20
    scale: bool | Literal["x"] = False
    level: float = 0.95
    alpha: float = 0.02
    limits: str = "cv"
    units: str | Mapping[Any, str] | None = None
    metadata: Mapping[str, str] | None = None

    def for_engine(self) -> dict[str, Any]:
        return {
            "components": 0
            if self.n_components == "auto"
            else as_count(self.n_components, "n_components"),
            "max_components": as_count(self.max_components, "max_components"),
            "rule": _choice(self.rule, RULES, "rule"),
            "limits": _choice(self.limits, LIMITS, "limits"),
            "scaling": make_settings(None, self.scale, False).scaling,
            "level": float(self.level),
            "alpha": float(self.alpha),
        }


@dataclass(frozen=True)
class Built:
    """What the engine made, and what the model file will say of it."""

    native: _core.Calibration
    samples: Samples
    inputs: Training  # preprocessed
    validation: CrossValidation
    record: dict[str, Any]
    texts: dict[str, str]

    def model(self) -> PLS:
        return PLS(self.native.model.components, self.record["scale"])._with(
            self.native.model, self.inputs
        )

    def calibration(self, **more: Any) -> Calibration:
        cases, samples = make_cases(self.inputs), self.samples
        # After selection by y, only permuting the whole procedure would be a valid test.
        selected = any(kind == Kind.CHANNELS for kind, _ in self.native.recipe.steps)
        options = Options(
            self.native.recipe.output_axis,
            "standard",
            samples.groups if samples.are_grouped else None,
            0 if selected else 199,
            0,
        )
        validation = Validation(self.record["validation"], cases.training, self.validation)
        analysis = Analysis(cases, self.model(), validation, options)
        return Calibration(with_record(self.native, self.record | more, self.texts), analysis)


def build(
    samples: Samples,
    preprocess: Any,
    choices: Choices,
    outer_errors: Any = (),
    with_residuals: bool = True,
) -> Built:
    """`outer_errors` are a search's, if the steps won one. A classifier flags no residual."""
    data, ids = samples.data, samples.ids
    options = choices.for_engine() | {"samples": samples.count, "outer_errors": list(outer_errors)}
    try:
        native, predictions, held, preprocessed, held_out = _core.calibrate(
            data.x,
            data.y,
            samples.axis,
            samples.groups,
            None if samples.cv is None else samples.folds(),
            specs_of(preprocess),
            options,
            Progress,
        )
    except ValueError as error:
        raise samples.explained(error) from None
    held_out[3:] *= with_residuals
    inputs = Training(preprocessed, data.y)
    inputs.labels, inputs.x_names, inputs.y_names = ids, native.recipe.output_axis, data.y_names
    if inputs.x_names is None:
        positions = np.array(native.recipe.output_positions, dtype=np.intp)
        inputs.x_names = positions if data.x_names is None else data.x_names[positions]
    names = response_index(data.y_names, data.y[0].size).tolist()
    validation = CrossValidation.of(predictions, held, inputs, names)
    record = {
        "flat": data.y.ndim == 1,
        "columns": None if data.x_names is None else list(data.x_names),
        "unused_columns": samples.unused_columns,
        "samples": samples.count,
        "validation": samples.scheme(len(held)),
        "rule": choices.rule if choices.n_components == "auto" else "given",
        "limits": choices.limits,
        "scale": choices.scale,
        "rmsecv_by_component": validation.rmsecv.tolist(),
        "excluded": samples.excluded,
        "outliers": _outliers(held_out, native.limits, ids, names),
    }
    metadata = {"axis.unit": samples.unit} if samples.unit else {}
    texts = _texts(names, choices.units, {**metadata, **(choices.metadata or {})})
    return Built(
        native,
        samples,
        inputs,
        validation,
        record,
        texts | {"data.sha256": _fingerprint(data.x, data.y)},
    )


def _choice(value: Any, choices: tuple[str, ...], name: str) -> int:
    if value not in choices:
        raise ValueError(f"{name} must be one of {listing(choices)}, got {value!r}")
    return choices.index(value)


def _outliers(
    held_out: Floats, limits: tuple[float, ...], ids: pd.Index[Any], names: list[Any]
) -> list[list[Any]]:
    residuals = held_out[3:]
    flags = np.vstack(
        [held_out[:3] > np.array(limits[:3])[:, None], np.abs(residuals) > _UNUSUAL_RESIDUAL]
    )
    found = []
    for i in np.flatnonzero(flags.any(axis=0)):
        reasons = ["high T2", "high Q", "far from every sample"]
        reasons += [
            f"{name} is {'above' if e > 0 else 'below'} its prediction"
            for name, e in zip(names, residuals[:, i], strict=True)
        ]
        text = "; ".join(reason for reason, flag in zip(reasons, flags[:, i], strict=True) if flag)
        found.append([ids[int(i)], text, *held_out[:2, i], max(residuals[:, i], key=abs)])
    return found


def _texts(names: list[Any], units: Any, metadata: Mapping[str, str] | None) -> dict[str, str]:
    texts = {str(key): str(text) for key, text in (metadata or {}).items()}
    own = ("record", "created", "software", "data.sha256")
    if taken := [key for key in texts if key in own or key.startswith("response.")]:
        raise ValueError(f"the metadata keys {listing(taken)} are latentfit's own")
    units = dict.fromkeys(names, units) if isinstance(units, str) else dict(units or {})
    if unknown := [name for name in units if name not in names]:
        raise ValueError(f"units names {listing(unknown)}, but the responses are {listing(names)}")
    for k, name in enumerate(names):
        texts |= {f"response.{k}.name": str(name), f"response.{k}.unit": str(units.get(name, ""))}
    return texts


def _fingerprint(x: Any, y: Any) -> str:
    """Return the hash that a model keeps of its calibration set."""
    digest = hashlib.sha256()
    for values in (x, y):
        for first in range(0, len(values), 1024):
            digest.update(np.ascontiguousarray(values[first : first + 1024], dtype="<f8").data)
    return digest.hexdigest()
