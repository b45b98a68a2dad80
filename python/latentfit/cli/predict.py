"""`latentfit predict`: values, intervals and verdicts, a chunk at a time. It needs no pandas."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import click

from .. import _writing as writing
from .._files import replacing
from ..calibration import Calibration, load
from ..calibration.assessment import STATUSES, Assessment
from ..io import find_files, read_chunks
from ..io._errors import naming
from ..spectra import Spectra, find_name
from . import _options as options
from ._inputs import Values, check_quantity, outputs_for, reading
from ._output import FLAGGED, jsonable, note, show

Assessed = Iterator[tuple[Spectra, Assessment]]


@click.command(short_help="Predict new spectra, or map a cube.")
@options.model_argument
@options.spectra_argument
@options.output_option("-o", "--output", help="A .csv or .xlsx table, or a cube's .hdr map.")
@options.text_option("--keep", "COLUMN", "Copy this to the results. Repeatable.", multiple=True)
@options.json_option
@options.reading_options
def predict(**values: Any) -> None:
    """Give each of SPECTRA a value, an interval and a verdict from MODEL.

    Without --output, the table is printed: as CSV, unless to a terminal. A cube gives an ENVI map
    and a picture of it. The exit status is 3 if any verdict is not "ok".

    \b
    Examples:
      latentfit predict fat.lfm sample.spc
      latentfit predict fat.lfm "today/*.csv" -o results.xlsx
      latentfit predict fat.lfm cube.hdr -o fat-map.hdr
    """
    calibration, outputs = load(values["model"]), outputs_for(values)
    files, name = find_files(values["spectra"]), values["output"]
    suffix = name and Path(name).suffix.lower()
    if suffix not in (None, ".csv", ".xlsx", ".hdr"):
        raise click.UsageError(f"cannot write {name}: name a .csv, .xlsx or .hdr file")
    table = outputs.claim(name) if suffix in (".csv", ".xlsx") else None
    counts: Counter[str] = Counter(dict.fromkeys(STATUSES.tolist(), 0))
    chunks = _assessed(calibration, values, files, counts)
    first = next(chunks)
    chunks, shape = chain([first], chunks), first[0].image_shape
    parts = (_part(*chunk, values["keep"], len(files) > 1) for chunk in chunks)

    if suffix == ".hdr" or (shape and not name):
        from ._maps import write_map

        if shape is None or len(files) > 1:
            raise ValueError("a map is made from one cube; for a table, pass output='results.csv'")
        write_map(calibration, chunks, shape, files[0], name, outputs)
    elif table:
        with replacing(table) as file:
            if suffix == ".xlsx":
                writing.write_xlsx(file, {"predictions": parts})
            else:
                writing.write_csv(file, parts)
    elif values["as_json"]:
        _print_json(parts, counts)
    elif sys.stdout.isatty():
        _print_table(parts)
    else:
        writing.write_csv(sys.stdout.buffer, parts)
        sys.stdout.buffer.flush()

    summary = ", ".join(f"{count} {status}" for status, count in counts.items() if count)
    if outputs.paths:
        show(values["as_json"], summary, {"counts": counts, "files": outputs.announce()})
    else:
        note(summary)
    if counts["ok"] < counts.total():
        sys.exit(FLAGGED)


def _assessed(
    calibration: Calibration, values: Values, files: list[Path], counts: Counter[str]
) -> Assessed:
    if values["resample"] and calibration.axis is None:
        raise ValueError("the model has no axis to resample to")
    given = reading(values)
    given["meta"] = [*given["meta"], *values["keep"]]
    axis = calibration.axis if values["resample"] else None
    for chunk in _with_progress(read_chunks(values["spectra"], resample=axis, **given)):
        source = chunk.columns["file"][0] if len(files) > 1 else files[0]
        check_quantity(calibration, chunk, source)
        with naming(source):
            try:
                assessment = calibration.assess(chunk)
            except ValueError as error:
                advice = "; resample= interpolates" if "is not the model's" in str(error) else ""
                raise ValueError(f"{error}{advice}") from None
        counts.update(assessment.status.tolist())
        yield chunk, assessment


def _with_progress(chunks: Iterator[Spectra]) -> Iterator[Spectra]:
    if not sys.stderr.isatty():
        yield from chunks
        return
    from tqdm import tqdm

    with tqdm(desc="Predicting", unit=" spectra", delay=0.5, leave=False) as bar:
        for chunk in chunks:
            yield chunk
            bar.update(len(chunk))


def _part(
    chunk: Spectra, assessment: Assessment, keep: Iterable[str], several: bool
) -> writing.Part:
    results = assessment.columns()
    taken = {"id", *(name for name, _ in results)}
    names = [find_name(name, chunk.columns) for name in [*["file"] * several, *keep]]
    kept = [(f"{n} (input)" if n in taken else n, chunk.columns[n]) for n in dict.fromkeys(names)]
    return [("id", chunk.ids), *kept, *results]


def _rows(part: writing.Part) -> Iterator[tuple[Any, ...]]:
    return zip(*(writing.cells(column) for _, column in part), strict=True)


def _print_json(parts: Iterable[writing.Part], counts: Counter[str]) -> None:
    before = '{"predictions": [\n'
    for part in parts:
        names = [name for name, _ in part]
        records = (json.dumps(jsonable(dict(zip(names, row, strict=True)))) for row in _rows(part))
        click.echo(before + ",\n".join(records), nl=False)
        before = ",\n"
    click.echo(f'\n], "counts": {json.dumps(counts)}}}')


def _print_table(parts: Iterable[writing.Part]) -> None:
    """Print the columns up to the reasons, aligned. They widen if a later part needs it."""
    widths: dict[int, int] = {}
    for part in parts:
        shown = part[:-4]
        rows = [] if widths else [[str(name) for name, _ in shown]]
        rows += [list(map(_cell, row)) for row in _rows(shown)]
        for j, column in enumerate(zip(*rows, strict=True)):
            widths[j] = max(widths.get(j, 8), *map(len, column))
        lines = ("  ".join(map(str.ljust, row, widths.values())).rstrip() for row in rows)
        click.echo("\n".join(lines))


def _cell(value: Any) -> str:
    return f"{value:.5g}" if isinstance(value, float) else "" if value is None else str(value)
