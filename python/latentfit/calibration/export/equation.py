"""The equation in original units, as CSV: a constant, and a coefficient per raw channel."""

from __future__ import annotations

from typing import BinaryIO

import numpy as np

from ..model import Calibration
from .plan import Plan


def write_equation(file: BinaryIO, calibration: Calibration, plan: Plan) -> None:
    import pandas as pd

    from ...reports.spreadsheets import write_csv

    table = np.zeros((1 + calibration.n_channels, len(plan.offset)))
    table[0] = plan.offset - plan.coefficients @ plan.center
    table[1 + plan.used] = plan.coefficients.T
    axis = calibration.axis
    channels = (
        calibration.record.get("columns") or range(calibration.n_channels)
        if axis is None
        else axis.tolist()
    )
    index = pd.Index(["Constant", *channels], name="variable", tupleize_cols=False)
    write_csv(file, [pd.DataFrame(table, index, calibration.response_names)])
