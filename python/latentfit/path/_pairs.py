"""What the tests between groups share: a table for each pair of groups."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from .groups import Groups

ROUNDING = 1e-10  # values this close count as tied

Pair = tuple[int, int]


class Pairwise:
    def __init__(self, groups: Groups) -> None:
        self._names, self._layout = groups._names, groups._pooled._measures
        self._pairs = list(itertools.combinations(range(len(self._names)), 2))
        self._exploratory = groups._pooled._source.chose_the_model

    def _over_pairs(self, make: Callable[[Pair], pd.DataFrame]) -> pd.DataFrame:
        """Return one pair's table, or all pairs' with Holm's adjustment of `p` over the pairs."""
        tables = {f"{self._names[a]} - {self._names[b]}": make((a, b)) for a, b in self._pairs}
        if len(tables) == 1:
            return next(iter(tables.values()))
        table = pd.concat(tables, names=["groups"])
        if "p" in table:
            p = table["p"].to_numpy().reshape(len(tables), -1)
            order, adjusted = p.argsort(axis=0), np.empty_like(p)
            steps = np.take_along_axis(p, order, 0) * np.arange(len(p), 0, -1)[:, None]
            np.put_along_axis(adjusted, order, np.maximum.accumulate(steps), 0)
            table["p_holm"] = np.minimum(adjusted, 1).ravel()
        return table
