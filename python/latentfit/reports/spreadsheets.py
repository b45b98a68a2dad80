"""DataFrames as CSV and xlsx files."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from .. import _writing as writing
from .._files import PathLike, replacing


def save_tables(path: PathLike, tables: Mapping[str, pd.DataFrame]) -> list[Path]:
    """Write named tables with their row labels, and return the files written.

    ``results.xlsx`` gets a sheet per table. ``results.csv`` holds a single table; several go to
    ``results_<name>.csv``. A path without a suffix is a folder of ``<name>.csv``.
    """
    path = Path(path).expanduser()
    paths = table_files(path, tables)
    if _suffix(path) == ".xlsx":
        for frame in tables.values():
            writing.require_room(len(frame) + 1, frame.shape[1] + frame.index.nlevels)
        with replacing(path) as file:
            writing.write_xlsx(file, {name: map(_part, [frame]) for name, frame in tables.items()})
        return paths
    if _suffix(path) == "":
        path.mkdir(exist_ok=True)
    # No file is replaced until all have been written.
    with ExitStack() as stack:
        for target, frame in zip(paths, tables.values(), strict=True):
            write_csv(stack.enter_context(replacing(target)), [frame])
    return paths


def table_files(path: Path, names: Collection[str]) -> list[Path]:
    """Return the files that `save_tables` writes for tables of these names."""
    suffix = _suffix(path)
    if suffix == ".xlsx" or (suffix == ".csv" and len(names) == 1):
        return [path]
    if suffix == ".csv":
        return [path.with_stem(f"{path.stem}_{name}") for name in names]
    if suffix == "":
        return [path / f"{name}.csv" for name in names]
    raise ValueError(f"cannot write {path}: name a .csv or .xlsx file, or a folder")


def write_csv(file: BinaryIO, frames: Iterable[pd.DataFrame]) -> None:
    """Write the parts of one table in turn, with their row labels."""
    writing.write_csv(file, map(_part, frames))


def _suffix(path: Path) -> str:
    return "" if path.is_dir() else path.suffix.lower()


def _part(frame: pd.DataFrame) -> writing.Part:
    series: list[Any] = [frame.index.get_level_values(k) for k in range(frame.index.nlevels)]
    names = ["" if name is None else name for name in frame.index.names]
    names += [" ".join(map(str, c)) if isinstance(c, tuple) else c for c in frame.columns]
    series += [column for _, column in frame.items()]
    columns = [
        v.to_numpy() if v.dtype == "float64" else v.astype(object).to_numpy(na_value=None)
        for v in series
    ]
    return list(zip(names, columns, strict=True))
