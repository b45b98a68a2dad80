"""`validate`, `inspect`, `export` and `path`."""

from pathlib import Path

import latentfit as lf
import numpy as np
import pandas as pd
import pytest
from latentfit.cli._messages import as_options
from latentfit.cli.fit import fit


def test_validate_and_correct(run):
    lab = pd.read_csv("new-lab.csv")
    errors = lf.load("fat.lfm").predict(lf.read("new.csv")) - lab["fat"]
    line = "validate fat.lfm new.csv --reference new-lab.csv --json"
    statistics = run(line, 3).json["statistics"][0]
    assert statistics["rmsep"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-12)
    lab.assign(lipid=lab["fat"] + 5).to_csv("new-lab.csv", index=False)
    assert not run(f"{line} --y lipid --corrected c.lfm", 4).json["tests"][0]["bias_passed"]
    line = line.replace("fat.lfm", "c.lfm")
    assert abs(run(f"{line} --y lipid", 3).json["statistics"][0]["bias"]) < 1e-9
    result = run(f"{line} --y lipid --select 'fat > 5 and fat < 40'").json
    assert result["statistics"][0]["n"] == lab["fat"].between(5, 40, "neither").sum()


def test_inspect(run):
    found = run("inspect spectra.csv --reference lab.csv --json").json
    assert (found["spectra"], found["axis"]) == (172, {"first": 850, "last": 1050, "unit": "nm"})
    assert found["columns"]["fat"] == {"lowest": 0.9, "highest": 49.1, "missing": 0}
    assert "100, from 850 to 1050 nm" in run("inspect new.csv").out
    Path("fat.lfm").rename("model")
    assert run("inspect model --json").json["components"] == lf.load("model").n_components
    assert run("inspect model").out.startswith("Calibration of fat")


def test_export(run):
    run("export fat.lfm equation.csv")
    constant, *slopes = pd.read_csv("equation.csv")["fat"]
    X = lf.read("new.csv").X
    np.testing.assert_allclose(constant + X @ slopes, lf.load("fat.lfm").predict(X), atol=1e-7)


@pytest.mark.parametrize("method", ["plspm", "rgcca", "gsca"])
def test_path_gives_the_library_s_result(run, method):
    survey, model = lf.path.simulated_survey()
    expected = getattr(lf.path, method.upper())(model).fit(survey)
    line = f"path survey.csv survey-model.txt --method {method} --bootstrap 50 --seed 3 --json"
    paths = pd.DataFrame(run(f"{line} --cv 5 --results t.xlsx").json["tables"]["paths"])
    np.testing.assert_allclose(paths["estimate"], expected.path_coefficients_, rtol=1e-12)
    errors = expected.bootstrap(50, 3).table("path_coefficients")["se"]
    np.testing.assert_allclose(
        pd.read_excel("t.xlsx", "paths", engine="openpyxl")["se"], errors, rtol=1e-12
    )


def test_path_with_gaps(run):
    survey = pd.read_csv("survey.csv").astype(object)
    survey.loc[3, "image2"] = "refused"
    survey.rename(columns=str.upper).to_csv("survey.csv", index=False)
    line = "path survey.csv survey-model.txt --bootstrap 0"
    assert "Error: survey.csv: row 5" in run(line, 1).err
    assert "--treatment 'listwise'" in run(f"{line} --missing refused", 1).err
    assert run(f"{line} --missing refused --treatment listwise --json").json["rows"] == 299


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("pass header=False, or its row as header=", "pass --header none, or its row as --header"),
        (
            "it's odd; pass decimal=',' or decimal='.'",
            "it's odd; pass --decimal ',' or --decimal '.'",
        ),
        ("n_components=500 is too many", "--components 500 is too many"),
        ("pass resample=True to do so", "pass --resample to do so"),
        ("id=3.csv: 'a id=3' has (sheet=)", "id=3.csv: 'a id=3' has (--sheet)"),
        ("max_components must be 3, other=1", "--max-components must be 3, other=1"),
    ],
)
def test_messages_name_options(message, shown):
    assert as_options(message, fit) == shown
