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

_METHODS = {"plspm": "PLSPM", "rgcca": "RGCCA", "gsca": "GSCA", "maxgof": "MaxGoF"}
# The options that only some estimators take.
_OWN = {
    "scheme": ("plspm", "rgcca"),
    "tau": ("rgcca",),
    "n_components": ("rgcca",),
    "sparsity": ("rgcca",),
    "consistent": ("plspm",),
}
# The options that take a number or one of these.
_WORDS = {"tau": ("optimal",), "sparsity": ("cv", "permutation")}
# The library's advice, in the command's terms.
_PHRASES = {
    "missing='": "treatment='",
    "missing_code=[]": "--no-codes",
    "missing_code=": "--missing ",
    "a `missing` treatment": "a --treatment",
    "Use consistent=False": "Leave out --consistent",
}


@click.command(short_help="Fit a path model: PLS-PM, RGCCA, GSCA or MaxGoF.")
@click.argument("data", type=options.INPUT)
@options.model_argument
@click.option("--method", type=click.Choice(list(_METHODS)), default="plspm", show_default=True)
@click.option(
    "--scheme",
    type=click.Choice(["path", "factorial", "centroid", "horst"]),
    help="The inner weights.  [default: path; for RGCCA, factorial]",
)
@options.text_option("--tau", "0..1|optimal", "RGCCA's shrinkage.")
@click.option("--components", "n_components", type=click.IntRange(1), help="RGCCA's, per block.")
@options.text_option("--sparsity", "0..1|cv|permutation", "RGCCA's selection of indicators.")
@click.option("--consistent", is_flag=True, help="Take reflective blocks as common factors.")
@options.text_option(
    "--ordinal", "'NAME = LOW < HIGH'", "An ordinal indicator's levels. Repeatable.", multiple=True
)
@click.option(
    "--higher-order",
    type=click.Choice(["two-stage", "repeated"]),
    default="two-stage",
    show_default=True,
)
@click.option(
    "--interaction",
    type=click.Choice(["two-stage", "product-indicator"]),
    default="two-stage",
    show_default=True,
)
@options.text_option("--group", "COLUMN", "Also fit each of its groups, and test the differences.")
@click.option(
    "--permutations", type=click.IntRange(0), help="Of the groups, or 0 for none.  [default: 5000]"
)
@click.option("--no-codes", is_flag=True, help="Take values such as -99 and 999 as real.")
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
@click.option(
    "--inadmissible",
    type=click.Choice(["drop", "keep"]),
    default="drop",
    show_default=True,
    help="Such resamples of consistent PLS.",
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
      latentfit path survey.csv model.txt --consistent --group country
    """
    outputs = outputs_for(values)
    report, dot, recipe = (outputs.optional(values[n]) for n in ("report", "dot", "save_recipe"))
    try:
        fitted, labels = _fit(values)
    except ValueError as error:
        message = str(error)
        for phrase, replacement in _PHRASES.items():
            message = message.replace(phrase, replacement)
        raise ValueError(message) from None
    resamples, seed, inadmissible = (values[n] for n in ("bootstrap", "seed", "inadmissible"))
    if resamples:
        fitted.bootstrap(resamples, seed, inadmissible=inadmissible)
    if values["cv"]:
        fitted.cross_validate(values["cv"], seed)
    if labels is not None:
        groups = fitted.by_group(labels)
        if resamples and fitted.model_.paths:
            groups.bootstrap(resamples, seed, measures=["paths"], inadmissible=inadmissible)
        if count := 5000 if values["permutations"] is None else values["permutations"]:
            groups.permutation_test(count, seed)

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


def _fit(values: dict[str, Any]) -> tuple[Any, Any]:
    """Return the fitted estimator, and its rows' groups or None."""
    from .. import path as models

    settings = _settings(values)
    with naming(values["model"]), open_text(Path(values["model"]), None) as file:
        text = "\n".join([file.read(), *(f"ordinal: {line}" for line in values["ordinal"])])
        model = models.Model(
            text,
            higher_order=values["higher_order"].replace("-", "_"),
            interaction=values["interaction"].replace("-", "_"),
        )
    table = read_table(values["data"], **reading(values))
    note(f"Read {len(table)} rows of {table.shape[1]} columns")
    # The reader leaves columns of text as they are.
    table, labels = table.mask(table.isin(["", *values["missing"]])), None
    if values["group"]:
        labels = _labels(table, values)
        table = table[labels.notna().to_numpy()]
    estimator = getattr(models, _METHODS[values["method"]])(model, **settings)
    return estimator.fit(_indicators(table, model)), labels if labels is None else labels.dropna()


def _labels(table: Any, values: dict[str, Any]) -> Any:
    from ..path._codes import refuse_coded_levels

    name = find_name(values["group"], table.columns)
    labels = table[name].convert_dtypes()
    if not values["no_codes"]:
        refuse_coded_levels(name, labels.dropna().unique())
    if gaps := labels.isna().sum():
        if values["treatment"] is None:
            raise ValueError(f"{gaps} row(s) have no {name!r}; any --treatment leaves them out")
        note(f"Note: {gaps} row(s) have no {name!r}, and are left out")
    return labels


def _indicators(table: Any, model: Any) -> Any:
    """Return the table with the model's spelling of each name. Only levels may be text."""
    from ..path._hierarchy import leaves

    scaled = {*model.ordinal, *model.nominal}
    scaled |= {leaf for name in scaled for leaf in leaves(model, name)}
    for block, names in model.blocks.items():
        for indicator in () if block in model.lower_order else names:
            try:
                column = find_name(indicator, table.columns)
            except ValueError:
                continue  # the estimator names all that are missing
            if column in table.attrs["misfits"] and not scaled & {block, indicator}:
                raise ValueError(table.attrs["misfits"][column])
            if column != indicator:
                table = table.rename(columns={column: indicator})
    return table


def _settings(values: dict[str, Any]) -> dict[str, Any]:
    given = {name: values[name] for name in _OWN if values[name] not in (None, False)}
    for name in given:
        if values["method"] not in _OWN[name]:
            methods = " or ".join(_OWN[name])
            raise click.UsageError(f"--{name.removeprefix('n_')} needs --method {methods}")
    if values["permutations"] is not None and not values["group"]:
        raise click.UsageError("--permutations needs --group")
    for name, words in _WORDS.items():
        if name in given and given[name] not in words:
            try:
                given[name] = float(given[name])
            except ValueError:
                wanted = f"a number from 0 to 1, or {' or '.join(words)}"
                raise click.UsageError(f"--{name} is {wanted}") from None
    return given | {
        "missing": values["treatment"],
        "missing_code": [] if values["no_codes"] else None,
        "max_iter": values["max_iter"],
    }
