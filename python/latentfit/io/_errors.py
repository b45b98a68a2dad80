"""How reading fails: errors that name the file, missing libraries and limits of size."""

from __future__ import annotations

import contextlib
import importlib
import warnings
from collections.abc import Iterator
from typing import Any

MAX_VALUES = 2**30  # 8 GiB as float64


class ReadError(ValueError):
    """A file cannot be read, or can be read in more than one way."""


class ReadWarning(UserWarning):
    """A file was read, but part of it was left out or is doubtful."""


@contextlib.contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of `source` in front of any complaint about its content."""
    try:
        yield
    except ValueError as error:
        raise ReadError(f"{source}: {error}") from error.__cause__


@contextlib.contextmanager
def decoding(kind: str) -> Iterator[None]:
    """Surround a call to a format's library, which may raise anything on a damaged file."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except (ReadError, KeyboardInterrupt, SystemExit, PermissionError):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        cause = str(error) or type(error).__name__
        raise ReadError(f"it is damaged, or not a readable {kind} file ({cause})") from error


def require(module: str, package: str, kind: str) -> Any:
    """Import an optional library, or say how to install it."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about the library's own source
            return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"reading {kind} files needs {package}: pip install {package}") from error


def check_size(values: int) -> None:
    """Refuse to hold more than `MAX_VALUES` numbers at once."""
    if values > MAX_VALUES:
        raise ReadError(
            f"{values:,} values are past the limit of {MAX_VALUES:,} at a time; "
            "latentfit.io.read_chunks streams tables, .npy files and ENVI cubes of any length"
        )
