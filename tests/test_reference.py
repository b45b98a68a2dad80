"""Agreement with R's pls. Tolerances are 100 times each reference's own distance from exact."""

import latentfit as lf
import numpy as np
import pytest
from oracle import nipals

GAPS = {
    **dict.fromkeys(
        ["gasoline_none", "gasoline_x", "gasoline_first50", "yarn_none", "yarn_x"], 2e-14
    ),
    **dict.fromkeys(
        ["oliveoil_none", "oliveoil_x", "oliveoil_xy", "tecator_none", "tecator_xy"], 2e-12
    ),
    "tecator_fat_30": 2e-12,
}
SCHEMES = {"loo": "loo", "consecutive10": 10, "interleaved10": lf.Interleaved(10)}


def assert_close(found, expected, tolerance, what=""):
    expected = np.asarray(expected, dtype=float)
    gap = np.abs(np.reshape(found, expected.shape) - expected).max() / np.abs(expected).max()
    assert gap < tolerance, (what, gap)


@pytest.mark.parametrize("name", GAPS)
def test_r_pls(reference, name):
    case = reference.case(f"pls_{name}")
    table = reference.table(case["data"])
    X, Y = table.loc[:, slice(*case["x_first_last"])], table[case["y"]]
    train, counts = case["train_rows"], range(1, case["n_components"] + 1)
    model = lf.PLS(counts[-1], {"none": False, "x": "x", "xy": True}[case["scale"]])
    model.fit(X.iloc[train], Y.iloc[train])
    tight = 100 * GAPS[name]
    loose = 100 * 3e-8 if name == "tecator_fat_30" else tight

    assert_close([model.coefficients(a)[0].T for a in counts], case["coef"], tight, "coef")
    assert_close([model.coefficients(a)[1] for a in counts], case["intercept"], loose, "intercept")
    assert_close(100 * model.x_explained_variance_ratio_, case["x_explained_percent"], tight)
    assert_close(model.y_explained_variance_ratio_.cumsum(axis=0), case["r2_train"], loose)
    if "W" in case:
        signs = np.sign((model.x_weights_ * case["W"]).sum(axis=0))
        assert case["scale"] == "xy" or (signs == 1).all()
        names = ["x_weights_", "x_loadings_", "y_loadings_", "x_scores_", "x_rotations_"]
        for key, attribute in zip(["W", "P", "Q", "T", "projection"], names, strict=True):
            assert_close(getattr(model, attribute) * signs, case[key], tight, key)
    if "test" in case:
        rows = X.iloc[case["test"]["rows"]]
        assert_close([model.predict(rows, a) for a in counts], case["test"]["pred"], loose, "test")

    for scheme, expected in case["cv"].items():
        result = lf.cross_validate(model, X.iloc[train], Y.iloc[train], SCHEMES[scheme])
        assert_close(result.press, expected["press"], loose, scheme)
        if "pred" in expected:
            assert_close(result.predictions, expected["pred"], loose, scheme)
        if "r2_from0" in expected:
            assert_close(result.q2, expected["r2_from0"][1:], loose, scheme)
            assert_close(result.rmsecv**2, expected["msep_from0"][1:], loose, scheme)
        if "onesigma" in expected:
            assert result.select("one-se") == expected["onesigma"]


@pytest.mark.parametrize("response", ["moisture", "oil", "protein", "starch"])
def test_corn_on_three_instruments(reference, response):
    case = reference.case("pls_corn")
    test, expected = case["test_rows"], case[response]
    training = reference.table("corn_m5.csv").drop(index=test)
    model = lf.PLS(15, scale=False).fit(training.loc[:, "1100":], training[response])
    oracle = nipals(training.loc[:, "1100":], training[response], 15, False)
    assert_close(model.coefficients(10)[0], expected["coef_10"], 4e-12)
    assert_close(model.coefficients(10)[1], expected["intercept_10"], 4e-12)
    for instrument, predictions in expected["test_pred_10"].items():
        rows = reference.table(f"corn_{instrument}.csv").iloc[test]
        assert_close(model.predict(rows, 10), predictions, 4e-12)
        errors = [model.predict(rows, a) - rows[response] for a in range(1, 16)]
        rmsep = np.sqrt(np.square(errors).mean(axis=1))
        exact = oracle.predict(rows.loc[:, "1100":])[:, :, 0] - rows[response].to_numpy()
        exact = np.sqrt(np.square(exact).mean(axis=1))
        assert_close(rmsep, exact, 4e-12)
        # R's RMSEPs are themselves up to 3e-11 from exact.
        assert_close(rmsep, expected["test_rmsep"][instrument], 100 * 3e-11)


def test_vip(reference):
    case, table = reference.case("diagnostics_gasoline"), reference.table("gasoline.csv")[:50]
    model = lf.PLS(4, scale=False).fit(table.loc[:, "900":], table["octane"])
    assert_close(model.vip_, case["vip_nipals"], 6e-12)
    assert_close(49 * model.leverage_, np.array(case["T2"])[:, 3], 6e-12)
