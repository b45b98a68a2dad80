"""Names the numbers of the engine's assessment, which come as one vector."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from ._data import Indicators
from ._engine import engine
from ._options import as_choice
from ._task import Task

_ALIASES = {
    "ave": "communality",
    "paths": "path_coefficients",
    "fornell_larcker": "fornell_larcker_margin",
}
_SRMR = ["saturated", "estimated", "composite_saturated", "composite_estimated", "gsca"]
_FIT = ["fit", "afit", "fit_measurement", "fit_structural"]
_EFFECTS = ("path_coefficients", "total_effects", "indirect_effects", "specific_indirect_effects")
_NEED_PATHS = (*_EFFECTS, "r2", "r2_adjusted", "redundancy", "f2", "vif_inner", "gof")


class Measures:
    """Where each measure lies in the vector, and what its numbers are called."""

    def __init__(
        self,
        task: Task,
        data: Indicators,
        starts: Sequence[int],
        levels: Sequence[tuple[Any, ...]],
        repeats: bool,
    ) -> None:
        self._levels = levels
        # No model fits an indicator's correlation of 1 with its own copy.
        self._hidden = engine.measures.index("srmr") if repeats else None
        self._task, self._data, self._starts = task, data, starts
        self._constructs = list(data.columns)

    def number(self, name: str) -> int:
        """Return the engine's number for a measure that this model has."""
        name = as_choice(
            name.removesuffix("_") if isinstance(name, str) else name,
            "measure",
            [*engine.measures, *_ALIASES],
        )
        name = _ALIASES.get(name, name)
        number = engine.measures.index(name)
        if self.size(number) == 0 and (reason := self._absence(name)):
            raise ValueError(f"{name} is not available: {reason}")
        return number

    def numbers(self, names: Sequence[str]) -> list[int]:
        """Return the numbers of one measure or several, in the engine's order."""
        numbers = {self.number(name) for name in ([names] if isinstance(names, str) else names)}
        return sorted(numbers)

    def available(self) -> list[str]:
        return [name for number, name in enumerate(engine.measures) if self.size(number)]

    def size(self, number: int) -> int:
        return 0 if number == self._hidden else self._starts[number + 1] - self._starts[number]

    def rows_among(self, number: int, kept: list[int], keeper: str) -> slice:
        """Return where a measure lies among the numbers of those that were kept."""
        if number not in kept and self.size(number):
            names = ", ".join(engine.measures[other] for other in kept)
            raise ValueError(f"this {keeper} kept only {names}")
        first = sum(self.size(other) for other in kept if other < number)
        return slice(first, first + self.size(number))

    def span(self, number: int) -> slice:
        return slice(self._starts[number], self._starts[number + 1])

    def index(self, number: int) -> pd.Index[Any]:
        name, constructs = engine.measures[number], self._constructs
        components = range(1, 1 + max(rule.components for rule in self._task.rules))
        match name:
            case "weights" | "loadings" | "vif_outer":
                return ordered_index(self._data.pairs(), "construct", "indicator")
            case "quantifications":
                return ordered_index(self._levels, "construct", "indicator", "level")
            case "cross_loadings":
                keys = [(*key, score) for key in self._data.pairs() for score in constructs]
                return ordered_index(keys, "construct", "indicator", "score")
            case "construct_correlations" | "htmt":
                pairs = [(k, q) for q in range(len(constructs)) for k in range(q)]
                return ordered_index(self._named(pairs), "first", "second")
            case "path_coefficients" | "f2" | "vif_inner":
                return ordered_index(self._named(self._task.paths), "from", "to")
            case "total_effects" | "indirect_effects":
                return ordered_index(
                    self._named(self._effects[name != "total_effects"]), "from", "to"
                )
            case "specific_indirect_effects":
                chains = [(c[0], " -> ".join(c[1:-1]), c[-1]) for c in self._chains()]
                return ordered_index(chains, "from", "through", "to")
            case "r2" | "r2_adjusted" | "redundancy":
                targets = sorted({to for _, to in self._task.paths})
                return pd.Index([constructs[q] for q in targets], name="construct")
            case "gof" | "srmr" | "fit_indices":
                names = {"gof": ["gof"], "srmr": _SRMR, "fit_indices": _FIT}[name]
                return pd.Index(names[: self.size(number)])
            case "component_weights" | "component_loadings":
                numbered = [(a, *key) for a in components for key in self._data.pairs()]
                return ordered_index(numbered, "component", "construct", "indicator")
            case "component_ave":
                return ordered_index(
                    [(a, q) for a in components for q in constructs], "component", "construct"
                )
        return pd.Index(constructs, name="construct")

    @cached_property
    def _effects(self) -> tuple[list[tuple[int, int]], ...]:
        return engine.effects(self._task.sizes, self._task.paths)

    def _named(self, pairs: Sequence[tuple[int, int]]) -> list[tuple[str, ...]]:
        return [(self._constructs[a], self._constructs[b]) for a, b in pairs]

    def _chains(self) -> list[tuple[str, ...]]:
        chains = self._named(self._task.paths)
        for head, last in self._effects[2]:
            chains.append((*chains[head], chains[last][1]))
        return chains[len(self._task.paths) :]

    def _absence(self, name: str) -> str | None:
        """Return why a measure is empty, unless it merely has nothing to list."""
        if name.startswith("component_"):
            return "only RGCCA has it"
        if name == "quantifications":
            return "no indicator is ordinal or nominal"
        if name == "srmr" and self._hidden is not None:
            return "it has no meaning when indicators are repeated"
        if name not in _NEED_PATHS:
            return "it needs the indicators' correlation matrix, which wide blocks never form"
        if not self._task.paths:
            return "the model has no paths"
        if name == "specific_indirect_effects" and self._effects[1]:
            return f"the model has more than {engine.most_chains} chains of paths"
        return None


def ordered_index(keys: Sequence[tuple[Any, ...]], *names: str) -> pd.MultiIndex:
    """Return an index whose levels keep the model's order, so that partial keys find their rows."""
    levels: list[dict[Any, int]] = [{} for _ in names]
    codes = [
        [level.setdefault(key[i], len(level)) for key in keys] for i, level in enumerate(levels)
    ]
    labels: Any = [pd.Index(list(level), dtype=object, tupleize_cols=False) for level in levels]
    return pd.MultiIndex(labels, codes, names=names, verify_integrity=False)
