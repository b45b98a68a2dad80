"""Steps that make a secondary instrument's spectra look like a primary one's.

They learn by ``fit(secondary, primary)``, from standards that were measured on both.
`Calibration.transfer` does that, and puts the step into the model.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, as_count
from ._training import Training
from .preprocessing import Kind, Spec, Step


class Standardization(Step):
    """What the standardising steps share."""

    def _learn(self, X: Any, y: Any, axis: Floats | None) -> Spec:
        data = Training(X, y)
        if data.x.shape != data.y.shape or len(data.x) < 2:
            raise ValueError(
                "the standards must be at least 2, with the same channels on both instruments; "
                f"got shapes {data.x.shape} and {data.y.shape}"
            )
        for values, name in ((data.x, "secondary"), (data.y, "primary")):
            if not np.isfinite(values).all():
                row, column = np.argwhere(~np.isfinite(values))[0]
                raise ValueError(
                    f"the {name} standards have no value at row {row}, column {column}"
                )
        return self._kind, self._map(data.x.astype(np.float64), data.y.astype(np.float64), axis)

    def _map(self, secondary: Floats, primary: Floats, axis: Floats | None) -> Any:
        raise NotImplementedError

    def _values(self) -> Sequence[Any]:
        self._require_fitted()
        return self._recipe.steps[0][1]


class DirectStandardization(Standardization):
    """x becomes x pinv(secondary) primary, without centring.

    `rank` keeps only so many singular directions of the secondary standards. In a calibration, a
    spectrum that lies over three times as far from their span as any standard does from the
    others', in squares, is flagged for high Q.
    """

    _kind, _parameters = Kind.LOW_RANK, ("rank",)

    def __init__(self, rank: int | None = None) -> None:
        self.rank = rank

    def _map(self, secondary: Floats, primary: Floats, axis: Floats | None) -> Any:
        basis, values, left = (part.T for part in np.linalg.svd(secondary.T, full_matrices=False))
        full = int((values > values[0] * max(secondary.shape) * np.finfo(float).eps).sum())
        if full == 0:
            raise ValueError("the secondary standards are all zero")
        rank = full if self.rank is None else min(full, as_count(self.rank, "rank"))
        inverse = left[:, :full] / values[:full]
        limit = 0.0
        if rank < secondary.shape[1]:
            # A standard's squared distance from the others is the reciprocal of its diagonal
            # element in the inverse of their inner products.
            lengths = (inverse**2).sum(axis=1)
            dropped = ((left[:, rank:] * values[rank:]) ** 2).sum(axis=1)
            limit = 3 * float((dropped + 1 / np.where(lengths > 0, lengths, np.inf)).max())
        return np.concatenate(
            [[rank, limit], basis[:rank], inverse[:, :rank].T @ primary], axis=None
        )


class PiecewiseStandardization(Standardization):
    """Each channel becomes a PLS regression, with an intercept, on its neighbours.

    The window reaches `half_window` channels to each side, and stops at the ends and at gaps.
    """

    _kind, _parameters = Kind.BANDED, ("half_window", "n_components")

    def __init__(self, half_window: int = 5, n_components: int = 2) -> None:
        self.half_window = half_window
        self.n_components = n_components

    def _map(self, secondary: Floats, primary: Floats, axis: Floats | None) -> Any:
        half = min(as_count(self.half_window, "half_window", 0), secondary.shape[1] - 1)
        return _core.learn_piecewise(
            secondary, primary, axis, half, as_count(self.n_components, "n_components")
        )
