"""A calibration set as the user gives it: which rows are in, and which belong together."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._arrays import Floats, Indices, as_axis
from ._cases import resolve
from ._expressions import Columns
from ._labels import in_row_order, listing, row_labels, wavelengths_among, with_labels
from ._training import Training
from .folds import Folds, describe_scheme, from_numbers, make_folds, number_labels, per_row
from .spectra import Spectra, find_name

DEFAULT_FOLDS = 10
_FEWEST_WAVELENGTHS = 8  # that make a frame one of spectra


@dataclass(frozen=True)
class Samples:
    data: Training
    axis: Floats | None
    unit: str | None
    ids: pd.Index[Any]
    positions: Indices  # of the rows, among all that the user gave
    count: int  # of independent samples
    groups: Indices  # rows that stay in one fold: samples, or batches of them
    cv: Any
    excluded: list[tuple[Any, str]]
    unused_columns: list[Any]

    @classmethod
    def gather(
        cls, X: Any, y: Any, axis: Any, ids: Any, groups: Any, cv: Any, exclude: Any = None
    ) -> Samples:
        """The arguments are those of `calibrate`."""
        own_ids: Any = None
        samples: Any = None
        unused: list[Any] = []
        names = unit = None
        if isinstance(X, Spectra):
            y, ids, groups, cv = responses_of(X, y), *(paired_with(X, v) for v in (ids, groups, cv))
            own_ids, samples, names, unit = X.ids, X.groups, X.channels, X.unit
            X, axis = X.X, X.axis if axis is None else axis
        else:
            X, given = resolve(None, X, y=y, groups=ids)
            is_one = isinstance(y, str) and given["y"].shape[1] == 1
            y, ids = given["y"].iloc[:, 0] if is_one else given["y"], given["groups"]
            if axis is None and hasattr(type(X), "columns"):
                X, axis, unused = _spectral_part(X)
        data = Training(X, y)
        if names is not None and axis is None:
            data.x_names = np.array(names, dtype=object)
        if ids is not None:
            own_ids, samples = per_row(ids, data, "ids"), None
        elif own_ids is None:
            own_ids = range(len(data.x)) if data.labels is None else data.labels
        axis = as_axis(axis, range(data.x.shape[1]) if data.x_names is None else data.x_names)
        ids = pd.Index(own_ids).to_flat_index().rename("sample")
        samples = ids if samples is None else pd.Index(samples)
        if not (groups is None or isinstance(groups, str)):
            groups = per_row(groups, data, "groups")
        if hasattr(cv, "__len__") and not isinstance(cv, str) and np.ndim(cv[:1]) == 1:
            cv = per_row(cv, data, "cv")
        kept = _kept_rows(ids, samples, exclude)
        if not kept.all():
            data.x, data.y, ids, samples = data.x[kept], data.y[kept], ids[kept], samples[kept]
            groups, cv = (v[kept] if isinstance(v, np.ndarray) else v for v in (groups, cv))
        data.labels = None
        count, groups = _link(data.x, samples, groups)
        return cls(
            data,
            axis,
            unit,
            ids,
            np.flatnonzero(kept),
            count,
            groups,
            cv,
            list((exclude or {}).items()),
            unused,
        )

    @property
    def are_grouped(self) -> bool:
        return bool(self.groups.max() + 1 < len(self.groups))

    def folds(self, default: Any = None) -> Folds:
        """Return those of `cv`, or of `default`, or else 10 interleaved folds of groups."""
        cv = default if self.cv is None else self.cv
        if cv is None:
            return from_numbers(self.groups % DEFAULT_FOLDS)
        # A group goes by the id of its first row, for the messages.
        first_rows = np.unique(self.groups, return_index=True)[1]
        names = self.ids.to_numpy()[first_rows][self.groups] if self.are_grouped else self.groups
        return make_folds(cv, self.data, names)

    def scheme(self, n_folds: int) -> str:
        """Return the validation in words."""
        if self.cv is not None:
            return describe_scheme(self.cv, self.are_grouped)
        return f"{n_folds} interleaved folds" + " of whole groups" * self.are_grouped

    def explained(self, error: ValueError) -> ValueError:
        """Return an engine error in terms of the user's rows and columns."""
        return with_labels(
            error, self.ids, self.positions, X=self.data.x_names, y=self.data.y_names
        )


def responses_of(spectra: Spectra, y: Any) -> Any:
    """Return y in the order of the spectra, or the columns of their `meta` that it names."""
    terms = [y] if isinstance(y, str) else y
    if not (isinstance(terms, (list, tuple)) and all(isinstance(term, str) for term in terms)):
        return paired_with(spectra, y)
    known = {str(name).casefold() for name in spectra.columns}
    columns = [
        pd.Series(spectra.values(term), name=find_name(term, spectra.columns))
        if term.casefold() in known
        else Columns(spectra.meta).column(term)
        for term in terms
    ]
    return columns[0] if isinstance(y, str) else pd.concat(columns, axis=1)


def paired_with(spectra: Spectra, values: Any) -> Any:
    """Return a pandas object in the spectra's order. Its labels are ids, or rows of a `meta`."""
    labels, rows = row_labels(values), pd.RangeIndex(len(spectra))
    if labels is None or len(labels) != len(rows) or labels.equals(rows):
        return values
    texts = labels.astype(str)
    if labels.dtype.kind not in "iu" or set(texts) == set(spectra.ids):
        values = in_row_order(values.set_axis(texts), pd.Index(spectra.ids), "y")
    elif not labels.is_monotonic_increasing:
        values = in_row_order(values, rows, "y")
    return values.set_axis(rows)


def _spectral_part(frame: Any) -> tuple[Any, Any, list[Any]]:
    """Return the columns that are named by wavelength, their axis, and the names of the others."""
    names = list(frame.columns)
    found = wavelengths_among(names)
    steps = np.diff(list(found.values()))
    if len(found) < max(_FEWEST_WAVELENGTHS, len(names) / 2) or not (
        (steps > 0).all() or (steps < 0).all()
    ):
        return frame, None, []
    unused = [name for j, name in enumerate(names) if j not in found]
    return (
        getattr(frame, "iloc", frame)[:, list(found)] if unused else frame,
        list(found.values()),
        unused,
    )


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


def _link(x: Any, ids: pd.Index[Any], groups: Any) -> tuple[int, Indices]:
    """Return the number of independent samples, and each row's group."""
    if groups is None:
        return len(x), np.arange(len(x))
    if isinstance(groups, str) and groups != "auto":
        raise ValueError(f"groups must be 'auto', None or a label for each row, got {groups!r}")
    linked = samples = _core.link_rows(x, number_labels(ids.to_numpy(), "ids"))
    if not isinstance(groups, str):
        linked = _core.link_rows(
            x[:, :0], np.concatenate([samples, number_labels(groups, "groups")])
        )
        if linked.max() == 0:
            raise ValueError(
                "groups leaves all rows in one fold: there is one "
                "group, or shared ids and identical "
                "spectra join them all. Remove the rows that are repeated between groups."
            )
    return int(samples.max()) + 1, linked
