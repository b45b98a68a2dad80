"""MATLAB files, with plain matrices or Eigenvector dataset objects."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats
from .._labels import listing
from ..spectra import Spectra, find_name
from ._axis import Likeness, is_axis_word, is_id_word, likeness, unit_in
from ._cells import as_cell, as_text
from ._errors import ReadError, check_size, decoding, require
from ._options import Options

MAX_BYTES = 2**33
# A matrix of up to so many columns beside a wider one is taken for reference values.
MOST_RESPONSES = 20


@dataclass
class _Matrix:
    """Numbers, with what a dataset object says about their rows (mode 0) and columns (mode 1)."""

    data: NDArray[Any]
    dataset: dict[str, Any] = field(default_factory=dict)

    def sets(self, name: str, mode: int) -> list[tuple[Any, str]]:
        """Return the named sets of labels, scales or classes that are as long as a mode."""
        entries = self.dataset.get(name, [])
        if len(entries) <= mode or len(entries[mode]) != 2:
            return []
        values, titles = entries[mode]
        pairs = zip(values, titles, strict=True) if isinstance(titles, list) else [(values, titles)]
        length = np.atleast_2d(self.data).shape[mode]
        return [
            (np.ravel(value), title if isinstance(title, str) else "")
            for value, title in pairs
            if np.size(value) == length
        ]


def read_spectra(path: Path, options: Options) -> Iterator[Spectra]:
    """Yield the matrix of spectra, with the variables that describe its rows and columns."""
    pymatreader = require("pymatreader", "pymatreader", "MATLAB")
    if path.stat().st_size > MAX_BYTES:
        raise ReadError(f"it is past the limit of {MAX_BYTES:,} bytes for MATLAB files")
    with decoding("MATLAB"):
        variables = dict(_variables(pymatreader.read_mat(str(path))))
    name = _choose(variables, options)
    matrix = variables.pop(name)
    check_size(matrix.data.size)
    if matrix.data.ndim > 2:
        raise ReadError(f"{name} has the shape {matrix.data.shape}; save it as a 2-D matrix")
    X = np.atleast_2d(matrix.data)
    vectors = {key: v.data for key, v in variables.items() if _is_numeric(v) and v.data.ndim == 1}
    axes = [key for key in vectors if is_axis_word(key.rpartition(".")[2])]
    lengths = {len(vectors[key]) for key in axes}
    flipped = len(X) in lengths and X.shape[1] not in lengths and not matrix.dataset
    if options.layout == "columns" or (flipped and options.layout is None):
        X, rows = X.T, 1
    else:
        rows = 0
    count, width = X.shape

    axis: Floats | None = None
    with decoding("MATLAB"):
        scales = matrix.sets("axisscale", 1 - rows)
        ids, columns, notes = _described(matrix, rows)
    if not axes and count != width:
        axes = [key for key, v in vectors.items() if likeness(v.astype(float)) > Likeness.COUNTER]
    scales += [(vectors[key], key) for key in axes if len(vectors[key]) == width]
    if scales:
        axis = np.asarray(scales[0][0], np.float64)
        variables.pop(scales[0][1], None)
    for key, variable in variables.items():
        data = variable.data
        if data.ndim == 1 and len(data) == count:
            if not ids and is_id_word(key.rpartition(".")[2]):
                ids = _texts(data)
            else:
                columns[key] = data if _is_numeric(variable) else np.array(_texts(data), object)
        elif data.ndim == 2 and len(data) == count and data.shape[1] <= MOST_RESPONSES:
            labels = [_texts(values) for values, _ in variable.sets("label", 1)]
            names = labels[0] if labels else [f"{key}{j + 1}" for j in range(data.shape[1])]
            columns |= dict(zip(names, data.T, strict=True))
    yield Spectra(
        np.ascontiguousarray(X, np.float64),
        axis,
        ids or ([path.stem] if count == 1 else [str(i + 1) for i in range(count)]),
        columns,
        unit=unit_in(scales[0][1]) if scales else None,
        layout=f"MATLAB {'dataset' if matrix.dataset else 'variable'} {name!r}: "
        f"samples in {'columns' if rows else 'rows'}",
        notes=tuple(notes),
        named=bool(ids) or count == 1,
    )


def _variables(struct: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, _Matrix]]:
    for key, value in struct.items():
        if isinstance(value, dict) and {"data", "axisscale"} <= set(value):
            yield prefix + key, _Matrix(np.asarray(value["data"]), value)
        elif isinstance(value, dict):
            yield from _variables(value, f"{prefix}{key}.")
        elif isinstance(value, np.ndarray) and value.size > 1:
            yield prefix + key, _Matrix(value)
        elif isinstance(value, list) and value and all(isinstance(item, str) for item in value):
            yield prefix + key, _Matrix(np.array(value))


def _is_numeric(matrix: _Matrix) -> bool:
    return matrix.data.dtype.kind in "biuf" and matrix.data.size > 0


def _choose(variables: dict[str, _Matrix], options: Options) -> str:
    numeric = {key: matrix.data for key, matrix in variables.items() if _is_numeric(matrix)}
    if options.variable is not None:
        return find_name(options.variable, numeric, "numeric variable")
    found = [key for key, data in numeric.items() if data.ndim > 1]
    found = [key for key in found if numeric[key].shape[1] > MOST_RESPONSES] or found
    found = found or [key for key in numeric if not is_axis_word(key)]
    # Beside another name for the axis, X is the spectrum.
    found = found or [key for key in numeric if key == "X" and len(numeric) > 1]
    if len(found) == 1:
        return found[0]
    if not found:
        raise ReadError("it holds no matrix of real numbers (tables and strings are not read)")
    shapes = ", ".join(f"{key} {numeric[key].shape}" for key in found[:10])
    raise ReadError(f"several variables could be the spectra: {shapes}; choose one with variable=")


def _described(matrix: _Matrix, mode: int) -> tuple[list[str], dict[str, Any], list[str]]:
    """Return the ids, columns and notes that a dataset object holds on its samples."""
    ids: list[str] = []
    columns: dict[str, Any] = {}
    for name in ("label", "axisscale", "class"):
        for k, (values, title) in enumerate(matrix.sets(name, mode), start=1):
            if name == "label" and not ids:
                ids = _texts(values)
            else:
                column = np.array(_texts(values), object) if name == "label" else values
                columns[title or f"{name} {k}"] = column
    notes = []
    for k, entry in enumerate(matrix.dataset.get("include", [])[:2]):
        included = np.ravel(entry[0] if isinstance(entry, list) else entry)
        excluded = np.setdiff1d(np.arange(np.atleast_2d(matrix.data).shape[k]) + 1, included)
        if included.size and excluded.size:
            kind = "samples" if k == mode else "channels"
            notes.append(
                f"the dataset marks {kind} {listing(list(excluded))} as excluded; all were read"
            )
    return ids, columns, notes


def _texts(values: NDArray[Any]) -> list[str]:
    return [as_text(as_cell(value)) for value in values.tolist()]
