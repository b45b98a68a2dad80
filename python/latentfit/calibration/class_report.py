"""What a classifier says of itself."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..plots import style
from ..reports import Figure, Report, Section, Table, counted, in_words
from .classifier import Classifier
from .report import common_findings, common_sections, facts_of, subtitle_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .plsda import PLSDA

_MARKERS = "osD^vP"


def classifier_report(classifier: Classifier, scores: Callable[[Any], Any] | None = None) -> Report:
    confusion, record = classifier.confusion, classifier.record
    counts = confusion.to_numpy(dtype=float)
    right, sizes, called = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    by_class = pd.DataFrame(
        {
            "Rows": sizes.astype(int),
            "Prior": record.get("priors"),
            "Sensitivity": right / sizes,
            "Specificity": 1 - (called - right) / (sizes.sum() - sizes),
            "Precision": right / np.where(called > 0, called, np.nan),
        },
        confusion.index.rename("Class"),
    )
    findings = [
        f"In cross-validation {right.sum():.0f} of {sizes.sum():.0f} rows get their class "
        f"({right.sum() / sizes.sum():.1%}); naming the largest class "
        f"would give {sizes.max() / sizes.sum():.1%}. "
        f"The mean sensitivity is {by_class['Sensitivity'].mean():.1%}.",
        f"The model has {counted(classifier.n_components, 'component')}.",
    ]
    if few := confusion.index[sizes < 5].tolist():
        findings.append(f"There are too few rows of {in_words(few)} to judge.")
    if wrong := record.get("misclassified"):
        findings.append(f"Misclassified: {in_words(wrong)}.")
    items: list[Table | Figure] = [
        Figure("Confusion", partial(_plot_confusion, confusion)),
        *(
            [Figure("Scores", scores, "Of the training rows, which flatter the separation.")]
            if scores
            else []
        ),
        Table("Confusion matrix", confusion, "True classes are rows, and predicted ones columns."),
        Table("By class", by_class, digits=3),
        facts_of(classifier),
    ]
    sections = [Section("Classification", items), *common_sections(classifier)]
    title = f"Classification of {in_words(classifier.classes)}"
    return Report(title, subtitle_of(classifier), findings + common_findings(classifier), sections)


def plot_scores(model: PLSDA, ax: Axes | None) -> Axes:
    model._require_fitted()
    ax, scores = style.axes(ax), model.pls_.x_scores_
    second = scores[:, 1] if scores.shape[1] > 1 else np.arange(len(scores))
    for k, label in enumerate(model.classes_):
        own, colour = model._codes == k, style.series_style(k)["color"]
        style.points(
            ax,
            scores[own, 0],
            second[own],
            color=colour,
            marker=_MARKERS[k % 6],
            label=style.literal(label),
        )
    ax.set(xlabel="Score 1", ylabel="Score 2" if scores.shape[1] > 1 else "Row")
    style.legend(ax)
    return ax


def _plot_confusion(confusion: pd.DataFrame, ax: Axes) -> None:
    counts = confusion.to_numpy()
    shares = counts / counts.sum(axis=1, keepdims=True)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    ax.set(xlabel="Predicted", ylabel="True")
    if len(counts) <= 12:
        names = [style.literal(name, 12) for name in confusion.index]
        ax.set_xticks(range(len(names)), names, rotation=45 * (len(names) > 4))
        ax.set_yticks(range(len(names)), names)
        for (i, j), count in np.ndenumerate(counts):
            ax.text(
                j,
                i,
                str(count),
                ha="center",
                va="center",
                color="white" if shares[i, j] > 0.5 else "black",
            )
