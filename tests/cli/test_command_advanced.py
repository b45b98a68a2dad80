from pathlib import Path

import latentfit as lf
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

DATA = lf.datasets.tecator()
KINDS = {
    "jackknife": "Jackknife intervals",
    "bootstrap": "Bootstrap intervals",
    "selectivity": "Selectivity ratio",
    "permutation": "Permutation test",
    "voet": "Voet",
    "repeated": "Repeated cross",
    "nested": "Outer cross",
    "adjcv": "adjCV",
}


def write(name, X=DATA.X, rows=slice(None)):
    fat = DATA.values("fat")
    other = pd.DataFrame(
        {
            "id": [f"s{i}" for i in range(215)],
            "fat": fat,
            "kind": np.where(fat > 20, "=fatty", "lean"),
        }
    )
    other.join(pd.DataFrame(X, columns=DATA.axis))[rows].to_csv(name, index=False)


def test_every_inference_has_its_place_in_the_report(run):
    write("meat.csv")
    asked = " ".join(f"--inference {kind}" for kind in KINDS)
    found = run(
        f"fit meat.csv --y fat --preprocess snv {asked} --resamples 40 -o m.lfm --json"
    ).json
    page = Path("m.html").read_text("utf-8")
    assert [
        kind for kind, title in KINDS.items() if title in page and found["inference"][kind]
    ] == list(KINDS)
    assert (
        "would flatter"
        in run("fit meat.csv --y fat --preprocess vip --inference permutation -o n.lfm", 1).err
    )


def test_search_and_selection(run):
    write("meat.csv")
    found = run(
        "fit meat.csv --y fat --try none --try 'snv, savgol(9, "
        "deriv=1)' --intervals 2 -o m.lfm --json"
    ).json
    expected = lf.search(
        lf.read("meat.csv"), "fat", [[], [lf.SNV(), lf.SavitzkyGolay(9, deriv=1)]], 2
    )
    assert_allclose([row["rmsecv"] for row in found["search"]], expected.ranking["rmsecv"])
    assert_allclose(lf.load("m.lfm").predict(DATA), expected.calibration.predict(DATA))
    assert (
        "candidates, the best is" in run("fit meat.csv --y fat --search -o s.lfm --no-report").out
    )
    assert (
        "selected channels"
        in run("fit meat.csv --y fat --preprocess 'snv, ipls(5, 2)' -o i.lfm --no-report").out
    )


def test_classify_inspect_and_predict(run):
    write("meat.csv")
    made = run("classify meat.csv --y kind --preprocess snv --select 'fat != 22.5' --json").json
    assert made["classes"] == run("inspect kind.lfm --json").json["classes"] == ["=fatty", "lean"]
    assert np.trace(made["confusion"]) > 190
    rows = run("predict kind.lfm meat.csv --keep kind --json", (0, 3)).json["predictions"]
    assert np.mean([row["class"] == row["kind"] for row in rows]) > 0.9
    assert "is a classifier" in run("validate kind.lfm meat.csv", 1).err
    assert "cannot be exported" in run("export kind.lfm kind.c", 1).err


def test_transfer(run):
    other = 0.2 + DATA.X * np.linspace(0.9, 1.1, 100)
    write("meat.csv")
    write("line.csv", other, slice(40, 10, -1))
    run("fit meat.csv --y fat -o m.lfm --no-report")
    done = run(
        "transfer m.lfm meat.csv line.csv -o line.lfm --half-window 0 --report t.html --json"
    )
    assert "Left out: 185" in done.err
    assert_allclose(lf.load("line.lfm").predict(other), lf.load("m.lfm").predict(DATA), atol=1e-6)
    assert "never overwritten" in run("transfer m.lfm meat.csv line.csv -o line.csv", 1).err


@pytest.mark.parametrize(
    ("option", "model", "text"),
    [
        ("--stream", lf.PLS(10, False), "RMSECV is"),
        ("--orthogonal 3", lf.OPLS(3, False), "orthogonal to y"),
        ("--incomplete", lf.PLS(10, False, True), "3 cells of X"),
    ],
)
def test_regress(run, option, model, text):
    X = DATA.X.copy()
    if model.missing:
        X[[3, 7, 9], [1, 50, 50]] = np.nan
    write("meat.csv", X)
    run(f"regress meat.csv --y fat {option} -o equation.csv --report r.html")
    assert_allclose(
        pd.read_csv("equation.csv")["fat"][1:], model.fit(X, DATA.values("fat")).coef_, rtol=1e-6
    )
    assert text in Path("r.html").read_text("utf-8")


def test_no_option_splits_what_belongs_together(run):
    rng, sample = np.random.default_rng(0), np.arange(90) // 3
    other = pd.DataFrame(
        {
            "id": [f"n{i}" for i in range(90)],
            "y": rng.normal(size=30)[sample],
            "batch": sample % 6 * 10,
            "scan": np.arange(90) % 3,
        }
    )
    X = pd.DataFrame(rng.normal(size=(30, 100))[sample], columns=DATA.axis)
    other.join(X + 1e-3 * rng.normal(size=X.shape)).to_csv("near.csv", index=False)
    other.join(X).to_csv("same.csv", index=False)
    line = "fit near.csv --y y --no-report -o m.lfm"
    found = run(
        f"{line} --cv batch --inference nested --inference permutation "
        f"--resamples 99 --results r.xlsx --json"
    ).json["inference"]
    assert found["nested"][0]["q2"] < 0.2
    assert found["permutation"][0]["p"] > 0.02
    assert "nested" in pd.read_excel("r.xlsx", sheet_name=None, engine="openpyxl")
    assert "with --groups" in run(f"{line} --cv batch --inference repeated", 1).err
    assert "select whole groups" in run(f"{line} --groups batch --select 'scan < 2'", 1).err
    for option in ("", "--groups batch --folds 6"):
        whole, streamed = (
            run(f"regress same.csv --y y {option} {more} --json").json for more in ("", "--stream")
        )
        assert_allclose(streamed["rmsecv_by_component"], whole["rmsecv_by_component"])
        assert np.min(whole["rmsecv_by_component"]) > 0.5
