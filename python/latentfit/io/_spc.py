"""Galactic (GRAMS) SPC files, in the format of 1996 and later.

A header of 512 bytes is followed by the axis, if it is listed, and then by the subfiles. Each has
a header of 32 bytes, perhaps an axis of its own, and the values. A directory and a log may follow.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..spectra import Spectra
from ._errors import ReadError, check_size
from ._options import Options

_UNITS = {1: "cm-1", 2: "\u00b5m", 3: "nm", 13: "cm-1"}
_QUANTITIES = {2: "absorbance", 3: "kubelka-munk", 128: "transmittance", 129: "reflectance"}
_SHORT, _MULTIPLE, _OWN_AXES, _LISTED_AXIS = 0x01, 0x04, 0x40, 0x80
_FLOATS = -128  # in place of an exponent
_DIRECTORY_ENTRY = 12


def read_spectra(path: Path, options: Options) -> Iterator[Spectra]:
    """Yield each subfile."""
    check_size(path.stat().st_size // 4)
    data = path.read_bytes()
    if len(data) < 544 or data[1] != 0x4B:
        raise ReadError(
            "it is not an SPC file of the current Galactic format (the format from before 1996 "
            "and Shimadzu's .spc are not read); export it as JCAMP-DX or CSV"
        )
    flags, main_exponent, points, first, last, count = struct.unpack_from("<B2xbIddI", data)
    end, at = min(struct.unpack_from("<I", data, 248)[0] or len(data), len(data)), 512

    def take(dtype: str, size: int) -> NDArray[Any]:
        nonlocal at
        start, at = at, at + size * np.dtype(dtype).itemsize
        if at > end or size == 0:
            raise ReadError("it is damaged: it does not hold the points that its header describes")
        return np.frombuffer(data, dtype, size, start)

    axis = take("<f4", points) if flags & _LISTED_AXIS and not flags & _OWN_AXES else None
    subfiles = []
    for _ in range(max(count, 1) if flags & _MULTIPLE else 1):
        exponent, own_points = struct.unpack_from("<xb14xI", take("u1", 32).data)
        if main_exponent == _FLOATS or not flags & _MULTIPLE:
            exponent = main_exponent
        size = own_points if flags & _OWN_AXES else points
        x = take("<f4", size) if flags & _OWN_AXES else axis
        y = take("<f4" if exponent == _FLOATS else "<i2" if flags & _SHORT else "<i4", size)
        with np.errstate(all="ignore"):
            x = np.linspace(first, last, size) if x is None else x.astype(np.float64)
            scale = 1.0 if exponent == _FLOATS else 2.0 ** (exponent - 8 * y.itemsize)
            subfiles.append((x, y.astype(np.float64) * scale))
    # With axes of their own, `points` is the position of the subfiles' directory.
    spare = end - at - (_DIRECTORY_ENTRY * len(subfiles) if flags & _OWN_AXES and points else 0)
    notes = (f"{spare} bytes follow the spectra that its header describes",) if spare > 0 else ()
    lone = len(subfiles) == 1
    for position, (x, y) in enumerate(subfiles, start=1):
        yield Spectra(
            y[None],
            x,
            [path.stem if lone else str(position)],
            unit=_UNITS.get(data[28]),
            quantity=_QUANTITIES.get(data[29]),
            layout="SPC",
            notes=notes,
            named=lone,
        )
