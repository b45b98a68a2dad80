"""`latentfit path`: a path model from a table and the model's text."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ..io import read_table
from ..io._errors import naming
from ..io._text import open_text
from ..spectra import find_name
from . import _options as options
from ._inputs import outputs_for, reading
from ._output import note, show
from ._recipe import recipe_options, save_recipe

_METHODS = ("plspm", "rgcca", "gsca")
# The options that only some estimators take.
_OWN = {"scheme": ("plspm", "rgcca"), "tau": ("rgcca",), "n_components": ("rgcca",)}


@click.command(short_help="Fit a path model: PLS-PM, RGCCA or GSCA.")
@click.argument("data", type=options.INPUT)
@options.model_argument
@click.option("--method", type=click.Choice(_METHODS), default="plspm", show_default=True)
@click.option(
    "--scheme",
    type=click.Choice(["path", "factorial", "centroid", "horst"]),
    help="The inner weights.  [default: path; for RGCCA, factorial]",
)
@options.text_option("--tau", "0..1|optimal", "RGCCA's shrinkage.")
@click.option("--components", "n_components", type=click.IntRange(1), help="RGCCA's, per block.")
@click.option(
    "--treatment", type=click.Choice(["listwise", "mean", "pairwise"]), help="Of missing values."
)
@click.option("--max-iter", type=click.IntRange(1), default=1000, show_default=True)
@click.option(
    "--bootstrap",
    type=click.IntRange(0),
    default=5000,
    show_default=True,
    help="Resamples, or 0 for none.",
)
@click.option("--cv", type=click.IntRange(2), help="Cross-validate predictions in so many folds.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@options.report_option
@options.output_option("--results", help="Save every table: .xlsx, .csv or a folder.")
@options.output_option("--dot", help="Write the diagram for Graphviz.")
@recipe_options
@options.json_option
@options.table_options
def path(**values: Any) -> None:
    """Fit and bootstrap the path model that the text file MODEL describes, on the table DATA.

    \b
    MODEL has a line for each block, and for each construct that others explain:
      Image   =~ image1 + image2 + image3
      Quality <~ quality1 + quality2
      Loyalty =~ loyal1 + loyal2
      Loyalty ~ Image + Quality

    \b
    Examples:
      latentfit path survey.csv model.txt --report survey.html
      latentfit path survey.xlsx model.txt --missing -99 --treatment mean --cv 10
    """
    from .. import path as models

    outputs = outputs_for(values)
    report, dot, recipe = (outputs.optional(values[n]) for n in ("report", "dot", "save_recipe"))
    settings = _settings(values)
    with naming(values["model"]), open_text(Path(values["model"]), None) as file:
        model = models.Model(file.read())
    table = read_table(values["data"], **reading(values))
    note(f"Read {len(table)} rows of {table.shape[1]} columns")
    for indicator in (str(name) for block in model.blocks.values() for name in block or ()):
        try:
            column = find_name(indicator, table.columns)
        except ValueError:
            continue  # the estimator names all that are missing
        if column in table.attrs["misfits"]:
            raise ValueError(table.attrs["misfits"][column])
        if column != indicator:
            table = table.rename(columns={column: indicator})
    try:
        fitted = getattr(models, values["method"].upper())(model, **settings).fit(table)
    except ValueError as error:
        raise ValueError(str(error).replace("missing='", "treatment='")) from None
    if values["bootstrap"]:
        fitted.bootstrap(values["bootstrap"], values["seed"])
    if values["cv"]:
        fitted.cross_validate(values["cv"], values["seed"])

    tables = fitted.tables()
    if values["results"]:
        fitted.save_results(outputs.tables(values["results"], tables))
    if report:
        fitted.to_html(report)
    if dot:
        fitted.to_dot(dot)
    if recipe:
        save_recipe(recipe)
    result = {"rows": fitted.n_samples_, "converged": fitted.converged_, "tables": tables}
    show(values["as_json"], fitted.summary(), result | {"files": outputs.paths})
    outputs.announce()


def _settings(values: dict[str, Any]) -> dict[str, Any]:
    given = {name: values[name] for name in _OWN if values[name] is not None}
    for name in given:
        if values["method"] not in _OWN[name]:
            methods = " or ".join(_OWN[name])
            raise click.UsageError(f"--{name.removeprefix('n_')} needs --method {methods}")
    if given.get("tau", "optimal") != "optimal":
        try:
            given["tau"] = float(given["tau"])
        except ValueError:
            raise click.UsageError("--tau is a number from 0 to 1, or optimal") from None
    return given | {"missing": values["treatment"], "max_iter": values["max_iter"]}
