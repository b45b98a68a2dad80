import latentfit as lf
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from synthetic import spectra
from test_reference import assert_close


def assert_same_fit(result, expected, signs=1):
    table = result.coefficients.loc["progression"]
    assert_close(table["beta"] * signs, expected["beta"], 3e-11)
    assert_close(table["t"] * signs, expected["t"], 3e-11)
    assert_close(table["se"], expected["se"], 3e-11)
    assert_allclose(table["p"], expected["p"], rtol=1e-8)
    assert_allclose(
        result.fit.loc["progression"],
        [expected[k] for k in ("r2", "adj_r2", "sigma", "df_residual")],
        rtol=3e-11,
    )


@pytest.mark.parametrize("count", range(1, 8))
def test_r_lm_on_scores(reference, count):
    case, table = reference.case("covariates_diabetes"), reference.table("diabetes.csv")
    both = lf.compare_composites(
        case["x"], "progression", case["covariates"], count, data=table, permutations=0
    )
    assert_same_fit(both.ols, case["ols"])
    assert_same_fit(both.pls, case["pls"][count - 1])
    assert_close(both.pls.loadings.to_numpy(), np.array(case["P"])[:, :count], 3e-11)
    assert_close(
        both.pls.by_component["x_percent"].to_numpy(), case["x_explained_percent"][:count], 3e-11
    )
    loadings = np.array(case["pca_loadings"])[:, :count]
    signs = np.sign((both.pca.loadings.to_numpy() * loadings).sum(axis=0))
    assert_close(both.pca.loadings.to_numpy() * signs, loadings, 3e-11)
    assert_same_fit(both.pca, case["pca"][count - 1], [1, *signs, 1, 1])


@pytest.mark.parametrize("method", ["pls", "pca"])
def test_the_count_at_which_adjusted_r2_stops_rising(reference, method):
    case, table = reference.case("covariates_diabetes"), reference.table("diabetes.csv")
    result = lf.composite_regression(
        table[case["x"]], table["progression"], table[case["covariates"]], method
    )
    adjusted = [fit["adj_r2"] for fit in case[method]]
    assert_allclose(result.by_component["adjusted_r2"], adjusted)
    assert result.n_components["progression"] == np.argmax(np.diff([*adjusted, 0]) <= 0) + 1


@pytest.fixture
def study():
    X, Y = spectra(90, 7, 2, noise=0.05)
    frame = pd.DataFrame(X, columns=list("abcdefg")).assign(
        u=Y[:, 0], v=Y[:, 1], age=np.arange(90) % 13
    )
    frame.loc[4, "age"] = frame.loc[9, "b"] = np.nan
    return frame


def test_every_table_of_the_paper(study):
    both = lf.compare_composites("a:g", ["u", "v"], "age", 2, data=study)
    rows = study.dropna()
    assert (both.pls.n_complete, both.pls.n_dropped) == (88, 2)
    for result, terms in [
        (both.ols, rows.loc[:, "a":"g"]),
        (both.pls, lf.PLS(2).fit_transform(rows.loc[:, "a":"g"], rows["v"])),
        (both.pca, lf.PCA(2, True).fit_transform(rows.loc[:, "a":"g"])),
    ]:
        design = np.column_stack([np.ones(88), terms, rows["age"]])
        beta, squares = np.linalg.lstsq(design, rows["v"], rcond=None)[:2]
        se = np.sqrt(squares / (88 - len(beta)) * np.diag(np.linalg.inv(design.T @ design)))
        assert_allclose(
            result.coefficients.loc["v"][["beta", "t"]], np.column_stack([beta, beta / se])
        )
    assert_allclose(both.pca.loadings.loc["u"], both.pca.loadings.loc["v"])
    assert not np.allclose(both.pls.loadings.loc["u"], both.pls.loadings.loc["v"])
    assert both.loadings.shape == (14, 4)
    assert both.coefficients["pls", "permutation_p"].notna().sum() == 4
    for phrase in (
        "Least squares for u",
        "of the predictors' variance",
        "Permutation p",
        "Loadings",
    ):
        assert phrase in " ".join(both.summary().split())


def test_the_permutation_p_holds_its_level_where_the_classical_one_does_not():
    rng, rejected = np.random.default_rng(0), []
    for seed in range(300):
        age = rng.normal(size=30)
        X, y = rng.normal(size=(30, 25)) + age[:, None], 2 * age + rng.normal(size=30)
        table = lf.composite_regression(X, y, age, permutations=39, seed=seed).coefficients
        rejected.append(table.iloc[1][["permutation_p", "p"]] <= 0.05)
    by_permutation, classical = np.mean(rejected, axis=0)
    assert 0.02 < by_permutation < 0.09
    assert classical > 0.5


def test_wide_data_leaves_least_squares_out():
    both = lf.compare_composites(*spectra(30, 80), n_components=3, permutations=19)
    assert both.ols is None
    assert "81 terms need more than the 30 complete rows" in both.summary()


def test_a_share_of_the_variance(study):
    result = lf.composite_regression("a:g", "u", method="pca", n_components=0.9, data=study)
    shares = result.by_component["x_cumulative_percent"].to_numpy()
    assert shares[-2] < 90 <= shares[-1]


def test_collinear_covariates_are_named(study):
    with pytest.raises(ValueError, match=r"'2 \* age' is constant, or a combination"):
        lf.composite_regression("a:g", "u", ["age", "2 * age"], data=study)
