"""The other PLS packages, each with every setting that can be its fastest."""

from __future__ import annotations

import contextlib
import importlib.util
import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import ikpls.fast_cross_validation.numpy as ikpls_fast
import ikpls.numpy as ikpls
import numpy as np
import pls4all.sklearn
import plskit
from harness import Contestant
from sklearn.cross_decomposition import PLSRegression

Array = np.ndarray
Predictor = Callable[[Array], Array]
Fitters = Iterator[tuple[str, Callable[[], Predictor]]]


def by_ikpls(X: Any, Y: Array, count: int, scale: bool, weights: Array | None = None) -> Fitters:
    """The fastest peer on all but the smallest data, and the only one that takes weights."""

    def fit(algorithm: int) -> Predictor:
        model = ikpls.PLS(algorithm, scale_X=scale, scale_Y=scale, ddof=1).fit(X, Y, count, weights)
        return partial(model.predict, n_components=count)

    for algorithm in _algorithms(X):
        yield f"ikpls {algorithm}", partial(fit, algorithm)


def fitters(X: Array, Y: Array, count: int, scale: bool) -> Fitters:
    """Yield functions that fit and return the model's predict."""
    yield from by_ikpls(X, Y, count, scale)
    if importlib.util.find_spec("fastpls"):  # it builds only where a BLAS is installed
        import fastpls

        scaling = "autoscaling" if scale else "centering"
        yield "fastpls", lambda: fastpls.PLS(count, scaling=scaling).fit(X, Y).predict
    if scale and Y.shape[1] == 1:
        yield "plskit", lambda: partial(plskit.pls1_predict, plskit.pls1_fit(X, Y[:, 0], count))
    pls4all_model = partial(pls4all.sklearn.PLSRegression, count, scale_x=scale, scale_y=scale)
    for solver in ("simpls", "nipals"):
        yield f"pls4all {solver}", lambda s=solver: pls4all_model(solver=s).fit(X, Y).predict
    yield "scikit-learn", lambda: PLSRegression(count, scale=scale).fit(X, Y).predict


def validators(X: Array, Y: Array, count: int, scale: bool, labels: Array) -> list[Contestant]:
    """ikpls alone returns cross-validated predictions for every component count."""

    def run(module: Any, algorithm: int, jobs: int) -> dict[int, Array]:
        model = module.PLS(algorithm, scale_X=scale, scale_Y=scale, ddof=1)
        with contextlib.redirect_stdout(io.StringIO()):
            return model.cross_validate(X, Y, count, labels, _predictions, n_jobs=jobs, verbose=0)

    def assemble(by_fold: dict[int, Array]) -> Array:
        result = np.empty((count, *Y.shape))
        for label, predictions in by_fold.items():
            result[:, labels == label] = predictions
        return result

    return [
        Contestant(
            f"ikpls {kind} {algorithm}, n_jobs={jobs}",
            partial(run, module, algorithm, jobs),
            assemble,
        )
        for kind, module in (("fast", ikpls_fast), ("plain", ikpls))
        for algorithm in _algorithms(X)
        for jobs in (1, -1)
    ]


def _algorithms(X: Array) -> tuple[int, ...]:
    # Algorithm 2 forms X'X, which is hopeless for wide data.
    return (1,) if X.shape[1] > max(2 * len(X), 1000) else (2, 1)


def _predictions(_: Array, predicted: Array) -> Array:
    return predicted
