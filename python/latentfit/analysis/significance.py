"""A permutation test of whether X predicts each response at all."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._arrays import Floats
from .._settings import Settings
from ..folds import Interleaved, group_members
from ..inference.randomization import lowest_press, shares_as_good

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
    return shares_as_good(lowest_press(x, y, settings, folds, members, permutations, seed))
