"""Scores and predictions for rows, whether fitted or new."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._arrays import Floats
from ._data import Indicators
from ._engine import engine
from ._hierarchy import leaves
from ._options import as_choice
from ._results import Results
from ._source import Source
from ._stages import Stage
from .model import Model


class Scoring(Results):
    """The part of an estimator that applies its weights."""

    n_samples_: int
    converged_: bool
    notes_: list[str]
    _spec: Model  # as the user gave it
    _source: Source
    _stage: Stage
    _members: Any  # the mask of the source's rows that are in this group, or None

    @property
    def scores_(self) -> pd.DataFrame:
        """The scores of the fitted rows."""
        self._require_rows("scores_")
        return self._scores(self._data)

    def transform(self, data: Any) -> pd.DataFrame:
        """Return the scores of new rows, with the fitted means, scales and weights.

        A missing value counts as its column's fitted mean, or gives its construct a NaN score if
        the treatment is listwise. A row without any value has NaN scores.
        """
        return self._scores(self._new_rows(data, self.model_.constructs, "transform"))

    def predict(self, data: Any, antecedents: str = "direct") -> pd.DataFrame:
        """Predict the indicators of the endogenous constructs, in their own units.

        Each construct is predicted from its "direct" predecessors, or from the "earliest", the
        exogenous ones. Only the columns of those are needed.
        """
        direct = self._antecedents(antecedents) == "direct"
        self._require_rows("predict")
        found = self._found
        if self._task.consistent:
            if self._members is not None:
                raise ValueError("one group of a consistent fit cannot predict; fit it by itself")
            found = engine.fit(self._task.for_prediction(), None)

        def values(name: str) -> Any:
            return found["values"][self._measures.span(self._measures.number(name))]

        measure = "path_coefficients" if direct else "total_effects"
        endogenous = self.model_.endogenous
        scales = dict(zip(self.model_.blocks, found["path_scales"], strict=True))
        terms = [
            (s, to, b * scales[s])
            for (s, to), b in zip(self.measure(measure).index, values(measure), strict=True)
            if direct or s not in endogenous
        ]
        needed = [name for name in self.model_.constructs if any(name == s for s, _, _ in terms)]
        scores = self._scores(self._new_rows(data, needed, "predict"), ddof=0)
        means, deviations = found["moments"]
        slopes, parts = values("loadings") * deviations, []
        for name in endogenous:
            score = sum(b * scores[s].to_numpy() for s, to, b in terms if to == name)
            own = self._slices()[name]
            parts.append(means[own] + np.outer(score, slopes[own]))
        return pd.DataFrame(np.hstack(parts), scores.index, self.loadings_.loc[endogenous].index)

    def _antecedents(self, antecedents: str) -> str:
        """Return the choice, if the indicators can be predicted without being used."""
        choice = as_choice(antecedents, "antecedents", ("direct", "earliest"))
        if self._stage.repeats:
            raise ValueError(
                "prediction has no meaning with repeated indicators, which would predict "
                "themselves; use higher_order='two_stage'"
            )
        for term, factors in self._spec.terms.items():
            endogenous = term in self._stage.names and set(factors) & set(self.model_.endogenous)
            if choice == "earliest" and endogenous:
                raise ValueError(
                    f"antecedents='earliest' has no meaning with {term!r}, which is made from the "
                    "indicators of an endogenous construct; use 'direct'"
                )
        return choice

    def _require_rows(self, what: str, converged: bool = False) -> None:
        if self._data.n:
            raise ValueError(f"{what} needs rows, but this model was fitted to a matrix")
        if converged and not self.converged_:
            raise ValueError(f"{what} needs a fit that converged. {self.notes_[0]}")

    def _slices(self) -> dict[str, slice]:
        ends = np.cumsum(self._task.sizes).tolist()
        return dict(zip(self._columns, map(slice, [0, *ends], ends), strict=False))

    def _new_rows(self, data: Any, blocks: Sequence[str], what: str) -> Indicators:
        """Return the indicators of some of this stage's blocks."""
        self._require_rows(what)
        source, task = self._source, self._task
        given = [leaf for name in blocks for leaf in leaves(self._spec, name)]
        rows = source.new_rows(data, given, what)
        if not (task.earlier or task.categories):
            return rows
        # The engine makes the indicators of every row, also of those that have no weight.
        n = len(task.values)
        values = np.full((n + len(rows.values), task.values.shape[1]), np.nan)
        values[:n], values[n:, source.mask(given)] = task.values, rows.values
        weights = np.zeros(len(values))
        weights[:n] = 1 if self._members is None else self._members
        pooled = None if self._members is None else task
        made = engine.derive(replace(task, values=values), weights, pooled)[n:]
        gaps = np.isnan(rows.values)
        made[self._blank(rows, len(self._source.columns))] = np.nan
        for name, own in self._slices().items():
            if source.treatment == "listwise":
                parts = leaves(self._spec, name)
                made[gaps[:, [key[0] in parts for key in rows.pairs()]].any(axis=1), own] = np.nan
        columns = {name: names for name, names in self._data.columns.items() if name in blocks}
        wanted = [block in blocks for block, _ in self._data.pairs()]
        return Indicators(made[:, wanted], columns, rows.labels)

    @staticmethod
    def _blank(rows: Indicators, blocks: int) -> Any:
        """Return the mask of rows that have no value in any of the model's `blocks`."""
        return np.isnan(rows.values).all(axis=1) & (len(rows.columns) == blocks)

    def _combine(self, rows: Indicators, weights: Floats) -> dict[str, Floats]:
        """Return each block's centred values times its part of `weights`, a row per indicator."""
        slices, scores, first = self._slices(), {}, 0
        filled = np.isnan(rows.values) & (self._source.treatment != "listwise")
        filled[self._blank(rows, len(slices))] = False
        for block, names in rows.columns.items():
            own = slice(first, first + len(names))
            centred = rows.values[:, own] - self._found["moments"][0, slices[block]]
            centred[filled[:, own]] = 0
            scores[block] = centred @ weights[slices[block]]
            first += len(names)
        return scores

    def _scores(self, rows: Indicators, ddof: int = 1) -> pd.DataFrame:
        weights, n = self._values("weights"), self.n_samples_
        if self._task.standardize:
            weights = weights / self._found["moments"][1] * np.sqrt((n - ddof) / n)
        return pd.DataFrame(self._combine(rows, weights), rows.row_index())
