"""Recognises Dask collections without importing Dask, and maps a fitted model over their blocks."""

from __future__ import annotations

from typing import Any

import numpy as np


def is_lazy(values: Any) -> bool:
    return hasattr(type(values), "__dask_graph__")


def in_row_blocks(values: Any) -> Any:
    """Return a Dask array or frame as an array whose blocks hold whole rows, of known number."""
    if hasattr(values, "to_dask_array"):
        values = values.to_dask_array(lengths=True)
    if np.isnan(values.shape).any():
        values = values.compute_chunk_sizes()
    return values.rechunk({0: "auto", 1: -1}) if values.numblocks[1:] > (1,) else values


def map_rows(model: Any, method: str, X: Any, count: int | None, shape: tuple[int, ...]) -> Any:
    """Return the lazy result of a model's method, which gives an array of `shape` for each row."""
    names = getattr(model, "feature_names_in_", None)
    x = in_row_blocks(X[list(names)] if names is not None and hasattr(X, "columns") else X)
    if x.shape[1:] != (model.n_features_in_,):
        raise ValueError(
            f"X has shape {x.shape}, but the model has {model.n_features_in_} features"
        )
    return x.map_blocks(
        _call,
        model,
        method,
        count,
        shape,
        chunks=(x.chunks[0], *shape),
        drop_axis=[] if shape else 1,
        meta=np.empty((0, *shape)),
    )


def _call(block: Any, model: Any, method: str, count: int | None, shape: tuple[int, ...]) -> Any:
    return np.asarray(getattr(model, method)(block, count)) if len(block) else np.empty((0, *shape))
