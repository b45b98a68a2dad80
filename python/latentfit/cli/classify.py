"""`latentfit classify`: from files to a classifier and its report."""

from __future__ import annotations

from typing import Any

import click
import numpy as np

from . import _options as options
from ._describe import describe_model
from ._inputs import outputs_for
from ._output import show
from ._recipe import recipe_options
from ._terms import parse_steps
from ._training import (
    claim_model,
    metadata_of,
    model_options,
    preprocess_option,
    read_training,
    training_options,
    write_model,
)


@click.command(short_help="Learn classes by PLS-DA, and write a model and its report.")
@options.spectra_argument
@options.text_option("--y", "COLUMN", "The class of each spectrum.", required=True)
@preprocess_option
@training_options
@click.option(
    "--components",
    "n_components",
    type=click.IntRange(1, 10**6),
    metavar="N",
    help="Fix their number.",
)
@click.option("--scale", is_flag=True, help="Scale each channel to unit variance.")
@click.option("--uniform", is_flag=True, help="Expect all classes equally often in use.")
@model_options
@recipe_options
@options.json_option
@options.reference_options
@options.reading_options
def classify(**values: Any) -> None:
    """Learn the classes of SPECTRA, and write the model file and its report.

    `latentfit predict` then gives classes and probabilities, and flags spectra unlike any class.

    \b
    Examples:
      latentfit classify meats.csv --y species --preprocess snv
      latentfit classify scans/ --reference lab.xlsx --y grade --groups batch -o grade.lfm
    """
    import pandas as pd

    from ..calibration.plsda import PLSDA
    from ..reports import Report, Section, Table
    from ..reports.text import report_text

    values["y"] = (values["y"],)
    steps, outputs = parse_steps(values["preprocess"]), outputs_for(values)
    files = (*claim_model(values, outputs), outputs.optional(values["save_recipe"]))
    sets = read_training(values, numeric=False)
    (name,), arguments = sets.responses, dict(sets.arguments)
    priors = "uniform" if values["uniform"] else None
    model = PLSDA(
        values["n_components"] or "auto",
        values["scale"],
        preprocess=steps,
        priors=priors,
        cv=arguments.pop("cv"),
    )
    report, test = (
        model.fit(sets.train, name, metadata=metadata_of(values, sets), **arguments).report(),
        None,
    )
    if sets.test is not None:
        found, true = model.assess(sets.test), np.asarray(sets.test.columns[name])
        test = pd.crosstab(
            true,
            np.where(found.outlier, "flagged", found.label),
            rownames=["true"],
            colnames=["predicted"],
        )
        right = ((found.label == true) & ~found.outlier).sum()
        finding = (
            f"Test set: {right} of {len(true)} rows get their class, "
            f"and {found.outlier.sum()} are flagged."
        )
        report = report.including(
            Report("", "", [finding], [Section("Test set", [Table("Confusion matrix", test)])])
        )
    write_model(model, report, files)
    show(
        values["as_json"],
        report_text(report),
        describe_model(model.classifier_) | {"test": test, "files": outputs.paths},
    )
    outputs.announce()
