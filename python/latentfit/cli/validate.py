"""`latentfit validate`: a model against an independent set."""

from __future__ import annotations

import sys
from typing import Any

import click
import numpy as np

from ..calibration import Classifier, load
from . import _options as options
from ._describe import describe_validation
from ._inputs import check_quantity, outputs_for, read_spectra, selected
from ._output import FLAGGED, TEST_FAILED, show


@click.command(short_help="Test a model on independent samples.")
@options.model_argument
@options.spectra_argument
@options.text_option(
    "--y", "COLUMN", "The reference values, if not named as in the model.", multiple=True
)
@options.select_option
@click.option(
    "--significance", type=options.SHARE, default=0.05, show_default=True, help="Of the tests."
)
@options.report_option
@options.output_option("--corrected", help="Write a model without the bias that is found.")
@click.option("--slope", is_flag=True, help="Correct its slope too.")
@options.json_option
@options.reference_options
@options.reading_options
def validate(**values: Any) -> None:
    """Compare MODEL's predictions for SPECTRA with their reference values.

    The exit status is 4 if the bias, slope or SEP test fails, or else 3 if spectra are flagged.

    \b
    Examples:
      latentfit validate fat.lfm new.csv --reference new-lab.xlsx --report check.html
      latentfit validate fat.lfm all.csv --select "year == 2024" --corrected fat-2024.lfm
    """
    if values["slope"] and not values["corrected"]:
        raise click.UsageError("--slope needs --corrected, the file for the corrected model")
    calibration, outputs = load(values["model"]), outputs_for(values)
    if isinstance(calibration, Classifier):
        raise ValueError(
            "this model is a classifier; compare its classes with predict --keep COLUMN"
        )
    report, corrected = outputs.optional(values["report"]), outputs.optional(values["corrected"])
    names = values["y"] or calibration.response_names
    if len(names) != len(calibration.response_names):
        raise click.UsageError(f"give --y for each of {', '.join(calibration.response_names)}")
    data = read_spectra(values, names, calibration.axis)
    check_quantity(calibration, data, values["spectra"][0])
    if values["select"]:
        data = data.take(selected(data, values["select"]))
    reference = np.column_stack([data.values(name) for name in names])
    validation = calibration.validate(data, reference, significance=values["significance"])
    if report:
        validation.to_html(report)
    if corrected:
        validation.corrected(values["slope"]).save(corrected)
    result = describe_validation(validation) | {"files": outputs.paths}
    show(values["as_json"], validation.summary(), result)
    outputs.announce()
    if not validation.tests.filter(like="_passed").to_numpy().all():
        sys.exit(TEST_FAILED)
    if (validation.assessment.status != "ok").any():
        sys.exit(FLAGGED)
