"""The cost of `analyze` beside the work inside it, and PCA and PCR beside scikit-learn."""

from __future__ import annotations

import tempfile
from functools import partial
from pathlib import Path

import latentfit as lf
import numpy as np
from harness import (
    Contestant,
    best_time,
    compare,
    duration,
    print_comparison_header,
    print_header,
    print_row,
)
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from synthetic import spectra

TABLES = [
    "anova",
    "by_component",
    "comparison",
    "coefficients",
    "standardized_coefficients",
    "weights",
    "high_leverages",
    "distances",
]
SHAPES = [
    (60, 401, 10),
    (215, 100, 15),
    (1000, 1000, 10),
    (1000, 1000, 20),
    (200, 10000, 10),
    (50000, 200, 10),
]


def time_analysis(n: int, p: int, count: int, validation: str | int) -> None:
    X, Y = spectra(n, p)

    def inside() -> None:
        lf.cross_validate(lf.PLS(count).fit(X, Y), X, Y, validation)

    def with_tables() -> None:
        analysis = lf.analyze(X, Y, count, validation, permutations=0)
        for table in TABLES:
            getattr(analysis, table)

    fitted = lf.analyze(X, Y, count, validation)
    with tempfile.TemporaryDirectory() as folder:
        calls = [
            inside,
            with_tables,
            lambda: lf.analyze(X, Y, count, "none").model_test,
            lambda: fitted.to_html(Path(folder) / "report.html"),
        ]
        fitted.summary()
        print_row(
            f"{n} x {p}, {count}, cv={validation}", *(duration(best_time(c, 0.2)) for c in calls)
        )


def time_principal(n: int, p: int, count: int) -> None:
    X, Y = spectra(n, p)
    solvers = ["arpack", "full"] + (["covariance_eigh"] if p <= 2000 else [])
    name = f"{n} x {p}, {count}"
    peers = [
        Contestant(f"scikit-learn {s}", partial(PCA(count, svd_solver=s).fit_transform, X), np.abs)
        for s in solvers
    ]
    compare(f"PCA {name}", 2, Contestant("", lambda: lf.PCA(count).fit_transform(X), np.abs), peers)

    def answer(model: lf.PCR) -> np.ndarray:
        return model.predict(X[:100])

    pipelines = {s: make_pipeline(PCA(count, svd_solver=s), LinearRegression()) for s in solvers}
    peers = [
        Contestant(f"scikit-learn {s}", partial(m.fit, X, Y), answer) for s, m in pipelines.items()
    ]
    compare(
        f"PCR {name}", 2, Contestant("", lambda: lf.PCR(count).fit(X, Y), answer), peers, Y.std()
    )


def run() -> None:
    print_header(
        "Data, components",
        "Fit and validation",
        "analyze, with its tables",
        "Permutation test",
        "HTML report",
    )
    for job in [
        (60, 401, 10, "loo"),
        (1000, 1000, 20, "loo"),
        (1000, 1000, 20, 10),
        (50000, 100, 10, 10),
        (200, 5000, 10, 10),
    ]:
        time_analysis(*job)
    print()
    print_comparison_header()
    for shape in SHAPES:
        time_principal(*shape)
