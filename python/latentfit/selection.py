"""Steps that select variables by what they say of y. They go last among the steps.

In `calibrate` and `search` they learn anew in each fold, so the errors stay honest. Each chooses
its own component count by an inner cross-validation, and keeps at least one channel.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, Indices
from ._settings import Settings
from ._training import Training
from .preprocessing import Kind, Spec, Step


class Selection(Step):
    """What the selecting steps share. As a transformer, one works on centred, unscaled X."""

    @property
    def kept_(self) -> Indices:
        """The numbers of the channels that it keeps."""
        self._require_fitted()
        return np.array(self._recipe.steps[0][1], dtype=np.intp)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _learn(self, X: Any, y: Any, axis: Floats | None) -> Spec:
        data = Training(X, y)
        groups = _core.link_rows(data.x, np.zeros(0, np.intp))
        return Kind.CHANNELS, _core.select_channels(
            [self._spec()], data.x, data.y, groups, Settings(20, 0)
        )


class SelectVIP(Selection):
    """Keep the channels whose variable importance in projection is at least `threshold`."""

    _kind, _parameters = Kind.SELECT_VIP, ("threshold",)

    def __init__(self, threshold: float = 1.0) -> None:
        self.threshold = threshold


class SelectJackknife(Selection):
    """Keep the channels whose coefficient for some response differs from 0 at the level `alpha`."""

    _kind, _parameters = Kind.SELECT_JACKKNIFE, ("alpha",)

    def __init__(self, alpha: float = 0.05) -> None:
        self.alpha = alpha


class SelectIntervals(Selection):
    """Forward interval PLS over `n_intervals` equal runs of channels.

    It adds the interval that lowers the cross-validated error most, until none does or `max_kept`
    are in.
    """

    _kind, _parameters = Kind.SELECT_INTERVALS, ("n_intervals", "max_kept")

    def __init__(self, n_intervals: int = 20, max_kept: int = 4) -> None:
        self.n_intervals = n_intervals
        self.max_kept = max_kept
