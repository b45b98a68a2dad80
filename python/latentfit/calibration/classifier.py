"""The `Classifier`: a frozen PLS-DA model that gives classes, probabilities and verdicts."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats
from .._progress import Progress
from .assessment import Verdicts
from .frozen import FrozenModel

if TYPE_CHECKING:
    import pandas as pd

    from ..reports import Report


class ClassAssessment(Verdicts):
    """With the classes. A spectrum that is unlike any class has the status "outlier"."""

    __slots__ = ()

    @property
    def probabilities(self) -> Floats:
        """(n_samples, n_classes); NaN if they cannot be computed."""
        return self._per_response(0)

    @property
    def label(self) -> NDArray[np.object_]:
        """The likeliest class, or None if it cannot be computed. Check `outlier` too."""
        return _likeliest(self.probabilities, self._names)

    def columns(self) -> list[tuple[str, Any]]:
        each = [(f"p_{name}", p) for name, p in zip(self._names, self.probabilities.T, strict=True)]
        return [("class", self.label), *each, *super().columns()]


class Classifier(FrozenModel):
    """A model of classes, from `PLSDA` or `load`. See `FrozenModel` for the spectra it takes."""

    @cached_property
    def classes(self) -> list[Any]:
        """The labels, in the order of the probabilities."""
        labels = self.record.get("classes")
        return (
            labels
            if isinstance(labels, list) and len(labels) == self._native.classes
            else self.response_names
        )

    def predict_proba(self, X: Any, axis: Any = None) -> Floats:
        """Return (n_samples, n_classes) probabilities; NaN if they cannot be computed."""
        result: Floats = self._run(self._spectra(X, axis)[0], False, False, Progress)
        return result

    def predict(self, X: Any, axis: Any = None) -> NDArray[np.object_]:
        """Return the likeliest classes; None if they cannot be computed.

        It does not judge the spectra. `assess` does.
        """
        return _likeliest(self.predict_proba(X, axis), self.classes)

    def assess(self, X: Any, axis: Any = None) -> ClassAssessment:
        """Return classes, probabilities, diagnostics and a verdict. A bad row fails no batch."""
        x, labels = self._spectra(X, axis)
        return ClassAssessment(self._run(x, True, False, Progress), False, self.classes, labels)

    @property
    def confusion(self) -> pd.DataFrame:
        """Cross-validated counts, with the true classes as rows and the predicted as columns."""
        import pandas as pd

        true, predicted = (pd.Index(self.classes, name=name) for name in ("true", "predicted"))
        return pd.DataFrame(self.record.get("confusion"), true, predicted)

    def export(self, path: Any, name: str | None = None) -> NoReturn:
        """Classifiers have no exports."""
        raise ValueError("a classifier cannot be exported; the C library runs its model file")

    def report(self) -> Report:
        from .class_report import classifier_report

        return classifier_report(self)


def _likeliest(probabilities: Floats, classes: list[Any]) -> NDArray[np.object_]:
    labels = np.fromiter([*classes, None], dtype=object)
    return labels[np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))]
