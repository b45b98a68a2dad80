"""Options that several commands share. Their values stay as typed, for a recipe to hold."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

_Function = TypeVar("_Function", bound=Callable[..., Any])
Decorator = Callable[[_Function], _Function]

# A recipe's values of these types are relative to its own folder.
INPUT = click.Path(exists=True, dir_okay=False)
OUTPUT = click.Path()
SOURCE = click.Path(readable=False)  # a file, a folder or a pattern

SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


def together(*decorators: Any) -> Decorator[Any]:
    """Return one decorator for several options, which the help lists in this order."""

    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def text_option(flag: str, metavar: str, help: str, **more: Any) -> Decorator[Any]:
    return click.option(flag, metavar=metavar, help=help, **more)


def output_option(*flags: str, help: str) -> Decorator[Any]:
    return click.option(*flags, type=OUTPUT, metavar="FILE", help=help)


model_argument = click.argument("model", type=INPUT)
spectra_argument = click.argument("spectra", nargs=-1, required=True, type=SOURCE)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
report_option = output_option("--report", help="Write the HTML report.")
select_option = text_option(
    "--select", "CONDITION", "Use only these rows, as in \"set == 'C' and fat < 40\"."
)

_MARKS = click.Choice([".", ","])

# For any table.
table_options = together(
    text_option("--header", "ROW|none", "The header's row, counted from 1."),
    text_option("--id", "COLUMN", "The column of sample ids."),
    text_option("--sheet", "NAME", "The sheet of a workbook."),
    text_option("--sep", "CHARACTER", "The separator, or 'tab'."),
    click.option("--decimal", type=_MARKS, help="The decimal mark."),
    text_option("--encoding", "NAME", "The text's encoding, such as cp1251."),
    text_option("--missing", "TEXT", "A missing value, such as -99. Repeatable.", multiple=True),
)

# For `_inputs.read_spectra` and `_inputs.reading`.
reading_options = together(
    click.option("--layout", type=click.Choice(["rows", "columns"]), help="Where the samples are."),
    text_option("--channels", "FIRST:LAST", "The columns that form the spectra."),
    text_option("--meta", "COLUMN", "A column that is no channel. Repeatable.", multiple=True),
    table_options,
    text_option("--variable", "NAME", "The MATLAB variable, or the column with the spectrum."),
    text_option("--block", "NAME", "The block of an OPUS file."),
    click.option("--resample", is_flag=True, help="Interpolate files onto one axis."),
)

replicates_option = text_option(
    "--replicates", "REGEX|none", "The part of an id that tells replicates apart."
)
reference_options = together(
    click.option("--reference", type=INPUT, help="Laboratory values, joined by sample id."),
    text_option("--reference-id", "COLUMN", "Their column of ids."),
    text_option("--reference-sheet", "NAME", "Their sheet."),
    text_option("--reference-header", "ROW", "Their header's row."),
    click.option("--reference-decimal", type=_MARKS, help="Their decimal mark."),
    replicates_option,
    click.option(
        "--duplicates",
        type=click.Choice(["error", "mean"]),
        default="error",
        help="What to do with differing laboratory values for one id.",
    ),
)
