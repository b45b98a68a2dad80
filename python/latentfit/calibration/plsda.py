"""PLS discriminant analysis."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import _core
from .._arrays import Floats, Indices, as_numbers
from .._estimator import Estimator
from .._files import PathLike
from .._labels import listing
from .._progress import Progress
from .._samples import Samples
from .._settings import make_settings
from .._training import Training
from ..folds import fold_labels
from ..preprocessing import specs_of
from ..reports import Report, Reportable
from ..spectra import Spectra
from ..validation import RULES
from .building import Built, Choices, build
from .class_labels import encode, stratified
from .classifier import ClassAssessment, Classifier
from .discriminant import held_out_probabilities, learn_table
from .frozen import with_record

_MOST_CLASSES, _FOLDS = 200, 10


class PLSDA(Estimator, Reportable):
    """PLS on the classes' 0/1 indicators, with probabilities learnt from its cross-validation.

    Parameters
    ----------
    n_components : int or "auto", default "auto"
        "auto" takes the fewest, up to 20, within one standard error of the best.
    scale
        As in `PLS`.
    preprocess : step or list of steps, optional
    priors : "uniform", or a share for each class, optional
        How common the classes will be in use. By default, as common as in the training rows.
    cv : optional
        As in `cross_validate`. The default is 10 folds, which share out each class's samples.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    confusion_ : DataFrame
        Cross-validated counts, with the true classes as rows.
    cv_probabilities_ : ndarray of shape (n_samples, n_classes)
    pls_, cv_
        The `PLS` model of the indicators, after any preprocessing, and its `CrossValidation`.
    classifier_ : Classifier
        What `save` writes and `load` gives back.
    """

    _parameters = ("n_components", "scale", "preprocess", "priors", "cv")

    def __init__(
        self,
        n_components: int | Literal["auto"] = "auto",
        scale: bool | Literal["x"] = True,
        *,
        preprocess: Any = None,
        priors: Any = None,
        cv: Any = None,
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.preprocess = preprocess
        self.priors = priors
        self.cv = cv

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = "auto",
        *,
        axis: Any = None,
        ids: Any = None,
        exclude: Any = None,
        metadata: Any = None,
    ) -> PLSDA:
        """Fit and cross-validate. `y` holds labels of any kind, or names a column of X.

        The other arguments are as in `calibrate`: replicates stay in one fold.
        """
        X, classes, codes = encode(X, y)
        samples = Samples.gather(X, codes, axis, ids, groups, self.cv, exclude)
        present, codes = np.unique(samples.data.y, return_inverse=True)
        classes = classes[present]
        if not 2 <= len(classes) <= _MOST_CLASSES:
            raise ValueError(
                f"y must have from 2 to {_MOST_CLASSES} classes, got {len(classes)} "
                f"class(es) in {len(codes)} sample(s)"
            )
        data = Training(samples.data.x, np.eye(len(classes))[codes])
        data.x_names, data.y_names = samples.data.x_names, classes.astype(str).astype(object)
        samples = replace(
            samples,
            data=data,
            cv=stratified(samples.groups, codes, _FOLDS) if self.cv is None else samples.cv,
        )
        priors = self._priors(classes, codes)
        count = "auto" if self.n_components is None else self.n_components
        built = build(
            samples,
            self.preprocess,
            Choices(count, scale=self.scale, metadata=metadata),
            with_residuals=False,
        )

        folds = fold_labels(samples.folds(), len(codes), "PLSDA")
        predicted = built.validation.predictions[built.native.model.components - 1]
        self.cv_probabilities_ = self._validate(samples, built, codes, priors, folds % _FOLDS)
        chosen, confusion = (
            self.cv_probabilities_.argmax(axis=1),
            np.zeros((len(classes),) * 2, int),
        )
        np.add.at(confusion, (codes, chosen), 1)
        record = built.record | {
            "classes": classes.tolist(),
            "priors": priors.tolist(),
            "confusion": confusion.tolist(),
            "misclassified": samples.ids[chosen != codes][:1000].tolist(),
        }
        if self.cv is None:
            record["validation"] = (
                f"{folds.max() + 1} stratified folds" + " of whole groups" * samples.are_grouped
            )
        native = built.native.classifying(learn_table(predicted, codes, priors))
        self.classifier_ = Classifier(with_record(native, record, built.texts))
        self.classes_, self.confusion_ = classes, self.classifier_.confusion
        self._codes = codes
        self.pls_, self.cv_ = built.model(), built.validation
        self.n_components_, self.n_features_in_ = self.pls_.n_components_, data.x.shape[1]
        self._set_names("feature_names_in_", data.x_names)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return (n_samples, n_classes) probabilities. A row that cannot be computed is refused."""
        x = self._checked(X)
        result = self.classifier_.predict_proba(x)
        if np.isnan(result).any():
            self.classifier_._native.recipe.transform(x, True)
            raise ValueError("X is so large that the result overflows")
        return result

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the likeliest classes. It does not judge the spectra; `assess` does."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def assess(self, X: Any, axis: Any = None) -> ClassAssessment:
        """Return classes, probabilities and a verdict, which flags spectra unlike any class."""
        self._require_fitted()
        return self.classifier_.assess(X, axis)

    def transform(self, X: Any) -> Any:
        """Return the scores, of shape (n_samples, n_components_)."""
        x = self._checked(X)
        preprocessed = self.classifier_._native.recipe.transform(x, True)
        return self._as_output(self.pls_._apply(self.n_components_, preprocessed, scores=True), X)

    def fit_transform(self, X: Any, y: Any, **more: Any) -> Any:
        """Fit, and return the scores of X."""
        return self.fit(X, y, **more).transform(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of the rows that get their class."""
        X, classes, codes = encode(X, y)
        data = Training.without_features(
            np.empty(len(X)) if isinstance(X, Spectra) else X, codes, sample_weight
        )
        return float(np.average(self.predict(X) == classes[data.y], weights=data.weights))

    def save(self, path: PathLike) -> None:
        """Write the model file, for `load` and the C library."""
        self._require_fitted()
        self.classifier_.save(path)

    def plot(self, ax: Any = None) -> Any:
        """Draw the training rows' first two scores, by class."""
        from .class_report import plot_scores

        return plot_scores(self, ax)

    def report(self) -> Report:
        from .class_report import classifier_report

        self._require_fitted()
        return classifier_report(self.classifier_, self.plot)

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        return getattr(self, "_metadata_request", None) or MetadataRequest(owner="PLSDA")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, TargetTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags = TargetTags(required=True)
        return tags

    def _repr_html_(self) -> Any:
        return super()._repr_html_() if self.__sklearn_is_fitted__() else None

    def _output_names(self) -> list[str]:
        return [f"plsda{a}" for a in range(self.n_components_)]

    def _checked(self, X: Any) -> Any:
        self._require_fitted()
        if isinstance(X, Spectra) or (
            self.classifier_.axis is not None and hasattr(type(X), "columns")
        ):
            return self.classifier_._spectra(X, None)[0]
        return self._features(X)

    def _validate(
        self, samples: Samples, built: Built, codes: Indices, priors: Floats, folds: Indices
    ) -> Floats:
        """Repeat the whole fit without each fold, the choice of a count included."""
        data, is_auto = samples.data, built.record["rule"] != "given"
        if folds.max() < 2:
            raise ValueError("PLSDA needs at least 3 folds")
        most = len(built.validation.press) if is_auto else built.native.model.components
        layers = _core.search(
            data.x,
            data.y,
            samples.axis,
            [specs_of(self.preprocess)],
            samples.groups,
            folds,
            make_settings(most, self.scale, False),
            RULES.index("one-se") if is_auto else -1,
            Progress,
        )[4]
        return held_out_probabilities(layers.reshape(-1, *data.y.shape), codes, priors, folds)

    def _priors(self, classes: NDArray[Any], codes: Indices) -> Floats:
        given = self.priors
        if given is None or (isinstance(given, str) and given == "uniform"):
            given = np.bincount(codes) if given is None else np.ones(len(classes))
        elif isinstance(given, (Mapping, pd.Series)):
            given = [given.get(label, np.nan) for label in classes.tolist()]
        shares = as_numbers(given, "priors").astype(np.float64)
        if shares.shape != classes.shape or not ((shares > 0) & np.isfinite(shares)).all():
            raise ValueError(
                f"priors needs a positive share for each of {listing(classes.tolist())}"
            )
        return np.asarray(shares / shares.sum())
