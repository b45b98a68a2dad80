"""What commands print and write: results on stdout, the rest on stderr, and never over an input."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click
import numpy as np

FLAGGED, TEST_FAILED = 3, 4


def note(text: str) -> None:
    """Tell of progress."""
    click.echo(text, err=True)


def show(as_json: bool, text: str, result: Mapping[str, Any]) -> None:
    """Print a command's result."""
    click.echo(json.dumps(jsonable(result), indent=2) if as_json else text.rstrip())


def jsonable(value: Any) -> Any:
    """Return plain values: a frame as a list of records with its labels, and None for NaN."""
    if hasattr(type(value), "iloc"):
        value = value.reset_index(allow_duplicates=True).to_dict("records")
    elif isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {
            " ".join(map(str, key)) if isinstance(key, tuple) else str(key): jsonable(item)
            for key, item in value.items()
        }
    if isinstance(value, (list, tuple)):
        return list(map(jsonable, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, (str, int)) else str(value)


class Outputs:
    """The files that a command will write. Claim each before the work starts."""

    def __init__(self, *inputs: str | Path | None) -> None:
        self.paths: list[Path] = []
        self._inputs = {_identity(Path(path).expanduser()) for path in inputs if path}

    def claim(self, name: str | Path, unless_named_by: str | None = None) -> Path:
        """Return the path, if it may be written.

        For a name that the user did not choose, `unless_named_by` is the option that chooses one.
        Such a file must be new.
        """
        path = Path(name).expanduser()
        if _identity(path) in self._inputs:
            raise ValueError(f"{path} is an input, and is never overwritten; choose another name")
        if _identity(path) in map(_identity, self.paths):
            raise ValueError(f"{path} is named for two outputs")
        if unless_named_by and path.exists():
            raise ValueError(f"{path} exists; remove it, or name the file with {unless_named_by}")
        if not path.parent.is_dir():
            raise ValueError(f"cannot write {path}: the folder {path.parent} does not exist")
        if path.exists() and not path.is_file():
            raise ValueError(f"cannot write {path}: it is a folder or a device, not a file")
        self.paths.append(path)
        return path

    def optional(self, name: str | Path | None) -> Path | None:
        """Claim a file, if one was asked for."""
        return None if name is None else self.claim(name)

    def tables(self, name: str | Path, tables: Iterable[str]) -> Path:
        """Claim the files that `save_tables` writes for these tables."""
        from ..reports.spreadsheets import table_files

        path = Path(name).expanduser()
        files = table_files(path, list(tables))
        if files[0].parent == path:
            path.mkdir(exist_ok=True)
        for file in files:
            self.claim(file)
        return path

    def announce(self) -> list[Path]:
        """Say what was written, and return it."""
        if self.paths:
            note(f"Wrote {', '.join(map(str, self.paths))}")
        return self.paths


def _identity(path: Path) -> object:
    """Return what links and other spellings of one file share."""
    if not path.exists():
        return os.path.normcase(os.path.realpath(path))
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
