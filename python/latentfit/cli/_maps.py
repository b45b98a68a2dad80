"""A cube's predictions as an ENVI image, written line by line, and a picture of it."""

from __future__ import annotations

import importlib.util
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from .._files import replacing
from ..calibration import Calibration, Classifier
from ..calibration.assessment import STATUSES
from ..io._raw import envi_placement
from ..spectra import Spectra
from ._output import Outputs

_PICTURE_PIXELS = 1500  # along a side
_MOST_PANELS = 12
_OUTLIER = STATUSES.tolist().index("outlier")


def write_map(
    calibration: Calibration,
    chunks: Iterable[tuple[Spectra, Any]],
    shape: tuple[int, int],
    cube: Path,
    name: str | None,
    outputs: Outputs,
) -> None:
    """Write NAME.hdr, NAME.img and NAME.png, by default named after the cube."""
    header = outputs.claim(name) if name else outputs.claim(f"{cube.stem}-map.hdr", "--output")
    # A map's image and picture are replaced along with its header.
    flag = None if header.exists() else "--output"
    image = outputs.claim(header.with_suffix(".img"), flag)
    picture = None
    if importlib.util.find_spec("matplotlib"):
        picture = outputs.claim(header.with_suffix(".png"), flag)
    else:
        warnings.warn("the picture needs matplotlib: pip install matplotlib", stacklevel=2)

    stride, done, thumbnail = -(-max(shape) // _PICTURE_PIXELS), 0, []
    with replacing(header) as header_file, replacing(image) as image_file:
        for _, assessment in chunks:
            names, columns = zip(*assessment.columns(), strict=True)
            if isinstance(calibration, Classifier):
                chances = assessment.probabilities
                columns = (
                    np.where(np.isnan(chances[:, 0]), np.nan, chances.argmax(axis=1)),
                    *columns[1:],
                )
            codes = (assessment.status[:, None] == STATUSES).argmax(axis=1)
            bands = np.array([*columns[:-6], codes, *columns[-4:-2]])
            with np.errstate(over="ignore"):
                lines = bands.astype("<f4").reshape(len(bands), -1, shape[1]).swapaxes(0, 1)
            image_file.write(lines.tobytes())
            thumbnail.append(lines[-done % stride :: stride, :, ::stride].copy())
            done += len(lines)
        titles = [*names[:-6], "status", *names[-4:-2]]
        header_file.write(_header(shape, titles, envi_placement(cube)).encode())
        if picture:
            with replacing(picture) as file:
                _draw(file, calibration, np.concatenate(thumbnail), shape)


def _header(shape: tuple[int, int], bands: list[str], placement: list[str]) -> str:
    codes = ", ".join(f"{code} {status}" for code, status in enumerate(STATUSES))
    names = ", ".join(re.sub(r"[\s,{}]+", " ", name) for name in bands)
    entries = [
        "ENVI",
        f"description = {{Predicted by latentfit. Status: {codes}}}",
        f"samples = {shape[1]}",
        f"lines = {shape[0]}",
        f"bands = {len(bands)}",
        "header offset = 0",
        "file type = ENVI Standard",
        "data type = 4",
        "interleave = bil",
        "byte order = 0",
        f"band names = {{{names}}}",
    ]
    return "\n".join([*entries, *placement, ""])


def _draw(
    file: BinaryIO, calibration: Calibration, lines: NDArray[Any], shape: tuple[int, int]
) -> None:
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    from ..plots.style import literal

    names = calibration.response_names[:_MOST_PANELS]
    classified = isinstance(calibration, Classifier)
    across = min(len(names), 3)
    down = -(-len(names) // across)
    figure = Figure(figsize=(5.5 * across, 4.6 * down), layout="constrained")
    untrusted = lines[:, -3] >= _OUTLIER
    for k, name in enumerate(names):
        ax = figure.add_subplot(down, across, k + 1)
        shown = ax.imshow(
            np.ma.masked_where(untrusted, lines[:, 1 + k if classified else 3 * k]),
            cmap=colormaps["viridis"].with_extremes(bad="0.8"),
            interpolation="nearest",
            extent=(-0.5, shape[1] - 0.5, shape[0] - 0.5, -0.5),
            aspect="equal" if max(shape) < 10 * min(shape) else "auto",
        )
        ax.set(title=literal(name), xlabel="Sample", ylabel="Line")
        ax.locator_params(integer=True)
        figure.colorbar(shown, label="Probability" if classified else literal(calibration.units[k]))
    figure.supxlabel(f"Grey: outliers and invalid pixels ({untrusted.mean():.1%})", size="small")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format="png", dpi=150)
