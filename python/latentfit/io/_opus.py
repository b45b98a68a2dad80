"""Bruker OPUS files."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .._labels import listing
from ..spectra import Spectra, find_name
from ._errors import ReadError, decoding, require
from ._options import Options

MAGIC = b"\n\n\xfe\xfe"

# The blocks that an instrument measures on the way to a result.
_RAW = ("sm", "rf", "ig", "ph", "pw")
_UNITS = {"WN": "cm-1", "MI": "\u00b5m", "NM": "nm"}


def read_spectra(path: Path, options: Options) -> Iterator[Spectra]:
    """Yield the result block, or the block that was asked for."""
    brukeropus = require("brukeropus", "brukeropus", "OPUS")
    with decoding("OPUS"):
        file = brukeropus.read_opus(str(path))
    keys = list(file.all_data_keys)
    if not keys:
        raise ReadError("it is damaged, or an OPUS file without a spectrum")
    notes = []
    if options.block is not None:
        key = find_name(options.block, keys, "block")
    else:
        results = [key for key in keys if not key.startswith(_RAW)]
        if not results:
            raise ReadError(f"it holds only raw blocks: {listing(keys)}; choose one with block=")
        key = "a" if "a" in results else results[0]
        if len(results) > 1:
            notes.append(f"of the blocks {listing(results)}, {key!r} was read; block= chooses")
    with decoding("OPUS"):
        block = getattr(file, key)
        axis, X = np.array(block.x, np.float64), np.array(block.y, np.float64, ndmin=2)
        name = str(file.params.snm) if "snm" in list(file.params.keys()) else None
        unit, quantity = _UNITS.get(block.dxu), str(block.label).lower()
    if X.shape[1] != len(axis):
        raise ReadError(f"it is damaged: block {key!r} has {X.shape[1]} of its {len(axis)} points")
    yield Spectra(
        X,
        axis,
        [path.stem] if len(X) == 1 else [str(i + 1) for i in range(len(X))],
        {"sample name": np.full(len(X), name, dtype=object)},
        unit=unit,
        quantity=quantity,
        layout=f"OPUS, block {key!r} ({quantity})",
        notes=tuple(notes),
        named=len(X) == 1,
    )
