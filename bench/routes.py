"""Times every route on random shapes, to expose a bad choice by the cost model."""

from __future__ import annotations

from functools import partial
from typing import Any

from harness import best_time, duration, print_header, print_row
from latentfit import _core
from latentfit._settings import Settings
from latentfit.folds import from_numbers
from pls import Job, data_for


def candidates(job: Job) -> list[str]:
    """The routes that keep to the memory limits, and are not hopeless."""
    side, folds = min(job.n, job.p), job.labels().max() + 1
    if job.kind == "fit":
        return ["data", "gram"] if 8 * job.p <= job.n or job.p < min(job.n, 440) else ["data"]
    usable = {
        "data": job.n * side * folds < 1e9,
        "gram": True,
        "fold grams": folds * side <= job.n,
        "tridiagonal": not job.scale,
    }
    names = [name for name, ok in usable.items() if ok]
    if job.p <= job.n:
        return names
    return ["data"] + ([] if job.scale else [f"compressed {name}" for name in names])


def by_route(job: Job, data: tuple[Any, Any], lists: Any, route: str | None) -> str:
    """Do the job, and return the route that did it."""
    settings = Settings(job.count, 2 * job.scale, route=route)
    if job.kind == "fit":
        return _core.fit(*data, None, settings)[-1]
    return " + ".join(_core.cross_validate(*data, None, settings, *lists)[2])


def run(jobs: list[Job]) -> None:
    print_header("Job", "Chosen", "Its time", "Best", "Loss")
    worst = 1.0
    for job in jobs:
        call = partial(by_route, job, data_for(job), from_numbers(job.labels()))
        chosen = call(None)
        times = {route: best_time(partial(call, route), 0.1) for route in candidates(job)}
        seconds = times.get(chosen) or best_time(partial(call, None), 0.1)
        best = min(times, key=times.__getitem__)
        worst = max(worst, seconds / times[best])
        print_row(str(job), chosen, duration(seconds), best, f"{seconds / times[best]:.2f}x")
    print(f"\nThe worst choice took {worst:.2f}x the time of the best route.")
