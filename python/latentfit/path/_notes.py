"""What is doubtful about a fit. Each note is a warning, and heads the report."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from .._labels import listing
from ._task import describe

if TYPE_CHECKING:
    from ._estimator import PathEstimator


def notes(fit: PathEstimator) -> list[str]:
    return [*_on_the_solution(fit), *_on_the_data(fit)]


def _on_the_solution(fit: PathEstimator) -> Iterator[str]:
    task = fit._task
    if not fit.converged_:
        remedy = "Use procedure='wold'" if task.procedure != "wold" else "Raise max_iter"
        if any(rule.update == "pls" for rule in task.rules) and task.procedure == "wold":
            remedy += ", or use fewer components in the PLS modes, whose weights can cycle"
        stage, change = fit._found, 0.0
        while stage:
            for changes in [stage["scaling"], *(changes for _, changes in stage["courses"])]:
                change = max([change, *changes[-1:]])
            stage = stage.get("earlier", {})
        yield (
            f"{fit.title} did not converge in {task.max_iter} iterations: a weight still "
            f"changes by {change:.2g}, and the results are those of the last. {remedy}."
        )
    if not fit.admissible_:
        reason = describe(fit._found["inadmissible"], fit._data)
        if fit._found["inadmissible"][0] == "indefinite_correlations":
            reason += f" ({np.linalg.eigvalsh(fit.construct_correlations_)[0]:.2g})"
        yield (
            f"The consistent solution is inadmissible: {reason}. No population could have it, so "
            "either the blocks are not common factors or the sample is too small."
        )
    if fit._spec.fixed and len(worse := fit.r2_[fit.r2_ < -1e-8]):
        yield (
            f"R2 of {listing(worse.index.tolist())} is negative: the fixed paths predict worse "
            "than none. Paths are fixed on the scale of standardised scores."
        )
    if fit._source.chose_the_model:
        yield (
            "Exploratory: a search chose this model on these data, so it has no p values here, and "
            "its intervals are too favourable. Test it on other data."
        )


def _on_the_data(fit: PathEstimator) -> Iterator[str]:
    task, source = fit._task, fit._source
    if source.constant:
        verb = "is" if len(source.constant) == 1 else "are"
        yield f"{listing(source.constant)} {verb} constant, and left out with a weight of 0."
    if task.n or task.pairwise:
        smallest = np.linalg.eigvalsh(fit._found["correlations"])[0]
        if smallest < -1e-8:
            yield (
                f"The correlations have a negative eigenvalue ({smallest:.2g}), so no complete "
                "data could have given them, and R2 may exceed 1."
            )
    elif source.symmetric:
        yield (
            "The data is symmetric, but was read as rows. If it is a covariance or correlation "
            "matrix, pass Covariance(matrix, n)."
        )
    for name, size, rule in zip(fit._columns, task.sizes, task.rules, strict=True):
        regressed = rule.update == "inverse" and rule.tau == 0 and task.method != "gof"
        if regressed and (rule.formative or task.method != "gsca") and size >= fit.n_samples_ - 1:
            yield (
                f"{name!r} has {size} indicators for {fit.n_samples_} rows, so it can match any "
                "score, and its paths say nothing. Use Mode A or PLScore(k)."
            )
