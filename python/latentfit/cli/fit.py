"""`latentfit fit`: from files to a model and its report."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from .._files import replacing
from ..calibration import Calibration
from ..validation import RULES
from . import _options as options
from ._describe import describe_model, describe_validation
from ._inputs import Values, outputs_for
from ._output import show
from ._recipe import recipe_options, recipe_text, save_recipe
from ._terms import parse_steps
from ._training import Sets, claim_model, model_options, pairs, read_training, training_options

if TYPE_CHECKING:
    from ..calibration.validation import Validation
    from ..reports import Report

# Options that `calibrate` takes under the same name. Without one, its own default holds.
_PASSED_ON = ("n_components", "max_components", "rule", "scale", "level", "alpha", "limits")
_COUNT = click.IntRange(1, 10**6)


@click.command(short_help="Calibrate, and write a model and its report.")
@options.spectra_argument
@options.text_option(
    "--y", "COLUMN", "The response. Repeat it for several.", multiple=True, required=True
)
@options.text_option(
    "--preprocess",
    "STEPS",
    "Steps in order, from: ranges(LOW, HIGH), resample(FIRST, LAST, STEP), absorbance, snv, msc, "
    "emsc(ORDER), detrend(ORDER), savgol(WINDOW, deriv=N), gapsegment(DERIV, GAP, SEGMENT), "
    "normalize(l2), asls(SMOOTHNESS, ASYMMETRY).",
    multiple=True,
)
@training_options
@click.option("--components", "n_components", type=_COUNT, metavar="N", help="Fix their number.")
@click.option("--max-components", type=_COUNT, metavar="N", help="The most to try.  [default: 20]")
@click.option("--rule", type=click.Choice(RULES), help="How to choose.  [default: one-se]")
@click.option("--scale/--no-scale", help="Scale each channel and response to unit variance.")
@click.option("--level", type=options.SHARE, help="Of the intervals.  [default: 0.95]")
@click.option("--alpha", type=options.SHARE, help="Share of false outliers.  [default: 0.02]")
@click.option(
    "--limits",
    type=click.Choice(["cv", "jm", "chisq", "ddmoments"]),
    help="The kind of outlier limits.  [default: cv]",
)
@options.text_option("--units", "UNIT", "One for all responses, or one for each.", multiple=True)
@options.text_option("--metadata", "KEY=TEXT", "Keep this in the model. Repeatable.", multiple=True)
@model_options
@options.output_option("--results", help="Save the analysis's tables: .xlsx, .csv or a folder.")
@recipe_options
@options.json_option
@options.reference_options
@options.reading_options
def fit(**values: Any) -> None:
    """Calibrate on SPECTRA, and write the model file and its report.

    SPECTRA are files, folders or patterns. The response is one of their columns, or of --reference.

    \b
    Examples:
      latentfit fit wheat.csv --y protein
      latentfit fit scans/ --reference lab.xlsx --y fat --units % -o fat.lfm
      latentfit fit wheat.csv --y protein --preprocess "snv, savgol(15, deriv=1)"
      latentfit fit wheat.csv --y protein --select "year < 2024" --cv loo
      latentfit fit --recipe fat.toml
    """
    from ..analysis.result import RESULTS
    from ..reports.html import report_page
    from ..reports.text import report_text

    steps, outputs = parse_steps(values["preprocess"]), outputs_for(values)
    model_file, report_file = claim_model(values, outputs)
    recipe_file = outputs.optional(values["save_recipe"])
    tables = (*RESULTS, "coefficients", "vip")
    results = values["results"] and outputs.tables(values["results"], tables)

    sets = read_training(values)
    calibration = _calibrate(values, sets, steps, recipe_text())
    validation = _test(calibration, sets)
    report = _report(calibration, validation)
    # The model comes last, so that a failure leaves an earlier one in place.
    if results:
        calibration.analysis.save_results(results, tables)
    if report_file:
        with replacing(report_file) as file:
            file.write(report_page(report).encode("utf-8", "replace"))
    if recipe_file:
        save_recipe(recipe_file)
    calibration.save(model_file)
    result = describe_model(calibration) | {
        "test": validation and describe_validation(validation),
        "files": outputs.paths,
    }
    show(values["as_json"], report_text(report), result)
    outputs.announce()


def _calibrate(values: Values, sets: Sets, steps: Any, recipe: str) -> Calibration:
    from ..calibration.building import calibrate

    names, units = sets.responses, values["units"]
    if len(units) not in (0, 1, len(names)):
        raise click.UsageError(f"give --units once, or once for each of {len(names)} responses")
    metadata = pairs(values["metadata"], "--metadata", "instrument=NIR 2") | {"recipe": recipe}
    if sets.train.quantity:
        metadata["quantity"] = sets.train.quantity
    return calibrate(
        sets.train,
        names[0] if len(names) == 1 else names,
        preprocess=steps,
        units=units[0] if len(units) == 1 else dict(zip(names, units, strict=False)),
        metadata=metadata,
        **sets.arguments,
        **{name: values[name] for name in _PASSED_ON if values[name] is not None},
    )


def _test(calibration: Calibration, sets: Sets) -> Validation | None:
    if sets.test is None:
        return None
    try:
        return calibration.validate(sets.test)
    except ValueError as error:
        warnings.warn(f"the rows outside select= were not tested: {error}", stacklevel=2)
        return None


def _report(calibration: Calibration, validation: Validation | None) -> Report:
    report = calibration.report()
    if validation is None:
        return report
    test = validation.report()
    findings = [text for text in report.findings if not text.startswith("Validate it")]
    findings += [f"Test set. {text}" for text in test.findings]
    sections = [replace(part, title=f"Test set: {part.title.lower()}") for part in test.sections]
    first, *rest = report.sections
    return replace(report, findings=findings, sections=[first, *sections, *rest])
