"""Peak memory beyond the inputs and results, each job in a process of its own. Linux only."""

from __future__ import annotations

import multiprocessing
import re
from pathlib import Path

import latentfit as lf
from harness import print_header, print_row
from pls import Job, data_for

MB = 2**20
ALLOWANCE = 4 * MB  # for code and stacks
SCRATCH = 16 * MB  # per thread, for a block of folds


def _status(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def _extra_bytes(job: Job) -> int:
    import ctypes

    X, Y = data_for(job)
    model = lf.PLS(job.count, job.scale)
    ctypes.CDLL(None).malloc_trim(0)  # so that freed memory cannot hide new use
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _status("VmRSS")
    if job.kind == "fit":
        model.fit(X, Y)
        results = model.x_scores_.nbytes + 3 * model.x_weights_.nbytes
    else:
        results = lf.cross_validate(
            model, X, Y, "loo" if job.kind == "loo" else 10
        ).predictions.nbytes
    return _status("VmHWM") - before - results


def run(jobs: list[Job]) -> None:
    print_header("Job", "X", "Added", "Bound")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for job in jobs:
            size = 8 * job.n * job.p
            if job.kind == "predict" or size < MB:
                continue
            for_folds = size + 8 * min(job.n, job.p) ** 2 + SCRATCH * lf.get_num_threads()
            bound = ALLOWANCE + (size / 4 if job.kind == "fit" else for_folds)
            extra = pool.apply(_extra_bytes, (job,))
            verdict = f"{bound / MB:.0f} MB" + ("" if extra <= bound else " **missed**")
            print_row(str(job), f"{size / MB:.0f} MB", f"{extra / MB:.1f} MB", verdict)
