"""From the shared options to spectra. Each function takes all of a command's values by name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._labels import listing
from ..calibration import Calibration
from ..io import read
from ..io._files import list_files, with_companions
from ..io._options import Options
from ..spectra import Spectra
from ._output import Outputs, note

Values = Mapping[str, Any]


def reading(values: Values) -> dict[str, Any]:
    """Return the arguments for `read_chunks` or `read_table`."""
    given = {field.name: values[field.name] for field in fields(Options) if field.name in values}
    given["header"] = _row(given["header"], "--header")
    given["sep"] = "\t" if given["sep"] in ("tab", "\\t") else given["sep"]
    return given


def outputs_for(values: Values) -> Outputs:
    """Return a guard that knows every file that the command reads."""
    files = list_files(values["spectra"])[0] if "spectra" in values else []
    others = (values.get(name) for name in ("model", "reference", "recipe", "data"))
    return Outputs(*with_companions(files), *others)


def read_spectra(values: Values, columns: Iterable[str] = (), axis: Any = None) -> Spectra:
    """Read and join the spectra, and say what was found.

    `columns` must exist, and are kept out of the spectra. `axis` is the one to resample to.
    """
    given = reading(values)
    given["meta"] = [*given["meta"], *columns]
    given["optional_meta"] = used = _names_in(values.get("select"))
    data = read(
        values["spectra"],
        reference=values["reference"],
        reference_id=values["reference_id"],
        reference_sheet=values["reference_sheet"],
        reference_header=_row(values["reference_header"], "--reference-header"),
        reference_decimal=values["reference_decimal"],
        replicates=replicates_of(values),
        duplicates=values["duplicates"],
        resample=values["resample"] and (True if axis is None else axis),
        **given,
    )
    note(f"Read {len(data)} x {data.X.shape[1]} values ({data.layout})")
    aside = [name for name in data.columns if name in used and data.columns[name].dtype != object]
    if aside and data.channels:
        note(f"Not among the channels, since --select uses them: {listing(aside)}")
    return data


def _names_in(condition: str | None) -> list[str]:
    """Return what may be the name of a column in a condition, which may itself be one."""
    if condition is None:
        return []
    pieces = re.findall(r"""`([^`]*)`|"[^"]*"|'[^']*'|\b([^\W\d]\w*)\b(?!\()""", condition)
    return [condition, *(quoted or bare for quoted, bare in pieces if quoted or bare)]


def replicates_of(values: Values) -> bool | str:
    """Return the readers' `replicates` argument."""
    text: str | None = values["replicates"]
    return text is None or (not _is_none(text) and text)


def selected(data: Spectra, condition: str | None) -> NDArray[np.bool_]:
    """Return which rows meet `--select`. It may use `id` as well as the columns."""
    if condition is None:
        return np.ones(len(data), dtype=bool)
    from .._expressions import Columns

    frame = data.meta if "id" in data.columns else data.meta.assign(id=data.ids)
    truth = Columns(frame).column(condition)
    if not truth.dropna().isin([0, 1]).all():
        raise ValueError(f"select must be a condition, or a column of 0 and 1; got {condition!r}")
    chosen = np.array(truth.isin([1, True]))
    if not chosen.any():
        raise ValueError(f"no row meets the condition {condition!r}")
    return chosen


def check_quantity(calibration: Calibration, data: Spectra, source: str | Path) -> None:
    """Refuse spectra that say that they measure something other than the calibration's did."""
    expected = calibration.metadata.get("quantity")
    if expected and data.quantity and data.quantity != expected:
        raise ValueError(f"{source} holds {data.quantity}, but the model is for {expected}")


def _is_none(text: str) -> bool:
    return text.lower() in ("none", "false")


def _row(text: str | None, flag: str) -> int | bool | None:
    if text is None or _is_none(text):
        return None if text is None else False
    if not text.isdecimal() or int(text) < 1:
        raise ValueError(f"{flag} must be a row number from 1, or none; got {text!r}")
    return int(text)
