"""Turns what users pass into arrays that the engine reads in place."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._lazy import is_lazy

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_MOST_PERMUTATIONS = 1_000_000
_READ_IN_PLACE = frozenset(map(np.dtype, ["f8", "f4", "i8", "i4", "i2", "u2", "u1"]))


def as_numbers(values: Any, name: str) -> NDArray[Any]:
    """Return `values` as an array, copied only if the engine cannot read it as it is."""
    array = values if type(values) is np.ndarray else _to_array(values, name)
    if array.dtype in _READ_IN_PLACE and array.flags.aligned:
        return array
    if array.dtype.kind == "b":
        return array.view(np.uint8)
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} has dtype {array.dtype}")
    if array.dtype.kind in "MmV":
        raise ValueError(f"{name} must hold numbers, but has dtype {array.dtype}")
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{name} must hold numbers{_first_misfit(array, values)}: {error}") from None


def as_matrix(values: Any, name: str = "X") -> NDArray[Any]:
    """Return a non-empty array of samples by features."""
    array = as_numbers(values, name)
    if array.ndim != 2:
        raise ValueError(
            f"{name} must be 2-D (samples by features), got shape {array.shape}. Reshape your data "
            "with reshape(1, -1) if it is one spectrum, or reshape(-1, 1) if it is one feature."
        )
    if array.size == 0:
        missing = "sample" if len(array) == 0 else "feature"
        raise ValueError(
            f"{name} is empty: it has 0 {missing}(s) (shape={array.shape}) "
            "while a minimum of 1 is required."
        )
    return array


def as_count(value: Any, name: str, minimum: int = 1) -> int:
    """Return a whole number of at least `minimum`."""
    if isinstance(value, bool) or not hasattr(type(value), "__index__"):
        raise ValueError(f"{name} must be a whole number, got {value!r}")
    count = operator.index(value)
    if not minimum <= count < 2**62:
        bound = f"at least {minimum}" if count < minimum else "far smaller"
        raise ValueError(f"{name} must be {bound}, got {count}")
    return count


def as_permutations(value: Any, name: str = "permutations", minimum: int = 0) -> int:
    """Return a number of permutations, resamples or repeats."""
    count = as_count(value, name, minimum)
    if count > _MOST_PERMUTATIONS:
        raise ValueError(f"{name} must be at most {_MOST_PERMUTATIONS}, got {count}")
    return count


def as_seed(value: Any) -> int:
    """Return a seed of the engine's random streams."""
    return as_count(value, "seed", 0)


def as_share(value: Any, name: str) -> float:
    """Return a number strictly between 0 and 1."""
    if not (isinstance(value, (float, np.floating)) and 0 < value < 1):
        raise ValueError(f"{name} must be between 0 and 1, got {value!r}")
    return float(value)


def as_axis(axis: Any, names: Any) -> Floats | None:
    """Return the wavelengths: those given, or else column names that are numbers in order."""
    if axis is None:
        try:
            values = np.array([float(name) for name in names])
        except (TypeError, ValueError):
            return None
        steps = np.diff(values)
        is_count = np.array_equal(values, np.arange(len(values)))
        return None if is_count or not ((steps > 0).all() or (steps < 0).all()) else values
    values = as_numbers(axis, "axis").astype(np.float64)
    if values.shape != (len(names),) or not np.isfinite(values).all():
        raise ValueError(
            f"axis must be {len(names)} finite numbers, one per column; got shape {values.shape}"
        )
    return values


def _to_array(values: Any, name: str) -> NDArray[Any]:
    if values is None:
        target = "the target y" if name == "y" else "it"
        raise ValueError(f"this requires {name} to be passed, but {target} is None")
    if type(values).__name__ == "Spectra":
        raise TypeError(
            "this takes arrays, and would lose the axis and the replicates of what read() gives. "
            "Pass data.X (and groups=data.groups), or use calibrate."
        )
    if hasattr(type(values), "nnz"):
        raise TypeError(f"{name} is a sparse matrix; centring makes it dense, so pass .toarray()")
    if name == "X" and is_lazy(values):
        raise TypeError(
            "X is a Dask collection, which PLS and cross_validate take, but this does not. "
            "If it fits in memory, pass X.compute()."
        )
    if isinstance(values, np.ma.MaskedArray):
        return np.asarray(np.ma.filled(values.astype(np.float64), np.nan))
    if hasattr(type(values), "iloc"):
        array: NDArray[Any] = values.to_numpy()
        # Nullable and mixed columns arrive as objects, with pd.NA where a value is missing.
        return np.where(values.isna().to_numpy(), np.nan, array) if array.dtype == object else array
    if hasattr(type(values), "schema"):
        for column, dtype in values.schema.items():
            if dtype.is_temporal():
                raise ValueError(f"{name} must hold numbers, but column {column!r} is {dtype}")
    try:
        return np.asarray(values)
    except ValueError as error:
        raise ValueError(f"the rows of {name} must have equal lengths: {error}") from None


def _first_misfit(array: NDArray[Any], original: Any) -> str:
    for position, value in np.ndenumerate(array):
        try:
            float(value)
        except (TypeError, ValueError):
            where = f"row {position[0]}" if position else "it"
            if len(position) > 1:
                names = getattr(original, "columns", range(array.shape[1]))
                where += f", column {list(names)[position[1]]!r}"
            return f", but {where} holds {str(value)!r}"
    return ""
