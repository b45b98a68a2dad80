"""What is easy to miss: other inputs, one thread, the C library, growth, and features without a
peer.
"""

from __future__ import annotations

import ctypes
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import harness
import latentfit as lf
import numpy as np
import pandas as pd
import pls_peers
import threadpoolctl
from harness import Contestant, best_time, compare, duration, print_header, print_row
from synthetic import spectra

COUNT = 12
Job = Callable[[], Any]


def shapes(seed: int) -> dict[str, tuple[int, int]]:
    """A small, a tall, a wide and a large shape, each within a factor of 1.5 of the typical."""
    typical = {"small": (80, 300), "tall": (20000, 150), "wide": (150, 8000), "large": (2500, 1500)}
    rng = np.random.default_rng(seed)
    return {
        name: tuple(int(size * 1.5 ** rng.uniform(-1, 1)) for size in shape)
        for name, shape in typical.items()
    }


def fit_beside_peers(job: str, X: Any, Y: Any, weights: Any = None) -> None:
    rows = np.asarray(X[:100], dtype=float)
    ours = Contestant(
        "", lambda: lf.PLS(COUNT, False).fit(X, Y, weights), lambda model: model.predict(rows)
    )
    peers = [
        Contestant(name, fit, lambda predict: predict(rows))
        for name, fit in pls_peers.by_ikpls(X, Y, COUNT, False, weights)
    ]
    compare(job, 2, ours, peers, Y.std(axis=0))


def inputs(name: str, n: int, p: int) -> None:
    (X, Y), rng, size = spectra(n, p), np.random.default_rng(0), f"{name} {n} x {p}"
    for kind, x in (
        ("DataFrame", pd.DataFrame(np.asfortranarray(X))),
        ("float32", X.astype("f4")),
        ("Fortran order", np.asfortranarray(X)),
    ):
        fit_beside_peers(f"fit, {kind}, {size}", x, Y)
    fit_beside_peers(f"fit, weights, {size}", X, Y, rng.uniform(1, 3, n))
    fit_beside_peers(f"fit, 100 responses, {size}", *spectra(n, p, 100))
    with threadpoolctl.threadpool_limits(1):
        fit_beside_peers(f"fit, one thread, {size}", X, Y)
    groups = rng.permutation(n) // 3
    labels = lf.folds.number_labels(groups, "groups") % 10
    ours = Contestant(
        "",
        lambda: lf.cross_validate(lf.PLS(COUNT, False), X, Y, lf.Interleaved(10), groups),
        lambda r: r.predictions,
    )
    peers = [
        peer
        for peer in pls_peers.validators(X, Y, COUNT, False, labels)
        if peer.name.endswith("=1")
    ]
    compare(f"grouped 10-fold, {size}", 2, ours, peers, Y.std(axis=0))

    coefficients, intercept = np.empty(p), np.empty(1)
    library, data = (
        ctypes.CDLL(str(Path(lf.get_library_dir(), "liblatentfit.so"))),
        (ctypes.c_size_t * 7)(n, p, 1, X.ctypes.data, Y.ctypes.data),
    )
    from_c = partial(
        library.lf_fit, data, ctypes.c_size_t(COUNT), 0, coefficients.ctypes, intercept.ctypes
    )
    peers = [
        Contestant(peer, fit, lambda predict: predict(X[:100]))
        for peer, fit in pls_peers.by_ikpls(X, Y, COUNT, False)
    ]
    compare(
        f"lf_fit from C, {size}",
        2,
        Contestant("", from_c, lambda _: X[:100] @ coefficients + intercept),
        peers,
        Y.std(),
    )


def features(n: int, p: int, folder: Path) -> Iterator[tuple[str, float, Job]]:
    """Yield each job with its bound: the products of X with a vector that its method needs."""
    X, Y = spectra(n, p)
    y, model, axis = Y[:, 0], lf.PLS(COUNT, False), np.arange(p) + 1000.0
    gaps = np.where(np.random.default_rng(0).random(X.shape) < 0.02, np.nan, X)
    cal = lf.calibrate(X, y, axis, lf.SNV(), COUNT)
    yield "OPLS", COUNT, lambda: lf.OPLS(COUNT - 1, False).fit(X, y)
    yield "fit with 2% missing", 4 * COUNT, lambda: lf.PLS(COUNT, False, True).fit(gaps, y)
    yield "calibrate", 21 * COUNT, lambda: lf.calibrate(X, y, axis, lf.SNV(), max_components=COUNT)
    yield (
        "calibrate with SelectVIP",
        21 * 12 * COUNT,
        lambda: lf.calibrate(X, y, axis, lf.SelectVIP(), max_components=COUNT),
    )
    yield "PLSDA", 76 * 20, lambda: lf.PLSDA().fit(X, y > np.median(y))
    yield "5 x 10-fold", 50 * COUNT, lambda: lf.repeated_cross_validate(model, X, y, 10, 5)
    yield "nested 10-fold", 55 * COUNT, lambda: lf.nested_cross_validate(model, X, y)
    yield "assess", 2 * COUNT + min(n, 4096) * COUNT / p, lambda: cal.assess(X)
    yield "save and load", 0, lambda: (cal.save(folder / "m.lfm"), lf.load(folder / "m.lfm"))
    yield "HTML report", 0, lambda: cal.to_html(folder / "m.html")


def without_peers(sizes: dict[str, tuple[int, int]], folder: Path) -> None:
    print_header(
        "Job", "latentfit", "Its passes over X, at the speed of `predict`", "Time over that"
    )
    for name, (n, p) in sizes.items():
        X, Y = spectra(n, p)
        one_pass = best_time(partial(lf.PLS(1).fit(X, Y).predict, X), 0.1)
        for job, passes, call in features(n, p, folder):
            seconds, bound = best_time(call, 0.1), passes * one_pass
            print_row(
                f"{job}, {name} {n} x {p}",
                duration(seconds),
                *([duration(bound), f"{seconds / bound:.2f}"] if passes else ["", ""]),
            )


def growth(folder: Path) -> None:
    print_header("Job", "2000 x 500", "Ten times the rows", "Ten times the channels")
    usual, *larger = (
        {job: best_time(call, 0.1) for job, _, call in features(n, p, folder)}
        for n, p in ((2000, 500), (20000, 500), (2000, 5000))
    )
    for job, seconds in usual.items():
        print_row(job, duration(seconds), *(f"{other[job] / seconds:.1f}x" for other in larger))


def imports() -> None:
    def process(code: str) -> Job:
        return partial(subprocess.run, [sys.executable, "-c", code], check=True)

    peers = {
        name: best_time(process(f"import {name}"), 1)
        for name in ("ikpls.numpy", "pls4all", "plskit")
    }
    fastest = min(peers, key=peers.__getitem__)
    harness.print_comparison(
        "import, whole process",
        None,
        best_time(process("import latentfit"), 1),
        fastest,
        peers[fastest],
        None,
    )


def run(only: str, seed: int) -> None:
    sizes = shapes(seed)
    with tempfile.TemporaryDirectory() as folder:
        if only in "inputs":
            harness.print_comparison_header()
            for name, shape in sizes.items():
                inputs(name, *shape)
            imports()
            print()
        if only in "features":
            without_peers(sizes, Path(folder))
            print()
        if only in "growth":
            growth(Path(folder))
