"""What a calibration says of itself. With its analysis at hand, that follows."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..analysis import report as of_analysis
from ..plots import style
from ..reports import Figure, Listing, Report, Section, Table, counted, format_number, in_words
from .frozen import FrozenModel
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
    parts = (
        {s.title: s.items for s in of_analysis.sections(analysis, with_tests=False)}
        if analysis
        else {}
    )
    sections = [
        Section("Calibration", [*parts.pop("Fit", []), *model, facts_of(calibration)]),
        *common_sections(calibration),
    ]
    sections += [Section(title, items, detail=True) for title, items in parts.items()]
    return Report(
        f"Calibration of {in_words(calibration.response_names)}",
        subtitle_of(calibration),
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
            f"New spectra get {100 * limits.level:g}% prediction intervals, and "
            f"about {100 * limits.alpha:g}% of ordinary ones will be called outliers."
        )
    found += common_findings(calibration)
    for entry in record.get("corrections", []):
        kind = "bias" if set(entry["slope"]) == {1} else "slope and bias"
        found.append(
            f"Corrected for {kind} on {entry['date'][:10]}, from {entry['samples']} samples."
        )
    return [*found, "Validate it on independent samples before relying on it."]


def common_findings(model: FrozenModel) -> list[str]:
    """Return what any model's record says of its samples and history."""
    record, found = model.record, []
    if outliers := model.outliers.index.tolist():
        found.append(f"Worth checking, and still in the model: {in_words(outliers)}.")
    if excluded := model.excluded.index.tolist():
        found.append(f"Excluded: {in_words(excluded)}.")
    if unused := record.get("unused_columns"):
        found.append(f"Columns that are no wavelengths, and were not used: {in_words(unused)}.")
    if count := record.get("candidates"):
        found.append(
            f"It won a search among {count} candidates, and its RMSECV "
            f"is from an outer cross-validation."
        )
    for entry in record.get("transfers", []):
        found.append(
            f"Transferred by {entry['method']} on {entry['date'][:10]}, "
            f"from {entry['samples']} standards."
        )
    return found


def common_sections(model: FrozenModel) -> list[Section]:
    """Return the sections on any model's samples and recipe."""
    note = "Judged by models fitted without them. They are in the model."
    samples = [
        Table(
            "Outliers", model.outliers.iloc[:, : 3 if model._native.classes else 4], note, _HEADERS
        ),
        Table("Excluded", model.excluded, headers=_HEADERS),
    ]
    recipe = (
        [Section("Recipe", [Listing(model.metadata["recipe"])])]
        if "recipe" in model.metadata
        else []
    )
    return [Section("Samples", samples), *recipe]


def subtitle_of(model: FrozenModel) -> str:
    steps = ", ".join(model.preprocessing) or "none"
    return f"{model.n_samples} spectra of {model.n_channels} channels. Preprocessing: {steps}."


def facts_of(calibration: FrozenModel) -> Table:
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
    return Table("The model", pd.DataFrame({"": pd.Series(facts, dtype=object)}), headers={"": " "})


def _plot_errors(calibration: Calibration, ax: Axes) -> None:
    ax, errors = style.axes(ax), np.array(calibration.record["rmsecv_by_component"])
    for k, name in enumerate(calibration.response_names[:12]):
        style.by_count(ax, errors[:, k], k, name)
    ax.axvline(calibration.n_components, color=style.GREY, linewidth=0.8, linestyle="--")
    ax.set(ylabel="RMSECV", ylim=(0, None))
    style.legend(ax)
