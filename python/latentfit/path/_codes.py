"""Numbers that stand for a missing answer, and the refusal of those that were not declared."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats
from ._data import Indicators

_USUAL = (-9.0, -99.0, -999.0, -9999.0, 99.0, 999.0, 9999.0)


def spellings(code: Any) -> list[Any]:
    """Return the declared codes as numbers, and as a column of text has them."""
    codes = [] if code is None else np.ravel(code).tolist()
    return [*codes, *(form for c in codes for form in (f"{c:.15g}", str(float(c))))]


def refuse_codes(data: Indicators, lowest: Floats, highest: Floats, fitted: Floats | None) -> None:
    """Refuse a usual code that stands far from a column's other values, or from its fitted ones."""
    if not (np.fmin.reduce(lowest) <= -9 or np.fmax.reduce(highest) >= 99):
        return
    for codes in (lowest, highest):
        for j in np.flatnonzero(np.isin(codes, _USUAL)):
            column = data.values[:, j]
            others = column[column != codes[j]] if fitted is None else fitted[:, j]
            if len(others := others[~np.isnan(others)]):
                _refuse_if_apart(data.pairs()[j][1], codes[j], others)


def refuse_coded_levels(name: Hashable, levels: Any) -> None:
    """Refuse a usual code among levels that are text, or far from it."""
    numbers = pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce").dropna().to_numpy()
    for code in np.intersect1d(numbers, _USUAL):
        _refuse_if_apart(name, code, numbers[numbers != code])


def _refuse_if_apart(name: Hashable, code: float, others: Floats) -> None:
    if (others >= 0 if code < 0 else np.abs(others) <= code / 5).all():
        raise ValueError(
            f"{name!r} holds {code:g}, far from its other values. If that marks missing values, "
            f"pass missing_code={code:g} and a `missing` treatment. If it is a real value, pass "
            "missing_code=[]."
        )
