"""Cross-validation of a scikit-learn Pipeline, whose steps must not see a fold's test rows."""

from __future__ import annotations

from contextlib import closing
from typing import Any

import numpy as np

from ._arrays import Floats, Indices, as_matrix
from ._progress import Progress
from ._training import Training
from .folds import Folds


def predict_pipeline_folds(
    pipeline: Any, X: Any, data: Training, folds: Folds
) -> tuple[Floats, Indices]:
    """Refit the leading steps in each fold, and run the final model on their output."""
    from sklearn.base import clone

    model = pipeline.steps[-1][1]
    if len(pipeline.steps) == 1:
        result: tuple[Floats, Indices] = model._predict_folds(data, folds)
        return result
    # Frames stay frames, since steps may pick columns by name.
    table = getattr(X, "iloc", X) if data.x_names is not None else data.x
    n_rows, n_folds = len(data.x), len(folds.predicted[1]) - 1
    parts, components = [], []
    with closing(Progress()) as progress:
        for fold, (train, test) in enumerate(folds.pairs(n_rows)):
            progress.update("cross-validating", fold, n_folds)
            steps = clone(pipeline[:-1])
            fitted = as_matrix(steps.fit_transform(table[train], data.y[train]))
            rows = np.concatenate([train, test])
            part = Training(
                np.concatenate([fitted, as_matrix(steps.transform(table[test]))]),
                data.y[rows],
                None if data.weights is None else data.weights[rows],
            )
            last = (np.arange(len(train), len(rows)), np.array([0, len(test)]))
            predictions, held = model._predict_folds(part, Folds(last, last))
            by_row = predictions.reshape(len(predictions), len(rows), -1)
            parts.append((test, by_row[:, len(train) :].copy()))
            components.append(held[0])
    count = min(len(values) for _, values in parts)
    joined = np.full((count, n_rows, data.y.size // n_rows), np.nan)
    for test, values in parts:
        joined[:, test] = values[:count]
    return joined.reshape(count, -1), np.minimum(components, count - 1)
