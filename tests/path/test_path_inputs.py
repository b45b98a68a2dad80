"""Every form of data, missing values, degenerate data and misuse."""

import pickle

import latentfit as lf
import numpy as np
import pandas as pd
import polars
import pytest
import sklearn.base
from latentfit import FitWarning
from latentfit import path as lp
from path_cases import close
from sklearn.model_selection import GroupKFold

ESTIMATORS = [lp.PLSPM, lp.RGCCA, lp.GSCA]
FRAME, MODEL = lp.simulated_survey(150)
NAMES_ONLY = lp.Model(MODEL.constructs, MODEL.paths)
PARTS = {name: FRAME[list(columns)] for name, columns in MODEL.blocks.items()}


def same(fit, other):
    for measure in other.measures_:
        close(fit.measure(measure), other.measure(measure), 1e-7)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_form_of_data_gives_the_same_fit(estimator):
    expected = estimator(MODEL).fit(FRAME)
    numbered = lp.Model(
        {b: FRAME.columns.get_indexer(c) for b, c in MODEL.blocks.items()}, MODEL.paths
    )
    triangle = FRAME.corr().where(np.tri(18, dtype=bool))
    for model, data in [
        (str(MODEL), FRAME.iloc[:, ::-1].assign(note="text")),
        (MODEL, FRAME.astype("Int64")),
        (MODEL, polars.DataFrame(FRAME.assign(note="text").to_dict("list"))),
        (MODEL, FRAME.to_dict("list")),
        (numbered, FRAME.to_numpy(np.float32)),
        (NAMES_ONLY, PARTS | {"Value": PARTS["Value"].iloc[::-1]}),
        (NAMES_ONLY, [part.to_numpy() for part in PARTS.values()]),
        (MODEL, lp.Covariance(FRAME.cov().iloc[::-1], 150)),
        (MODEL, lp.Covariance(triangle.to_numpy(), 150, FRAME.columns)),
    ]:
        same(estimator(model).fit(data), expected)


def test_raw_indicators_from_a_covariance_matrix():
    fit = lp.PLSPM(MODEL, standardize=False).fit(lp.Covariance(FRAME.cov(), 150))
    same(fit, lp.PLSPM(MODEL, standardize=False).fit(FRAME))
    for call in (fit.bootstrap, fit.cross_validate, lambda: fit.scores_):
        with pytest.raises(ValueError, match="needs rows"):
            call()
    with pytest.warns(FitWarning, match=r"pass Covariance\(matrix, n\)"):
        lp.PLSPM(MODEL).fit(FRAME.corr())


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("treatment", ["listwise", "mean", "pairwise"])
def test_missing_values_are_treated_and_reported(estimator, treatment):
    gaps = FRAME.astype(float)
    gaps.iloc[[0, 3, 9], 0] = gaps.iloc[[3, 20], 7] = np.nan
    coded = gaps.fillna(-99).assign(unused=-99)
    before = coded.copy()
    fit = estimator(MODEL, missing=treatment, missing_code=-99).fit(coded)
    treated = {
        "listwise": gaps.dropna(),
        "mean": gaps.fillna(gaps.mean()),
        "pairwise": lp.Covariance(gaps.corr(), 150),
    }
    same(fit, estimator(MODEL).fit(treated[treatment]))
    assert coded.equals(before)
    assert fit.missing_.by_indicator == {("Image", "image1"): 3, ("Quality", "quality4"): 2}
    assert "5 cells in 4 rows" in fit.summary()
    scores = fit.transform(coded)
    close(scores.loc[fit.scores_.index], fit.scores_, 1e-12)
    assert scores.loc[0].isna().tolist() == [treatment == "listwise", *4 * [False]]


@pytest.mark.parametrize("code", [-99, 999, 99])
def test_an_undeclared_missing_code_is_refused(code):
    frame, model = lp.simulated_survey(60)
    coded = frame.assign(value2=frame["value2"].mask(frame.index < 3, code))
    for call in (lp.PLSPM(model, missing="mean").fit, lp.PLSPM(model).fit(frame).transform):
        with pytest.raises(ValueError, match=f"'value2' holds {code}.*missing_code={code}"):
            call(coded)
    assert lp.PLSPM(model, missing_code=[]).fit(coded).n_samples_ == 60
    ages = frame.assign(value2=np.linspace(18, 99, 60))
    assert lp.PLSPM(model).fit(ages).converged_


@pytest.mark.parametrize("missing", ["mean", "pairwise"])
def test_rows_without_any_answer_are_not_observations(missing):
    frame, model = lp.simulated_survey(40)
    padded = pd.concat([frame, frame * np.nan], ignore_index=True)
    fit = lp.PLSPM(model, missing=missing).fit(padded)
    assert (fit.n_samples_, fit.missing_.empty_rows) == (40, 40)
    assert "40 rows without any value" in str(fit.missing_)
    close(fit.r2_adjusted_, lp.PLSPM(model).fit(frame).r2_adjusted_)
    assert fit.transform(padded).isna().sum(axis=1).tolist() == [0] * 40 + [5] * 40


def test_repeated_rows_and_groups_leave_together():
    frame, model = lp.simulated_survey(40)
    once = lp.PLSPM(model).fit(frame).cross_validate()
    fit = lp.PLSPM(model).fit(pd.concat([frame] * 3, ignore_index=True))
    close(fit.cross_validate().table, once.table, 1e-7)
    households = np.arange(120) % 20
    for cv in (None, "loo", GroupKFold(4)):
        assert (
            fit.cross_validate(cv, groups=households).folds.groupby(households).nunique().max() == 1
        )
    with pytest.raises(ValueError, match="one group in different folds"):
        fit.cross_validate(np.arange(120) % 7, groups=households)


def test_small_samples_get_fewer_folds_and_a_warning_of_a_perfect_fit():
    frame, model = lp.simulated_survey(8)
    assert lp.PLSPM(model).fit(frame).cross_validate().n_folds == 8
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 8)), columns=list("abcdefgy"))
    with pytest.warns(FitWarning, match="'A' has 7 indicators for 8 rows"):
        lp.PLSPM("A <~ a + b + c + d + e + f + g; y ~ A").fit(noise)


def test_spectra_keep_their_axis_and_get_no_advice_for_surveys():
    meat = lf.datasets.tecator()
    blocks = {"NIR": meat, "Chemistry": meat.meta[["water", "fat", "protein"]][::-1]}
    fit = lp.RGCCA(lp.Model(list(blocks))).fit(blocks)
    close(fit.weights_["NIR"].index, meat.axis)
    plain = lp.RGCCA(fit.model).fit([meat.X, blocks["Chemistry"][::-1].to_numpy()])
    close(fit.weights_, plain.weights_)
    summary = fit.summary()
    assert not any(word in summary for word in ("reverse", "eliability", "inf", "HTMT"))
    assert "could fit noise as well" in " ".join(summary.split())
    x = (meat.X - meat.X.mean(0)) / meat.X.std(0)
    inflation = len(x) * np.sum(np.linalg.pinv(x) ** 2, axis=1)
    np.testing.assert_allclose(fit.vif_outer_["NIR"], inflation, 0.01)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("factor", "offset"), [(1e17, 0), (1e-17, 0), (1, 1e8)])
def test_units_do_not_matter(factor, offset, standardize):
    modes = dict(zip(MODEL.blocks, ["A", "B", lp.PLScore(2), "A", "B"], strict=True))
    for fit in (
        lp.PLSPM(MODEL.with_modes(modes), standardize=standardize),
        lp.PLSPM(MODEL.with_modes(lp.PLScow(2)), "factorial", standardize=standardize),
        lp.RGCCA(MODEL, tau="optimal", n_components=2, standardize=standardize),
    ):
        expected = fit.fit(FRAME).bootstrap(20).table()
        close(fit.fit(FRAME * factor + offset).bootstrap(20).table(), expected, 1e-7)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_constant_indicator_changes_nothing(estimator):
    model = lp.Model(MODEL.blocks | {"Value": ["flat", *MODEL.blocks["Value"]]}, MODEL.paths)
    with pytest.warns(FitWarning, match="'flat' is constant"):
        fit = estimator(model).fit(FRAME.assign(flat=0.1))
    expected = estimator(MODEL).fit(FRAME)
    same(fit, expected)
    assert fit.weights_["Value", "flat"] == 0
    assert "'flat' is constant" in fit.summary()
    close(fit.transform(FRAME.assign(flat=9)), expected.scores_)


def test_mode_b_on_collinear_indicators_names_them_and_points_to_plscore():
    frame = FRAME.assign(quality5=FRAME["quality1"] - 2 * FRAME["quality3"])
    for estimator in ESTIMATORS:
        with pytest.raises(
            ValueError,
            match=r"'Quality' are collinear: 'quality1', 'quality3', 'quality5'\. .*PLScore",
        ):
            estimator(MODEL.with_modes({"Quality": "B"})).fit(frame)
    fit = lp.PLSPM(MODEL.with_modes({"Quality": lp.PLScore("all")})).fit(frame)
    reduced = MODEL.blocks | {"Quality": MODEL.blocks["Quality"][:4]}
    close(fit.r2_, lp.PLSPM(lp.Model(reduced, MODEL.paths, {"Quality": "B"})).fit(frame).r2_, 1e-7)
    assert fit.inner_regressions_["Quality"].n_components == 4
    assert np.isinf(fit.vif_outer_["Quality"]).tolist() == [True, False, True, False, True]
    assert lp.GSCA(MODEL).fit(frame).converged_


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_indicators_that_cancel_and_blocks_that_are_unrelated(estimator):
    frame = FRAME.assign(against=8 - FRAME["value1"])
    fit = estimator("V =~ value1 + against; L =~ loyal1; L ~ V").fit(frame)
    close(fit.path_coefficients_, [frame["value1"].corr(frame["loyal1"])])
    with pytest.raises(ValueError, match="constructs that lead to 'L' are collinear"):
        estimator("L =~ loyal1 + loyal2; L ~ value1 + against").fit(frame)
    with pytest.raises(ValueError, match="'a' is uncorrelated with its neighbours"):
        estimator(lp.Model({"a": [0, 1], "b": [2]}, [("a", "b")], "B")).fit(
            lp.Covariance(np.eye(3), 50)
        )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (
            FRAME.rename(columns={"value2": "Value_2"}),
            "'value2' of 'Value' is not a column.*mean 'Value_2'",
        ),
        (
            FRAME.mask((FRAME == 7) & (FRAME.columns == "value2")),
            r"missing, the first at row \d+, column 'value2'",
        ),
        (FRAME.assign(value2=np.inf), "holds inf at row 0, column 'value2'"),
        (FRAME.assign(value2="agree"), "column 'value2' holds 'agree'"),
        (FRAME.assign(value1=1, value2=2, value3=3), "block 'Value' is constant"),
        (pd.concat([FRAME, FRAME["value2"]], axis=1), "several columns named 'value2'"),
        (FRAME[:2], "3 usable rows"),
        (FRAME.to_numpy(), "must be a DataFrame"),
        ("survey.csv", "read a file first"),
        (PARTS | {"Value": PARTS["Value"][1:]}, "'Value' has 149"),
        (PARTS | {"Value": PARTS["Value"].set_axis(range(1, 151))}, "row labels of block 'Value'"),
        ({"Image": PARTS["Image"]}, "no array for block 'Quality'"),
    ],
)
def test_bad_data_names_its_cause(data, cause):
    with pytest.raises(ValueError, match=cause):
        lp.PLSPM(MODEL).fit(data)


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (lp.PLSPM("V =~ value1 value2; loyal1 ~ V"), r"put \+ between"),
        (lp.PLSPM("V =~ value1; L =~ loyal1 + V; L ~ V"), "'V' is a construct"),
        (lp.PLSPM("V =~ value1; L =~ loyal1 + value1; L ~ V"), "of both 'V' and 'L'"),
        (lp.PLSPM("V =~ value1; V ~ age"), "'age' is neither a construct nor a column"),
        (lp.PLSPM("V =~ value1; L =~ loyal1"), "needs paths"),
        (lp.PLSPM(MODEL, "horst"), "scheme must be one of"),
        (lp.PLSPM(MODEL, missing=-99), "missing_code=-99"),
        (lp.PLSPM(MODEL, tol=np.nan), "tol"),
        (lp.PLSPM(MODEL, max_iter=0), "max_iter"),
        (lp.PLSPM(FRAME), "must be a Model"),
        (lp.GSCA(MODEL, restarts=-1), "restarts"),
        (lp.RGCCA(MODEL, tau=1.5), "from 0 to 1"),
        (lp.RGCCA(MODEL, tau=[1, 0]), "2 values for 5 blocks"),
        (lp.RGCCA(MODEL, tau={"value": 0}), "did you mean 'Value'"),
        (lp.RGCCA(MODEL, design=np.tri(5, k=-1)), "symmetric"),
        (lp.RGCCA(MODEL, design=np.zeros((5, 5))), "isolated"),
    ],
    ids=lambda value: "" if isinstance(value, str) else value.title,
)
def test_bad_options_name_their_cause(estimator, cause):
    with pytest.raises(ValueError, match=cause):
        estimator.fit(FRAME)


def test_bad_requests_of_a_fit_name_their_cause():
    fit = lp.PLSPM(MODEL)
    with pytest.raises(ValueError, match="not fitted"):
        fit.summary()
    fit.fit(FRAME)
    for call, cause in [
        (lambda: fit.bootstrap(10**7), "at most"),
        (lambda: fit.bootstrap(level=95), "level"),
        (lambda: fit.bootstrap(indices=np.full((3, 150), 150)), "from 0 to 149"),
        (lambda: fit.measure("loading"), "did you mean 'loadings'"),
        (lambda: fit.cross_validate(151), "at least 151 rows"),
        (lambda: fit.cross_validate([0] * 150), "3 training rows"),
        (lambda: lp.Covariance([[1, 2], [2, 1]], 10), "beyond 1"),
        (lambda: lp.Covariance([[1, 0.2], [0.5, 1]], 10), "not symmetric"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


def test_pairs_that_share_no_rows():
    frame = FRAME.astype(float)
    frame.loc[:80, "image1"] = frame.loc[80:, "value1"] = np.nan
    with pytest.raises(ValueError, match="'value1' and 'image1' do not vary in the rows"):
        lp.PLSPM(MODEL, missing="pairwise").fit(frame)


def test_too_many_chains_leave_the_other_effects():
    names = list(FRAME.columns)
    model = lp.Model({n: n for n in names}, [(names[:q], n) for q, n in enumerate(names)])
    fit = lp.PLSPM(model).fit(FRAME)
    close(fit.total_effects_[names[0], names[-1]], FRAME.corr().iloc[0, -1])
    with pytest.raises(ValueError, match="more than 5000 chains"):
        fit.measure("specific_indirect_effects")


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_fit_can_be_pickled_and_cloned_and_owns_its_data(estimator):
    frame = FRAME.astype(float)
    fit = estimator(MODEL).fit(frame)
    table = fit.bootstrap(30).table()
    frame.iloc[:] = 0
    copy = pickle.loads(pickle.dumps(fit))
    assert copy.bootstrap_.table().equals(table)
    assert copy.bootstrap(30).table().equals(table)
    same(sklearn.base.clone(fit).fit(FRAME), fit)
