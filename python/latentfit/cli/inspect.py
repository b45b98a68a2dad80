"""`latentfit inspect`: what a model file or files of spectra hold."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Any

import click
import numpy as np

from .._labels import listing
from ..calibration import load
from ..io._files import is_model
from ..spectra import Spectra
from . import _options as options
from ._describe import describe_model
from ._inputs import outputs_for, read_spectra
from ._output import show


@click.command(short_help="Show what a model, or files of spectra, hold.")
@click.argument("spectra", metavar="FILES...", nargs=-1, required=True, type=options.SOURCE)
@options.output_option("--report", help="Write a model's HTML report.")
@options.json_option
@options.reference_options
@options.reading_options
def inspect(**values: Any) -> None:
    """Show what a model file holds, or how FILES of spectra are read.

    \b
    Examples:
      latentfit inspect fat.lfm
      latentfit inspect scans/ --reference lab.xlsx
    """
    path = Path(values["spectra"][0]).expanduser()
    if len(values["spectra"]) == 1 and path.is_file() and is_model(path):
        calibration, outputs = load(path), outputs_for(values)
        if report := outputs.optional(values["report"]):
            calibration.to_html(report)
        show(values["as_json"], calibration.summary(), describe_model(calibration))
        outputs.announce()
    elif values["report"]:
        raise click.UsageError("--report is for a model file")
    else:
        found = _describe(read_spectra(values))
        show(values["as_json"], _text(found), found)


def _describe(data: Spectra) -> dict[str, Any]:
    axis = data.axis
    return {
        "spectra": len(data),
        "samples": len(set(data.groups)),
        "channels": data.X.shape[1],
        "axis": None if axis is None else {"first": axis[0], "last": axis[-1], "unit": data.unit},
        "quantity": data.quantity,
        "image_shape": data.image_shape,
        "values": _range(data.X) | {"sha256": hashlib.sha256(data.X.ravel().data).hexdigest()},
        "columns": {name: _column(np.asarray(data.columns[name])) for name in data.columns},
        "ids": data.ids,
        "unmatched": data.unmatched,
        "unused": data.unused,
        "layout": data.layout,
        "notes": data.notes,
    }


def _range(values: Any) -> dict[str, Any]:
    return {
        "lowest": np.fmin.reduce(values, axis=None),
        "highest": np.fmax.reduce(values, axis=None),
        "missing": np.isnan(values).sum(),
    }


def _column(values: Any) -> dict[str, Any]:
    if values.dtype != object:
        return _range(values)
    texts = [text for text in values.tolist() if text is not None]
    distinct = list(dict.fromkeys(texts))
    return {"distinct": len(distinct), "first": distinct[:3], "missing": len(values) - len(texts)}


def _in_words(column: dict[str, Any]) -> str:
    if "distinct" in column:
        more = ", ..." * (column["distinct"] > len(column["first"]))
        text = f"text, {column['distinct']} different: {listing(column['first'])}{more}"
    else:
        text = f"{column['lowest']:.8g} to {column['highest']:.8g}"
    return text + f", {column['missing']} missing" * bool(column["missing"])


def _text(found: dict[str, Any]) -> str:
    axis = found["axis"]
    span = axis and f"from {axis['first']:.8g} to {axis['last']:.8g} {axis['unit'] or ''}"
    lines = [
        ("Spectra", f"{found['spectra']}, of {found['samples']} different samples"),
        ("Channels", f"{found['channels']}, {span or 'with no axis'}"),
        ("Values", f"{_in_words(found['values'])} {found['quantity'] or ''}"),
        ("Ids", listing(found["ids"])),
        *((f"Column {name}", _in_words(column)) for name, column in found["columns"].items()),
    ]
    width = max(len(title) for title, _ in lines)
    return "\n".join(f"{title:{width}}  {text}".rstrip() for title, text in lines)
