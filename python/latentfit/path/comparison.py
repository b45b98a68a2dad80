"""Several estimators on one model, each scored on what all of them optimise."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..reports import Report, Reportable, Section, Table
from ._estimator import PathEstimator
from ._options import as_choice
from .gsca import GSCA, MaxGoF
from .model import Model
from .plspm import PLSPM
from .rgcca import RGCCA, links_of

_HEADERS = {
    "correlation": "Correlation (2)",
    "covariance": "Covariance (3)",
    "regularized": "Regularised (4)",
    "rgcca": "RGCCA",
    "residual": "Residual (5)",
    "mean_r2": "Mean R2",
    "gof": "GoF",
}


@dataclass(frozen=True, repr=False)
class Comparison(Reportable):
    """The result of `compare`.

    Attributes
    ----------
    criteria : DataFrame
        A row for each estimator. With g the square or the absolute value, and sums over ordered
        pairs of linked constructs, these are equations 2 to 5 of Trinchera and Esposito Vinzi:

        - `correlation`: the sum of g(correlation). Mode B maximises it.
        - `covariance`: the sum of g(covariance), for weights of unit length. New Mode A does.
        - `regularized`: the same, with each score's variance raised to the power tau.
        - `residual`: the residual variance of all indicators and scores. GSCA minimises it.

        `rgcca` is the sum of g(covariance) under RGCCA's own constraint. It equals `regularized`
        at tau 0 and 1, and between those it is the one that RGCCA maximises.
    fits : dict of fitted estimators
    skipped : dict
        Why a default estimator could not be fitted.
    """

    criteria: pd.DataFrame
    fits: dict[str, PathEstimator]
    skipped: dict[str, str]
    scheme: str
    tau: float

    def table(self, measure: str = "path_coefficients") -> pd.DataFrame:
        """Return a measure with a column for each estimator."""
        return pd.DataFrame({name: fit.measure(measure) for name, fit in self.fits.items()})

    def report(self) -> Report:
        """Return the findings and tables that every kind of output shows."""
        paths = self.table()
        spread = paths.max(axis=1) - paths.min(axis=1)
        source, target = spread.index[int(spread.argmax())]
        findings = [
            f"The estimators differ most on the path from {source} to {target}, by "
            f"{spread.max():.3f}.",
            *(f"{name} was left out: {reason}" for name, reason in self.skipped.items()),
            *(f"{name}: {note}" for name, fit in self.fits.items() for note in fit.notes_),
        ]
        note = (
            "Numbers in brackets are the equations of Trinchera and Esposito Vinzi. Higher is "
            "better, except for the residual."
        )
        tables = [
            Table(
                "Criteria", self.criteria.drop(columns=["iterations", "converged"]), note, _HEADERS
            ),
            Table("Path coefficients", paths),
            Table("R2", self.table("r2")),
        ]
        blocks = [
            Table(name.title(), self.table(name), max_rows=200) for name in ("weights", "loadings")
        ]
        return Report(
            "Path estimators compared",
            f"Scored with the {self.scheme} scheme and tau {self.tau:g}, on standardised "
            "indicators",
            findings,
            [Section("Side by side", tables), Section("Blocks", blocks, detail=True)],
        )

    def __repr__(self) -> str:
        return str(self.summary())


def compare(
    model: Model | str,
    data: Any,
    estimators: Mapping[str, PathEstimator] | Sequence[PathEstimator] | None = None,
    *,
    scheme: str = "factorial",
    tau: float = 0.5,
    **options: Any,
) -> Comparison:
    """Fit several estimators to one model, and score each solution on every criterion.

    Parameters
    ----------
    estimators : mapping or list, optional
        Copies of them are fitted. The default is PLS-PM as the model gives it, with the path
        scheme; Mode A, Mode B and New Mode A with `scheme`; RGCCA with `tau`; GSCA; and MaxGoF.
    scheme : {"factorial", "centroid"}
        Whether the criteria take squares or absolute values.
    options
        `missing`, `missing_code`, `tol` or `max_iter`, for all the estimators.
    """
    model = Model(model) if isinstance(model, str) else model
    if not isinstance(model, Model) or not model.paths:
        raise ValueError("compare needs a model with paths, and then the data")
    scheme = as_choice(scheme, "scheme", ("factorial", "centroid"))
    if not (isinstance(tau, numbers.Real) and 0 <= tau <= 1):
        raise ValueError(f"tau must be a number from 0 to 1, got {tau!r}")
    chosen = _defaults(model, scheme, tau) if estimators is None else _named(estimators)
    fits, skipped = {}, {}
    for name, estimator in chosen.items():
        fresh = type(estimator)(**estimator.get_params()).set_params(**options)
        try:
            fits[name] = fresh.fit(data)
        except ValueError as error:
            if estimators is not None:
                raise
            skipped[name] = str(error)
            continue
        if list(fresh._spec.blocks.items()) != list(model.blocks.items()) or set(
            fresh._spec.paths
        ) != set(model.paths):
            raise ValueError(f"{name} has other blocks or paths than the model that is compared")
    if not fits:
        raise ValueError(next(iter(skipped.values()), "there are no estimators to compare"))
    rows = {name: _score(fit, fit.model_, scheme, tau) for name, fit in fits.items()}
    criteria = pd.DataFrame.from_dict(rows, orient="index").rename_axis("estimator")
    return Comparison(criteria, fits, skipped, scheme, float(tau))


def _defaults(model: Model, scheme: str, tau: float) -> dict[str, PathEstimator]:
    return {
        "PLS-PM": PLSPM(model),
        "Mode A": PLSPM(model.with_modes("A"), scheme),
        "Mode B": PLSPM(model.with_modes("B"), scheme),
        "New Mode A": PLSPM(model.with_modes("newA"), scheme),
        "RGCCA": RGCCA(model, scheme, tau=tau, scale_blocks="none"),
        "GSCA": GSCA(model),
        "Max GoF": MaxGoF(model),
    }


def _named(estimators: Any) -> dict[str, PathEstimator]:
    given = estimators.values() if isinstance(estimators, Mapping) else estimators
    if isinstance(given, PathEstimator) or not all(isinstance(e, PathEstimator) for e in given):
        raise ValueError(
            "estimators must be a list or mapping of estimators, such as PLSPM objects"
        )
    if isinstance(estimators, Mapping):
        return dict(estimators)
    titles = [estimator.title for estimator in given]
    return {
        title if titles.count(title) == 1 else f"{title} {titles[: i + 1].count(title)}": estimator
        for i, (title, estimator) in enumerate(zip(titles, given, strict=True))
    }


def _score(fit: PathEstimator, model: Model, scheme: str, tau: float) -> dict[str, Any]:
    weights = fit._values("weights") * (1 if fit._task.standardize else fit._found["moments"][1])
    # A standardised score has variance 1, so with weights of unit length it has 1 / w'w.
    lengths = np.array([weights[own] @ weights[own] for own in fit._slices().values()])
    correlations, links = fit.construct_correlations_.to_numpy(), links_of(model)

    def total(variances: Any) -> float:
        covariances = np.abs(correlations) * np.sqrt(np.outer(variances, variances))
        return float(np.sum(links * covariances ** (2 if scheme == "factorial" else 1)))

    sizes, r2 = np.array(fit._task.sizes), fit._values("r2")
    reflective = [name not in model.formative for name in model.blocks]
    explained = np.sum(sizes * fit._values("communality"), where=reflective) + r2.sum()
    return {
        "correlation": total(np.ones_like(lengths)),
        "covariance": total(1 / lengths),
        "regularized": total(lengths**-tau),
        "rgcca": total(1 / (tau * lengths + 1 - tau)),
        "residual": sizes.sum() + len(sizes) - explained,
        "mean_r2": r2.mean(),
        "gof": fit.gof_,
        "iterations": fit.n_iter_,
        "converged": fit.converged_,
    }
