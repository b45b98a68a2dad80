"""What every command that builds a model shares: its options, its rows and its files."""

from __future__ import annotations

import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click
import numpy as np

from .._files import replacing
from .._labels import listing
from ..spectra import Spectra, find_name
from ._inputs import Values, read_spectra, selected
from ._options import output_option, text_option, together
from ._output import Outputs
from ._recipe import recipe_text, save_recipe
from ._terms import cv_column, parse_cv

if TYPE_CHECKING:
    from ..reports import Report

# For `claim_model` and `metadata_of`.
model_options = together(
    text_option("--metadata", "KEY=TEXT", "Keep this in the model. Repeatable.", multiple=True),
    output_option("-o", "--output", help="The model file.  [default: RESPONSE.lfm]"),
    output_option("--report", help="The HTML report.  [default: as the model, with .html]"),
    click.option("--no-report", is_flag=True, help="Write no report."),
)

preprocess_option = text_option(
    "--preprocess",
    "STEPS",
    "Steps in order, from: ranges(LOW, HIGH), resample(FIRST, LAST, STEP), absorbance, snv, msc, "
    "emsc(ORDER), detrend(ORDER), savgol(WINDOW, deriv=N), gapsegment(DERIV, GAP, SEGMENT), "
    "normalize(l2), asls(SMOOTHNESS, ASYMMETRY); and last, to select variables, vip(THRESHOLD), "
    "jackknife(ALPHA), ipls(INTERVALS, MOST).",
    multiple=True,
)

# For `read_training`.
training_options = together(
    text_option(
        "--select",
        "CONDITION",
        "The rows to train on, as in \"set == 'C'\". The others are a test set.",
    ),
    text_option("--exclude", "ID=REASON", "Leave a sample out. Repeatable.", multiple=True),
    text_option(
        "--cv",
        "FOLDS",
        "loo, interleaved(K), blocks(SIZE), everykth(K), a number of consecutive folds, or a "
        "column of fold labels.  [default: interleaved(10)]",
    ),
    text_option(
        "--groups",
        "COLUMN|none",
        "Rows with one label, such as a batch, share a fold. Replicates and identical spectra do "
        "so too, unless this is none.",
    ),
)


class Sets(NamedTuple):
    """The rows to train and to test on, and the `cv`, `groups` and `exclude` for the first."""

    train: Spectra
    test: Spectra | None
    responses: list[str]
    arguments: dict[str, Any]


def claim_model(values: Values, outputs: Outputs) -> tuple[Path, Path | None]:
    """Return where the model and its report go."""
    if values["output"] is None:
        stem = re.sub(r"\W+", "-", "-".join(values["y"])).strip("-")[:100] or "model"
        model = outputs.claim(f"{stem}.lfm", "--output")
    else:
        model = outputs.claim(values["output"])
    if values["no_report"] or values["report"]:
        return model, None if values["no_report"] else outputs.claim(values["report"])
    # A model's report is replaced along with it.
    return model, outputs.claim(model.with_suffix(".html"), None if model.exists() else "--report")


def write_model(model: Any, report: Report, files: tuple[Path | None, ...]) -> None:
    """Write the model, its report and the recipe. A failure leaves an earlier model in place."""
    from ..reports.html import report_page

    model_file, report_file, recipe_file = files
    if report_file:
        with replacing(report_file) as file:
            file.write(report_page(report).encode("utf-8", "replace"))
    if recipe_file:
        save_recipe(recipe_file)
    model.save(model_file)


def metadata_of(values: Values, sets: Sets) -> dict[str, str]:
    """Return the texts to keep in the model."""
    metadata = pairs(values["metadata"], "--metadata", "instrument=NIR 2") | {
        "recipe": recipe_text()
    }
    return metadata | ({"quantity": sets.train.quantity} if sets.train.quantity else {})


def read_training(values: Values, numeric: bool = True) -> Sets:
    """Read the spectra, and divide those that have every response, which may be `numeric`."""
    exclude = pairs(values["exclude"], "--exclude", "s12=mislabelled")
    batches = None if values["groups"] == "none" else values["groups"]
    labels = [*cv_column(values["cv"]), *filter(None, [batches])]
    data = read_spectra(values, [*values["y"], *labels])
    responses = list(dict.fromkeys(find_name(name, data.columns) for name in values["y"]))
    ids, samples = np.array(data.ids, dtype=object), np.array(data.groups, dtype=object)
    if unknown := sorted(set(exclude) - {*ids, *samples}):
        raise ValueError(f"exclude names {listing(unknown)}, but the ids are {listing(data.ids)}")
    excluded = np.isin(ids, list(exclude)) | np.isin(samples, list(exclude))
    for name in responses if numeric else []:
        data.values(name)
    known = np.array(data.meta[responses].notna().all(axis=1))
    if not known.any():
        raise ValueError(f"no spectrum has a value of {' and '.join(responses)}")
    if lacking := ids[~known & ~excluded].tolist():
        warnings.warn(f"left out, for lack of a reference value: {listing(lacking)}", stacklevel=2)
    chosen = selected(data, values["select"])
    train, test = known & chosen, known & ~chosen & ~excluded
    units = {"samples": samples}
    if batches:
        units["groups"] = np.asarray(data.columns[find_name(batches, data.columns)])
    for kind, unit in units.items():
        if shared := sorted(set(unit[train & ~excluded]) & set(unit[test]), key=str):
            raise ValueError(
                f"select= puts scans of {listing(shared)} in both the training and the test set, "
                f"which would flatter the test; select whole {kind}"
            )
    if not train.any():
        raise ValueError("none of the selected rows has a reference value")
    rows = data if train.all() else data.take(train)
    present = {*rows.ids, *rows.groups}
    groups = None if values["groups"] else "auto"
    arguments = {
        "cv": parse_cv(values["cv"], rows),
        "groups": rows.columns[find_name(batches, rows.columns)] if batches else groups,
        "exclude": {name: why for name, why in exclude.items() if name in present} or None,
    }
    return Sets(rows, data.take(test) if test.any() else None, responses, arguments)


def pairs(texts: tuple[str, ...], flag: str, example: str) -> dict[str, str]:
    """Return the values of a repeated option of the form KEY=TEXT."""
    found = {key.strip(): text.strip() for key, _, text in (t.partition("=") for t in texts)}
    if not all(found) or not all(found.values()):
        raise click.UsageError(f"{flag} takes a name and a text, as in {flag} '{example}'")
    return found
