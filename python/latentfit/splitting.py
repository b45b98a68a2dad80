"""Split samples into a calibration set and a test set, so that each spans the spectra."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arrays import Indices, as_count
from ._progress import Progress
from ._training import Training
from .folds import Lists, group_members, per_row
from .pca import PCA
from .spectra import Spectra


def kennard_stone(
    X: Any, size: float, n_components: int | None = None, groups: Any = None
) -> tuple[Indices, Indices]:
    """Return the positions of the chosen rows, in the order chosen, and of the rest.

    It starts from the farthest pair, and adds the row that is farthest from its nearest chosen one.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features), or the result of `read`
        Preprocess it first, as the model will.
    size : int or float
        Samples to choose, or their share.
    n_components : int, optional
        Measure Mahalanobis distance on so many principal components, in place of Euclidean.
    groups : array-like of shape (n_samples,), optional
        The sample of each row. Its rows stay together, and stand at their mean. By default, the
        samples that `read` found.
    """
    points, members = _points(X, n_components, groups)
    (chosen,) = _core.spanning_sets(points, [_count(size, len(points), 0)], Progress)
    return _rows(chosen, members), _rows(np.delete(np.arange(len(points)), chosen), members)


def duplex(
    X: Any, test_size: float, n_components: int | None = None, groups: Any = None
) -> tuple[Indices, Indices]:
    """Return the positions of the calibration rows and of the test rows, in the order chosen.

    The two sets take turns as in `kennard_stone`, so the test set is as demanding as the other.
    Samples left when it is full go to the calibration set.
    """
    points, members = _points(X, n_components, groups)
    size = _count(test_size, len(points), 2)
    first, test = _core.spanning_sets(points, [min(size, len(points) - size), size], Progress)
    rest = np.delete(np.arange(len(points)), first + test)
    return _rows(np.concatenate([first, rest]), members), _rows(test, members)


def _points(X: Any, n_components: int | None, groups: Any) -> tuple[Any, Lists | None]:
    if isinstance(X, Spectra):
        X, groups = X.X, X.groups if groups is None else groups
    data, members = Training.without_response(X), None
    points = data.x
    if groups is not None:
        rows, starts = members = group_members(per_row(groups, data, "groups"))
        points = (
            np.add.reduceat(points[rows], starts[:-1], dtype=np.float64) / np.diff(starts)[:, None]
        )
    if n_components is None:
        return points, members
    pca = PCA(n_components).fit(points)
    return pca.x_scores_ / np.sqrt(pca.explained_variance_), members


def _rows(samples: Any, members: Lists | None) -> Indices:
    if members is None or len(samples) == 0:
        return np.array(samples, dtype=np.intp)
    rows, starts = members
    return np.concatenate([rows[starts[g] : starts[g + 1]] for g in samples])


def _count(size: Any, samples: int, spare: int) -> int:
    is_share = isinstance(size, float) and 0 < size < 1
    count = as_count(round(size * samples) if is_share else size, "the size of a set", 2)
    if count > samples - spare:
        raise ValueError(f"a set of {count} is too large for {samples} samples")
    return count
