"""`latentfit regress`: PLS for the data that a calibration cannot take, and OPLS."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any

import click
import numpy as np

from .. import _core
from .._labels import listing
from ..folds import Interleaved, number_labels
from ..io import read_chunks
from ..opls import OPLS
from ..pls import PLS
from ..spectra import Spectra, find_name
from ..validation import CrossValidation, cross_validate
from . import _options as options
from ._inputs import Values, outputs_for, read_spectra, reading, replicates_of
from ._output import show
from ._recipe import recipe_options, save_recipe


@click.command(short_help="Fit OPLS, data with gaps, or files larger than memory.")
@options.spectra_argument
@options.text_option(
    "--y", "COLUMN", "The response. Repeat it for several.", multiple=True, required=True
)
@click.option(
    "--components", "n_components", type=click.IntRange(1, 10**6), metavar="N", help="[default: 10]"
)
@click.option("--scale", is_flag=True, help="Scale each channel and response to unit variance.")
@click.option(
    "--orthogonal",
    type=click.IntRange(0, 10**6),
    metavar="N",
    help="Fit OPLS, with N orthogonal components.",
)
@click.option("--incomplete", is_flag=True, help="Use the observed cells, where some are empty.")
@click.option("--stream", is_flag=True, help="Read a chunk at a time, in bounded memory.")
@click.option(
    "--folds",
    type=click.IntRange(2, 100),
    default=10,
    show_default=True,
    help="Of the cross-validation.",
)
@options.text_option("--groups", "COLUMN", "Rows with one label share a fold.  [default: the id]")
@options.output_option("-o", "--output", help="Write the equation, as .csv or .xlsx.")
@options.report_option
@recipe_options
@options.json_option
@options.reference_options
@options.reading_options
def regress(**values: Any) -> None:
    """Fit and cross-validate a regression on SPECTRA, and give its equation and its report.

    It has no preprocessing or outlier limits, and writes no model file; `latentfit fit` does.

    \b
    Examples:
      latentfit regress wheat.csv --y protein --orthogonal 3 --report opls.html
      latentfit regress process.csv --y yield --scale --incomplete --missing -99
      latentfit regress "logs/*.parquet" --y moisture --stream -o equation.csv
    """
    from ..inference import describe
    from ..reports import save_tables

    if values["orthogonal"] is not None and any(
        values[name] for name in ("n_components", "incomplete", "stream")
    ):
        raise click.UsageError(
            "--orthogonal does not go with --components, --incomplete or --stream"
        )
    if values["stream"] and (values["reference"] or values["resample"]):
        raise click.UsageError("--stream needs the responses in the spectra's files, and one axis")
    outputs = outputs_for(values)
    equation, report, recipe = (
        outputs.optional(values[name]) for name in ("output", "report", "save_recipe")
    )
    if equation and equation.suffix.lower() not in (".csv", ".xlsx"):
        raise click.UsageError(f"cannot write {equation}: name a .csv or .xlsx file")
    model, cv = _fit(values)
    found = describe(model, cv)
    if equation:
        save_tables(equation, {"equation": found.equation})
    if report:
        found.to_html(report)
    if recipe:
        save_recipe(recipe)
    result = {
        "equation": found.equation,
        "components": found.components,
        "rmsecv_by_component": cv.rmsecv,
        "files": outputs.paths,
    }
    show(values["as_json"], found.summary(), result)
    outputs.announce()


def _fit(values: Values) -> tuple[PLS | OPLS, CrossValidation]:
    columns = [*values["y"], *filter(None, [values["groups"]])]
    plain = PLS(values["n_components"], values["scale"], values["incomplete"])
    if values["stream"]:
        given = reading(values)
        given["meta"] = [*given["meta"], *columns]
        given["replicates"] = replicates_of(values)

        def chunks() -> Iterator[tuple[Any, ...]]:
            return (_arrays(values, part) for part in read_chunks(values["spectra"], **given))

        return plain.fit_chunks(chunks, Interleaved(values["folds"])), plain.cv_
    model = plain if values["orthogonal"] is None else OPLS(values["orthogonal"], values["scale"])
    X, y, _, groups = _arrays(values, read_spectra(values, columns))
    groups = number_labels(groups, "groups")
    return model.fit(X, y), cross_validate(
        model, X, y, Interleaved(max(2, min(values["folds"], groups.max() + 1))), groups
    )


def _arrays(values: Values, data: Spectra) -> tuple[Any, Any, None, Any]:
    """Return X, y, no weights, and the groups, of the rows that have a response."""
    import pandas as pd

    y = pd.DataFrame({find_name(name, data.columns): data.values(name) for name in values["y"]})
    known = np.array(y.notna().any(axis=1) if values["incomplete"] else y.notna().all(axis=1))
    if not known.all():
        warnings.warn("rows that lack a response are left out", stacklevel=2)
        data, y = data.take(known), y[known]
    X = pd.DataFrame(
        data.X, data.ids, data.channels if data.axis is None else data.axis, copy=False
    )
    given = np.asarray(
        data.columns[find_name(values["groups"], data.columns)] if values["groups"] else data.groups
    )
    if not values["incomplete"] and np.isnan(data.X).any():
        gapped = np.array(data.ids)[np.isnan(data.X).any(axis=1)].tolist()
        raise ValueError(
            f"the spectra {listing(gapped)} have empty cells; --incomplete uses the rest of them"
        )
    linked = _core.link_rows(
        data.X, np.concatenate([number_labels(v, "groups") for v in (given, data.groups)])
    )
    return X, y.set_axis(X.index), None, given[np.unique(linked, return_index=True)[1]][linked]
