"""What a calibration says of each spectrum."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

STATUSES = np.array(["ok", "out of range", "outlier", "invalid"])
_REASONS = (
    "cannot be computed",
    "flat or saturated",
    "high T2",
    "high Q",
    "far from every sample",
    "outside the calibrated range",
    "unlike any class",
)
_REASON_TEXTS = np.array(
    [
        "; ".join(text for bit, text in enumerate(_REASONS) if code >> bit & 1)
        for code in range(128)
    ],
    dtype=object,
)

# The engine's columns.
_VERDICT, _REASON_BITS, _T2, _Q, _LEVERAGE, _NEIGHBOR, _VALUES = range(7)


class Verdicts:
    """What any model says of each spectrum's fitness. Arrays have an entry per spectrum."""

    __slots__ = ("_flat", "_labels", "_names", "_table")

    def __init__(self, table: Floats, flat: bool, names: list[Any], labels: Any = None) -> None:
        self._table, self._flat, self._names, self._labels = table, flat, names, labels

    @property
    def t2(self) -> Floats:
        """Hotelling's T2: how far the scores are from the centre."""
        return self._table[:, _T2]

    @property
    def q(self) -> Floats:
        """The squared length of what the model leaves of the preprocessed spectrum."""
        return self._table[:, _Q]

    @property
    def leverage(self) -> Floats:
        """T2 / (n - 1)."""
        return self._table[:, _LEVERAGE]

    @property
    def neighbor(self) -> Floats:
        """The squared distance to the nearest calibration sample, on the scale of `leverage`."""
        return self._table[:, _NEIGHBOR]

    @property
    def outlier(self) -> NDArray[np.bool_]:
        """Whether the values must not be trusted: the status is "outlier" or "invalid"."""
        return self._table[:, _VERDICT] >= 2

    @property
    def status(self) -> NDArray[np.str_]:
        """The verdict: "ok", "out of range", "outlier" or "invalid"."""
        return STATUSES[self._table[:, _VERDICT].astype(np.intp)]

    @property
    def reasons(self) -> NDArray[np.object_]:
        """Why the status is not "ok", in words."""
        return _REASON_TEXTS[self._table[:, _REASON_BITS].astype(np.intp)]

    def columns(self) -> list[tuple[str, Any]]:
        """Return the name and values of each column of `to_frame`."""
        names = ("status", "reasons", "t2", "q", "leverage", "neighbor")
        return [(name, getattr(self, name)) for name in names]

    def to_frame(self) -> pd.DataFrame:
        """Return everything as a table, with the spectra's own labels."""
        import pandas as pd

        names, values = zip(*self.columns(), strict=True)
        return pd.DataFrame(dict(enumerate(values)), index=self._labels).set_axis(names, axis=1)

    def _per_response(self, part: int) -> Floats:
        count = len(self._names)
        first = _VALUES + part * count
        return self._table[:, first] if self._flat else self._table[:, first : first + count]

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        counts = np.bincount(self._table[:, _VERDICT].astype(np.intp), minlength=4)
        parts = [f"{n} {status}" for n, status in zip(counts, STATUSES, strict=True) if n]
        return f"{type(self).__name__}({', '.join(parts)})"


class Assessment(Verdicts):
    """With the values: `value`, `lower` and `upper` are shaped as `predict`'s."""

    __slots__ = ()

    @property
    def value(self) -> Floats:
        """The prediction; NaN if it cannot be computed."""
        return self._per_response(0)

    @property
    def lower(self) -> Floats:
        """The lower end of the prediction interval."""
        return self._per_response(1)

    @property
    def upper(self) -> Floats:
        """The upper end of the prediction interval."""
        return self._per_response(2)

    @property
    def out_of_range(self) -> NDArray[np.bool_]:
        """Whether a value lies outside the calibration's reference values."""
        return self._table[:, _REASON_BITS] % 64 >= 32

    def columns(self) -> list[tuple[str, Any]]:
        parts = self._table[:, _VALUES:].reshape(len(self), 3, -1)
        columns: list[tuple[str, Any]] = [
            (f"{name}{suffix}", parts[:, part, k])
            for k, name in enumerate(self._names)
            for part, suffix in enumerate(("", "_lower", "_upper"))
        ]
        return columns + super().columns()


class Contributions(NamedTuple):
    """Each preprocessed channel's part of T2 and of Q. A row sums to that spectrum's statistic."""

    axis: Floats | None
    t2: Floats
    q: Floats

    def plot(self, ax: Axes | None = None, row: int = 0, statistic: str = "q") -> Axes:
        """Draw one spectrum's contributions to "q" or "t2"."""
        import pandas as pd

        from ..plots import style
        from ..plots.variables import VariableAxis

        if statistic not in ("q", "t2"):
            raise ValueError(f"statistic must be 'q' or 't2', got {statistic!r}")
        table = pd.DataFrame({statistic: getattr(self, statistic)[row]})
        label = f"Contribution to {statistic.upper()}"
        return VariableAxis(table.index, self.axis).draw(style.axes(ax), table, label)
