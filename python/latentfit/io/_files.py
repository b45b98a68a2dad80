"""Finds the files that a path, a folder or a pattern stands for, and the reader of each."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from .._labels import listing
from ..spectra import Spectra
from . import _jcamp, _matlab, _opus, _raw, _spc, _tables
from ._errors import ReadError, naming
from ._options import Options
from ._results import is_results

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Reader = Callable[[Path, Options], Iterator[Spectra]]

_READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".tab", ".dat", ".asc"], _tables.read_spectra),
    **dict.fromkeys([".prn", ".dpt", ".xy", ".parquet"], _tables.read_spectra),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], _tables.read_spectra),
    **dict.fromkeys([".jdx", ".dx", ".jcm", ".jcamp"], _jcamp.read_spectra),
    ".spc": _spc.read_spectra,
    ".mat": _matlab.read_spectra,
    ".npy": _raw.read_npy,
    ".hdr": _raw.read_envi,
}
_MODEL_MAGIC = b"\x89LFM"
_CLUTTER = re.compile(r"\.|~\$|(thumbs\.db|desktop\.ini)$|(readme|licen[cs]e)\b", re.IGNORECASE)


def reader_for(path: Path) -> Reader:
    """Return the reader of a file, by its first bytes and then by its name."""
    if _raw.envi_header(path):
        return _raw.read_envi
    with path.open("rb") as file:
        start = file.read(64)
    if not start:
        raise ReadError("it is empty")
    if start.startswith(_MODEL_MAGIC):
        raise ReadError("it is a model file, not spectra")
    if start.startswith(_opus.MAGIC):
        return _opus.read_spectra
    if re.match(rb"(\xef\xbb\xbf)?\s*##TITLE *=", start, re.IGNORECASE):
        return _jcamp.read_spectra
    return _READERS.get(path.suffix.lower(), _tables.read_spectra)


def is_model(path: Path) -> bool:
    """Tell whether a file is a calibration's, by its name or its first bytes."""
    with path.open("rb") as file:
        return path.suffix.lower() == ".lfm" or file.read(len(_MODEL_MAGIC)) == _MODEL_MAGIC


def with_companions(files: Iterable[Path]) -> Iterator[Path]:
    """Yield the files, and the other half of each ENVI pair."""
    for path in files:
        yield path
        if header := _raw.envi_header(path):
            yield header
        elif path.suffix.lower() == ".hdr":
            with naming(path):
                yield _raw.envi_data(path)


def is_known_suffix(suffix: str) -> bool:
    """Tell whether spectra files end so. OPUS numbers its files .0, .1 and so on."""
    return suffix.lower() in _READERS or suffix[1:].isdigit()


def find_files(source: Source) -> list[Path]:
    """Return the files that `read` would read for `source`, in its order."""
    return list_files(source)[0]


def list_files(source: Source, without: Path | None = None) -> tuple[list[Path], list[str]]:
    """Return the files, and notes on those passed over. Folders and patterns omit `without`."""
    if not isinstance(source, Iterable | os.PathLike):
        raise TypeError(f"expected a path, a folder, a pattern or a list of them, got {source!r}")
    files: dict[str, Path] = {}
    passed: list[str] = []
    lone = False
    for item in [source] if isinstance(source, str | os.PathLike) else source:
        path = Path(os.path.expanduser(item))
        lone = path.is_file() and not files
        if path.is_file():
            found = [path]
        elif path.is_dir():
            entries = _visible(path.iterdir(), without)
            found = [p for p in entries if p.is_file() and is_known_suffix(p.suffix)]
            rest = set(entries).difference(found)
            passed += sorted(p.name for p in rest if not _raw.envi_header(p))
            if not found:
                raise FileNotFoundError(
                    f"{path} holds no spectra files; for subfolders or other file names, "
                    f"use a pattern such as {str(path / '**' / '*.csv')!r}"
                )
        elif path.exists():
            raise ReadError(f"{path} is not a regular file; save its content to one first")
        else:
            matches = map(Path, _matches(path))
            found = [p for p in _visible(matches, without) if p.is_file()]
            if not found:
                raise FileNotFoundError(f"no file or folder matches {str(path)!r}")
        for file in found:
            files.setdefault(os.path.realpath(_raw.envi_header(file) or file), file)
    if not files:
        raise FileNotFoundError("no files were given")
    notes = [f"passed over, as not spectra files: {listing(passed)}"] if passed else []
    results = [path for path in files.values() if is_results(path)]
    if len(results) == len(files):
        if not lone:
            names = listing([path.name for path in results])
            raise FileNotFoundError(f"there are no spectra, only latentfit's results: {names}")
    elif results:
        notes.append(f"passed over, as latentfit's results: {listing([p.name for p in results])}")
        return [path for path in files.values() if path not in results], notes
    return list(files.values()), notes


def _matches(pattern: Path) -> list[str]:
    # Brackets in the name of a folder that exists are not part of the pattern.
    folder = next((parent for parent in pattern.parents if parent.is_dir()), Path())
    # "*.spc" also finds "A.SPC", as it does on Windows.
    suffix = pattern.suffix if pattern.suffix[1:].isalpha() and "*" in str(pattern) else ""
    any_case = "".join(f"[{letter.lower()}{letter.upper()}]" for letter in suffix)
    rest = str(pattern.relative_to(folder)).removesuffix(suffix) + any_case
    return glob.glob(os.path.join(glob.escape(str(folder)), rest), recursive=True)


def _visible(paths: Iterable[Path], without: Path | None) -> list[Path]:
    """Return the paths in natural order (2 before 10), less hidden files and the like."""

    def order(path: Path) -> tuple[list[str | int], str]:
        parts = re.split(r"([0-9]+)", str(path).casefold())
        return [int(part) if k % 2 else part for k, part in enumerate(parts)], str(path)

    kept = (path for path in paths if not _CLUTTER.match(path.name))
    return sorted(
        (p for p in kept if not (without and p.name == without.name and p.samefile(without))),
        key=order,
    )
