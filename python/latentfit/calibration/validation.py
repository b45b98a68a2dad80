"""A calibration against the reference values of an independent set."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtr

from .. import _core
from .._arrays import Floats, Indices, as_numbers
from .._cases import complete_rows
from .._labels import column_names, column_order, in_row_order, response_number
from .._progress import Progress
from .._samples import responses_of
from ..plots import style
from ..reports import (
    Figure,
    Report,
    Reportable,
    Section,
    Table,
    counted,
    format_number,
    format_p,
    in_words,
)
from ..spectra import Spectra, find_name
from .assessment import Assessment
from .frozen import now
from .model import Calibration

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LARGEST_SLOPE_ERROR = 0.2  # relative, that a correction accepts
_SAME_SPECTRUM = 1e-20  # a neighbour distance that is rounding
_HEADERS = {
    "response": "Response", "rmsep": "RMSEP", "sep": "SEP", "bias": "Bias", "slope": "Slope",
    "intercept": "Intercept", "r2": "R²", "rpd": "RPD", "rer": "RER", "coverage": "Coverage",
    "bias_p": "Bias p", "slope_p": "Slope p", "sep_p": "SEP p", "status": "Status",
    "reasons": "Reasons", "t2": "T²", "q": "Q", "sample": "Sample",
}  # fmt: skip


class Paired(NamedTuple):
    """Reference values in an assessment's order of rows and responses."""

    assessment: Assessment
    reference: Floats
    samples: Indices  # the same for replicate scans


def pair_up(calibration: Calibration, X: Any, y: Any, axis: Any) -> Paired:
    x, labels = calibration._spectra(X, axis)
    names = calibration.response_names
    assessment = Assessment(
        calibration._run(x, True, False, Progress), calibration._flat, names, labels
    )
    if isinstance(X, Spectra):
        y, labels = responses_of(X, names if y is None else y), X.groups
    elif (isinstance(y, str) or y is None) and hasattr(type(X), "columns"):
        wanted = names if y is None else [y]
        y = X[[find_name(name, X.columns) for name in wanted]]
    elif hasattr(type(X), "iloc") and X.ndim == 2:
        y = in_row_order(y, X.index, "y")
    given: Any = column_names(y)
    if hasattr(type(y), "columns") and max(len(given), len(names)) > 1:
        order = column_order(names, [str(name) for name in given], "y")
        y = y if order is None else getattr(y, "iloc", y)[:, order]
    reference = as_numbers(y, "y").astype(np.float64)
    if reference.size != len(x) * len(names) or (len(x) > 1 and reference.shape[:1] != (len(x),)):
        raise ValueError(f"y must have shape {(len(x), len(names))}, got {reference.shape}")
    reference = reference.reshape(len(x), -1)
    complete_rows(reference, "y", range(len(reference)), names)
    ids = (
        np.zeros(0, np.intp)
        if labels is None
        else pd.factorize(pd.Index(labels), use_na_sentinel=False)[0]
    )
    return Paired(assessment, reference, _core.link_rows(x, ids))


class Validation(Reportable):
    """The result of `Calibration.validate`. Errors are predicted less reference.

    Attributes
    ----------
    statistics : DataFrame
        By response: n, rmsep, sep, bias, slope and intercept (of reference on predicted), r2, rpd,
        rer and the intervals' coverage.
    tests : DataFrame
        By response: bias_p, slope_p and sep_p, and whether each passed. Replicate scans count as
        one sample.
    assessment : Assessment
    reference : ndarray of shape (n_samples, n_responses)
    """

    def __init__(
        self,
        calibration: Calibration,
        paired: Paired,
        significance: float,
    ) -> None:
        if not 0 < significance < 1:
            raise ValueError(f"significance must lie between 0 and 1, got {significance}")
        self.calibration, self._paired = calibration, paired
        self.assessment, self.reference = assessment, _ = paired[:2]
        self.significance = significance
        self._labels = assessment.to_frame().index
        index = pd.Index(calibration.response_names, name="response")
        table = pd.DataFrame([self._measure(k) for k in range(len(index))], index)
        p_values = ["bias_p", "slope_p", "sep_p"]
        self.statistics, self.tests = (
            table.drop(columns=[*p_values, "slope_se"]),
            table[p_values].copy(),
        )
        for name in ("bias", "slope", "sep"):
            self.tests[f"{name}_passed"] = ~(self.tests[f"{name}_p"] < significance)

    def corrected(self, slope: bool = False) -> Calibration:
        """Return a new calibration without this set's bias, or with its slope corrected too."""
        calibration, outlier = self.calibration, self.assessment.outlier
        if (~outlier).sum() < 3:
            raise ValueError(
                f"a correction needs 3 spectra that are no outliers, but "
                f"{outlier.sum()} of {len(outlier)} "
                "are. If they are from another instrument, use transfer."
            )
        table = pd.DataFrame([self._measure(k, ~outlier) for k in range(self.reference.shape[1])])
        if slope and not (table["slope_se"] < _LARGEST_SLOPE_ERROR * table["slope"]).all():
            k = int(np.argmax(~(table["slope_se"] < _LARGEST_SLOPE_ERROR * table["slope"])))
            raise ValueError(
                f"these samples do not fix the slope of {calibration.response_names[k]!r} "
                f"({table['slope'][k]:.2f}, with a standard error of {table['slope_se'][k]:.2f}). "
                "Use samples that span more of the range, or correct the bias alone."
            )
        factor = np.array(table["slope"]) if slope else np.ones(len(table))
        shift = np.array(table["intercept"] if slope else -table["bias"])
        entry = {
            "date": now(),
            "samples": int(table["n"].max()),
            "slope": factor.tolist(),
            "bias": shift.tolist(),
        }
        corrections = [*calibration.record.get("corrections", []), entry]
        return calibration._changed({"corrections": corrections}, slope=factor, bias=shift)

    def plot(self, ax: Axes | None = None, response: Any = 0, *, errors: bool = False) -> Axes:
        """Draw reference against predicted values; or else the `errors`, with their interval."""
        ax, k = style.axes(ax), response_number(self.calibration.response_names, response)
        rows, value, lower, upper = self._usable(k)
        name, reference = style.literal(self.calibration.response_names[k]), self.reference[rows, k]
        flagged, heights = self.assessment.outlier[rows], value - reference if errors else reference
        if errors:
            half = float(np.median(upper - lower)) / 2
            ax.axhspan(
                -half, half, color=style.SKY, alpha=0.2, linewidth=0, label="Typical interval"
            )
            style.guide(ax, 0)
        else:
            ax.axline((value[0], value[0]), slope=1, color=style.GREY, linewidth=0.8, zorder=1)
        style.points(ax, value[~flagged], heights[~flagged], label="Spectra")
        if flagged.any():
            style.points(
                ax,
                value[flagged],
                heights[flagged],
                label="Outliers",
                color=style.VERMILION,
                marker="D",
            )
        ax.set(
            xlabel=f"Predicted {name}",
            ylabel="Predicted less reference" if errors else f"Reference {name}",
        )
        style.legend(ax)
        missed = np.flatnonzero(flagged | (reference < lower) | (reference > upper))
        order = missed[np.argsort(-np.abs(value - reference)[missed])]
        style.label_points(ax, [value, heights], self._labels[rows], order)
        return ax

    def report(self) -> Report:
        names, assessment = self.calibration.response_names, self.assessment
        figures = [
            Figure(f"{title} {name}", partial(self.plot, response=name, errors=errors))
            for name in names[:12]
            for title, errors in (("Reference and predicted", False), ("Errors of", True))
        ]
        note = (
            f"A test fails if p < {self.significance:g}. Bias is tested against 0, the slope "
            "against 1, and SEP against the calibration's RMSECV."
        )
        p_values = ("bias_p", "slope_p", "sep_p")
        tables = [
            Table("Statistics", self.statistics, "Errors are predicted less reference.", _HEADERS),
            Table("Tests", self.tests[list(p_values)], note, _HEADERS, p_values),
        ]
        flagged = assessment.to_frame().iloc[assessment.status != "ok", -6:-2].rename_axis("sample")
        sections = [
            Section("Accuracy", [*figures, *tables]),
            Section("Flagged spectra", [Table("Status other than ok", flagged, headers=_HEADERS)]),
        ]
        created = self.calibration.metadata.get("created", "on an unknown date")
        subtitle = f"{counted(len(assessment), 'row')}; the model was made {created}."
        return Report(f"Validation of {in_words(names)}", subtitle, self._findings(), sections)

    def __repr__(self) -> str:
        return self.statistics.to_string()

    def _usable(self, k: int, among: Any = True) -> tuple[Any, Floats, Floats, Floats]:
        assessment = self.assessment
        value, lower, upper = (
            part.reshape(len(assessment), -1)[:, k]
            for part in (assessment.value, assessment.lower, assessment.upper)
        )
        rows = np.flatnonzero(np.isfinite(value + self.reference[:, k]) & among)
        return rows, value[rows], lower[rows], upper[rows]

    def _measure(self, k: int, among: Any = True) -> dict[str, float]:
        calibration = self.calibration
        rows, value, lower, upper = self._usable(k, among)
        reference, v = self.reference[rows, k], len(rows)
        if v < 3:
            name = calibration.response_names[k]
            raise ValueError(
                f"3 rows with a value and a reference for {name!r} are needed, got {v}"
            )
        errors, spread = value - reference, value.var(ddof=1)
        # Replicates repeat a sample's error, so the tests count samples.
        g = max(3, len(np.unique(self._paired.samples[rows])))
        bias, sep = errors.mean(), errors.std(ddof=1)
        expected = calibration.responses.iloc[k]
        df = max(1, calibration.n_samples - calibration.n_components - 1)
        with np.errstate(all="ignore"):
            slope = np.cov(value, reference)[0, 1] / spread
            scatter = np.std(reference - slope * value, ddof=2)
            slope_se = scatter / np.sqrt((g - 1) * spread)
            return {
                "n": v,
                "rmsep": np.sqrt(np.mean(errors**2)),
                "sep": sep,
                "bias": bias,
                "slope": slope,
                "intercept": reference.mean() - slope * value.mean(),
                "r2": 1 - np.mean(errors**2) / reference.var(),
                "rpd": reference.std(ddof=1) / sep,
                "rer": np.ptp(reference) / sep,
                "coverage": np.mean((lower <= reference) & (reference <= upper)),
                "bias_p": 2 * stdtr(g - 1, -abs(bias) * np.sqrt(g) / sep),
                "slope_p": 2 * stdtr(g - 2, -abs(slope - 1) / slope_se),
                "slope_se": max(slope_se, expected["rmsecv"] / np.sqrt((g - 1) * spread)),
                "sep_p": fdtrc(g - 1, df, (sep / (expected["rmsecv"] * expected["slope"])) ** 2),
            }

    def _findings(self) -> list[str]:
        found, calibration = [], self.calibration
        if own := int((self.assessment.neighbor < _SAME_SPECTRUM).sum()):
            effect = "is no validation" if 2 * own > len(self.assessment) else "flatters the model"
            found.append(
                f"{own} of the {len(self.assessment)} spectra are in the "
                f"calibration set, so this {effect}."
            )
        for k, (name, row) in enumerate(self.statistics.iterrows()):
            tests = self.tests.iloc[k]
            faults = {
                "bias": f"The bias of {format_number(row['bias'], 3)} is significant",
                "slope": f"The slope of {row['slope']:.3f} differs from 1",
                "sep": "The errors scatter more than in calibration",
            }
            failed = [
                f"{text} (p {format_p(tests[f'{key}_p'], relation=True)})."
                for key, text in faults.items()
                if not tests[f"{key}_passed"]
            ]
            error = f"{format_number(row['rmsep'], 3)} {calibration.units[k]}".strip()
            found.append(
                f"{name}: RMSEP is {error} over {row['n']:.0f} rows, and RPD {row['rpd']:.1f}. "
                f"The {100 * calibration.limits.level:g}% intervals hold {row['coverage']:.0%} "
                "of the reference values. "
                + (" ".join(failed) or "The bias, slope and SEP tests pass.")
            )
        status = self.assessment.status
        found.append(
            f"Outliers, which the statistics include: {(status == 'outlier').sum()}. Left out: "
            f"{(status == 'invalid').sum()} that cannot be computed, and "
            f"{np.isnan(self.reference).any(axis=1).sum()} without a reference value."
        )
        return found
