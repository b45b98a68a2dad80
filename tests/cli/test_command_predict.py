"""`predict`: tables, streaming and maps."""

import io
import tracemalloc
from functools import partial
from pathlib import Path

import latentfit as lf
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
from latentfit.cli import _maps, predict
from latentfit.io import _text, read_chunks
from spectral.io import envi

# Before 3.1, pandas reads floats exactly only if asked to.
IS_OLD = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
read_csv = partial(
    pd.read_csv, index_col="id", **{"float_precision": "round_trip"} if IS_OLD else {}
)


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(_text, "BATCH_CHARACTERS", 8000)
    monkeypatch.setattr(predict, "read_chunks", partial(read_chunks, chunk_values=1000))


def test_every_output_holds_the_assessment(run, small_chunks):
    expected = lf.load("fat.lfm").assess(lf.read("new.csv")).to_frame()
    counts = run("predict fat.lfm new.csv -o p.csv --json", 3).json["counts"]
    assert {k: n for k, n in counts.items() if n} == expected["status"].value_counts().to_dict()
    run("predict fat.lfm new.csv -o p.xlsx", 3)
    for table in (
        read_csv("p.csv"),
        read_csv(io.StringIO(run("predict fat.lfm new.csv", 3).out)),
        pd.read_excel("p.xlsx", index_col="id", engine="openpyxl"),
        pd.DataFrame(run("predict fat.lfm new.csv --json", 3).json["predictions"]).set_index("id"),
    ):
        table = table.fillna({"reasons": ""}).rename_axis(None)
        pd.testing.assert_frame_equal(table, expected, check_dtype=False, rtol=1e-14, atol=0)


def test_the_table_for_a_terminal(capsys):
    rest = [(name, [0]) for name in ("t2", "q", "leverage", "neighbor")]
    predict._print_table(
        [("id", [i]), ("fat", np.array([v])), *rest] for i, v in [("a", 1 / 3)] * 2
    )
    assert capsys.readouterr().out == "id        fat\n" + "a         0.33333\n" * 2


def test_a_bad_row_fails_no_batch_and_names_stay_text(run):
    table = read_csv("spectra.csv")[:2].copy().set_axis(["=1+1", "gap"]).rename_axis("id")
    table.insert(0, "fat", ["@a", "b"])
    table[:1].to_csv("good.csv")
    assert run("predict fat.lfm good.csv --keep fat").out.split("\n")[1].startswith("'=1+1,'@a,")
    table.iloc[1, 5] = np.nan
    table.to_csv("two.csv")
    rows = run("predict fat.lfm two.csv --json", 3).json["predictions"]
    assert [(row["status"], row["fat"] is None) for row in rows] == [("ok", 0), ("invalid", 1)]
    run("predict fat.lfm two.csv -o p.xlsx", 3)
    cell = openpyxl.load_workbook("p.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_every_kind_of_array_gives_the_same_value(run):
    data = lf.read("spectra.csv").take([0])
    scipy.io.savemat("a.mat", {"X": data.X, "wavelength": data.axis})
    np.save("a.npy", data.X.astype(">f8"))
    for name in ("a.mat", "a.npy"):
        found = run(f"predict fat.lfm {name} --json").json["predictions"]
        assert [row["fat"] for row in found] == lf.load("fat.lfm").predict(data).tolist()


def test_another_axis_is_refused_or_resampled(run):
    data, fine = lf.read("spectra.csv"), np.arange(849.0, 1051.5, 0.01).round(2)
    y = np.interp(fine, data.axis, data.X[0])
    np.savetxt("fine.csv", np.c_[fine, y], "%.15g", ",")
    error = run("predict fat.lfm fine.csv", 1).err
    assert "fine.csv: the spectra's axis" in error
    assert "--resample interpolates" in error
    rows = run("predict fat.lfm fine.csv spectra.csv --resample --json", 3).json["predictions"]
    assert [row["file"] for row in rows[:2]] == ["fine.csv", "spectra.csv"]
    assert rows[0]["fat"] == pytest.approx(rows[1]["fat"], rel=1e-9)


def test_a_late_fault_keeps_the_earlier_output(run, small_chunks):
    Path("p.csv").write_text("earlier")
    Path("new.csv").write_text(Path("new.csv").read_text() + "t999,2.5,2.6\n")
    assert "row 45 has 3 cells" in run("predict fat.lfm new.csv -o p.csv", 1).err
    assert Path("p.csv").read_text() == "earlier"


def test_memory_does_not_grow_with_the_file(run, small_chunks):
    header, rows = Path("new.csv").read_text().split("\n", 1)
    peaks = []
    for copies in (10, 10, 60):
        Path("many.csv").write_text(f"{header}\n{rows * copies}")
        tracemalloc.start()
        run("predict fat.lfm many.csv -o p.csv", 3)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_a_cube_gives_a_map(run, small_chunks, monkeypatch):
    data, drawn, draw = lf.read("new.csv"), [], _maps._draw
    cube = data.X[:42].reshape(7, 6, 100).copy()
    cube[2, 3] = 0
    place = ["UTM", "1", "1", "500000", "4000000", "2", "2", "33", "North"]
    envi.save_image("cube.hdr", cube, metadata={"wavelength": data.axis, "map info": place})
    monkeypatch.setattr(_maps, "_PICTURE_PIXELS", 3)
    monkeypatch.setattr(_maps, "_draw", lambda *given: drawn.append(given[2]) or draw(*given))
    run("predict fat.lfm cube.hdr", 3)
    image, expected = envi.open("cube-map.hdr"), lf.load("fat.lfm").assess(cube.reshape(42, 100))
    bands = dict(zip(image.metadata["band names"], image[:, :, :].transpose(2, 0, 1), strict=True))
    np.testing.assert_array_equal(bands["fat"].ravel(), expected.value.astype("f4"))
    np.testing.assert_array_equal(bands["status"].ravel() >= 2, expected.outlier)
    np.testing.assert_array_equal(drawn[0][:, 0], bands["fat"][::3, ::3])
    assert (bands["status"][2, 3], image.metadata["map info"]) == (2, place)
    assert Path("cube-map.png").read_bytes().startswith(b"\x89PNG")
    assert "cube-map.hdr exists" in run("predict fat.lfm cube.hdr", 1).err
    assert "is an input" in run("predict fat.lfm cube.img -o cube.hdr", 1).err
    assert "from one cube" in run("predict fat.lfm new.csv -o map.hdr", 1).err
    run("predict fat.lfm cube.hdr -o pixels.csv", 3)
    assert read_csv("pixels.csv").loc["2:3", "status"] == "outlier"


@pytest.mark.parametrize("name", ["new.csv", "new.parquet", "new.xlsx"])
def test_predict_loads_no_slow_library(run, python, name):
    table = pd.read_csv("spectra.csv")[:1]
    table.to_parquet("new.parquet")
    table.to_excel("new.xlsx", index=False)
    table.to_csv("new.csv", index=False)
    script = "import sys; from latentfit.cli import main; main(standalone_mode=False)\n"
    script += "print({'pandas', 'scipy', 'matplotlib'} & set(sys.modules))"
    done = python("-c", script, "predict", "fat.lfm", name, "-o", "p.xlsx")
    assert done.stdout.splitlines() == ["1 ok", "set()"]
