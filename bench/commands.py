"""Times the commands as whole processes: one spectrum in each format, and growing inputs."""

from __future__ import annotations

import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import latentfit as lf
import numpy as np
import pandas as pd
import scipy.io
from harness import best_time, duration, print_header, print_row
from reading import spectra, write_csv

GOAL_SECONDS = 0.5
AXIS = np.arange(1100.0, 2500, 2)
ONE = spectra(1, len(AXIS))
# The process reports its own peak memory as it ends, where Linux gives it.
LAUNCH = """
import atexit, os, sys
if os.path.exists("/proc/self/status"):
    status = lambda: open("/proc/self/status").read()
    atexit.register(lambda: print(status().split("VmHWM:")[1].split()[0], file=sys.stderr))
from latentfit.cli import main
main()
"""
# An installed package has its bytecode, even where this variable forbids writing it.
CACHE = tempfile.TemporaryDirectory()
ENVIRONMENT = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": CACHE.name}


def command(*arguments: object) -> Callable[[], str]:
    def call() -> str:
        line = [sys.executable, "-c", LAUNCH, *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, text=True, env=ENVIRONMENT)
        if done.returncode not in (0, 3):
            raise RuntimeError(done.stderr)
        return done.stderr

    return call


def write_jcamp(path: Path) -> None:
    records = f"##TITLE=t\n##FIRSTX={AXIS[0]}\n##LASTX={AXIS[-1]}\n##NPOINTS={len(AXIS)}\n"
    lines = "".join(f"{x:g} {y:.6f}\n" for x, y in zip(AXIS, ONE[0], strict=True))
    path.write_text(f"{records}##XYDATA=(X++(Y..Y))\n{lines}##END=\n")


def write_spc(path: Path) -> None:
    header = struct.pack("<BBBbIddI", 0, 0x4B, 0, -128, len(AXIS), AXIS[0], AXIS[-1], 1)
    path.write_bytes(header.ljust(544, b"\0") + ONE.astype("<f4").tobytes())


def write_envi(path: Path, lines: int = 0) -> Path:
    """A cube of so many lines of 100 pixels, or else a library of one spectrum."""
    shape = f"samples = 100\nlines = {lines}\nbands = {len(AXIS)}"
    if not lines:
        shape = f"samples = {len(AXIS)}\nlines = 1\nbands = 1\nfile type = ENVI Spectral Library"
    values = np.tile(spectra(100, len(AXIS)).astype("<f4"), (lines, 1)) if lines else ONE
    values.astype("<f4").tofile(path.with_suffix(".img"))
    axis = f"wavelength = {{{', '.join(map(str, AXIS))}}}"
    path.write_text(f"ENVI\n{shape}\ndata type = 4\ninterleave = bip\nbyte order = 0\n{axis}\n")
    return path


def one_spectrum(folder: Path, model: Path) -> None:
    frame = pd.DataFrame(ONE, pd.Index(["s1"], name="id"), [f"{x:g}" for x in AXIS])
    writers: dict[str, Callable[[Path], object]] = {
        "csv": frame.to_csv,
        "xlsx": frame.to_excel,
        "parquet": frame.to_parquet,
        "jdx": write_jcamp,
        "spc": write_spc,
        "mat": lambda path: scipy.io.savemat(path, {"X": ONE, "wavelength": AXIS}),
        "npy": lambda path: np.save(path, ONE),
        "hdr": write_envi,
    }
    jobs = {"`--help`": command("--help")}
    for suffix, write in writers.items():
        write(path := folder / f"one.{suffix}")
        jobs[f"`predict`, .{suffix}"] = command("predict", model, path)
    output = ["-o", folder / "out.xlsx"]
    jobs["`predict`, .csv to .xlsx"] = command("predict", model, folder / "one.csv", *output)
    # No library writes OPUS files, so this one needs an instrument's.
    opus = Path(__file__).parents[2] / "shared" / "reference" / "files" / "test_spectra.0"
    if opus.exists():
        axis = lf.read(opus).axis
        X = spectra(30, len(axis))
        lf.calibrate(X, X[:, 50], axis).save(folder / "opus.lfm")
        jobs["`predict`, OPUS"] = command("predict", folder / "opus.lfm", opus)
    print_header("A whole process, on one spectrum", "Time", f"Under {GOAL_SECONDS} s")
    for name, call in jobs.items():
        call()
        seconds = best_time(call)
        print_row(name, duration(seconds), "yes" if seconds < GOAL_SECONDS else "no")


def growth(folder: Path, model: Path) -> None:
    def table(rows: int, suffix: str) -> Callable[[], str]:
        path = write_csv(folder / "many.csv", rows)
        return command("predict", model, path, "-o", folder / f"out{suffix}")

    def cube(pixels: int) -> Callable[[], str]:
        path = write_envi(folder / "cube.hdr", pixels // 100)
        return command("predict", model, path, "-o", folder / "map.hdr")

    def fit(rows: int) -> Callable[[], str]:
        path = write_csv(folder / "many.csv", rows)
        return command("fit", path, "--y", "protein", "-o", folder / "new.lfm", "--no-report")

    print_header("Command", "Spectra", "Time", "Memory", "Time at ten times", "Memory at ten times")
    for name, prepare, size in [
        ("`predict`, CSV to CSV", lambda rows: table(rows, ".csv"), 4000),
        ("`predict`, CSV to xlsx", lambda rows: table(rows, ".xlsx"), 2000),
        ("`predict`, cube to map", cube, 10_000),
        ("`fit`, no report", fit, 500),
    ]:
        cells = []
        for call in map(prepare, (size, 10 * size)):
            peak = f"{int(call().split()[-1]) / 1e3:.0f} MB" if sys.platform == "linux" else ""
            cells += [duration(best_time(call, 0.1)), peak]
        print_row(name, str(size), *cells)


def run(parts: tuple[Callable[[Path, Path], None], ...] = (one_spectrum, growth)) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, X = Path(scratch), spectra(200, len(AXIS))
        steps = [lf.SNV(), lf.SavitzkyGolay(15, deriv=1)]
        lf.calibrate(X, X[:, 350], AXIS, steps).save(model := folder / "model.lfm")
        for part in parts:
            part(folder, model)
            print()


if __name__ == "__main__":
    run()
