"""`latentfit fit`: from files to a model and its report."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from ..calibration import Calibration
from ..validation import RULES
from . import _options as options
from ._describe import describe_model, describe_validation
from ._inference import infer, inference_options
from ._inputs import Values, outputs_for
from ._output import show
from ._recipe import recipe_options
from ._terms import parse_steps
from ._training import (
    Sets,
    claim_model,
    metadata_of,
    model_options,
    preprocess_option,
    read_training,
    training_options,
    write_model,
)

if TYPE_CHECKING:
    from ..calibration.searching import Search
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
@preprocess_option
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
@click.option("--search", is_flag=True, help="Try many recipes, and keep the best.")
@options.text_option(
    "--try", "STEPS", "A recipe to search, in place of the usual. Repeatable.", multiple=True
)
@click.option(
    "--intervals",
    type=click.IntRange(2, 1000),
    metavar="N",
    help="Also search N parts of the axis.",
)
@inference_options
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
      latentfit fit wheat.csv --y protein --search --intervals 8
      latentfit fit wheat.csv --y protein --inference bootstrap --inference permutation
      latentfit fit --recipe fat.toml
    """
    from ..analysis.result import RESULTS
    from ..reports import save_tables
    from ..reports.text import report_text

    steps, outputs = parse_steps(values["preprocess"]), outputs_for(values)
    files = (*claim_model(values, outputs), outputs.optional(values["save_recipe"]))
    tables = (*RESULTS, "coefficients", "vip")
    results = values["results"] and outputs.tables(
        values["results"], dict.fromkeys((*tables, *values["inference"]))
    )

    sets = read_training(values)
    calibration, search = _calibrate(values, sets, steps)
    validation = _test(calibration, sets)
    extras, inference = infer(
        values, calibration, sets, search.steps if search else steps, bool(search)
    )
    report = _report(search.report() if search else calibration.report(), validation).including(
        *extras
    )
    if results:
        save_tables(results, calibration.analysis.results(tables) | inference)
    write_model(calibration, report, files)
    result = describe_model(calibration) | {
        "test": validation and describe_validation(validation),
        "search": search and search.ranking,
        "inference": inference,
        "files": outputs.paths,
    }
    show(values["as_json"], report_text(report), result)
    outputs.announce()


def _calibrate(values: Values, sets: Sets, steps: list[Any]) -> tuple[Calibration, Search | None]:
    from ..calibration.building import calibrate
    from ..calibration.searching import search

    names, units = sets.responses, values["units"]
    if len(units) not in (0, 1, len(names)):
        raise click.UsageError(f"give --units once, or once for each of {len(names)} responses")
    y = names[0] if len(names) == 1 else names
    arguments = sets.arguments | {
        name: values[name] for name in _PASSED_ON if values[name] is not None
    }
    arguments["units"] = units[0] if len(units) == 1 else dict(zip(names, units, strict=False))
    arguments["metadata"] = metadata_of(values, sets)
    if not (values["search"] or values["try"] or values["intervals"]):
        return calibrate(sets.train, y, preprocess=steps, **arguments), None
    if values["n_components"]:
        raise click.UsageError("a search chooses the components; limit them with --max-components")
    if steps and values["search"] and not values["try"]:
        raise click.UsageError(
            "--search has recipes of its own; with --preprocess, name them by --try"
        )
    recipes = [steps + parse_steps([text]) for text in values["try"]] or (
        None if values["search"] else [steps]
    )
    found = search(sets.train, y, recipes, values["intervals"], **arguments)
    return found.calibration, found


def _test(calibration: Calibration, sets: Sets) -> Validation | None:
    if sets.test is None:
        return None
    try:
        return calibration.validate(sets.test)
    except ValueError as error:
        warnings.warn(f"the rows outside select= were not tested: {error}", stacklevel=2)
        return None


def _report(report: Report, validation: Validation | None) -> Report:
    if validation is None:
        return report
    test = validation.report()
    findings = [text for text in report.findings if not text.startswith("Validate it")]
    findings += [f"Test set. {text}" for text in test.findings]
    sections = [replace(part, title=f"Test set: {part.title.lower()}") for part in test.sections]
    first, *rest = report.sections
    return replace(report, findings=findings, sections=[first, *sections, *rest])
