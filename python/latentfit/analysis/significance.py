"""A permutation test of whether X predicts each response at all."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _core
from .._arrays import Floats
from .._progress import Progress
from .._settings import Settings
from ..folds import Interleaved, group_members

FOLDS = 5


def permutation_p(
    x: Any, y: Floats, settings: Settings, groups: Any, permutations: int, seed: int
) -> Floats:
    """Return the p values, and the smallest that they could have been, per response.

    The statistic is the lowest PRESS over component counts.
    """
    members = group_members(groups)
    units = len(x) if groups is None else len(members[1]) - 1
    if units < 2:
        return np.ones((2, y.shape[1]))
    folds = Interleaved(min(FOLDS, units))._folds(len(x), groups)
    press = _core.permuted_press(
        x, y, settings, folds.left_out, members, permutations, seed, Progress
    )
    lowest = press.reshape(len(press), -1, y.shape[1]).min(axis=1)
    # An order that ties with the real one but for rounding counts against it.
    ties = np.abs(lowest - lowest[0]) <= 1e-9 * lowest[0]
    return np.asarray(np.mean([ties | (lowest < lowest[0]), ties], axis=1))
