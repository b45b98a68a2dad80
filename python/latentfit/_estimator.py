"""scikit-learn's estimator protocol, without importing scikit-learn, which takes a second."""

from __future__ import annotations

import copy
import sys
import warnings
from types import FrameType
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, as_matrix
from ._labels import column_names, column_order, in_column_order, is_labelled_row, row_labels

_Self = TypeVar("_Self", bound="Estimator")


class FitWarning(UserWarning):
    """The data held less than was asked of it. The result is right, and says what it holds."""


def warn(message: str) -> None:
    """Issue a FitWarning from the line that called into this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FitWarning, stacklevel=level)


class NotFittedError(ValueError, AttributeError):
    """Stands in for scikit-learn's exception of this name when that is not loaded."""


class Estimator:
    """Parameters, fitted state, column names and output containers of a transformer."""

    _parameters: ClassVar[tuple[str, ...]]

    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return {name: getattr(self, name) for name in self._parameters}

    def set_params(self: _Self, **params: Any) -> _Self:
        """Change the constructor's arguments. They take effect at the next fit."""
        for name in params.keys() - self._parameters:
            raise ValueError(
                f"{type(self).__name__} has no parameter {name!r}; it has {self._parameters}"
            )
        vars(self).update(params)
        return self

    def set_output(self: _Self, *, transform: str | None = None) -> _Self:
        """Choose what ``transform`` returns: "default" (an array), "pandas" or "polars"."""
        if transform not in (None, "default", "pandas", "polars"):
            raise ValueError(
                f"transform must be 'default', 'pandas' or 'polars', got {transform!r}"
            )
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}
        return self

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the names of the columns of ``transform``."""
        self._require_fitted()
        if input_features is not None:
            names = getattr(self, "feature_names_in_", input_features)
            if list(map(str, input_features)) != list(map(str, names)):
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise ValueError(
                    f"input_features should have length equal to {self.n_features_in_}"
                )
        return np.array(self._output_names(), dtype=object)

    def set_fit_request(self: _Self, *, sample_weight: bool | str | None) -> _Self:
        """Say whether scikit-learn's metadata routing passes weights to ``fit``."""
        return self._request("fit", sample_weight)

    def get_metadata_routing(self) -> Any:
        """Return the requests, for scikit-learn's metadata routing."""
        from sklearn.utils.metadata_routing import MetadataRequest

        if hasattr(self, "_metadata_request"):
            return copy.deepcopy(self._metadata_request)
        routing = MetadataRequest(owner=type(self).__name__)
        for method in ("fit", "score"):
            getattr(routing, method).add_request(param="sample_weight", alias=None)
        return routing

    def __sklearn_is_fitted__(self) -> bool:
        return "n_features_in_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), transformer_tags=TransformerTags())

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"

    def _request(self: _Self, method: str, alias: bool | str | None) -> _Self:
        routing = self.get_metadata_routing()
        getattr(routing, method).add_request(param="sample_weight", alias=alias)
        self._metadata_request: Any = routing
        return self

    def _output_names(self) -> list[str]:
        raise NotImplementedError

    def _set_names(self, attribute: str, names: Any) -> None:
        if names is None:
            self.__dict__.pop(attribute, None)
        else:
            self.__dict__[attribute] = names

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            kind = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError)
            raise kind(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _features(self, X: Any) -> NDArray[Any]:
        """Return X as an array whose columns are those of the fit, matched by name if possible."""
        self._require_fitted()
        expected: Any = getattr(self, "feature_names_in_", None)
        if expected is not None and type(X) in (list, tuple) and X and is_labelled_row(X[0]):
            X = [in_column_order(row, expected) for row in X]
        given: Any = column_names(X) if hasattr(type(X), "columns") else None
        order = None if expected is None or given is None else column_order(expected, given)
        if order is not None:
            X = getattr(X, "iloc", X)[:, order]
        array = as_matrix(X)
        if array.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {array.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return array

    def _default_container(self, X: Any) -> str | None:
        return None

    def _as_output(self, scores: Floats, X: Any) -> Any:
        container = getattr(self, "_sklearn_output_config", {}).get("transform")
        if container is None and "sklearn" in sys.modules:
            container = sys.modules["sklearn"].get_config()["transform_output"]
        if container in (None, "default") and not (container := self._default_container(X)):
            return scores
        names = list(self.get_feature_names_out()[: scores.shape[1]])
        if container == "polars":
            import polars

            return polars.DataFrame(scores, schema=names, orient="row")
        import pandas

        return pandas.DataFrame(scores, index=row_labels(X), columns=names, copy=False)
