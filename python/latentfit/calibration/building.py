"""`calibrate`: from spectra and reference values to a `Calibration`."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from .. import _core
from .._arrays import Floats, Indices, as_axis, as_count
from .._cases import make_cases, resolve
from .._expressions import Columns
from .._labels import listing, with_labels
from .._progress import Progress
from .._settings import make_settings
from .._training import Training
from ..analysis.result import Analysis, Options, Validation
from ..folds import describe_scheme, make_folds, number_labels, per_row
from ..pls import PLS
from ..preprocessing import specs_of
from ..spectra import Spectra, find_name
from ..validation import RULES, CrossValidation, Rule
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
    samples: Any = X.groups if isinstance(X, Spectra) and ids is None else None
    data, axis, ids = _gather(X, y, axis, ids)
    samples = ids if samples is None else pd.Index(samples)
    groups = (
        groups if groups is None or isinstance(groups, str) else per_row(groups, data, "groups")
    )
    if hasattr(cv, "__len__") and not isinstance(cv, str) and np.ndim(cv[:1]) == 1:
        cv = per_row(cv, data, "cv")
    kept = _kept_rows(ids, samples, exclude)
    if not kept.all():
        data.x, data.y, ids, samples = data.x[kept], data.y[kept], ids[kept], samples[kept]
        groups, cv = (v[kept] if isinstance(v, np.ndarray) else v for v in (groups, cv))
    data.labels = None
    units_of_rows = _link(data.x, samples, groups)
    options = {
        "components": 0 if n_components == "auto" else as_count(n_components, "n_components"),
        "max_components": as_count(max_components, "max_components"),
        "rule": _choice(rule, RULES, "rule"),
        "limits": _choice(limits, LIMITS, "limits"),
        "scaling": make_settings(None, scale, False).scaling,
        "level": float(level),
        "alpha": float(alpha),
    }
    folds = None if cv is None else make_folds(cv, data, units_of_rows)
    try:
        native, predictions, held, preprocessed, held_out = _core.calibrate(
            data.x, data.y, axis, units_of_rows, folds, specs_of(preprocess), options, Progress
        )
    except ValueError as error:
        raise with_labels(
            error, ids, np.flatnonzero(kept), X=data.x_names, y=data.y_names
        ) from None

    grouped = units_of_rows.max() + 1 < len(ids)
    scheme = (
        describe_scheme(cv, grouped)
        if cv is not None
        else f"{len(held)} interleaved folds" + " of whole groups" * bool(grouped)
    )
    output_axis = native.recipe.output_axis
    inputs = Training(preprocessed, data.y)
    inputs.labels, inputs.y_names = ids, data.y_names
    unchanged = preprocessed.shape[1] == data.x.shape[1]
    inputs.x_names = data.x_names if output_axis is None and unchanged else output_axis
    cases = make_cases(inputs)
    names = cases.y_names.tolist()
    validation = CrossValidation.of(predictions, held, inputs, names)
    analysis = Analysis(
        cases,
        PLS(native.model.components, scale)._with(native.model, inputs),
        Validation(scheme, cases.training, validation),
        Options(output_axis, "standard", units_of_rows if grouped else None, 199, 0),
    )
    record = {
        "flat": data.y.ndim == 1,
        "columns": None if data.x_names is None else list(data.x_names),
        "samples": int(units_of_rows.max()) + 1,
        "validation": scheme,
        "rule": rule if n_components == "auto" else "given",
        "limits": limits,
        "scale": scale,
        "rmsecv_by_component": validation.rmsecv.tolist(),
        "excluded": list((exclude or {}).items()),
        "outliers": _outliers(held_out, native.limits, ids, names),
    }
    if isinstance(X, Spectra) and X.unit:
        metadata = {"axis.unit": X.unit, **(metadata or {})}
    texts = _texts(names, units, metadata) | {"data.sha256": _fingerprint(data)}
    return Calibration(with_record(native, record, texts), analysis)


def with_record(
    native: _core.Calibration,
    record: dict[str, Any],
    texts: Mapping[str, str],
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


def _gather(X: Any, y: Any, axis: Any, ids: Any) -> tuple[Training, Floats | None, pd.Index[Any]]:
    own_ids, names = None, None
    if isinstance(X, Spectra):
        y = responses_of(X, y)
        X, own_ids, names, axis = X.X, X.ids, X.channels, X.axis if axis is None else axis
    else:
        X, given = resolve(None, X, y=y, groups=ids)
        y, ids = given["y"], given["groups"]
    data = Training(X, y)
    if names is not None and axis is None:
        data.x_names = np.array(names, dtype=object)
    if ids is not None:
        own_ids = per_row(ids, data, "ids")
    elif own_ids is None:
        own_ids = range(len(data.x)) if data.labels is None else data.labels
    columns = range(data.x.shape[1]) if data.x_names is None else data.x_names
    return data, as_axis(axis, columns), pd.Index(own_ids).to_flat_index().rename("sample")


def responses_of(spectra: Spectra, y: Any) -> Any:
    """Return y, or the columns of the spectra's `meta` that it names."""
    terms = [y] if isinstance(y, str) else y
    if not (isinstance(terms, (list, tuple)) and all(isinstance(term, str) for term in terms)):
        return y
    known = {str(name).casefold() for name in spectra.columns}
    columns = [
        pd.Series(spectra.values(term), name=find_name(term, spectra.columns))
        if term.casefold() in known
        else Columns(spectra.meta).column(term)
        for term in terms
    ]
    return columns[0] if isinstance(y, str) else pd.concat(columns, axis=1)


def _kept_rows(ids: pd.Index[Any], samples: pd.Index[Any], exclude: Any) -> Any:
    if exclude is None:
        return np.ones(len(ids), dtype=bool)
    if not isinstance(exclude, Mapping) or not all(
        isinstance(r, str) and r.strip() for r in exclude.values()
    ):
        raise ValueError("exclude must map each id to the reason, as in {'s12': 'mislabelled'}")
    if unknown := [sample for sample in exclude if sample not in ids and sample not in samples]:
        raise ValueError(
            f"exclude names {listing(unknown)}, but the ids are {listing(ids.tolist())}"
        )
    kept = ~ids.isin(list(exclude)) & ~samples.isin(list(exclude))
    if not kept.any():
        raise ValueError("every sample is excluded")
    return kept


def _link(x: Any, ids: pd.Index[Any], groups: Any) -> Indices:
    if groups is None:
        return np.arange(len(x))
    if isinstance(groups, str) and groups != "auto":
        raise ValueError(f"groups must be 'auto', None or a label for each row, got {groups!r}")
    labels = [ids.to_numpy()] if isinstance(groups, str) else [ids.to_numpy(), groups]
    numbers = [number_labels(v, name) for v, name in zip(labels, ("ids", "groups"), strict=False)]
    return _core.link_rows(x, np.concatenate(numbers))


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


def _fingerprint(data: Training) -> str:
    digest = hashlib.sha256()
    for values in (data.x, data.y):
        for first in range(0, len(values), 1024):
            digest.update(np.ascontiguousarray(values[first : first + 1024], dtype="<f8").data)
    return digest.hexdigest()
