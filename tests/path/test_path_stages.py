"""Categorical indicators, higher-order constructs, interactions and consistent PLS, together."""

import pickle
import warnings

import numpy as np
import pandas as pd
import path_oracle as oracle
import pytest
from latentfit import FitWarning
from latentfit import path as lp
from path_cases import close

USAGE = ["rarely", "monthly", "weekly", "daily"]
RAW = lp.simulated_study(240)
STUDY = RAW.replace(-99, 4)
BLOCKS = {
    name: [f"{stem}{j}" for j in (1, 2, 3)]
    for name, stem in zip(
        "CLSWY", ["competent", "liked", "satisfied", "costs", "loyal"], strict=True
    )
}
FULL = lp.Model(
    BLOCKS | {"R": ["C", "L"], "usage": ["usage"]},
    [("R", "S"), (["S", "W", "S:W", "usage"], "Y")],
    ordinal={"usage": USAGE, "liked1": None},
    nominal=["costs1"],
)
HIGHER = lp.Model(BLOCKS | {"R": ["C", "L"]}, [("W", "R"), ("R", "S"), (["S", "R"], "Y")])
TIGHT = {"tol": 1e-12, "max_iter": 10_000}
GAPS = {"missing_code": -99, **TIGHT}
COMBINED = {
    "two-stage": lp.PLSPM(FULL, missing="mean", **GAPS),
    "pairwise": lp.PLSPM(FULL.with_modes({"W": "B"}), "centroid", missing="pairwise", **GAPS),
    "products": lp.PLSPM(FULL.replace(interaction="product_indicator"), missing="mean", **GAPS),
    "repeated": lp.PLSPM(FULL.replace(higher_order="repeated"), missing="mean", **GAPS),
    "consistent": lp.PLSPM(
        FULL.replace(nominal=()).with_modes({"W": "B"}), consistent=True, missing="mean", **GAPS
    ),
    "gsca": lp.GSCA(FULL.replace(fixed={("S:W", "Y"): -0.1}), missing="mean", **GAPS),
    "gof": lp.MaxGoF(FULL.replace(signs={("S:W", "Y"): 1}), missing="mean", **GAPS),
    "sparse": lp.RGCCA(FULL, sparsity={"S": 0.8, "C": 0.9}, missing="mean", **GAPS),
}


def fitted(estimator, data):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*inadmissible", FitWarning)
        return type(estimator)(**estimator.get_params()).fit(data)


@pytest.mark.filterwarnings("ignore:.*inadmissible")
@pytest.mark.parametrize("name", COMBINED)
def test_each_resample_repeats_every_stage(name):
    fit = fitted(COMBINED[name], RAW)
    boot = fit.bootstrap(3, inadmissible="keep")
    for i in range(3):
        fresh = fitted(fit, RAW.iloc[boot.rows(i)])
        for measure in ("paths", "total_effects", "r2", "weights", "loadings", "quantifications"):
            found = boot.replicates(measure).iloc[i].dropna()
            # A nominal indicator's own sign is free, and resamples follow the original's.
            free = np.array(["costs1" in key for key in found.index]) & bool(fit.model.nominal)
            expected = fresh.measure(measure)
            close(found.mask(free, found.abs()), expected.mask(free, expected.abs()), 1e-8)


@pytest.mark.filterwarnings("ignore:.*inadmissible")
@pytest.mark.parametrize("name", COMBINED)
def test_every_combination_has_scores_groups_and_a_report(name):
    fit = pickle.loads(pickle.dumps(fitted(COMBINED[name], RAW)))
    close(fit.transform(RAW[5:30]), fit.scores_[5:30])
    groups = fit.by_group(RAW["segment"])
    for label, own in groups.fits.items():
        rows = RAW[RAW["segment"] == label]
        close(own.path_coefficients_, fitted(fit, rows).path_coefficients_, 1e-8)
        close(own.transform(rows[:5]), own.scores_[:5])
    fit.bootstrap(5, inadmissible="keep")
    groups.permutation_test(3)
    summary = fit.summary()
    assert all(part in summary for part in ("Simple slopes", "Quantifications", "MICOM"))
    assert ("First stage" in summary) == (name != "repeated")
    assert "S \u00d7 W" in fit.to_dot()


@pytest.mark.parametrize("name", ["two-stage", "products", "consistent", "gsca"])
def test_each_fold_repeats_every_stage(name):
    fit, folds = fitted(COMBINED[name], RAW), np.arange(len(RAW)) % 3
    predicted = fit.cross_validate(folds).predictions[folds == 1]
    close(predicted, fitted(fit, RAW[folds != 1]).predict(RAW[folds == 1]), 1e-8)
    assert fit.prediction_.table["q2"].min() > 0.05


def test_the_page_has_every_figure(tmp_path):
    fit = fitted(COMBINED["two-stage"], RAW)
    fit.bootstrap(10)
    fit.by_group(RAW["segment"]).bootstrap(10)
    page = fit.to_html(tmp_path / "study.html").read_text("utf-8")
    assert all(t in page for t in ("Simple slopes of S:W", "Levels in usage", "Paths by group"))
    assert {"group_bootstrap", "first_stage_reliability"} < set(fit.tables())


def test_repeated_indicators_are_a_model_with_copied_columns():
    items = BLOCKS["C"] + BLOCKS["L"]
    copied = STUDY.join(STUDY[items].add_suffix("_"))
    blocks = BLOCKS | {"R": [f"{item}_" for item in items]}
    for mode, added in [
        ("A", [("R", ["C", "L"])]),
        ("B", [(["C", "L"], "R"), ("W", ["C", "L"])]),
    ]:
        fit = lp.PLSPM(HIGHER.with_modes({"R": mode}).replace(higher_order="repeated"), **TIGHT)
        plain = lp.PLSPM(lp.Model(blocks, [*HIGHER.paths, *added], {"R": mode}), **TIGHT)
        assert fit.fit(STUDY).model_.paths == plain.fit(copied).model_.paths
        close(fit.total_effects_, plain.total_effects_)
    assert "read the total effects" in " ".join(fit.summary().split())


def test_a_third_order_is_a_second_order_of_scores():
    model = lp.Model(BLOCKS | {"R": ["C", "L"], "T": ["R", "S"]}, [(["T", "W"], "Y")])
    second = lp.Model(BLOCKS | {"R": ["C", "L"]}, [(["R", "S", "W"], "Y")])
    scores = lp.PLSPM(second, **TIGHT).fit(STUDY).scores_[["R", "S"]]
    plain = lp.Model({"W": BLOCKS["W"], "Y": BLOCKS["Y"], "T": ["R", "S"]}, model.paths)
    expected = lp.PLSPM(plain, **TIGHT).fit(STUDY.join(scores))
    close(lp.PLSPM(model, **TIGHT).fit(STUDY).weights_, expected.weights_)


@pytest.mark.parametrize("approach", ["two_stage", "repeated"])
def test_higher_orders_need_only_the_covariances(approach):
    estimator, rows = lp.PLSPM(HIGHER.replace(higher_order=approach)), STUDY.iloc[:, :15]
    expected = estimator.fit(rows).path_coefficients_
    close(estimator.fit(lp.Covariance(rows.cov(), len(rows))).path_coefficients_, expected)


def test_an_interaction_of_columns_is_ordinary_least_squares():
    frame = STUDY[["satisfied1", "costs1", "loyal1"]].set_axis(list("xmy"), axis=1)
    x, m, y = ((frame - frame.mean()) / frame.std()).to_numpy().T
    fit = lp.PLSPM("y ~ x + m + x:m + x:x").fit(frame)
    b = oracle.least_squares(np.column_stack([x, m, x * m, x * x, x**0]), y)[:4]
    close(fit.path_coefficients_, b)
    boot = fit.bootstrap(50).replicates().to_numpy()
    slopes = fit.simple_slopes([-2, 1])
    close(slopes["estimate"], [b[0] - 2 * b[2], b[0] + b[2], b[0] - 4 * b[3], b[0] + 2 * b[3]])
    close(slopes["se"].iloc[0], np.std(boot[:, 0] - 2 * boot[:, 2], ddof=1))
    for line, at in zip(fit.plot.slopes("x:m").lines, (-1, 0, 1), strict=True):
        close(np.polyfit(*line.get_data(), 1), [b[0] + at * b[2], at * b[1]])


@pytest.mark.parametrize("approach", ["two_stage", "product_indicator"])
def test_an_interaction_has_the_sign_of_its_scores_however_items_are_keyed(approach):
    blocks = {name: BLOCKS[name] for name in "SWY"}
    estimator = lp.PLSPM(
        lp.Model(blocks, [(["S", "W", "S:W"], "Y")], interaction=approach), **TIGHT
    )
    expected = estimator.fit(STUDY).path_coefficients_
    turned = STUDY.assign(costs1=-STUDY["costs1"], costs2=-STUDY["costs2"])
    close(estimator.fit(turned).path_coefficients_, expected * [1, -1, -1])


def test_consistent_pls_recovers_factors_under_orders_and_interactions():
    rng, n = np.random.default_rng(1), 60_000
    r, e1, e2, e3, e4 = rng.normal(size=(5, n))
    w = 0.3 * r + np.sqrt(0.91) * e1
    explained = 0.4 * r + 0.2 * w + 0.3 * r * w
    factors = {"C": 0.8 * r + 0.6 * e2, "L": 0.8 * r + 0.6 * e3, "W": w}
    factors["Y"] = explained + np.sqrt(1 - explained.var()) * e4
    frame = pd.DataFrame(
        {
            item: loading * factor + np.sqrt(1 - loading**2) * rng.normal(size=n)
            for name, factor in factors.items()
            for item, loading in zip(BLOCKS[name], (0.8, 0.7, 0.6), strict=True)
        }
    )
    blocks = {name: BLOCKS[name] for name in factors} | {"R": ["C", "L"]}
    model = lp.Model(blocks, [(["R", "W", "R:W"], "Y")])
    fit = lp.PLSPM(model, consistent=True).fit(frame)
    close(fit.path_coefficients_, [0.4, 0.2, 0.3], 0.02)
    close(fit.loadings_["W"], [0.8, 0.7, 0.6], 0.02)
    assert lp.PLSPM(model).fit(frame).path_coefficients_["R:W", "Y"] < 0.2
    # A formative construct is as reliable as the sum of its parts' scores.
    fit = lp.PLSPM(lp.Model(blocks, [(["R", "W"], "Y")], {"R": "B"}), consistent=True).fit(frame)
    truth = np.corrcoef(factors["C"] + factors["L"], factors["Y"])[0, 1]
    close(fit.construct_correlations_.loc["R", "Y"], truth, 0.015)


def test_inadmissible_resamples_are_counted():
    frame, model = lp.simulated_survey(60, 1)
    fit = fitted(lp.PLSPM(model, consistent=True), frame)
    with pytest.warns(FitWarning, match="inadmissible"):
        dropped, kept = (fit.bootstrap(40, inadmissible=what) for what in ("drop", "keep"))
    fresh = [fitted(fit, frame.iloc[dropped.rows(i)]).admissible_ for i in range(40)]
    assert (
        0 < fresh.count(False) == dropped.n_inadmissible == dropped.n_failed == kept.n_inadmissible
    )
    assert dropped.replicates().notna().all(axis=1).tolist() == fresh
    assert kept.n_failed == kept.replicates().isna().sum(axis=None).sum() == 0
    assert dropped.failures.index.str.contains("above 1|negative eigenvalue").all()


def test_a_nominal_predictor_is_an_analysis_of_variance():
    means = STUDY.groupby("usage")["loyal1"].transform("mean")
    for usage in (STUDY["usage"], STUDY["usage"].astype("category")):
        fit = lp.PLSPM("loyal1 ~ usage; nominal: usage").fit(STUDY.assign(usage=usage))
        close(fit.r2_, means.var() / STUDY["loyal1"].var())
        close(abs(fit.scores_["usage"].corr(means)), 1)


@pytest.mark.parametrize("direction", [1, -1])
def test_an_ordinal_predictor_is_an_isotonic_regression(direction):
    from sklearn.isotonic import IsotonicRegression

    frame = STUDY.assign(y=direction * STUDY["loyal1"])
    frame["usage"] = pd.Categorical(frame["usage"], USAGE, ordered=True)
    best = IsotonicRegression(increasing=direction > 0).fit_transform(
        frame["usage"].cat.codes, frame["y"]
    )
    fit = lp.PLSPM("y ~ usage; ordinal: usage").fit(frame)
    close(fit.path_coefficients_, direction * best.std() / frame["y"].std(ddof=0))
    assert fit.quantifications_["usage"]["usage"].index.tolist() == USAGE
    assert fit.quantifications_.is_monotonic_increasing


def test_a_level_that_a_resample_lacks_has_no_value_there():
    frame = STUDY.assign(usage=STUDY["usage"].mask(STUDY.index == 0, "never"))
    boot = lp.PLSPM("loyal1 ~ usage; nominal: usage").fit(frame).bootstrap(30)
    absent = boot.replicates("quantifications")["usage", "usage", "never"].isna()
    assert absent.tolist() == [0 not in boot.rows(i) for i in range(30)]
    assert boot.n_failed == 0 < absent.sum()


def test_text_levels_come_from_any_table():
    import polars as pl

    expected = fitted(COMBINED["two-stage"], RAW)
    table = pl.DataFrame({name: column.tolist() for name, column in RAW.items()})
    close(fitted(expected, table).path_coefficients_, expected.path_coefficients_)
    close(expected.transform(RAW.iloc[3]), expected.scores_.iloc[[3]])
    with pytest.raises(ValueError, match="'hourly' is not a level of 'usage'"):
        expected.transform(RAW.assign(usage="hourly"))


SQUARE = lp.Model({name: BLOCKS[name] for name in "SY"}, [(["S", "S:S"], "Y")])
MATRIX = lp.Covariance(STUDY.iloc[:, :15].cov(), 240)
REPEATED = HIGHER.replace(higher_order="repeated")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lp.PLSPM(REPEATED, consistent=True).fit(STUDY), "consistent PLS.*repeated ind"),
        (lambda: lp.PLSPM(SQUARE, consistent=True).fit(STUDY), "consistent PLS.*a square"),
        (
            lambda: lp.PLSPM(FULL.replace(interaction="product_indicator"), consistent=True).fit(
                STUDY
            ),
            "consistent PLS.*product indicators",
        ),
        (
            lambda: lp.PLSPM(HIGHER.with_modes({"S": lp.PLScore(2)}), consistent=True).fit(STUDY),
            "consistent PLS.*reflective block 'S'",
        ),
        (lambda: lp.PLSPM(HIGHER, standardize=False).fit(STUDY), "standardize=False has no mean"),
        (lambda: lp.PLSPM(SQUARE).fit(MATRIX), "interactions need rows"),
        (lambda: lp.PLSPM(HIGHER.replace(ordinal="S")).fit(MATRIX), "categorical.*need rows"),
        (lambda: lp.PLSPM(FULL.replace(ordinal="usage")).fit(STUDY), "text without an order"),
        (lambda: lp.RGCCA(SQUARE, "horst").fit(STUDY), "Horst's scheme cannot be combined"),
        (lambda: lp.RGCCA(HIGHER, design=1 - np.eye(6)).fit(STUDY), "design cannot be combined"),
        (lambda: lp.RGCCA(HIGHER, sparsity="permutation").fit(STUDY), "no meaning with higher"),
        (lambda: lp.PLSPM(REPEATED).fit(STUDY).cross_validate(), "no meaning with repeated"),
        (lambda: lp.PLSPM(REPEATED).fit(STUDY).srmr_, "no meaning when indicators are repeated"),
        (lambda: lp.PLSPM(FULL).fit(STUDY).predict(STUDY, "earliest"), "no meaning with 'S:W'"),
        (lambda: lp.PLSPM(HIGHER).fit(STUDY).simple_slopes(), "need an interaction"),
        (
            lambda: lp.PLSPM(HIGHER.with_modes({"C": "B"})).fit(
                STUDY.assign(competent1=STUDY["competent2"])
            ),
            "'C' are collinear in an earlier stage: 'competent1', 'competent2'",
        ),
    ],
)
def test_a_combination_without_meaning_is_refused_by_name(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
