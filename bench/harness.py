"""Times latentfit beside its peers, and prints the comparison."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for synthetic.py

Call = Callable[[], Any]

# Thread pools spin for a while after a call, and would slow the next contestant.
PAUSE_SECONDS = 0.15


class Result(NamedTuple):
    job: str
    ratio: float
    goal: float


results: list[Result] = []  # of this run, so far


def prepare(isa: str | None) -> None:
    """Start again with NumPy on its best BLAS kernel, or with everyone held to AVX2."""
    wanted = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    if isa == "avx2":
        wanted |= {"LATENTFIT_ISA": isa, "OPENBLAS_CORETYPE": "Haswell"}
    if wanted != dict(os.environ):
        os.execve(sys.executable, [sys.executable, *sys.argv], wanted)


def describe_machine() -> None:
    import latentfit as lf
    import threadpoolctl

    lf.show_config()
    for pool in threadpoolctl.threadpool_info():
        if "numpy" in pool["filepath"]:
            print(f"{'NumPy BLAS:':17}{pool['internal_api']} {pool.get('architecture')}")
    print()


def best_time(call: Call, budget: float = 0.5) -> float:
    """Seconds per call: the best of the batches that fit in about `budget` seconds."""
    time.sleep(PAUSE_SECONDS)
    best, repeats, batches, end = float("inf"), 1, 0, time.perf_counter() + budget
    while batches < 1 + (best < 1) or time.perf_counter() < end:
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        best = min(best, (time.perf_counter() - start) / repeats)
        repeats, batches = max(1, int(2e-3 / best)), batches + 1
    return best


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@dataclass
class Contestant:
    """`run` is timed. `answer` turns its result into numbers to compare, and is not."""

    name: str
    run: Call
    answer: Callable[[Any], Any] = lambda result: result


def compare(
    job: str, goal: float | None, ours: Contestant, peers: list[Contestant], unit: Any = 1.0
) -> None:
    """Print our time beside the fastest peer whose answer agrees to within 1e-4 `unit`."""
    import numpy as np

    expected = np.asarray(ours.answer(ours.run()))
    fastest, name, gap = float("inf"), "none agrees", float("nan")
    for peer in peers:
        try:
            # A setting that is far behind the best so far is abandoned.
            start = time.perf_counter()
            with _time_limit(min(1.2 * fastest + 2, 600)):
                result = peer.run()
            first = time.perf_counter() - start
        except TimeoutError:
            continue
        answer = np.reshape(peer.answer(result), expected.shape)
        difference = np.nanmax(np.abs(answer - expected) / unit)
        if (
            difference < 1e-4
            and (seconds := first if first > 3 else best_time(peer.run, 0.3)) < fastest
        ):
            fastest, name, gap = seconds, peer.name, difference
    print_comparison(job, goal, best_time(ours.run), name, fastest, gap)


def print_comparison(
    job: str, goal: float | None, ours: float, peer: str, theirs: float, gap: float | None
) -> None:
    ratio = theirs / ours
    if goal is not None:
        results.append(Result(job, ratio, goal))
    verdict = "" if goal is None else f"{goal:g}x" + ("" if ratio >= goal else " **missed**")
    print_row(
        job,
        duration(ours),
        peer,
        duration(theirs),
        f"{ratio:.1f}x",
        verdict,
        "" if gap is None else f"{gap:.0e}",
    )


def print_gaps() -> None:
    """Print the missed goals, worst first."""
    missed = sorted((r for r in results if r.ratio < r.goal), key=lambda r: r.ratio / r.goal)
    print(f"## {len(missed)} of {len(results)} goals missed\n")
    if missed:
        print_header("Job", "Ratio", "Goal")
    for job, ratio, goal in missed:
        print_row(job, f"{ratio:.1f}x", f"{goal:g}x")


def print_comparison_header() -> None:
    print_header("Job", "latentfit", "Fastest peer", "Its time", "Ratio", "Goal", "Gap")


def print_header(*names: str) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} us"
