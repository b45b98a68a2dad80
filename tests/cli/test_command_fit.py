"""`fit`, its recipes, and what all commands share."""

import os
from pathlib import Path

import latentfit as lf
import numpy as np
import pandas as pd
import pytest
from latentfit.cli import COMMANDS

FIT = "fit spectra.csv --reference lab.csv --y fat -o m.lfm --no-report"


def predictions(model="m.lfm"):
    return lf.load(model).predict(lf.datasets.tecator().X)


def joined():
    table = pd.read_csv("lab.csv").merge(pd.read_csv("spectra.csv")).copy()
    table.insert(1, "batch", [f"b{i % 7}" for i in range(len(table))])
    return table


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ("", {}),
        ("--groups none", {"groups": None}),
        (
            "--preprocess 'SNV, savgol(15, deriv=1)' --preprocess 'normalize(l1)' --cv loo",
            {
                "preprocess": [lf.SNV(), lf.SavitzkyGolay(15, deriv=1), lf.Normalize("l1")],
                "cv": "loo",
            },
        ),
        (
            "--preprocess 'ranges(900, 1000), resample(990, 910, 5)' --cv 'blocks(20)' --rule min",
            {
                "preprocess": [lf.Ranges((900, 1000)), lf.Resample(np.arange(990, 905, -5))],
                "cv": lf.Blocks(20),
                "rule": "min",
            },
        ),
        (
            "--components 5 --scale --exclude 't003=spilt' --level 0.9 --limits jm --cv 4",
            {"n_components": 5, "scale": True, "exclude": {"t003": "spilt"}, "level": 0.9}
            | {"limits": "jm", "cv": 4},
        ),
    ],
)
def test_fit_gives_the_model_of_calibrate(run, options, arguments):
    result = run(f"{FIT} {options} --json").json
    data = lf.read("spectra.csv", reference="lab.csv")
    expected = lf.calibrate(data, "fat", **arguments)
    pd.testing.assert_frame_equal(
        lf.load("m.lfm").assess(data).to_frame(), expected.assess(data).to_frame(), check_exact=True
    )
    assert result["components"] == expected.n_components
    assert result["responses"][0]["rmsecv"] == expected.responses["rmsecv"].iloc[0]


def test_the_report_the_results_and_a_test_set(run):
    done = run(
        "fit spectra.csv --reference lab.csv --y water --y protein --units % --json "
        "--select \"id < 't130'\" --results tables"
    )
    assert (done.json["spectra"], done.json["test"]["statistics"][1]["n"]) == (129, 43)
    page = Path("water-protein.html").read_text("utf-8")
    assert "Test set: accuracy" in page
    assert "reference = &quot;lab.csv&quot;" in page
    assert len(pd.read_csv("tables/scores.csv")) == 129
    assert done.err.startswith("Read 172 x 100")


def test_responses_and_labels_are_never_channels(run):
    table = (
        joined()
        .drop(columns=["water", "protein"])
        .assign(batch=lambda t: t["fat"] // 2)
        .drop(columns="grade")
    )
    table.columns = [*table.columns[:3], *(f"{a}{b}" for a in "abcdefghij" for b in "klmopqrstu")]
    table.to_csv("plain.csv", index=False)
    result = run("fit plain.csv --y FAT --groups batch --cv 2 -o m.lfm --no-report --json").json
    assert (result["channels"], result["axis"]) == (100, None)
    table.iloc[:2, ::-1].to_csv("new.csv", index=False)
    found = run("predict m.lfm new.csv --json").json["predictions"]
    assert [row["fat"] for row in found] == predictions()[:2].tolist()


def test_spectra_without_a_value_are_left_out_with_a_note(run):
    pd.read_csv("lab.csv")[2:].to_csv("lab.csv", index=False)
    done = run(f"{FIT} --json")
    assert done.json["spectra"] == 170
    assert "for lack of a reference value: 't001', 't002'" in done.err


def test_replicates_are_not_split_between_training_and_test(run):
    table = joined()
    table.assign(id=table["id"].replace("t002", "t001")).to_csv("all.csv", index=False)
    error = run("fit all.csv --y fat -o m.lfm --select \"batch != 'b1'\"", 1).err
    assert "--select puts scans of 't001' in both" in error


@pytest.mark.parametrize(
    "saving",
    [
        {"sep": ";", "decimal": ",", "encoding": "cp1252", "lineterminator": "\r\n"},
        {"sep": "\t", "encoding": "utf-16"},
        {"encoding": "utf-8-sig", "quoting": 1},
        {"encoding": "cp1252"},
    ],
)
@pytest.mark.parametrize("turned", [False, True])
def test_each_way_of_saving_gives_the_same_model(run, saving, turned):
    name, ids = "Fett \u00b5g bei 20\u00b0C", {f"t{i:03}": f"K\u00f6rner {i}" for i in range(200)}
    spectra = pd.read_csv("spectra.csv", index_col=0).rename(index=ids)
    (spectra.T.rename_axis("id") if turned else spectra).to_csv("spectra.csv", **saving)
    lab = pd.read_csv("lab.csv", index_col=0).rename(index=ids, columns={"fat": name})
    lab.to_csv("lab.csv", **(saving if turned else {}))
    run(FIT.replace("--y fat", f"--y '{name}'"))
    np.testing.assert_array_equal(predictions(), predictions("fat.lfm"))
    assert lf.load("m.lfm").response_names == [name]


def test_a_recipe_repeats_a_run_from_any_folder(run, monkeypatch):
    Path("recipes").mkdir()
    run(f"{FIT} --preprocess msc --scale --cv 5 --alpha 0.1 --save-recipe recipes/fat.toml")
    first, metadata = predictions(), lf.load("m.lfm").metadata
    Path("m.lfm").unlink()
    Path("printed.toml").write_text(metadata["recipe"])
    monkeypatch.chdir("recipes")
    for recipe in ("fat.toml", "../printed.toml"):
        assert run(f"fit --recipe {recipe} --json").json["limits"]["alpha"] == 0.1
        np.testing.assert_array_equal(predictions("../m.lfm"), first)
    assert run("fit --recipe fat.toml --components 2 --json").json["components"] == 2


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("component = 3", "unknown key 'component'"),
        ("components = 3.5", "'3.5' is not a valid integer"),
        ("cv = [1, 2]", "cv must be a single value"),
        ("y = fat", "r.toml is not TOML"),
    ],
)
def test_a_faulty_recipe(run, recipe, message):
    Path("r.toml").write_text(recipe)
    assert message in run(f"{FIT} --recipe r.toml", 2).err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{FIT} --y sugar", "Error: there is no column 'sugar'; there are 'water'"),
        (f"{FIT} --preprocess smooth", "does not know 'smooth'; choose from ranges"),
        (f"{FIT} --preprocess 'savgol(size=3)'", "unexpected keyword argument 'size'"),
        (f"{FIT} --preprocess 'savgol(open(1))'", "open(1) is not a number"),
        (f"{FIT} --preprocess 'savgol(15'", "cannot read"),
        (f"{FIT} --cv 'blocks(0)'", "block size"),
        (f"{FIT} --select 'fat > 100'", "no row meets"),
        (f"{FIT} --select fat", "--select must be a condition"),
        (f"{FIT} --exclude 'x=gone'", "--exclude names 'x'"),
        (f"{FIT} --encoding hex", "unknown encoding"),
        (f"{FIT} --header x", "--header must be a row number"),
        (f"{FIT} --report no/r.html", "does not exist"),
        (f"{FIT} --reference new-lab.csv", "with --id and --reference-id"),
        (f"{FIT} --reference odd.csv", "or pass --missing '<0.1' to treat"),
        ("fit nothing.csv --y fat", "no file or folder matches"),
        ("fit fat.lfm --y water", "it is a model file"),
        ("predict new.csv fat.lfm", "new.csv: "),
    ],
)
def test_mistakes_get_a_message(run, line, message):
    Path("odd.csv").write_text("id,fat\nt001,<0.1\nt002,3.5\nt003,4.5\n")
    done = run(line.replace(" --no-report", ""), 1)
    assert message in done.err
    assert not done.out
    assert not Path("m.lfm").exists()


@pytest.mark.parametrize(
    "line",
    [
        f"{FIT} -o lab.csv",
        f"{FIT} -o link.csv",
        f"{FIT} --save-recipe spectra.csv",
        f"{FIT} --save-recipe m.lfm",
        "fit t_scores.csv --reference lab.csv --y water --results t.csv",
        "fit spectra.csv --reference lab.csv --y fat",
        "predict fat.lfm new.csv -o ./new.csv",
        "predict fat.lfm 'new*.csv' -o new-lab.csv",
        "validate fat.lfm new.csv --reference new-lab.csv --corrected fat.lfm",
        "inspect fat.lfm --report fat.lfm",
        "export fat.lfm fat.lfm",
        "path survey.csv survey-model.txt --dot survey-model.txt",
        "demo files .",
    ],
)
def test_nothing_is_overwritten_by_accident(run, line):
    os.link("spectra.csv", "link.csv")
    os.link("spectra.csv", "t_scores.csv")
    Path("README.txt").write_text("mine")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    error = run(line, 1).err
    assert any(words in error for words in ("is an input", " exists", "two outputs"))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_examples(run, command):
    assert f"Examples:\n    latentfit {command}" in run(f"{command} --help").out
