"""Raw arrays on disk: .npy files and ENVI cubes."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import Floats
from ..spectra import Spectra
from ._axis import unit_in
from ._errors import ReadError, check_size, decoding, require
from ._options import Options
from ._text import open_text

ENVI_SUFFIXES = ("", ".img", ".dat", ".raw", ".sli", ".bin", ".bsq", ".bil", ".bip", ".hyspex")
# The order on disk of lines (0), samples (1) and bands (2).
_INTERLEAVES = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
_PLACEMENT = re.compile(
    r"^ *(?:map info|projection info|coordinate system string|pixel size|[xy] start) *= *"
    r"(?:\{[^}]*\}|.*)",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class _Stored:
    """An array in a file. `order` lists its dimensions from the slowest on disk to the fastest."""

    path: Path
    dtype: np.dtype[Any]
    offset: int
    shape: tuple[int, ...]
    order: tuple[int, ...]

    def rows(self, start: int, stop: int) -> Floats:
        """Read a range of the first dimension. Mapping the file would keep all of it resident."""
        sizes = [self.shape[k] if k else stop - start for k in self.order]
        at = self.order.index(0)
        inner = math.prod(sizes[at + 1 :]) * self.dtype.itemsize
        stored = np.empty(sizes, self.dtype)
        runs = stored.reshape(math.prod(sizes[:at]) if stop - start < self.shape[0] else 1, -1)
        with self.path.open("rb") as file:
            for k, run in enumerate(runs.view(np.uint8)):
                file.seek(self.offset + (k * self.shape[0] + start) * inner)
                if file.readinto(run.data) != len(run):
                    raise ReadError("it was cut short")
        with np.errstate(invalid="ignore"):
            return np.ascontiguousarray(stored.transpose(np.argsort(self.order)), np.float64)


def read_npy(path: Path, options: Options) -> Iterator[Spectra]:
    """Yield a spectrum, a matrix, or a cube of lines by samples by bands."""
    with decoding(".npy"):
        mapped = np.lib.format.open_memmap(path, mode="r")
    if not 1 <= mapped.ndim <= 3:
        raise ReadError(f"its array has the shape {mapped.shape}, but must be 1-D to 3-D")
    array = np.atleast_2d(mapped.T if options.layout == "columns" and mapped.ndim == 2 else mapped)
    order = tuple(range(array.ndim))[:: 1 if array.flags.c_contiguous else -1]
    stored = _Stored(path, array.dtype, mapped.offset, array.shape, order)
    for chunk in _chunks(stored, options, path.stem):
        yield replace(chunk, layout=f"NumPy {chunk.layout}")


def read_envi(path: Path, options: Options) -> Iterator[Spectra]:
    """Yield the pixels of a cube, or the spectra of a spectral library."""
    envi = require("spectral.io.envi", "spectral", "ENVI")
    header_path = envi_header(path) or path
    data_path = envi_data(path) if header_path == path else path
    with decoding("ENVI"):
        header = envi.read_envi_header(str(header_path))
        envi.check_compatibility(header)
        layout = envi.gen_params(header)
        order = _INTERLEAVES[header["interleave"].lower()]
        axis, gain, offset, ignored, scale, good = (
            np.array(header[key], dtype=np.float64, ndmin=1) if header.get(key) else None
            for key in (
                "wavelength",
                "data gain values",
                "data offset values",
                "data ignore value",
                "reflectance scale factor",
                "bbl",
            )
        )
    shape, dtype = (layout.nrows, layout.ncols, layout.nbands), np.dtype(layout.dtype)
    needed = layout.offset + shape[0] * shape[1] * shape[2] * dtype.itemsize
    size = data_path.stat().st_size
    if min(shape) < 1 or layout.offset < 0 or size < needed:
        raise ReadError(f"the header describes {needed:,} bytes, but {data_path.name} has {size:,}")
    library = "spectral library" in str(header.get("file type")).lower()
    bands = shape[1 if library else 2]
    for values in (axis, gain, offset):
        if values is not None and len(values) != bands:
            raise ReadError(f"the header lists {len(values)} values for its {bands} bands")
    notes = []
    if size > needed:
        notes.append(f"{data_path.name} has {size:,} bytes, but the header describes {needed:,}")
    if good is not None and not good.all():
        notes.append(f"the header marks {np.sum(good == 0)} bands as bad; all were read")
    names = header.get("spectra names", []) if library else []

    if library and shape[2] != 1:
        raise ReadError(f"a spectral library has one band, but the header says {shape[2]}")
    dimensions = (shape[:2], (0, 1)) if library else (shape, order)
    stored = _Stored(data_path, dtype, layout.offset, *dimensions)
    done = 0
    for chunk in _chunks(stored, options, path.stem):
        X = chunk.X
        if ignored is not None:
            with np.errstate(over="ignore"):
                X[(ignored.astype(dtype) if dtype.kind == "f" else ignored)[0] == X] = np.nan
        if gain is not None:
            X *= gain
        if offset is not None:
            X += offset
        if scale is not None and scale[0]:
            X /= scale[0]
        if len(names) == shape[0]:
            chunk = replace(chunk, ids=names[done : (done := done + len(X))], named=True)
        unit = unit_in(header.get("wavelength units"))
        yield replace(chunk, axis=axis, unit=unit, layout=f"ENVI {chunk.layout}", notes=(*notes,))


def envi_header(path: Path) -> Path | None:
    """Return the header that lies beside an ENVI data file."""
    if path.suffix.lower() not in ENVI_SUFFIXES:
        return None
    names = [stem + suffix for stem in (path.stem, path.name) for suffix in (".hdr", ".HDR")]
    return next(filter(Path.is_file, map(path.with_name, names)), None)


def envi_placement(path: Path) -> list[str]:
    """Return the entries of a cube's header that say where on the ground it lies."""
    header = path if path.suffix.lower() == ".hdr" else envi_header(path)
    if header is None:
        return []
    with open_text(header, None) as file:
        return [entry.strip() for entry in _PLACEMENT.findall(file.read())]


def envi_data(header: Path) -> Path:
    names = [header.stem + end for suffix in ENVI_SUFFIXES for end in (suffix, suffix.upper())]
    found = next(filter(Path.is_file, map(header.with_name, names)), None)
    if found is None:
        raise ReadError(f"its data file, such as {header.stem}.img, is not beside it")
    return found


def _chunks(stored: _Stored, options: Options, stem: str) -> Iterator[Spectra]:
    """Yield rows of a matrix, or whole lines of a cube."""
    shape, size = stored.shape, math.prod(stored.shape)
    if stored.dtype.kind not in "biuf" or size == 0:
        raise ReadError(f"it must hold real numbers, but holds {size} of type {stored.dtype}")
    per_row = size // shape[0]
    step = max(1, (options.chunk_values or size) // per_row)
    check_size(min(step, shape[0]) * per_row)
    for start in range(0, shape[0], step):
        X = stored.rows(start, min(start + step, shape[0]))
        rows = range(start, start + len(X))
        if len(shape) == 2:
            lone = shape[0] == 1
            ids = [stem] if lone else [str(i + 1) for i in rows]
            yield Spectra(X, None, ids, layout=f"array of shape {shape}", named=lone)
            continue
        line, sample = np.divmod(np.arange(start * shape[1], rows.stop * shape[1]), shape[1])
        yield Spectra(
            X.reshape(-1, shape[2]),
            None,
            [f"{i}:{j}" for i in rows for j in range(shape[1])],
            {"line": line, "sample": sample},
            layout=f"cube of {shape[0]} lines by {shape[1]} samples",
            named=False,
            image_shape=(shape[0], shape[1]),
        )
