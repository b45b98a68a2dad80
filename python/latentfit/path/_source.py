"""From what a user passes to the engine's rows: missing values, constant columns and levels."""

from __future__ import annotations

import numbers
import zlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .._labels import listing
from ..reports import counted
from ._categories import Categories
from ._codes import refuse_codes
from ._data import LARGEST, Indicators, gather
from ._options import as_choice
from .model import Model

TREATMENTS = ("listwise", "mean", "pairwise")


@dataclass(frozen=True)
class MissingValues:
    """What was missing among the model's indicators, and what was done about it."""

    treatment: str | None = None
    cells: int = 0
    rows: int = 0
    by_indicator: dict[tuple[str, Hashable], int] = field(default_factory=dict)
    empty_rows: int = 0  # without any value, and so left out under every treatment

    def __str__(self) -> str:
        if not self.cells:
            return "none"
        done = {
            "listwise": "those rows were left out (listwise)",
            "mean": "each was replaced by its column's mean",
            "pairwise": "each correlation uses the rows that have both values (pairwise)",
        }
        extent = f"{counted(self.cells, 'cell')} in {counted(self.rows, 'row')}"
        empty = f", but for {counted(self.empty_rows, 'row')} without any value, left out"
        shown = self.empty_rows > 0 and self.treatment != "listwise"
        return f"{extent}; {done[str(self.treatment)]}{empty * shown}"


class Source:
    """The fitted rows of the constructs that have indicators of their own.

    Attributes
    ----------
    rows : Indicators
        Without constant indicators, and with numbers from 0 for the levels of categorical ones.
    columns : dict
        Each block's indicators, with the constant ones.
    """

    def __init__(self, model: Model, data: Any, missing: Any, code: Any) -> None:
        self.treatment, self._code = _missing_options(missing, code), code
        self.categories = Categories(model, code)
        blocks = {b: names for b, names in model.blocks.items() if b not in model.lower_order}
        rows = gather(blocks, data, list(blocks), self._recode())
        self.missing = MissingValues() if rows.n else self._treat_missing(rows)
        if not rows.n and len(rows.values) < 3:
            raise ValueError(f"a path model needs 3 usable rows or more, got {len(rows.values)}")
        if rows.n and model.terms:
            raise ValueError("interactions need rows, not a matrix")
        self.columns, self.constant = rows.columns, []
        kept = self._varying(rows)
        if not kept.all():
            self.constant = [key[1] for key, ok in zip(rows.pairs(), kept, strict=True) if not ok]
            rows = rows.select(kept)
            for block in (block for block, names in rows.columns.items() if not names):
                raise ValueError(
                    f"block {block!r} is constant: {listing(self.columns[block])} never varies"
                )
        self.categories.learn(rows)
        self.categories.number(rows)
        self.rows = rows
        self.pairwise = self.treatment == "pairwise" and self.missing.cells > 0
        self.symmetric = (
            isinstance(data, pd.DataFrame)
            and data.index.equals(data.columns)
            and data.equals(data.T)
        )
        self.chose_the_model = bool(model._chosen_on) and self.checksums() <= model._chosen_on

    def checksums(self) -> frozenset[int]:
        """Return one for each column, whatever the order of its rows."""
        return frozenset(zlib.crc32(np.sort(column).tobytes()) for column in self.rows.values.T)

    def new_rows(self, data: Any, blocks: Sequence[str], what: str) -> Indicators:
        """Return some blocks of other rows, in the form of `rows`."""
        if isinstance(data, pd.Series) or (
            isinstance(data, Mapping) and all(np.ndim(value) == 0 for value in data.values())
        ):
            data = pd.DataFrame([data])
        wanted: Any = {name: names for name, names in self.columns.items() if name in blocks}
        rows = gather(wanted, data, list(self.columns), self._recode())
        if rows.n:
            raise ValueError(f"{what} needs rows, not a matrix")
        if self.constant:
            varying = set(self.rows.pairs())
            rows = rows.select([key in varying for key in rows.pairs()])
        self._mark_missing(rows)
        self.categories.number(rows)
        if self._code is None and len(rows.values):
            fitted = self.rows.values[:, self.mask(blocks)]
            refuse_codes(rows, np.fmin.reduce(rows.values), np.fmax.reduce(rows.values), fitted)
        return rows

    def mask(self, blocks: Sequence[str]) -> Any:
        return np.array([block in blocks for block, _ in self.rows.pairs()])

    def _recode(self) -> Any:
        return self.categories.recode if self.categories else None

    def _mark_missing(self, data: Indicators) -> Any:
        """Turn the code into NaN, in place, and return the mask of missing cells or None."""
        values = data.values
        if self._code is not None:
            values[np.isin(values, self._code)] = np.nan
        if np.abs(values).max(initial=0) < LARGEST:
            return None
        if (huge := np.abs(values) >= LARGEST).any():
            raise ValueError(f"the data holds {values[huge][0]:g} at {data.cell(huge)}")
        gaps = np.isnan(values)
        if self.treatment is None:
            raise ValueError(
                f"{gaps.sum()} value(s) are missing, the first at {data.cell(gaps)}. "
                "Choose a treatment: missing='listwise', 'mean' or 'pairwise'."
            )
        return gaps

    def _treat_missing(self, data: Indicators) -> MissingValues:
        """Drop the rows that the treatment cannot use. The engine does the rest."""
        gaps = self._mark_missing(data)
        if gaps is None:
            return MissingValues(self.treatment)
        counts, incomplete, blank = gaps.sum(axis=0), gaps.any(axis=1), gaps.all(axis=1)
        by_indicator = {key: int(n) for key, n in zip(data.pairs(), counts, strict=True) if n}
        if empty := [name for (_, name), n in by_indicator.items() if n == len(gaps)]:
            raise ValueError(f"every value of {listing(empty)} is missing")
        used = ~(incomplete if self.treatment == "listwise" else blank)
        if not used.all():
            data.values, data.labels, data.used = data.values[used], data.row_index()[used], used
        return MissingValues(
            self.treatment, int(counts.sum()), int(incomplete.sum()), by_indicator, int(blank.sum())
        )

    def _varying(self, data: Indicators) -> Any:
        if data.n:
            return np.diag(data.values) > 0
        lowest, highest = np.fmin.reduce(data.values), np.fmax.reduce(data.values)
        if self._code is None:
            refuse_codes(data, lowest, highest, None)
        return highest > lowest


def _missing_options(missing: Any, code: Any) -> str | None:
    if isinstance(missing, numbers.Real):
        raise ValueError(
            f"missing is the treatment, such as 'listwise'; pass missing_code={missing} too"
        )
    if code is not None and np.asarray(code).dtype.kind not in "iuf":
        raise ValueError(f"missing_code must be a number or several, got {code!r}")
    return as_choice(missing, "missing", TREATMENTS) if missing else None
