"""Moves a model to another instrument, and says how well that went."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import _core
from .._arrays import Floats, as_axis, as_matrix
from .._labels import in_row_order, row_labels, wavelengths_among
from ..plots import style
from ..plots.variables import VariableAxis
from ..preprocessing import Kind, Spec
from ..reports import Figure, Report, Reportable, Section, Table, format_number
from ..spectra import Spectra
from ..standardization import DirectStandardization, PiecewiseStandardization, Standardization
from .frozen import FrozenModel, now
from .model import Calibration
from .validation import pair_up

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_METHODS = {"ds": DirectStandardization, "pds": PiecewiseStandardization}
_FOLDS, _FEWEST_STANDARDS = 10, 4


class Transfer(Reportable):
    """The result of `Calibration.transfer`.

    Attributes
    ----------
    calibration : Calibration or Classifier
        For the secondary instrument's spectra, and ready to save. Its intervals include the error
        of the transfer, and its outlier limits suit the held-out standards.
    step : the fitted standardising step
    table : DataFrame
        By response: the root mean square difference from the primary instrument's predictions,
        `before` and `after`; with a test set, `rmsep_before` and `rmsep_after`. Each standard is
        transferred by a map that was learnt without it.
    """

    def __init__(
        self, model: FrozenModel, primary: Any, secondary: Any, method: Any, axis: Any, test: Any
    ) -> None:
        steps = _steps(method)
        wanted, labels = model._spectra(primary, None)
        raw, own_axis, own_labels, prefix = _secondary(model, secondary, axis)
        if len(raw) != len(wanted) or len(raw) < _FEWEST_STANDARDS:
            raise ValueError(
                f"a transfer needs at least {_FEWEST_STANDARDS} standards, "
                f"the same on both instruments; "
                f"got {len(wanted)} primary and {len(raw)} secondary spectra"
            )
        named = all(v is not None for v in (labels, own_labels)) and all(
            getattr(v, "named", True) for v in (primary, secondary)
        )
        if named:
            raw = raw[
                in_row_order(pd.Series(range(len(raw)), own_labels), pd.Index(labels), "secondary")
            ]
        resampling = _core.Recipe(own_axis, raw.shape[1], prefix)
        seen = resampling.transform(raw, True)
        samples = primary.groups if isinstance(primary, Spectra) else labels
        ids = np.zeros(0, np.intp) if samples is None else pd.factorize(pd.Index(samples))[0]
        samples = _core.link_rows(wanted, ids)
        if samples.max() + 1 < _FEWEST_STANDARDS:
            raise ValueError(
                f"a transfer needs {_FEWEST_STANDARDS} different standards, got {samples.max() + 1}"
            )

        def run(x: Any) -> Floats:
            return np.asarray(model._run(x, False, False, None))

        def difference(x: Floats) -> Floats:
            return np.asarray(np.sqrt(np.mean((run(x) - run(wanted)) ** 2, axis=0)))

        held_out = [_held_out(step, seen, wanted, model.axis, samples % _FOLDS) for step in steps]
        spread = model._native.model.arrays()["y_columns"][2]
        best = int(
            np.argmin(
                [np.nan_to_num(np.sum((difference(x) / spread) ** 2), nan=np.inf) for x in held_out]
            )
        )
        self.step = steps[best].fit(seen, wanted, model.axis)
        native = model._native.transferred(
            own_axis, [*prefix, self.step._spec()], raw, wanted, held_out[best]
        )
        entry = {"date": now(), "method": repr(self.step), "samples": int(samples.max()) + 1}
        record = {"transfers": [*model.record.get("transfers", []), entry]}
        self.calibration = model._changed(record | ({"columns": None} if prefix else {}), native)

        index = pd.Index(model.response_names, name="response")
        self.table = pd.DataFrame(
            {"before": difference(seen), "after": difference(held_out[best])}, index
        )
        if test is not None:
            if not isinstance(self.calibration, Calibration):
                raise ValueError("test is for a calibration of values, and this is a classifier")
            X, y = test if isinstance(test, tuple) else (test, None)
            after, reference = pair_up(self.calibration, X, y, axis)[:2]
            before = run(resampling.transform(self.calibration._spectra(X, axis)[0], False))
            for name, values in (
                ("rmsep_before", before),
                ("rmsep_after", after.value.reshape(before.shape)),
            ):
                self.table[name] = np.sqrt(np.nanmean((values - reference) ** 2, axis=0))
        self._gaps = pd.DataFrame(
            {
                name: np.sqrt(np.mean((x - wanted) ** 2, axis=0))
                for name, x in (("Before", seen), ("After", held_out[best]))
            }
        )
        self._axis, self._count = model.axis, int(samples.max()) + 1
        self._spread, self._span = spread, run(wanted).std(axis=0) / spread

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw how far the standards' spectra are from the primary ones, before and after."""
        return VariableAxis(self._gaps.index, self._axis, "Channel").draw(
            style.axes(ax), self._gaps, "RMS difference"
        )

    def report(self) -> Report:
        findings = []
        for k, (name, row) in enumerate(self.table.head(12).iterrows()):
            before, after, *test = (format_number(value, 3) for value in row)
            text = (
                f"{name}: the instruments differ by {before} before the "
                f"transfer, and by {after} after it."
            )
            text += " The test set's error goes from {} to {}.".format(*test) if test else ""
            if row["after"] > 0.7 * self._span[k] * self._spread[k]:
                text += (
                    " That is nearly as much as the standards vary: "
                    "check that they are paired rightly."
                )
            if self._span[k] < 0.6:
                text += (
                    " The standards vary far less than the calibration "
                    "set, so other samples may do worse."
                )
            worse = row.iloc[-1] > row.iloc[-2]
            findings.append(
                text + " The transfer does harm here: try a bias correction." * bool(worse)
            )
        note = "Differences are on standards that the map was learnt without."
        items: list[Table | Figure] = [
            Figure("The standards' spectra", self.plot, size=(9.2, 2.8)),
            Table("Before and after", self.table, note),
        ]
        return Report(
            "Transfer between instruments",
            f"{self.step!r}, from {self._count} standards.",
            findings,
            [Section("Transfer", items)],
        )

    def __repr__(self) -> str:
        return f"Transfer by {self.step!r}\n{self.table.to_string()}"


def _steps(method: Any) -> list[Standardization]:
    if isinstance(method, Standardization):
        return [copy.copy(method)]
    if method not in ("auto", *_METHODS):
        raise ValueError(
            f"method must be 'auto', 'ds', 'pds' or a standardising step, got {method!r}"
        )
    return [kind() for name, kind in _METHODS.items() if method in ("auto", name)]


def _secondary(model: FrozenModel, X: Any, axis: Any) -> tuple[Any, Floats | None, Any, list[Spec]]:
    """Return the spectra, their axis and labels, and the steps that bring them to the model's."""
    values, labels = (X.X, X.ids) if isinstance(X, Spectra) else (X, row_labels(X))
    if axis is None and isinstance(X, Spectra):
        axis = X.axis
    elif (
        axis is None
        and hasattr(type(X), "columns")
        and (found := wavelengths_among(list(X.columns)))
    ):
        values, axis = getattr(X, "iloc", X)[:, list(found)], list(found.values())
    try:
        return model._spectra(X if axis is None else values, axis)[0], model.axis, labels, []
    except ValueError:
        if axis is None or model.axis is None:
            raise
    x = as_matrix(values)
    return x, as_axis(axis, range(x.shape[1])), labels, [(Kind.RESAMPLE, model.axis.tolist())]


def _held_out(
    step: Standardization, secondary: Floats, primary: Any, axis: Any, folds: Any
) -> Floats:
    result = np.empty_like(secondary)
    for fold in np.unique(folds):
        own = folds == fold
        result[own] = step.fit(secondary[~own], primary[~own], axis)._recipe.transform(
            secondary[own], True
        )
    return result
