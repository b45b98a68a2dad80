"""`latentfit export`: a model's predictor in a form that needs no latentfit."""

from __future__ import annotations

import click

from ..calibration import load
from . import _options as options
from ._output import Outputs, show


@click.command(short_help="Write a model as an equation, ONNX or C.")
@options.model_argument
@click.argument("output", type=options.OUTPUT)
@options.text_option("--name", "PREFIX", "Of the C identifiers.  [default: the file's name]")
@options.json_option
def export(model: str, output: str, name: str | None, as_json: bool) -> None:
    """Write MODEL's predictor as a .csv equation, an .onnx graph or a .c source file.

    These give values, without intervals or verdicts.

    \b
    Examples:
      latentfit export fat.lfm fat.onnx
      latentfit export fat.lfm firmware/fat.c --name fat
    """
    path = load(model).export(Outputs(model).claim(output), name)
    show(as_json, str(path), {"files": [path]})
