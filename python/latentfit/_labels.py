"""Matches the columns and rows of data frames by label, so that none is used by position."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Indices

_WAVELENGTH = re.compile(
    r"\s*(?:x|wl|band|nm)?[ _]?(\d+(?:[._p]\d+)?)[ _]?(?:nm|cm\W{0,3}1|1/cm|[u\u00b5\u03bc]m)?\s*",
    re.IGNORECASE,
)


def column_names(values: Any) -> NDArray[np.object_] | None:
    """Return a frame's column names, or a named series' name. None for anything else."""
    if hasattr(type(values), "columns"):
        columns = values.columns
        if hasattr(columns, "to_numpy"):
            return np.array(columns.to_numpy(dtype=object))
        return np.fromiter(columns, dtype=object)
    name = values.name if hasattr(type(values), "name") else None
    return None if name is None or name == "" else np.fromiter([name], dtype=object)


def row_labels(values: Any) -> Any:
    """Return a pandas object's index, or None."""
    return values.index if hasattr(type(values), "iloc") else None


def column_order(expected: Sequence[Any], given: Sequence[Any], name: str = "X") -> Indices | None:
    """Return where each expected column is among those given; None if nothing has to move."""
    if list(expected) == list(given):
        return None
    wanted, keys = list(map(column_key, expected)), list(map(column_key, given))
    if wanted == keys:
        return None
    positions = {key: j for j, key in enumerate(keys)}
    missing = [label for label, key in zip(expected, wanted, strict=True) if key not in positions]
    if missing:
        raise ValueError(
            f"{name} lacks columns that the model was fitted on: {listing(missing)}. "
            f"Its columns are {listing(given)}."
        )
    needed = set(wanted)
    repeated = [given[j] for j, key in enumerate(keys) if positions[key] != j and key in needed]
    if repeated or len(needed) < len(wanted):
        raise ValueError(
            f"the columns of {name} differ from the model's, and cannot be matched "
            f"by name because names are repeated: {listing(repeated or expected)}"
        )
    return np.array([positions[key] for key in wanted], dtype=np.intp)


def is_labelled_row(row: Any) -> bool:
    """Return whether this is a mapping, a pandas Series or a named tuple."""
    return (
        isinstance(row, Mapping)
        or hasattr(row, "_fields")
        or (hasattr(type(row), "iloc") and row.ndim == 1)
    )


def in_column_order(row: Any, expected: Sequence[Any] | None) -> Any:
    """Return a labelled row's values, in the expected order if there is one."""
    if isinstance(row, Mapping) and expected is None:
        raise ValueError("a mapping needs a model that was fitted on named columns")
    values = list(row.values()) if isinstance(row, Mapping) else np.asarray(row)
    if expected is None or not is_labelled_row(row):
        return values
    order = column_order(expected, getattr(row, "_fields", None) or list(row.keys()))
    return values if order is None else [values[j] for j in order]


def in_row_order(values: Any, labels: Any, name: str) -> Any:
    """Return `values` with its rows in the order of `labels`, if both have labels."""
    own = None if labels is None else row_labels(values)
    if own is None or len(own) != len(labels) or own.equals(labels):
        return values
    if own.is_unique and labels.is_unique:
        order = own.get_indexer(labels)
        if (order >= 0).all():
            return values.iloc[order]
        cause = f"it lacks {listing(labels[order < 0].tolist())}"
    else:
        cause = "they are in another order and some are repeated"
    raise ValueError(
        f"the row labels of {name} do not match those of the other inputs: {cause}. "
        f"To pair the rows by position, pass {name}.to_numpy()."
    )


def with_labels(error: ValueError, rows: Any, renumber: Any = None, **columns: Any) -> ValueError:
    """Add labels to an engine error that names a row of X or y, and perhaps a column.

    `renumber` gives the user's position of each row that the engine saw.
    """
    cell = re.match(r"(X|y) .*? at row (\d+)(?:, column (\d+))?", str(error))
    if cell:
        text, row, names = str(error), int(cell[2]), columns.get(cell[1]) if cell[3] else None
        if renumber is not None:
            text = f"{text[: cell.start(2)]}{renumber[row]}{text[cell.end(2) :]}"
        known = [] if rows is None else [f"row {listing([rows[row]])}"]
        known += [] if names is None else [f"column {listing([names[int(cell[3])]])}"]
        error.args = (f"{text}; by label, that is {', '.join(known)}" if known else text,)
    return error


def response_number(names: Sequence[Any], response: Any) -> int:
    """Return the position of a response that is given by name or by number, or is the only one."""
    if response is None and len(names) == 1:
        return 0
    if isinstance(response, (str, int, float, tuple, np.generic)):
        if response in names:
            return names.index(response)
        if response in range(len(names)):
            return int(response)  # type: ignore[arg-type]
    cause = "name one with response=" if response is None else f"there is no response {response!r}"
    raise ValueError(f"{cause}; the responses are {listing(names)}")


def listing(names: Sequence[Any], most: int = 5) -> str:
    """Return the first few names, for a message."""
    shown = ", ".join(repr(n.item() if isinstance(n, np.generic) else n) for n in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def wavelengths_among(names: Sequence[Any]) -> dict[int, float]:
    """Return the positions and values of names such as 1100, "1100 nm" or "X1100".

    Names that merely count, as in x1, x2, x3, are no wavelengths.
    """
    found = {
        j: float(re.sub("[_pP]", ".", match[1]))
        for j, name in enumerate(names)
        if (match := _WAVELENGTH.fullmatch(str(name)))
    }
    values = sorted(found.values())
    counts = len(values) > 0 and values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    return {} if counts else found


def column_key(name: Any) -> Any:
    """Return what identifies a column, which is the same for 1100, 1100.0 and "1100"."""
    try:
        number = float(name)
    except (TypeError, ValueError):
        return name
    return number if abs(number) < 2**53 else name
