"""`latentfit transfer`: a model for another instrument."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import click
import numpy as np

from ..calibration import load
from ..standardization import DirectStandardization, PiecewiseStandardization
from . import _options as options
from ._inputs import check_quantity, outputs_for, read_spectra
from ._output import note, show

_JOIN_OPTIONS = (
    "reference",
    "reference_id",
    "reference_sheet",
    "reference_header",
    "reference_decimal",
)


@click.command(short_help="Move a model to another instrument.")
@options.model_argument
@click.argument("primary", type=options.SOURCE)
@click.argument("secondary", type=options.SOURCE)
@click.option(
    "-o", "--output", type=options.OUTPUT, metavar="FILE", required=True, help="The new model file."
)
@click.option(
    "--method",
    type=click.Choice(["auto", "ds", "pds"]),
    default="auto",
    show_default=True,
    help="Direct or piecewise direct standardisation, or the better on held-out standards.",
)
@click.option(
    "--half-window",
    type=click.IntRange(0, 1000),
    metavar="N",
    help="Channels to each side, for pds.  [default: 5]",
)
@click.option(
    "--rank", type=click.IntRange(1, 10**6), metavar="N", help="Directions to keep, for ds."
)
@click.option(
    "--test", type=options.SOURCE, help="Other samples on the second instrument, with their values."
)
@options.replicates_option
@options.report_option
@options.json_option
@options.reading_options
def transfer(**values: Any) -> None:
    """Make MODEL work on a second instrument, from standards that were measured on both.

    PRIMARY holds their spectra from the model's instrument, and SECONDARY from the other. They are
    matched by sample id, and need no reference values.

    \b
    Examples:
      latentfit transfer fat.lfm lab-standards.csv line-standards.csv -o fat-line.lfm
    """
    model, method = load(values["model"]), values["method"]
    if values["half_window"] is not None or values["rank"]:
        own = "ds" if values["rank"] else "pds"
        if method not in ("auto", own) or (values["rank"] and values["half_window"] is not None):
            raise click.UsageError("--half-window is for --method pds, and --rank for --method ds")
        method = (
            DirectStandardization(values["rank"])
            if own == "ds"
            else PiecewiseStandardization(values["half_window"])
        )
    sources = [values[name] for name in ("primary", "secondary", "test") if values[name]]
    outputs = outputs_for(values | {"spectra": sources})
    model_file, report = outputs.claim(values["output"]), outputs.optional(values["report"])
    joinless = {**dict.fromkeys(_JOIN_OPTIONS), "duplicates": "error", **values}
    first, second = (read_spectra(joinless | {"spectra": source}) for source in sources[:2])
    test = values["test"] and read_spectra(
        joinless | {"spectra": values["test"]}, model.response_names
    )
    check_quantity(model, first, values["primary"])
    if first.named and second.named:
        first, second = (
            replace(part, ids=[name.casefold() for name in part.ids]) for part in (first, second)
        )
        if not (shared := list(set(first.ids) & set(second.ids))):
            raise ValueError("the two sets share no sample id, so their spectra cannot be paired")
        if left := len(first) + len(second) - np.isin([*first.ids, *second.ids], shared).sum():
            note(f"Left out: {left} spectra that were measured on one instrument only")
        first, second = (part.take(np.isin(part.ids, shared)) for part in (first, second))
    result = model.transfer(first, second, method, test=test)
    if report:
        result.to_html(report)
    result.calibration.save(model_file)
    show(
        values["as_json"],
        result.summary(),
        {"method": repr(result.step), "differences": result.table, "files": outputs.paths},
    )
    outputs.announce()
