"""A calibration's predictor in forms that need no latentfit. They give values, not diagnostics."""

from __future__ import annotations

from pathlib import Path

from ..._files import PathLike, replacing
from ..model import Calibration
from .c_source import c_source
from .equation import write_equation
from .onnx_graph import onnx_bytes
from .plan import make_plan

_FORMATS = {".csv": "an equation", ".onnx": "ONNX", ".c": "C"}


def export(calibration: Calibration, path: PathLike, name: str | None) -> Path:
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        raise ValueError(f"cannot export to {path}: name a .csv, .onnx or .c file")
    plan = make_plan(calibration, _FORMATS[suffix], linear_only=suffix == ".csv")
    with replacing(path) as file:
        if suffix == ".csv":
            write_equation(file, calibration, plan)
        elif suffix == ".onnx":
            file.write(onnx_bytes(calibration, plan))
        else:
            file.write(c_source(calibration, plan, name, path.stem).encode("ascii"))
    return path
