"""Galactic (GRAMS) SPC files."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..spectra import Spectra
from ._errors import ReadError, check_size, decoding, require
from ._options import Options

_UNITS = {1: "cm-1", 2: "\u00b5m", 3: "nm", 13: "cm-1"}
_QUANTITIES = {2: "absorbance", 3: "kubelka-munk", 128: "transmittance", 129: "reflectance"}
_MULTIPLE, _RANDOM_Z, _OWN_AXES, _LISTED_AXIS = 0x04, 0x08, 0x40, 0x80


def read_spectra(path: Path, options: Options) -> Iterator[Spectra]:
    """Yield each subfile."""
    spc_raw = require("spc_io.low_level.spc_raw", "spc-io", "SPC")
    check_size(path.stat().st_size // 4)
    data = bytearray(path.read_bytes())
    if len(data) < 544 or data[1] != 0x4B:
        raise ReadError(
            "it is not an SPC file of the current Galactic format (the format from before 1996 "
            "and Shimadzu's .spc are not read); export it as JCAMP-DX or CSV"
        )
    flags, points, first, last = struct.unpack_from("<B3xIdd", data)
    # The library refuses what does not bear on the spectra: unordered z values, an unusual log.
    data[0] &= ~_RANDOM_Z
    if not flags & _MULTIPLE:
        # A lone spectrum is scaled by the main header's exponent; the library uses the subfile's.
        subfile = 512 + (4 * points if flags & _LISTED_AXIS and not flags & _OWN_AXES else 0)
        data[subfile + 1 : subfile + 2] = data[3:4]
        struct.pack_into("<I", data, 24, 1)
    log = struct.unpack_from("<I", data, 248)[0]
    struct.pack_into("<I", data, 248, 0)
    with decoding("SPC"):
        file = spc_raw.SpcRaw.from_bytes_io(io.BytesIO(data[: log or None]))
        shared = None
        if not flags & _OWN_AXES:
            shared = file.xarray if flags & _LISTED_AXIS else np.linspace(first, last, points)
        subfiles = [
            np.array([sub.xarray if shared is None else shared, sub.yarray], np.float64)
            for sub in file.subs
        ]
    spare = len(getattr(file, "_extra_bytes_at_eof", b""))
    notes = (f"{spare} bytes follow the spectra that its header describes",) if spare else ()
    lone = len(subfiles) == 1
    for position, (axis, y) in enumerate(subfiles, start=1):
        yield Spectra(
            y[None],
            axis,
            [path.stem if lone else str(position)],
            unit=_UNITS.get(data[28]),
            quantity=_QUANTITIES.get(data[29]),
            layout="SPC",
            notes=notes,
            named=lone,
        )
