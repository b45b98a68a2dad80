"""The public readers."""

from __future__ import annotations

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Floats, as_count, as_numbers
from .._labels import listing
from ..spectra import Spectra, find_name
from ._axis import is_id_word
from ._cells import Notation, as_cell, as_texts, text_column
from ._errors import ReadError, ReadWarning, check_size, naming
from ._files import Source, list_files, reader_for
from ._join import from_frame, join
from ._options import Options, check_choice
from ._replicates import by_evidence, by_pattern
from ._stack import Part, aligned, mismatch, resampled, shared_axis, stack
from ._tables import PlainTable, read_plain, read_spectra

if TYPE_CHECKING:
    import pandas as pd


def read(
    source: Source,
    *,
    reference: str | os.PathLike[str] | pd.DataFrame | None = None,
    reference_id: str | None = None,
    reference_sheet: str | None = None,
    reference_header: int | None = None,
    reference_decimal: str | None = None,
    replicates: str | bool = True,
    duplicates: str = "error",
    resample: Any = False,
    **options: Any,
) -> Spectra:
    """Read spectra from a file, a folder, a pattern such as ``"scans/*.spc"``, or a list of these.

    Tables (text, Excel, Parquet), JCAMP-DX, SPC, OPUS, MATLAB, ENVI and .npy files are read. The
    result's `layout` says what was found. No option is needed unless an error asks for it.

    Parameters
    ----------
    reference : path or DataFrame, optional
        Laboratory values, joined to the spectra by sample id.
    reference_id, reference_sheet, reference_header, reference_decimal : optional
        As `id`, `sheet`, `header` and `decimal`, for that file.
    replicates : bool or str
        A regular expression for the part of an id that tells replicates apart. True takes an
        ending such as ``_2`` for that part, if only the rest of the id is in `reference`, or
        if the other columns or the spectra show that such ids are one sample.
    duplicates : {"error", "mean"}
        What to do if `reference` has differing values for one id.
    resample : bool or array
        Interpolate onto this axis; if True, onto the first file's, within the range of all.
    layout : {"rows", "columns"}, optional
        Where the samples are.
    header : int or False, optional
        The number of the header's row, from 1, or False if there is none.
    id : str, optional
        The column of sample ids.
    channels : list of str, or "first:last", optional
        The columns that form the spectra.
    meta : list of str, optional
        Columns to keep out of the spectra, such as the response in a table with no axis.
    optional_meta : list of str, optional
        The same, but they need not exist, and stay channels if they are part of an axis.
    sep, decimal, encoding : str, optional
        How text is written. ``sep=" "`` is any run of spaces.
    missing : list of str or float, optional
        More ways in which a missing value is written, such as ``"<0.1"`` or -99.
    sheet, variable, block : str, optional
        The part of a workbook, a MATLAB file or an OPUS file. With samples in columns,
        `variable` is the one column that holds the spectrum, such as "Absorbance".

    Raises
    ------
    ReadError
        If a file is damaged or ambiguous. It is a ValueError.

    Warns
    -----
    ReadWarning
        For each of the result's `notes`.
    """
    check_choice("duplicates", duplicates, "error", "mean")
    settings, target = Options.of(options), _target(resample)
    lab = _file(reference) if isinstance(reference, str | os.PathLike) else None
    files, notes = list_files(source, without=lab)
    parts, count = [], 0
    for part in _parts(files, settings):
        check_size(count := count + part[1].X.size)
        parts.append(part)
    notes += _grouped_notes(parts)
    if resample is True:
        target = shared_axis(parts)
    if target is not None:
        check_size(len(target) * sum(len(spectra) for _, spectra in parts))
        parts = [(part[0], resampled(part, target)) for part in parts]
    data = replace(stack(parts), notes=tuple(notes))
    if len(files) > 1:
        data = replace(data, layout=f"{len(files)} files: {data.layout}")
    if isinstance(replicates, str):
        data = by_pattern(data, replicates)
    if reference is not None:
        name = "reference" if lab is None else str(lab)
        with naming(name):
            if lab is not None:
                table = _read_reference(
                    lab,
                    settings,
                    sheet=reference_sheet,
                    header=reference_header,
                    decimal=reference_decimal,
                )
            elif hasattr(reference, "iloc"):
                table = from_frame(reference, Notation.given(None, settings.missing))
            else:
                raise TypeError(f"reference must be a path or a pandas DataFrame: {reference!r}")
            data = join(
                data,
                table,
                reference_id,
                name,
                ids_stated=settings.id is not None,
                suffixes=replicates is True,
                average=duplicates == "mean",
            )
    if replicates is True:
        data = by_evidence(data, settings.meta)
    with naming("meta="):
        for column in settings.meta:
            find_name(str(column), data.columns)
    _warn(data.notes)
    return data


def read_chunks(
    source: Source,
    *,
    chunk_values: int = 2**20,
    resample: Any = None,
    replicates: str | bool = True,
    **options: Any,
) -> Iterator[Spectra]:
    """Yield the spectra that `read` would return, about `chunk_values` numbers at a time.

    Tables with samples in rows (text and Parquet), .npy files and ENVI cubes are streamed in
    bounded memory. Other files come whole. A cube comes in whole lines, and each chunk has its
    `image_shape`. `resample` is an axis; the other options are those of `read`, less the join.
    Replicates are grouped, with no note, from the first chunk of a file that shows them.
    """
    settings = Options.of(options, as_count(chunk_values, "chunk_values"))
    if resample is True:
        raise ValueError("read_chunks cannot look ahead, so resample must be an axis, not True")
    target = _target(resample)
    files, notes = list_files(source)
    _warn(notes)

    def chunks() -> Iterator[Spectra]:
        first: Part | None = None
        seen: set[str] = set()
        replicated = None
        for name, spectra in _parts(files, settings):
            part = name, spectra if target is None else resampled((name, spectra), target)
            first = first or (name, part[1].take(slice(0)))
            chunk = aligned(part, first)
            if chunk is None:
                raise mismatch([part], first)
            fresh = tuple(f"{name}: {note}" for note in chunk.notes if note not in seen)
            seen.update(chunk.notes)
            _warn(fresh)
            if isinstance(replicates, str):
                chunk = by_pattern(chunk, replicates)
            elif replicates:
                chunk = by_evidence(chunk, settings.meta, known=replicated == name)
                replicated = None if chunk.samples is None else name
            yield replace(chunk, notes=fresh)

    return chunks()


def read_table(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """Read a table without spectra, such as a survey or a laboratory sheet.

    The options are `header`, `sep`, `decimal`, `encoding`, `missing`, `sheet` and `id`, as in
    `read`. The column of ids stays text. So does a column with text among its numbers: a
    ReadWarning names the cell, and ``attrs["misfits"]`` keeps that message by column name.
    """
    import pandas as pd

    settings, file = Options.of(options), _file(path)
    columns, misfits = {}, {}
    with naming(file):
        table = read_plain(file, settings)
        ids = [find_name(settings.id, table.cells)] if settings.id else []
        ids = ids or list(filter(is_id_word, table.cells))[:1]
        for name, cells in table.cells.items():
            columns[name], misfit = (text_column(cells), None) if name in ids else table.typed(name)
            if misfit:
                misfits[name] = f"{file}: {misfit}"
    _warn([*(f"{file}: {note}" for note in table.notes), *misfits.values()])
    frame = pd.DataFrame(columns)
    frame.attrs["misfits"] = misfits
    return frame


def _parts(files: list[Path], options: Options) -> Iterator[Part]:
    for path in files:
        with naming(path):
            reader = reader_for(path)
            if reader is not read_spectra and options.channels is not None:
                raise ReadError("channels= names the columns of a table, and this is not one")
            for spectra in reader(path, options):
                if reader is not read_spectra and options.id is not None:
                    column = spectra.columns[find_name(options.id, spectra.columns)].tolist()
                    spectra = replace(spectra, ids=as_texts([*map(as_cell, column)]), named=True)
                yield str(path), _finished(spectra, path, several=len(files) > 1)


def _finished(spectra: Spectra, path: Path, several: bool) -> Spectra:
    """Apply what is common to all formats."""
    X, axis, notes = spectra.X, spectra.axis, spectra.notes
    if X.size == 0 or (axis is not None and not np.isfinite(axis).all()):
        raise ReadError("it is damaged: it has no points, or an axis that is not numbers")
    ids, columns = spectra.ids, dict(spectra.columns)
    with np.errstate(all="ignore"):
        suspect = spectra.image_shape is None and not np.isfinite(np.einsum("ij->", X))
    if suspect and not (finite := np.isfinite(X)).all():
        i, j = np.unravel_index(finite.argmin(), X.shape)
        channel = f"{axis[j]:g}" if axis is not None else f"channel {j + 1}"
        notes += (
            f"{X.size - finite.sum()} of the values are missing or infinite, "
            f"the first in spectrum {ids[i]!r} at {channel}",
        )
    if several:
        ids = ids if spectra.named else [f"{path.stem}#{name}" for name in ids]
        columns.setdefault("file", np.full(len(X), str(path), dtype=object))
    misfits = {name: f"{path}: {text}" for name, text in spectra.misfits.items()}
    return replace(spectra, ids=ids, columns=columns, notes=notes, misfits=misfits)


def _grouped_notes(parts: list[Part]) -> list[str]:
    """Return each note once, with the files that it concerns."""
    sources: dict[str, dict[str, None]] = defaultdict(dict)
    for name, spectra in parts:
        for note in spectra.notes:
            sources[note][name] = None
    return [
        f"{next(iter(names)) if len(names) == 1 else listing(list(names), 2)}: {note}"
        for note, names in sources.items()
    ]


def _read_reference(path: Path, settings: Options, **own: Any) -> PlainTable:
    """Read the laboratory's file. Of the spectra's options, only the harmless apply to it."""

    def redirected(message: str) -> str:
        return re.sub(r"\b(sheet|header|decimal)=", r"reference_\1=", message)

    options = Options.of({"encoding": settings.encoding, "missing": settings.missing, **own})
    try:
        table = read_plain(path, options)
    except ReadError as error:
        raise ReadError(redirected(str(error))) from None
    return replace(table, notes=list(map(redirected, table.notes)))


def _target(resample: Any) -> Floats | None:
    if resample is None or isinstance(resample, bool):
        return None
    axis = np.array(as_numbers(resample, "resample"), dtype=np.float64)
    if axis.ndim != 1 or not axis.size or not np.isfinite(axis).all():
        raise ValueError(f"resample must be True, False or a 1-D axis, got {resample!r}")
    return axis


def _file(path: str | os.PathLike[str]) -> Path:
    file = Path(os.path.expanduser(path))
    if not file.is_file():
        raise FileNotFoundError(f"there is no file {str(file)!r}")
    return file


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, ReadWarning, stacklevel=3)
