"""Fit, cross-validation and prediction beside the fastest peer."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import latentfit as lf
import numpy as np
import pls_peers
from harness import Contestant, compare, print_comparison_header
from synthetic import spectra


class Job(NamedTuple):
    kind: str  # "fit", "loo", "10-fold" or "predict"
    n: int
    p: int
    m: int
    count: int
    scale: bool
    goal: float = 2

    def __str__(self) -> str:
        scaled = ", scaled" if self.scale else ""
        return f"{self.kind} {self.n} x {self.p} x {self.m}, {self.count}{scaled}"

    def labels(self) -> np.ndarray:
        return np.arange(self.n) if self.kind == "loo" else np.arange(self.n) * 10 // self.n


GOALS = [
    Job("fit", 60, 401, 1, 10, False, 2.5),
    Job("fit", 215, 100, 3, 15, True, 5),
    Job("fit", 1000, 1000, 1, 20, False, 2.5),
    Job("fit", 5000, 1000, 10, 20, True, 2.5),
    Job("fit", 200, 20000, 1, 15, True, 4),
    Job("fit", 100000, 300, 1, 20, False, 2),
    Job("loo", 60, 401, 1, 10, False, 50),
    Job("loo", 215, 100, 3, 15, True, 40),
    Job("loo", 1000, 1000, 1, 20, False, 50),
    Job("loo", 1000, 1000, 1, 20, True, 20),
    Job("loo", 200, 5000, 1, 15, False, 100),
    Job("loo", 200, 5000, 1, 15, True, 8),
    Job("loo", 10000, 300, 1, 20, False, 50),
    Job("10-fold", 60, 401, 1, 10, False, 15),
    Job("10-fold", 1000, 1000, 1, 20, True, 4),
    Job("10-fold", 20000, 500, 5, 20, False, 5),
    Job("predict", 1, 1000, 1, 10, True, 5),
    Job("predict", 100000, 500, 3, 10, True, 8),
]


def random_jobs(count: int, seed: int) -> Iterator[Job]:
    rng = np.random.default_rng(seed)
    while count > 0:
        kind = str(rng.choice(["fit", "loo", "10-fold"]))
        n, p = (int(size) for size in np.exp(rng.uniform(np.log(30), np.log([50000, 10000]))))
        if n * p * (min(n, p) if kind == "loo" else 25) > 5e8:
            continue
        count -= 1
        components = int(rng.integers(3, 21))
        yield Job(kind, n, p, int(rng.choice([1, 1, 2, 6])), components, bool(rng.integers(2)))


def data_for(job: Job) -> tuple[np.ndarray, np.ndarray]:
    if (job.n, job.p, job.m) == (215, 100, 3):
        data = lf.datasets.tecator()
        return data.X, np.array(data.meta[["water", "fat", "protein"]], order="C")
    return spectra(max(job.n, 500) if job.kind == "predict" else job.n, job.p, job.m)


def run_job(job: Job) -> None:
    X, Y = data_for(job)
    model = partial(lf.PLS, job.count, job.scale)
    if job.kind == "fit":
        ours = Contestant("", lambda: model().fit(X, Y), lambda fitted: fitted.predict(X[:200]))
        peers = [
            Contestant(name, fit, lambda predict: predict(X[:200]))
            for name, fit in pls_peers.fitters(X, Y, job.count, job.scale)
        ]
    elif job.kind == "predict":
        rows = X[: job.n]
        ours = Contestant("", partial(model().fit(X[:500], Y[:500]).predict, rows))
        peers = [
            Contestant(name, partial(fit(), rows))
            for name, fit in pls_peers.fitters(X[:500], Y[:500], job.count, job.scale)
        ]
    else:
        cv = "loo" if job.kind == "loo" else 10 if job.n % 10 == 0 else job.labels()
        ours = Contestant("", lambda: lf.cross_validate(model(), X, Y, cv), lambda r: r.predictions)
        peers = pls_peers.validators(X, Y, job.count, job.scale, job.labels())
    compare(str(job), job.goal, ours, peers, Y.std(axis=0))


def run(jobs: list[Job]) -> None:
    print_comparison_header()
    for job in jobs:
        run_job(job)
