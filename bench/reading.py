"""Times the reading of files: beside pandas, as the size grows, and when streamed."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import harness
import numpy as np
import pandas as pd
from harness import best_time, duration, print_header, print_row
from latentfit.io import read

DISTINCT_ROWS = 200


def spectra(rows: int, channels: int) -> np.ndarray:
    """Absorbances with bands, scatter and noise."""
    rng, x = np.random.default_rng(0), np.linspace(0, 1, channels)
    bands = np.exp(-(((x - rng.random((8, 1))) / 0.05) ** 2))
    return 0.2 + rng.random((rows, 8)) @ bands / 3 + rng.normal(0, 1e-4, (rows, channels))


def write_csv(path: Path, rows: int, channels: int = 700, sep: str = ",") -> Path:
    """An id, a response and the channels to eight digits; with ";", in decimal commas."""
    cells = [sep.join(f"{v:.8g}" for v in x) for x in spectra(DISTINCT_ROWS, channels + 1)]
    cells = [line.replace(".", ",") for line in cells] if sep == ";" else cells
    with path.open("w") as file:
        print("id", "protein", *range(1100, 1100 + 2 * channels, 2), sep=sep, file=file)
        file.writelines(f"s{i}{sep}{cells[i % DISTINCT_ROWS]}\n" for i in range(rows))
    return path


def write_columns(path: Path, rows: int) -> Path:
    frame = pd.DataFrame(spectra(rows, 700).T, range(1100, 2500, 2)).add_prefix("s")
    frame.to_csv(path, index_label="nm", float_format="%.8g")
    return path


def write_folder(path: Path, files: int) -> Path:
    path.mkdir()
    text = "".join(f"{1100 + 2 * j},{y:.8g}\n" for j, y in enumerate(spectra(1, 700)[0]))
    for i in range(files):
        (path / f"s{i}.csv").write_text(text)
    return path


def write_jcamp(path: Path, points: int) -> Path:
    lines = "".join(f"{x}A000{'J5j5' * 10}\n" for x in range(0, points, 20))
    records = f"##TITLE=t\n##FIRSTX=0\n##LASTX={points}\n##NPOINTS={points + 1}\n"
    path.write_text(f"{records}##XYDATA=(X++(Y..Y))\n{lines}##END=\n")
    return path


def beside_pandas(folder: Path) -> None:
    harness.print_comparison_header()
    for rows, channels, sep in [
        (13_300, 700, ","),
        (2300, 4000, ","),
        (90_000, 100, ","),
        (13_300, 700, ";"),
    ]:
        path = write_csv(folder / "large.csv", rows, channels, sep)
        options = {"sep": ";", "decimal": ","} if sep == ";" else {}
        harness.compare(
            f"{path.stat().st_size / 1e6:.0f} MB CSV, {rows} x {channels}"
            + (", decimal commas" if options else ""),
            1,
            harness.Contestant("latentfit", lambda p=path: read(p), lambda data: data.X),
            [
                harness.Contestant(
                    f"pandas {pd.__version__}",
                    lambda p=path, o=options: pd.read_csv(p, **o),
                    lambda frame: frame.iloc[:, 2:].to_numpy(),
                )
            ],
        )


def growth(folder: Path) -> None:
    def joined(path: Path, rows: int) -> Callable[[], object]:
        lab = path.with_suffix(".lab")
        lab.write_text("id,fat\n" + "".join(f"s{i},{i % 97}.5\n" for i in range(rows)))
        write_csv(path, rows, 100)
        return lambda: read(path, reference=lab)

    def plain(write: Callable[[Path, int], Path]) -> Callable[[Path, int], Callable[[], object]]:
        return lambda path, size: lambda written=write(path, size): read(written)  # noqa: B008

    print_header("Input", "Size", "Time", "Ten times the size", "Growth")
    jobs = [
        ("CSV, samples in rows", plain(write_csv), 1330, "spectra"),
        ("CSV, samples in columns", plain(write_columns), 300, "spectra"),
        ("CSV joined to a laboratory sheet", joined, 3000, "spectra"),
        ("Folder of x, y files", plain(write_folder), 30, "files"),
        ("JCAMP-DX, differences", plain(write_jcamp), 20_000, "points"),
    ]
    for k, (name, prepare, size, unit) in enumerate(jobs):
        small, large = (best_time(prepare(folder / f"{k}-{n}", n), 0.3) for n in (size, 10 * size))
        print_row(name, f"{size} {unit}", duration(small), duration(large), f"{large / small:.1f}x")


def streaming(folder: Path) -> None:
    """Peak memory of a process that reads in chunks, as Linux reports it."""
    script = (
        "import sys; from latentfit.io import read_chunks\n"
        "for chunk in read_chunks(sys.argv[1]): pass\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )

    def write_cube(path: Path, pixels: int) -> Path:
        np.ones((200, pixels), "<u2").tofile(path.with_suffix(".img"))
        sizes = f"samples = 500\nlines = {pixels // 500}\nbands = 200"
        path.write_text(f"ENVI\n{sizes}\ndata type = 12\ninterleave = bsq\nbyte order = 0\n")
        return path

    def write_npy(path: Path, rows: int) -> Path:
        np.save(path, np.ones((rows, 700)))
        return path

    print_header("Streamed input", "Peak memory at 50 MB", "At 500 MB")
    for name, write, size in [
        ("a.csv", write_csv, 6500),
        ("a.npy", write_npy, 9000),
        ("a.hdr", write_cube, 125_000),
    ]:
        commands = (
            [sys.executable, "-c", script, write(folder / name, n)] for n in (size, 10 * size)
        )
        print_row(name[1:], *(f"{int(subprocess.check_output(c)) / 1e3:.0f} MB" for c in commands))


def run() -> None:
    for part in [beside_pandas, growth] + [streaming] * (sys.platform == "linux"):
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))
        print()


if __name__ == "__main__":
    run()
