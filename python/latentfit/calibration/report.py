"""What a calibration says of itself. With its analysis at hand, that follows."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..analysis import report as of_analysis
from ..plots import style
from ..reports import Figure, Listing, Report, Section, Table, counted, format_number, in_words
from .model import Calibration

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RULES = {
    "one-se": "the fewest within one standard error of the lowest cross-validated error",
    "min": "the number with the lowest cross-validated error",
    "f-test": "the fewest that an F test finds no worse than the best",
    "given": "as asked for",
}
_HEADERS = {
    "response": "Response", "lowest": "Lowest", "highest": "Highest", "sec": "SEC",
    "rmsecv": "RMSECV", "residual_sd": "Interval sd", "slope": "Slope correction",
    "bias": "Bias correction", "sample": "Sample", "reasons": "Reasons", "reason": "Reason",
    "t2": "T²", "q": "Q", "residual": "Studentised residual",
}  # fmt: skip


def calibration_report(calibration: Calibration) -> Report:
    record, analysis = calibration.record, calibration._analysis
    responses = calibration.responses
    if not record.get("corrections"):
        responses = responses.drop(columns=["slope", "bias"])
    model: list[Table | Figure] = [Table("Responses", responses, headers=_HEADERS)]
    if "rmsecv_by_component" in record:
        model.insert(
            0,
            Figure(
                "Cross-validated error",
                partial(_plot_errors, calibration),
                "The line marks the number chosen.",
                (9.2, 2.8),
            ),
        )
    model.append(Table("The model", _facts(calibration), headers={"": " "}))
    samples = [
        Table(
            "Outliers",
            calibration.outliers,
            "Judged by models fitted without them. They are in the model.",
            _HEADERS,
        ),
        Table("Excluded", calibration.excluded, headers=_HEADERS),
    ]
    sections = [Section("Calibration", model), Section("Samples", samples)]
    if "recipe" in calibration.metadata:
        sections.append(Section("Recipe", [Listing(calibration.metadata["recipe"])]))
    if analysis is not None:
        sections += [
            Section(s.title, s.items, detail=True)
            for s in of_analysis.sections(analysis)
            if s.title != "Significance"
        ]
    subtitle = f"{calibration.n_samples} spectra of {calibration.n_channels} channels. "
    subtitle += f"Preprocessing: {', '.join(calibration.preprocessing) or 'none'}."
    return Report(
        f"Calibration of {in_words(calibration.response_names)}",
        subtitle,
        _findings(calibration),
        sections,
    )


def _findings(calibration: Calibration) -> list[str]:
    record, limits, found = calibration.record, calibration.limits, []
    spread = calibration._native.model.arrays()["y_columns"][2]
    for k, (name, row) in enumerate(calibration.responses.head(12).iterrows()):
        low, high, error = (format_number(row[key], 3) for key in ("lowest", "highest", "rmsecv"))
        unit, ratio = f" {calibration.units[k]}".rstrip(), spread[k] / row["rmsecv"]
        text = f"{name} is calibrated from {low} to {high}{unit}, "
        text += f"with a cross-validated error (RMSECV) of {error}{unit}. "
        found.append(
            text
            + (
                f"That is {ratio:.1f} times better than guessing the mean."
                if ratio > 1.4
                else "That is hardly better than guessing the mean: do not use this model."
            )
        )
    rule = _RULES.get(record.get("rule", ""), "chosen when it was made")
    found.append(f"The model has {counted(calibration.n_components, 'component')}, {rule}.")
    if record.get("limits", "cv") == "cv":
        found.append(
            f"New spectra get {limits.level:.0%} prediction intervals, and "
            f"about {100 * limits.alpha:g}% of ordinary ones will be called outliers."
        )
    if outliers := calibration.outliers.index.tolist():
        found.append(f"Worth checking, and still in the model: {in_words(outliers)}.")
    if excluded := calibration.excluded.index.tolist():
        found.append(f"Excluded: {in_words(excluded)}.")
    for entry in record.get("corrections", []):
        kind = "bias" if set(entry["slope"]) == {1} else "slope and bias"
        found.append(
            f"Corrected for {kind} on {entry['date'][:10]}, from {entry['samples']} samples."
        )
    return [*found, "Validate it on independent samples before relying on it."]


def _facts(calibration: Calibration) -> pd.DataFrame:
    axis, limits, record = calibration.axis, calibration.limits, calibration.record
    facts = {
        "Axis": "none"
        if axis is None
        else f"{axis[0]:g} to {axis[-1]:g} {calibration.metadata.get('axis.unit', '')}",
        "Different samples": record.get("samples", ""),
        "Validation": record.get("validation", ""),
        f"Limits ({record.get('limits', 'cv')})": "T² {}, Q {}, nearest neighbour {}".format(
            *map(format_number, limits[:3])
        ),
    }
    hidden = ("record", "recipe", "axis.unit")
    facts |= {
        key: text
        for key, text in calibration.metadata.items()
        if key not in hidden and not key.startswith("response.")
    }
    return pd.DataFrame({"": pd.Series(facts, dtype=object)})


def _plot_errors(calibration: Calibration, ax: Axes) -> None:
    ax, errors = style.axes(ax), np.array(calibration.record["rmsecv_by_component"])
    for k, name in enumerate(calibration.response_names[:12]):
        ax.plot(
            np.arange(1, len(errors) + 1),
            errors[:, k],
            marker="o",
            markersize=3,
            label=style.literal(name),
            **style.series_style(k),
        )
    ax.axvline(calibration.n_components, color=style.GREY, linewidth=0.8, linestyle="--")
    ax.set(xlabel="Components", ylabel="RMSECV", ylim=(0, None))
    ax.locator_params(axis="x", integer=True)
    style.legend(ax)
