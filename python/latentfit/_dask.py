"""Fits on Dask: each worker condenses its own blocks, and only condensed rows travel."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, Indices
from ._chunks import add_rows, count_folds, make_condensers
from ._labels import column_names
from ._lazy import in_row_blocks, is_lazy
from ._optional import require
from ._settings import Settings
from ._training import Training
from .folds import Interleaved, fold_labels, make_folds
from .validation import CrossValidation

dask = require("dask", "Fitting on Dask")
da = require("dask.array", "Fitting on Dask", "dask[array]")

_MERGED_AT_ONCE = 8


class DaskSource:
    """X, y and the weights, in the same blocks of rows, and each row's fold."""

    can_repeat = True

    def __init__(self, X: Any, y: Any, weights: Any, cv: Any = None, groups: Any = None) -> None:
        self._x = in_row_blocks(X)
        if self._x.ndim != 2 or self._x.size == 0:
            raise ValueError(f"X must be 2-D and not empty, got shape {self._x.shape}")
        self._y, self._weights = self._aligned(y, "y"), None
        if weights is not None:
            self._weights = self._aligned(weights, "sample_weight")
        self.first = Training(np.zeros((1, self._x.shape[1])), np.zeros((1, *self._y.shape[1:])))
        self.first.x_names = None if isinstance(X, da.Array) else column_names(X)
        self.first.y_names = None if isinstance(y, da.Array) else column_names(y)
        self.validated = cv is not None
        self._folds, self._labels = self._deal(cv, groups)
        self._parts: list[_core.Condensed] = []

    def condense(self, careful: bool) -> list[_core.Condensed]:
        inputs = (self._x, self._y, self._weights, self._labels)
        blocks = [
            [None] * self._x.numblocks[0] if a is None else a.to_delayed().ravel() for a in inputs
        ]
        firsts = np.cumsum([0, *self._x.chunks[0]])
        level = [
            dask.delayed(_condense_block, pure=True)(*block, int(first), self._folds, careful)
            for *block, first, size in zip(*blocks, firsts, self._x.chunks[0], strict=False)
            if size > 0
        ]
        shape = self._x.shape[1], self.first.y.size
        while len(level) > 1:
            level = [
                dask.delayed(_merge, pure=True)(level[i : i + _MERGED_AT_ONCE], shape, careful)
                for i in range(0, len(level), _MERGED_AT_ONCE)
            ]
        self._parts = list(level[0].compute())
        return self._parts

    def with_predictions(self, result: CrossValidation, settings: Settings) -> CrossValidation:
        """Add the lazy predictions. The folds' models are fitted only if those are computed."""
        count, _, responses = result.predictions.shape
        models = dask.delayed(_fold_maps)(
            self._parts, self._x.shape[1], settings._replace(components=count)
        )
        pairs = zip(
            self._x.to_delayed().ravel(), self._labels.to_delayed(), self._x.chunks[0], strict=True
        )
        blocks = [
            da.from_delayed(
                dask.delayed(_predict_block)(x, labels, models), (count, size, responses), float
            )
            for x, labels, size in pairs
            if size > 0
        ]
        return replace(result, predictions=da.concatenate(blocks, axis=1))

    def _aligned(self, values: Any, name: str) -> Any:
        values = in_row_blocks(values) if is_lazy(values) else da.from_array(np.asarray(values), -1)
        if values.shape[:1] != self._x.shape[:1]:
            raise ValueError(f"X has {len(self._x)} rows but {name} has shape {values.shape}")
        return values.rechunk({0: self._x.chunks[0]})

    def _deal(self, cv: Any, groups: Any) -> tuple[int, Any]:
        n, chunks = len(self._x), self._x.chunks[:1]
        if cv is None:
            return 1, da.zeros(n, chunks=chunks, dtype=np.intp)
        if isinstance(cv, str) and groups is None:
            raise ValueError("Dask arrays need a number of folds, such as cv=10, not leave-one-out")
        if groups is None and isinstance(cv, (int, np.integer, Interleaved)):
            # These need no array of n labels in one place.
            k, rows = count_folds(getattr(cv, "k", cv)), da.arange(n, chunks=chunks)
            size, larger = divmod(n, k)
            if isinstance(cv, Interleaved) or size == 0:
                return k, rows % k
            return k, da.maximum(rows // (size + 1), (rows - larger) // size)
        cv, groups = (np.asarray(v) if is_lazy(v) else v for v in (cv, groups))
        stand_in = Training(np.broadcast_to(0.0, (n, 1)), np.broadcast_to(0.0, n))
        labels = fold_labels(make_folds(cv, stand_in, groups), n, "cross-validation on Dask")
        return count_folds(int(labels.max()) + 1), da.from_array(labels, chunks)


def _condense_block(
    x: Any, y: Any, weights: Any, labels: Indices, first: int, folds: int, careful: bool
) -> list[_core.Condensed]:
    try:
        data = Training(x, y, weights)
        condensers = make_condensers(data, folds, careful)
        add_rows(condensers, data, labels)
    except ValueError as error:
        raise ValueError(f"in the block that starts at row {first}: {error}") from None
    return [condenser.finish() for condenser in condensers]


def _merge(
    sets: list[list[_core.Condensed]], shape: tuple[int, int], careful: bool
) -> list[_core.Condensed]:
    merged = []
    for parts in zip(*sets, strict=True):
        condenser = _core.Condenser(*shape, careful)
        for part in parts:
            condenser.merge(part)
        merged.append(condenser.finish())
    return merged


def _fold_maps(
    parts: list[_core.Condensed], variables: int, settings: Settings
) -> tuple[int, list[Any]]:
    """Return the count, and each fold's model in a form that can travel."""
    models = []
    for fold in range(len(parts)):
        others = [part for f, part in enumerate(parts) if f != fold and part.count > 0]
        most = min(settings.components, sum(part.count for part in others) - 1)
        model = _core.fit_condensed(
            others, variables, settings._replace(components=most), False, None
        )[0]
        models.append((model.arrays(), model.degrees_of_freedom))
    return settings.components, models


def _predict_block(x: Any, labels: Indices, fitted: tuple[int, list[Any]]) -> Floats:
    count, models = fitted
    result = np.empty((count, len(x), models[0][0]["y_columns"].shape[1]))
    for fold in np.unique(labels):
        model, rows = _core.Model(*models[fold]), np.asarray(x[labels == fold], dtype=np.float64)
        for a in range(count):
            result[a, labels == fold] = model.predictor(a + 1).apply(rows, False, False)
    return result
