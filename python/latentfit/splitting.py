"""Split samples into a calibration set and a test set, so that each spans the spectra."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arrays import Indices, as_count, as_matrix
from ._progress import Progress
from .pca import PCA


def kennard_stone(X: Any, size: float, n_components: int | None = None) -> tuple[Indices, Indices]:
    """Return the positions of the chosen rows, in the order chosen, and of the rest.

    It starts from the farthest pair, and adds the row that is farthest from its nearest chosen one.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        Preprocess it first, as the model will.
    size : int or float
        Rows to choose, or their share.
    n_components : int, optional
        Measure Mahalanobis distance on so many principal components, in place of Euclidean.
    """
    points = _points(X, n_components)
    (chosen,) = _core.spanning_sets(points, [_count(size, len(points))], Progress)
    return np.array(chosen), np.delete(np.arange(len(points)), chosen)


def duplex(X: Any, test_size: float, n_components: int | None = None) -> tuple[Indices, Indices]:
    """Return the positions of the calibration rows and of the test rows, in the order chosen.

    The two sets take turns as in `kennard_stone`, so the test set is as demanding as the other.
    Rows left when it is full go to the calibration set.
    """
    points = _points(X, n_components)
    size = _count(test_size, len(points))
    first, test = _core.spanning_sets(points, [min(size, len(points) - size), size], Progress)
    rest = np.delete(np.arange(len(points)), first + test)
    return np.concatenate([first, rest]), np.array(test)


def _points(X: Any, n_components: int | None) -> Any:
    if n_components is None:
        return as_matrix(X)
    pca = PCA(n_components).fit(X)
    return pca.x_scores_ / np.sqrt(pca.explained_variance_)


def _count(size: Any, n_rows: int) -> int:
    is_share = isinstance(size, float) and 0 < size < 1
    return as_count(round(size * n_rows) if is_share else size, "the size of a set", 2)
