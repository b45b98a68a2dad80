"""Preprocessing and assessment, from Python beside chemotools and SciPy, and from C."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import latentfit as lf
import numpy as np
import scipy.interpolate
import scipy.signal
import scipy.stats
from chemotools import baseline, derivative, feature_selection, outliers, physics, scale, scatter
from harness import (
    Contestant,
    best_time,
    compare,
    duration,
    print_comparison_header,
    print_header,
    print_row,
)
from sklearn.cross_decomposition import PLSRegression
from sklearn.pipeline import make_pipeline
from synthetic import spectra

CHANNELS = 1000
AXIS = np.arange(float(CHANNELS))
STEPS = [lf.SNV(), lf.SavitzkyGolay(15, deriv=1)]


def from_c(X: np.ndarray, y: np.ndarray) -> None:
    print_header("From C, 1000 channels, 10 components", "Median", "p99", "Goal")
    library, source = lf.get_library_dir(), Path(__file__).with_name("latency.c")
    with tempfile.TemporaryDirectory() as folder:
        program, model, rows = (f"{folder}/{name}" for name in ("latency", "model", "rows"))
        flags = [f"-I{lf.get_include()}", f"-L{library}", f"-Wl,-rpath,{library}", "-llatentfit"]
        subprocess.run(["cc", "-O2", source, "-o", program, *flags], check=True)
        X[200:250].tofile(rows)
        for call, steps, goal in (("predict", [], 0.3e-6), ("assess", STEPS, 10e-6)):
            lf.calibrate(X[:200], y[:200], preprocess=steps, n_components=10).save(model)
            times = list(
                map(float, subprocess.check_output([program, model, rows, "50", call]).split())
            )
            verdict = f"under {duration(goal)}" + ("" if times[0] < goal else " **missed**")
            print_row(
                f"lf_{call}" + ", with SNV and a derivative" * bool(steps),
                *map(duration, times),
                verdict,
            )


def assessment(X: np.ndarray, y: np.ndarray) -> None:
    cal = lf.calibrate(X[:200], y[:200], preprocess=STEPS, n_components=10)
    steps = make_pipeline(
        scatter.StandardNormalVariate(),
        derivative.SavitzkyGolay(15, 2, 1),
        feature_selection.RangeCut(7, CHANNELS - 7),
    )
    train = steps.fit_transform(X[:200])
    model = PLSRegression(10, scale=False).fit(train, y[:200])
    t2, q = (kind(model).fit(train) for kind in (outliers.HotellingT2, outliers.QResiduals))

    def by_peer(rows: np.ndarray) -> Any:
        processed = steps.transform(rows)
        return (
            model.predict(processed),
            t2.predict_residuals(processed),
            q.predict_residuals(processed),
        )

    def by_us(rows: np.ndarray) -> Any:
        result = cal.assess(rows)
        return result.value, result.t2, result.q

    for rows, goal in ((X[200:201], 200), (X, 5)):
        peer = Contestant("chemotools, scikit-learn", partial(by_peer, rows), lambda r: r[0])
        compare(
            f"assess {len(rows)} x {CHANNELS}",
            goal,
            Contestant("", partial(by_us, rows), lambda r: r[0]),
            [peer],
            y.std(),
        )


def peers_by_step(X: np.ndarray) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each step with the peers that do the same work. Their conventions differ in the details."""
    grid = np.linspace(0.5, CHANNELS - 1.5, 800)

    def tool(transformer: Any) -> dict[str, Any]:
        return {"chemotools": transformer.fit(X).transform}

    yield lf.Ranges((100, 800)), tool(feature_selection.IndexSelector(np.arange(100, 801)))
    yield (
        lf.Resample(grid),
        {
            "SciPy": lambda x: scipy.interpolate.interp1d(AXIS, x, copy=False, assume_sorted=True)(
                grid
            )
        },
    )
    yield lf.Absorbance(), tool(physics.IntensityConversion("transmittance", "absorbance"))
    yield (
        lf.SNV(),
        tool(scatter.StandardNormalVariate()) | {"SciPy": partial(scipy.stats.zscore, axis=1)},
    )
    yield lf.MSC(), tool(scatter.MultiplicativeScatterCorrection())
    yield lf.EMSC(), tool(scatter.ExtendedMultiplicativeScatterCorrection())
    yield lf.Detrend(1), tool(baseline.PolynomialCorrection(1)) | {"SciPy": scipy.signal.detrend}
    savgol = partial(
        scipy.signal.savgol_filter, window_length=15, polyorder=2, deriv=1, mode="nearest"
    )
    yield lf.SavitzkyGolay(15, 2, 1), tool(derivative.SavitzkyGolay(15, 2, 1)) | {"SciPy": savgol}
    yield lf.GapSegment(1, 5, 3), tool(derivative.NorrisWilliams(3, 9, 1))
    yield lf.Normalize(), tool(scale.NormScaler())
    yield lf.AsLS(1e5, 0.01), tool(baseline.AsLs(1e5, 0.01))


def preprocessing(X: np.ndarray) -> None:
    print_header("Step", "latentfit", "Fastest peer", "Its time", "Ratio", "For one spectrum")
    for step, peers in peers_by_step(X):
        rows = X[:200] if isinstance(step, lf.AsLS) else X
        calls = {"": step.fit(X, axis=AXIS).transform, **peers}
        batch, single = (
            {name: best_time(partial(call, x), 0.1) for name, call in calls.items()}
            for x in (rows, X[:1])
        )
        name = min(peers, key=batch.__getitem__)
        ratios = batch[name] / batch[""], min(single[peer] for peer in peers) / single[""]
        cells = (f"{ratio:.1f}x" + ("" if ratio >= 2 else " **missed**") for ratio in ratios)
        print_row(
            f"{type(step).__name__}, {len(rows)} x {CHANNELS}",
            duration(batch[""]),
            name,
            duration(batch[name]),
            *cells,
        )


def run() -> None:
    X, Y = spectra(100_000, CHANNELS)
    from_c(X, Y[:, 0])
    print()
    print_comparison_header()
    assessment(X, Y[:, 0])
    print()
    preprocessing(np.abs(X[:2000]) + 0.1)
