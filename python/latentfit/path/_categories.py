"""The levels of ordinal and nominal indicators, and the numbers that stand for them."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats
from .._labels import listing
from ._codes import refuse_coded_levels, spellings
from ._data import Indicators
from ._hierarchy import leaves
from ._syntax import quote
from .model import Model

MOST_LEVELS = 200

_Key = tuple[str, Hashable]


class Categories:
    """Learns the levels from the fitted rows, and then applies them to any.

    `recode` turns text into numbers while the data is gathered, and `number` turns the numbers
    that are left once missing values are treated into 0, 1, 2, ...
    """

    def __init__(self, model: Model, code: Any) -> None:
        self._code = code
        # An indicator's or a block's scale: whether it is ordinal, and its levels if given.
        self._scales: dict[Any, tuple[bool, Any]] = {}
        declared = {name: (True, levels) for name, levels in model.ordinal.items()}
        declared |= dict.fromkeys(model.nominal, (False, None))
        for name, scale in declared.items():
            self._scales |= dict.fromkeys(leaves(model, name), scale)
        self._scales |= declared
        self._labels: dict[_Key, pd.Index[Any]] = {}
        self._values: dict[_Key, Floats] = {}
        self.keys: list[tuple[Any, ...]] = []  # (construct, indicator, level)

    def __bool__(self) -> bool:
        return bool(self._scales)

    def recode(self, block: str, name: Hashable, given: Any) -> Floats | None:
        if (scale := self._scale((block, name))) is None:
            return None
        column = given if isinstance(given, pd.Series) else pd.Series(np.asarray(given))
        if (block, name) not in self._labels:
            labels = self._order(name, column, *scale)
            if labels is None:
                return None
            if self._code is None and scale[1] is None:
                refuse_coded_levels(name, column.dropna().astype(object).unique())
            self._labels[block, name] = labels
        labels, column = self._labels[block, name], column.astype(object)
        present = ~(column.isna() | column.isin([*spellings(self._code), ""]))
        positions = labels.get_indexer(pd.Index(column, dtype=object))
        if (unknown := present.to_numpy() & (positions < 0)).any():
            raise ValueError(_unknown_level(name, column[unknown].iloc[0], labels))
        # Halves, so that none is taken for a missing-value code.
        return np.where(present, positions + 0.5, np.nan)

    def learn(self, data: Indicators) -> None:
        if self and data.n:
            raise ValueError("categorical indicators need rows, not a matrix")
        for j, key in enumerate(data.pairs() if self else ()):
            if self._scale(key) is None:
                continue
            column = data.values[:, j]
            self._values[key] = values = np.unique(column[~np.isnan(column)])
            if len(values) > MOST_LEVELS:
                raise ValueError(
                    f"{key[1]!r} has {len(values)} levels, and a categorical indicator may have "
                    f"{MOST_LEVELS}; leave it numeric"
                )
            self.keys += [(*key, self._label(key, value)) for value in values]

    def number(self, data: Indicators) -> None:
        """Replace each level by its number, in place."""
        for j, key in enumerate(data.pairs() if self else ()):
            if key not in self._values:
                continue
            column, values = data.values[:, j], self._values[key]
            present = ~np.isnan(column)
            if (unknown := present & ~np.isin(column, values)).any():
                levels = [self._label(key, value) for value in values]
                raise ValueError(
                    _unknown_level(key[1], self._label(key, column[unknown][0]), levels)
                )
            column[present] = np.searchsorted(values, column[present])

    def for_engine(self, data: Indicators) -> list[tuple[int, int, bool]]:
        return [
            (j, len(self._values[key]), scale[0])
            for j, key in enumerate(data.pairs() if self else ())
            if (scale := self._scale(key))
        ]

    def _scale(self, key: _Key) -> tuple[bool, Any] | None:
        return self._scales.get(key[1]) or self._scales.get(key[0])

    def _label(self, key: _Key, value: float) -> Any:
        if key in self._labels:
            return self._labels[key][int(value)]
        return int(value) if value == int(value) else float(value)

    def _order(self, name: Hashable, column: Any, ordinal: bool, given: Any) -> Any:
        """Return the levels in order, or None if the column's numbers serve as they are."""
        if given is not None:
            return pd.Index(given, dtype=object)
        if isinstance(column.dtype, pd.CategoricalDtype) and (column.cat.ordered or not ordinal):
            return pd.Index(column.cat.categories, dtype=object)
        if pd.api.types.is_numeric_dtype(column):
            return None
        levels = column.dropna().astype(object).unique().tolist()
        if not any(isinstance(level, str) for level in levels):
            return pd.Index(sorted(levels), dtype=object)
        if ordinal:
            raise ValueError(
                f"{name!r} is ordinal, but its levels are text without an order: "
                f"{listing(levels)}. Give them in the model, as 'ordinal: {quote(name)} = low < "
                "middle < high'."
            )
        return pd.Index(sorted(levels, key=str), dtype=object)


def _unknown_level(name: Hashable, level: Any, levels: Any) -> str:
    return f"{listing([level])} is not a level of {name!r}, which has {listing(list(levels), 12)}"
