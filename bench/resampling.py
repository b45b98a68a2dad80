"""Permutations, the bootstrap, searches, classes, transfer and chunks, beside their peers."""

from __future__ import annotations

import itertools
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import harness
import latentfit as lf
import numpy as np
import pandas as pd
from harness import Contestant, best_time, duration, print_header, print_row
from latentfit import _core
from latentfit.folds import group_members
from synthetic import spectra

DATA = Path(__file__).parents[2] / "shared" / "reference" / "regression" / "data"
DRAWS = 1000


def real_or_like(name: str, first: str, response: str, n: int, p: int) -> tuple[str, Any, Any]:
    """The public set if it is at hand, and otherwise synthetic spectra of its size."""
    if not (DATA / f"{name}.csv").exists():
        X, Y = spectra(n, p)
        return f"{n} x {p}", X, Y[:, 0]
    table = pd.read_csv(DATA / f"{name}.csv")
    return name, np.array(table.loc[:, first:], order="C"), table[response].to_numpy()


def report(job: str, goal: float, ours: float, peers: dict[str, float], gap: float | None) -> None:
    name = min(peers, key=peers.__getitem__)
    harness.print_comparison(job, goal, ours, name, peers[name], gap)


def permutations(name: str, X: Any, y: Any, count: int) -> None:
    """The peer's loop is its fastest cross-validation, timed once and multiplied."""
    import pls_peers

    model, labels = lf.PLS(count, scale=False), np.arange(len(X)) % 10
    found = lf.permutation_test(model, X, y, labels, permutations=1)
    peers, gap = {}, 0.0
    for peer in pls_peers.validators(X, y[:, None], count, False, labels):
        predictions = np.reshape(peer.answer(peer.run()), (count, -1))
        gap = max(
            gap,
            abs(np.sqrt(np.mean((predictions - y) ** 2, axis=1)).min() - found.rmsecv[0]) / y.std(),
        )
        peers[f"loop over {peer.name}"] = DRAWS * best_time(peer.run, 0.2)
    ours = best_time(lambda: lf.permutation_test(model, X, y, labels, permutations=DRAWS))
    report(f"{DRAWS} permutations of 10-fold, {name}, {count} components", 20, ours, peers, gap)


def bootstrap(name: str, X: Any, y: Any, count: int) -> None:
    from ikpls.numpy import PLS

    members = group_members(np.arange(len(X)))
    draws = [
        np.repeat(np.arange(len(X)), _core.resample_counts(members, len(X), 0, b).astype(int))
        for b in range(DRAWS)
    ]

    def loop(algorithm: int, draws: list[Any]) -> Any:
        model, rows = PLS(algorithm=algorithm, scale_X=False, scale_Y=False), []
        for draw in draws:
            model.fit(X[draw], y[draw], count)
            explained = (model.Q[0] ** 2) * (
                (X[draw] - model.X_mean) @ model.R if algorithm == 2 else model.T
            ).var(axis=0)
            rows.append(
                np.append(
                    model.B[-1], np.sqrt(X.shape[1] * model.W**2 @ explained / explained.sum())
                )
            )
        return np.quantile(rows, [0.025, 0.975], axis=0)

    algorithm = min((1, 2), key=lambda number: best_time(lambda: loop(number, draws[:5]), 0.1))
    harness.compare(
        f"{DRAWS} bootstrap fits, {name}, {count} components",
        20,
        Contestant(
            "latentfit",
            lambda: lf.bootstrap(lf.PLS(count, False), X, y, DRAWS),
            lambda r: np.vstack([r.coefficients[["lower", "upper"]], r.vip[["lower", "upper"]]]).T,
        ),
        [Contestant(f"loop over ikpls {algorithm}", lambda: loop(algorithm, draws))],
    )


def search(name: str, X: Any, y: Any) -> None:
    """The peer has no outer loop, which would take it ten times as long."""
    from chemotools.baseline import LinearCorrection
    from chemotools.derivative import SavitzkyGolay
    from chemotools.scatter import (
        ExtendedMultiplicativeScatterCorrection,
        MultiplicativeScatterCorrection,
        StandardNormalVariate,
    )
    from sklearn.cross_decomposition import PLSRegression
    from sklearn.model_selection import GridSearchCV, PredefinedSplit
    from sklearn.pipeline import Pipeline

    filters = [None, *itertools.product((7, 15, 31), (0, 1, 2))]
    firsts = [[], [lf.SNV()], [lf.MSC()], [lf.EMSC()], [lf.Detrend(1)]]
    recipes = [
        first + ([lf.SavitzkyGolay(f[0], 2, f[1])] if f else [])
        for first in firsts
        for f in filters
    ]
    grid = {
        "first": [
            "passthrough",
            StandardNormalVariate(),
            MultiplicativeScatterCorrection(),
            ExtendedMultiplicativeScatterCorrection(),
            LinearCorrection(),
        ],
        "filter": [SavitzkyGolay(f[0], 2, f[1]) if f else "passthrough" for f in filters],
    }
    pipeline = Pipeline(
        [("first", None), ("filter", None), ("pls", PLSRegression(10, scale=False))]
    )
    folds = PredefinedSplit(np.arange(len(X)) % 10)
    ours = best_time(lambda: lf.search(X, y, recipes, max_components=10))
    for job, counts, goal in (
        ("1 to 10 components", range(1, 11), 20),
        ("the peer tries one count", [10], None),
    ):
        peer = GridSearchCV(pipeline, grid | {"pls__n_components": counts}, cv=folds, n_jobs=-1)
        seconds = best_time(partial(peer.fit, X, y), 0)
        harness.print_comparison(
            f"search of 50 recipes, {name}, {job}",
            goal,
            ours,
            "GridSearchCV, n_jobs=-1",
            seconds,
            None,
        )


def others(X: Any, y: Any) -> None:
    from chemotools.adaptation import DirectStandardization, PiecewiseDirectStandardization
    from sklearn.cross_decomposition import PLSRegression
    from sklearn.model_selection import cross_val_predict

    def plain_plsda() -> Any:
        model, indicators = PLSRegression(10), np.eye(3)[classes]
        return cross_val_predict(model, X, indicators, cv=10), model.fit(X, indicators)

    def jackknife_loop() -> Any:
        from ikpls.numpy import PLS

        model = PLS(scale_X=False, scale_Y=False)
        return [model.fit(np.delete(X, i, 0), np.delete(y, i), 10) for i in range(len(X))]

    classes, other = np.arange(len(X)) % 3, 0.1 + 1.05 * X[:20]
    jobs: dict[str, tuple[Callable[[], Any], str, Callable[[], Any]]] = {
        "jackknife": (
            lambda: lf.jackknife(lf.PLS(10, False), X, y),
            "loop over ikpls",
            jackknife_loop,
        ),
        "PLS-DA with 10 folds": (lambda: lf.PLSDA(10).fit(X, classes), "scikit-learn", plain_plsda),
        "direct standardisation": (
            lambda: lf.DirectStandardization().fit(other, X[:20]).transform(X),
            "chemotools",
            lambda: DirectStandardization().fit(other, X_source=X[:20]).transform(X),
        ),
        "piecewise standardisation": (
            lambda: lf.PiecewiseStandardization().fit(other, X[:20]).transform(X),
            "chemotools",
            lambda: (
                PiecewiseDirectStandardization(5, 2, scale=False)
                .fit(other, X_source=X[:20])
                .transform(X)
            ),
        ),
    }
    for job, (ours, name, theirs) in jobs.items():
        report(
            f"{job}, {len(X)} x {X.shape[1]}", 2, best_time(ours), {name: best_time(theirs)}, None
        )


def generated(gigabytes: float, channels: int = 500) -> Iterator[tuple[Any, Any]]:
    """Chunks of 16 MB, each a new mixture of one block's rows, which is cheap to make."""
    X, Y = spectra(4000, channels)
    for number in range(round(gigabytes * 1e9 / X.nbytes)):
        shift = number % len(X)
        chunk = np.roll(X, shift, axis=0)
        chunk += X
        yield chunk, np.roll(Y, shift, axis=0) + Y


def time_chunks(gigabytes: float, cv: int | None) -> None:
    """Print the seconds, and this process's peak memory in kB."""
    start = time.perf_counter()
    lf.PLS(20, scale=False).fit_chunks(generated(gigabytes), cv)
    status = Path("/proc/self/status").read_text()
    print(time.perf_counter() - start, status.partition("VmHWM:")[2].split()[0])


def chunks() -> None:
    print_header(
        "fit_chunks, 500 channels, 20 components",
        "Time, with generating",
        "Per GB",
        "Peak memory of the process (goal: 500 MB)",
    )
    for size, cv in ((1, None), (10, None), (1, 10), (10, 10)):
        script = f"import sys; sys.path = {sys.path}\n"
        script += f"import resampling; resampling.time_chunks({size}, {cv})"
        seconds, peak = map(float, subprocess.check_output([sys.executable, "-c", script]).split())
        print_row(
            f"{size} GB" + ", 10 folds" * bool(cv),
            duration(seconds),
            duration(seconds / size),
            f"{peak / 1e3:.0f} MB",
        )


def run(only: str) -> None:
    warnings.simplefilter("ignore")
    gasoline, corn = (
        real_or_like("gasoline", "900", "octane", 60, 401),
        real_or_like("corn_m5", "1100", "oil", 80, 700),
    )
    X, Y = spectra(500, 1000)
    jobs = {
        "permutations": lambda: [
            permutations(*gasoline, 10),
            permutations("500 x 1000", X, Y[:, 0], 20),
        ],
        "bootstrap": lambda: [bootstrap(*gasoline, 10), bootstrap("500 x 1000", X, Y[:, 0], 20)],
        "search": lambda: search(*corn),
        "others": lambda: others(*corn[1:]),
        "chunks": lambda: [print(), chunks()],
    }
    harness.print_comparison_header()
    for name, job in jobs.items():
        if only in name:
            job()
