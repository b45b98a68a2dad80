import itertools

import latentfit as lf
import numpy as np
import pandas as pd
import pytest
from latentfit import _core
from latentfit.folds import group_members
from numpy.testing import assert_allclose, assert_array_equal
from oracle import nipals
from synthetic import spectra
from test_reference import SCHEMES, assert_close


def coefficients_and_vip(X, Y, count, scale, weights):
    fit = nipals(X, Y, count, scale, weights)
    steps = fit.predict(
        X[0] + np.vstack([np.zeros(X.shape[1]), np.eye(X.shape[1])]).astype(np.longdouble)
    )[-1]
    explained = (weights @ fit.T**2) * (fit.Q**2).sum(axis=0)
    varying = (np.ptp(X[weights > 0], axis=0) > 0).sum()
    return (steps[1:] - steps[0]).T.astype(float), np.sqrt(
        varying * (fit.W**2 @ explained) / explained.sum()
    ).astype(float)


@pytest.mark.parametrize(
    "name",
    [
        "gasoline_none",
        "gasoline_x",
        "oliveoil_none",
        "oliveoil_x",
        "oliveoil_xy",
        "yarn_x",
        "tecator_xy",
    ],
)
def test_jackknife_and_adjcv_agree_with_r(reference, name):
    case = reference.case(f"pls_{name}")
    table = reference.table(case["data"]).iloc[case["train_rows"]]
    X, Y = table.loc[:, slice(*case["x_first_last"])], table[case["y"]]
    scale = {"none": False, "x": "x", "xy": True}[case["scale"]]
    tolerance = 2e-10
    for scheme, expected in case["cv"].items():
        if "adjcv_msep_from0" in expected:
            found = lf.cross_validate(
                lf.PLS(case["n_components"], scale), X, Y, SCHEMES[scheme], adjust=True
            )
            assert_close(found.adjcv**2, expected["adjcv_msep_from0"][1:], tolerance, scheme)
        if jack := expected.get("jackknife"):
            table = lf.jackknife(
                lf.PLS(jack["n_components"], scale), X, Y, SCHEMES[scheme], units="scaled"
            ).coefficients
            for found, key in (
                (table["se"] ** 2, "variance"),
                (table["t"], "t"),
                (table["p"], "p"),
            ):
                assert_close(found.to_numpy(), np.transpose(jack[key]), tolerance, key)


@pytest.mark.parametrize("name", ["gasoline", "tecator_fat"])
def test_selectivity_ratio_is_that_of_its_definition(reference, name):
    case = reference.case(f"diagnostics_{name}")
    table = reference.table(case["data"]).iloc[case["train_rows"]]
    X = table.iloc[:, -len(case["selectivity_ratio"]) :]
    model = lf.PLS(case["n_components"], case["scale"] != "none").fit(X, table[case["y"]])
    assert_close(
        model.selectivity_ratio_.T, case["selectivity_ratio"], 6e-12 if name == "gasoline" else 4e-6
    )


@pytest.mark.parametrize(
    ("n", "p", "m", "scale"), [(30, 50, 1, False), (80, 12, 3, True), (700, 260, 1, "x")]
)
def test_each_refit_is_a_fresh_fit(n, p, m, scale):
    X, Y = spectra(n, p, m)
    X[:, 3] = np.arange(n) < 2  # constant in some resamples
    groups, model = np.arange(n) // 2, lf.PLS(4, scale)
    boot, jack = lf.bootstrap(model, X, Y, 30, groups, seed=5), lf.jackknife(model, X, Y, 5)
    draws = [_core.resample_counts(group_members(groups), n, 5, b) for b in range(30)]
    assert all(w.sum() == n and (w[::2] == w[1::2]).all() for w in draws)
    rare = next(b for b, w in enumerate(draws) if w[0] == 0)
    cases = [(boot, b, draws[b]) for b in (0, 29, rare)] + [
        (jack, f, np.arange(n) // (n // 5) != f) for f in (0, 4)
    ]
    for result, number, weights in cases:
        coefficients, vip = coefficients_and_vip(X, Y, 4, scale, weights.astype(float))
        assert_close(result.coefficient_replicates[number], coefficients, 1e-9)
        assert_close(result.vip_replicates[number], vip, 1e-9)
    ends = np.quantile(boot.coefficient_replicates, [0.025, 0.975], axis=0).reshape(2, -1)
    assert_allclose(boot.coefficients[["lower", "upper"]].T, ends, atol=1e-12)
    assert_allclose(boot.vip["se"], boot.vip_replicates.std(axis=0, ddof=1), atol=1e-12)


@pytest.mark.parametrize("method", [lf.jackknife, lf.bootstrap])
def test_intervals_cover_the_true_coefficients(method):
    rng, truth, hits = np.random.default_rng(0), np.array([1, 0, -2, 0.5]), []
    for _ in range(250):
        X = rng.normal(size=(100, 4))
        table = method(lf.PLS(4), X, X @ truth + rng.normal(size=100)).coefficients
        hits.append((table["lower"] < truth) & (truth < table["upper"]))
    assert 0.91 < np.mean(hits) < 0.98


def test_random_results_do_not_depend_on_the_threads(threads):
    X, Y = spectra(120, 300)
    runs = []
    for count in (1, 3):
        threads(count)
        runs.append(
            [
                lf.bootstrap(lf.PLS(5), X, Y, 100).vip_replicates,
                lf.permutation_test(lf.PLS(5), X, Y, permutations=30).permuted,
                lf.repeated_cross_validate(lf.PLS(5), X, Y, 5, 6).rmsecv,
            ]
        )
    for one, other in zip(*runs, strict=True):
        assert_array_equal(one, other)


def test_the_permutation_test_holds_its_level_with_replicates(tecator):
    found = lf.permutation_test(lf.PLS(10), tecator.X, tecator.fat, groups=None, permutations=99)
    assert found.p == 0.01
    assert found.rmsecv == pytest.approx(
        lf.cross_validate(lf.PLS(10), tecator.X, tecator.fat, lf.Interleaved(10)).rmsecv.min()
    )
    rng, groups, p = np.random.default_rng(1), np.arange(60) // 3, []
    for seed in range(150):
        X, y = (
            rng.normal(size=(20, 40))[groups] + 0.05 * rng.normal(size=(60, 40)),
            rng.normal(size=20)[groups],
        )
        p.append(lf.permutation_test(lf.PLS(4), X, y, 5, groups, permutations=39, seed=seed).p)
    assert 0.04 < np.mean(np.array(p) <= 0.1) < 0.17


def test_van_der_voet_matches_enumeration():
    rng = np.random.default_rng(2)
    y, groups = rng.normal(size=24), np.arange(24) // 2
    models = {"rough": y + 1.4 * rng.normal(size=24), "fine": y + rng.normal(size=24)}
    found = lf.van_der_voet(models, y, groups, permutations=100_000)
    d = np.bincount(groups, (models["rough"] - y) ** 2 - (models["fine"] - y) ** 2)
    exact = np.mean(
        np.abs(np.array(list(itertools.product([-1, 1], repeat=12))) @ d) >= abs(d.sum()) - 1e-9
    )
    assert_allclose(found.table["p"], [exact, 1], atol=0.005)
    assert found.best == "fine"


def test_van_der_voet_chooses_a_count(tecator):
    cv = lf.cross_validate(lf.PLS(20), tecator.X, tecator.fat)
    found = lf.van_der_voet(cv, tecator.fat)
    assert 4 < found.choice <= found.best == cv.select("min")
    assert_allclose(found.table["rmse"], cv.rmsecv[:, 0])


def test_results_join_one_report(tecator, tmp_path):
    X, y = tecator.X, pd.Series(tecator.fat, name="<fat>")
    model, cv = lf.PLS(6).fit(X, y), lf.cross_validate(lf.PLS(6), X, y)
    others = [
        lf.jackknife(model, X, y, 10),
        lf.bootstrap(model, X, y, 50, axis=np.arange(100) + 850.0),
        lf.permutation_test(model, X, y, permutations=19),
        lf.van_der_voet(cv, y),
        lf.repeated_cross_validate(model, X, y, 5, 3),
        lf.nested_cross_validate(model, X, y),
    ]
    page = lf.describe(model, cv).to_html(tmp_path / "all.html", *others).read_text("utf-8")
    for title in (
        "Selectivity ratio",
        "Jackknife intervals",
        "Bootstrap intervals",
        "Permutation test",
        "Voet",
        "Repeated cross",
        "Outer cross",
    ):
        assert title in page
    assert "<fat>" not in page


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: lf.bootstrap(lf.PLS(2), X, y, 1), "resamples must be at least 2"),
        (
            lambda X, y: lf.bootstrap(lf.PLS(2), np.tile(X, 20), y, 10**6),
            "use fewer folds or resamples",
        ),
        (lambda X, y: lf.bootstrap(lf.PLS(2), X, y, groups=0 * y), "one group"),
        (lambda X, y: lf.bootstrap(lf.PCR(2), X, y), "must be a PLS"),
        (lambda X, y: lf.jackknife(lf.PLS(2), X, y, level=95), "level must be between 0 and 1"),
        (lambda X, y: lf.jackknife(lf.PLS(2), X, y, lf.EveryKth(3)), "each row exactly once"),
        (
            lambda X, y: lf.cross_validate(lf.PLS(2), X, y, lf.EveryKth(3), adjust=True),
            "each row exactly once",
        ),
        (lambda X, y: lf.permutation_test(lf.PLS(2), X * np.nan, y), "NaN at row 0"),
        (lambda X, y: lf.van_der_voet({"a": y, "b": y[1:]}, y), "'b' have shape"),
    ],
)
def test_misuse_is_named(call, message):
    X, Y = spectra(20, 10)
    with pytest.raises((ValueError, TypeError), match=message):
        call(X, Y[:, 0])


def test_repeated_spectra_stay_together_by_default():
    rng = np.random.default_rng(3)
    X, y = np.repeat(rng.normal(size=(25, 60)), 3, axis=0), np.repeat(rng.normal(size=25), 3)
    assert lf.permutation_test(lf.PLS(8), X, y, groups=None, permutations=99).p == 0.01
    assert lf.permutation_test(lf.PLS(8), X, y, permutations=99).p > 0.05
    assert len(lf.jackknife(lf.PLS(3), X, y).vip_replicates) == 25
    with pytest.raises(TypeError, match="would lose the axis"):
        lf.cross_validate(lf.PLS(3), lf.datasets.tecator(), np.arange(215))
