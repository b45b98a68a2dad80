"""The options of `latentfit path` for real studies."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from latentfit import path as lp

STUDY = lp.simulated_study(300)
LEVELS = ["rarely", "monthly", "weekly", "daily"]
TEXT = """
    Satisfaction =~ satisfied1 + satisfied2 + satisfied3
    Costs =~ costs1 + costs2 + costs3
    Loyalty =~ loyal1 + loyal2 + loyal3
    Loyalty ~ Satisfaction + Costs
"""
HIGHER = "A =~ liked1 + liked2; B =~ competent1 + competent2; H =~ A + B; Satisfaction ~ H"
LINE = "path study.csv study.txt --bootstrap 0"
GAPS = "--missing -99 --treatment mean --json"


def write(more="", data=STUDY):
    data.to_csv("study.csv", index=False)
    Path("study.txt").write_text(TEXT + more)


def library(kind=lp.PLSPM, model=TEXT, data=STUDY, **options):
    return kind(model, missing="mean", missing_code=-99, **options).fit(data)


def agrees(done, table, column, expected):
    found = pd.DataFrame(done.json["tables"][table])[column]
    np.testing.assert_allclose(found, expected, rtol=1e-10)


@pytest.mark.filterwarnings("ignore:The consistent solution is inadmissible")
@pytest.mark.parametrize(
    ("flags", "more", "of_model", "of_fit"),
    [
        ("--consistent", "", {}, {"consistent": True}),
        ("--method maxgof", "", {}, {"kind": lp.MaxGoF}),
        ("--method rgcca --sparsity 0.7", "", {}, {"kind": lp.RGCCA, "sparsity": 0.7}),
        ("--higher-order repeated", HIGHER, {"higher_order": "repeated"}, {}),
        (
            "--interaction product-indicator",
            "Loyalty ~ Satisfaction:Costs",
            {"interaction": "product_indicator"},
            {},
        ),
        (
            f"--ordinal 'usage = {' < '.join(LEVELS)}'",
            "Loyalty ~ usage",
            {"ordinal": {"usage": LEVELS}},
            {},
        ),
    ],
)
def test_each_option_gives_the_library_s_result(run, flags, more, of_model, of_fit):
    write(more)
    expected = library(model=lp.Model(TEXT + more, **of_model), **of_fit).path_coefficients_
    agrees(run(f"{LINE} {GAPS} {flags} --save-recipe r.toml"), "paths", "estimate", expected)
    agrees(run("path --recipe r.toml --json"), "paths", "estimate", expected)


def test_inadmissible_resamples_can_be_kept(run):
    write()
    line = f"{LINE} {GAPS} --consistent --bootstrap 60"
    assert "--inadmissible 'keep' shows" in run(line).err
    assert "inadmissible resamples were kept" in run(f"{line} --inadmissible keep").err


def test_groups_are_fitted_and_tested(run):
    write(data=STUDY.assign(segment=STUDY["segment"].mask(STUDY.index < 4, "-99")))
    done = run(f"{LINE} {GAPS} --group SEGMENT --bootstrap 40 --permutations 50 --seed 2")
    groups = library(data=STUDY[4:]).by_group(STUDY["segment"])
    agrees(done, "group_paths", "private", groups.table()["private"])
    agrees(done, "group_permutation", "p", groups.permutation_test(50, 2).table()["p"])
    agrees(done, "group_bootstrap", "se", groups.bootstrap(40, 2).table()["se"])
    assert "4 row(s) have no 'segment'" in done.err


def test_levels_may_mix_numbers_and_text(run):
    cars = STUDY["usage"].map(dict(zip(LEVELS, ["0", "1", "2", "3+"], strict=True)))
    write("Loyalty ~ cars; ordinal: cars = 0 < 1 < 2 < `3+`", STUDY.assign(cars=cars))
    expected = library(model=lp.Model(TEXT + "Loyalty ~ usage", ordinal={"usage": LEVELS}))
    agrees(run(f"{LINE} {GAPS}"), "paths", "estimate", expected.path_coefficients_)


def test_a_code_among_text_levels_is_missing(run):
    more, data = "Loyalty ~ usage; nominal: usage", STUDY.copy()
    data.loc[:9, "usage"] = "-99"
    write(more, data)
    expected = library(model=TEXT + more, data=data).path_coefficients_
    agrees(run(f"{LINE} {GAPS}"), "paths", "estimate", expected)


def test_a_usual_code_is_declared_missing_or_real(run):
    write()
    refusal = run(LINE, 1).err
    assert "pass --missing -99 and a --treatment. If it is a real value, pass --no-codes" in refusal
    expected = lp.PLSPM(TEXT, missing_code=[]).fit(STUDY).path_coefficients_
    agrees(run(f"{LINE} --no-codes --json"), "paths", "estimate", expected)


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("--consistent --method gsca", 2, "--consistent needs --method plspm"),
        ("--permutations 9", 2, "--permutations needs --group"),
        ("--method rgcca --sparsity few", 2, "or cv or permutation"),
        ("--group region", 1, "'region'"),
        ("--group coded", 1, "'coded' holds 999"),
        ("--group coded --missing 999", 1, "100 row(s) have no 'coded'"),
        ("--ordinal usage", 1, "'ordinal: usage = low < middle < high'"),
        ("--ordinal 'usage = rarely < daily'", 1, "is not a level of 'usage'"),
    ],
)
def test_mistakes_are_named(run, flags, status, cause):
    write("Loyalty ~ usage", STUDY.replace(-99, 4).assign(coded=[1, 2, 999] * 100))
    assert cause in run(f"{LINE} {flags}", status).err
