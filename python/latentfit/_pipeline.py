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
    from sklearn.utils.validation import has_fit_parameter

    *leading, model = (step for _, step in pipeline.steps if step not in (None, "passthrough"))
    # Frames stay frames, since steps may pick columns by name.
    table = getattr(X, "iloc", X) if hasattr(type(X), "columns") else np.asarray(X)
    n_rows, n_folds = len(data.y), len(folds.predicted[1]) - 1
    parts, components = [], []
    with closing(Progress()) as progress:
        for fold, (train, test) in enumerate(folds.pairs(n_rows)):
            progress.update("cross-validating", fold, n_folds)
            fitted, tested = table[train], table[test]
            for step in map(clone, leading):
                extra = {}
                if data.weights is not None and has_fit_parameter(step, "sample_weight"):
                    extra["sample_weight"] = data.weights[train]
                fitted = step.fit_transform(fitted, data.y[train], **extra)
                tested = step.transform(tested)
            # Rows keep their numbers, so that an error names the right one.
            x = np.zeros((n_rows, np.shape(fitted)[1]))
            x[train], x[test] = as_matrix(fitted), as_matrix(tested)
            left_out = np.delete(np.arange(n_rows), train)
            one = Folds(*((rows, np.array([0, len(rows)])) for rows in (left_out, test)))
            predictions, held, _ = model._predict_folds(Training(x, data.y, data.weights), one)
            parts.append((test, predictions.reshape(len(predictions), n_rows, -1)[:, test]))
            components.append(held[0])
    count = min(len(values) for _, values in parts)
    joined = np.full((count, n_rows, data.y.size // n_rows), np.nan)
    for test, values in parts:
        joined[:, test] = values[:count]
    return joined.reshape(count, -1), np.minimum(components, count - 1)
