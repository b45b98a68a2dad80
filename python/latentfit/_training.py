"""X, y and the sample weights, converted and with their rows matched."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, as_matrix, as_numbers
from ._labels import column_names, in_row_order, row_labels, with_labels


class Training:
    """Training data. The engine checks the values; this checks shapes and labels."""

    __slots__ = ("labels", "weights", "x", "x_names", "y", "y_names")

    def __init__(self, X: Any, y: Any, sample_weight: Any = None) -> None:
        self.labels: Any = None
        self.x_names: Any = None
        self.y_names: Any = None
        if type(X) is not np.ndarray:
            self.labels, self.x_names = row_labels(X), column_names(X)
        if type(y) is not np.ndarray:
            y, self.y_names = self.matched(y, "y"), column_names(y)
        self.x: NDArray[Any] = as_matrix(X)
        self.y: NDArray[Any] = as_numbers(y, "y")
        if not 1 <= self.y.ndim <= 2:
            raise ValueError(f"y must be 1-D or 2-D, got shape {self.y.shape}")
        if len(self.y) != len(self.x):
            raise ValueError(
                f"X has {len(self.x)} rows but y has {len(self.y)}; they must be equal"
            )
        self._weigh(sample_weight)

    @classmethod
    def without_response(cls, X: Any, sample_weight: Any = None) -> Training:
        """For a model of X alone. The engine is given a response of zeros."""
        x = as_matrix(X)
        data = cls(x, np.zeros(len(x)))
        data.labels, data.x_names = row_labels(X), column_names(X)
        data._weigh(sample_weight)
        return data

    @classmethod
    def without_features(cls, X: Any, y: Any, sample_weight: Any = None) -> Training:
        """For a pipeline, whose X need not be numbers: only its rows are kept."""
        stand_in: Any = np.zeros((len(X), 1))
        if row_labels(X) is not None:
            stand_in = sys.modules["pandas"].DataFrame(stand_in, X.index)
        data = cls(stand_in, y, sample_weight)
        data.x_names = None
        return data

    def matched(self, values: Any, name: str) -> Any:
        """Return `values` in the row order of the first input that had labels."""
        if self.labels is None:
            self.labels = row_labels(values)
        return in_row_order(values, self.labels, name)

    def require_one_per_row(self, values: NDArray[Any], name: str) -> None:
        if values.shape != (len(self.x),):
            raise ValueError(
                f"{name} must have one value for each of the {len(self.x)} rows of X, "
                f"got shape {values.shape}"
            )

    def explained(self, error: ValueError) -> ValueError:
        """Return an engine error with this data's labels added."""
        return with_labels(error, self.labels, X=self.x_names, y=self.y_names)

    def _weigh(self, sample_weight: Any) -> None:
        self.weights: Floats | None = None
        if sample_weight is not None:
            weights = as_numbers(self.matched(sample_weight, "sample_weight"), "sample_weight")
            self.require_one_per_row(weights, "sample_weight")
            # A copy, since the engine relies on its checks while other threads may run.
            self.weights = weights.astype(np.float64)
