"""The bootstrap and cross-validated prediction, against fresh fits and SciPy."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import path_oracle as oracle
import pytest
import scipy.stats
from latentfit import FitWarning, Interleaved
from latentfit import path as lp
from path_cases import close, random_case, wide_case
from sklearn.model_selection import ShuffleSplit

ESTIMATORS = {
    "plspm": lp.PLSPM,
    "raw": lambda model, **k: lp.PLSPM(model.with_modes(lp.PLScow(2)), standardize=False, **k),
    "rgcca": lambda model, **k: lp.RGCCA(model, tau=0.5, **k),
    "gsca": lambda model, **k: lp.GSCA(model, restarts=1, **k),
}


def with_gaps(frame):
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.03)


@pytest.mark.parametrize("missing", [None, "mean", "pairwise"])
@pytest.mark.parametrize("kind", ESTIMATORS)
def test_every_measure_of_a_resample_is_that_of_a_fresh_fit(kind, missing):
    frame, model = lp.simulated_survey()
    frame = with_gaps(frame) if missing else frame
    boot = ESTIMATORS[kind](model, missing=missing, tol=1e-12).fit(frame).bootstrap(70, seed=4)
    fresh = ESTIMATORS[kind](model, missing=missing, tol=1e-12).fit(frame.iloc[boot.rows(66)])
    for measure in fresh.measures_:
        close(boot.replicates(measure).loc[66], fresh.measure(measure))


@pytest.mark.parametrize("widths", [(260, 90, 3), (12, 8, 3)], ids=["wide", "narrow"])
def test_resamples_of_rgcca_estimate_tau_anew_and_align_every_component(widths):
    blocks, model = wide_case(widths=widths)
    estimator = lp.RGCCA(model, tau="optimal", n_components=2, tol=1e-12)
    boot, loadings = estimator.fit(blocks).bootstrap(4), estimator.component_loadings_
    for i in range(4):
        fresh = estimator.fit({name: x[boot.rows(i)] for name, x in blocks.items()})
        signs = np.sign(
            (fresh.component_rotations_ * loadings).groupby("construct").transform("sum")
        )
        close(
            boot.replicates("component_weights").loc[i],
            (signs * fresh.component_weights_).T.stack([0, 1], future_stack=True),
        )


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_the_result_depends_on_the_seed_and_not_on_the_threads(kind, threads):
    frame, model = lp.simulated_survey(3000 if kind == "plspm" else 200)
    tables = []
    for count, seed in [(1, 7), (2, 7), (5, 7), (2, 8)]:
        threads(count)
        boot = ESTIMATORS[kind](model).fit(frame).bootstrap(200, seed)
        tables.append(np.vstack([boot.table(measure) for measure in boot.measures]).tobytes())
    assert tables[0] == tables[1] == tables[2] != tables[3]


def test_rows_are_drawn_evenly():
    frame, model = lp.simulated_survey(50)
    boot = lp.PLSPM(model).fit(frame).bootstrap(1000, seed=1)
    counts = np.array([np.bincount(boot.rows(i), minlength=50) for i in range(1000)])
    assert scipy.stats.chisquare(counts.sum(axis=0)).pvalue > 0.001
    close(np.mean(counts == 0), 0.98**50, 0.006)
    assert len(np.unique(counts, axis=0)) == 1000


@pytest.mark.parametrize(("count", "level"), [(300, 0.9), (3000, 0.95), (3000, 0.2), (3000, 0.999)])
def test_intervals_match_scipy(count, level):
    frame, model = lp.simulated_survey(60)
    boot = lp.PLSPM(model).fit(frame).bootstrap(count, level=level)
    replicates, table = boot.replicates().to_numpy(), boot.path_coefficients
    for method, columns in [
        ("percentile", ["lower", "upper"]),
        ("BCa", ["bca_lower", "bca_upper"]),
    ]:
        found = scipy.stats.bootstrap(
            (np.arange(60),),
            lambda rows: lp.PLSPM(model).fit(frame.iloc[rows]).path_coefficients_.to_numpy(),
            n_resamples=0,
            confidence_level=level,
            method=method,
            bootstrap_result=SimpleNamespace(bootstrap_distribution=replicates.T),
        )
        close(table[columns].T, found.confidence_interval)
    close(table["se"], found.standard_error)
    close(table["p"], 2 * scipy.stats.t.sf(np.abs(table["estimate"] / table["se"]), 59))


def test_a_rare_item_that_is_constant_in_some_resamples_is_counted():
    frame, model = lp.simulated_survey(80)
    frame["image4"] = np.where(frame.index.isin([0, 5]), 0.3, 0.1)
    fit = lp.PLSPM(model).fit(frame)
    with pytest.warns(FitWarning, match="resamples failed.*'image4' is constant"):
        boot = fit.bootstrap(600)
    lacking = [not {0, 5} & set(boot.rows(i)) for i in range(600)]
    assert boot.failures.to_dict() == {"'image4' is constant": sum(lacking)}
    assert boot.replicates().isna().all(axis=1).tolist() == lacking
    close(boot.table()["se"], boot.replicates().std())
    close(boot.table()["upper"], boot.replicates().quantile(0.975))
    assert f"{sum(lacking)} of 600 resamples failed" in fit.summary()


@pytest.mark.parametrize("estimator", [lp.PLSPM, lp.RGCCA, lp.GSCA])
def test_a_construct_whose_sign_would_flip_is_aligned(estimator):
    frame, _ = lp.simulated_survey()
    frame[["value2", "quality2"]] *= -1
    model = lp.Model(
        "V =~ value1 + value2; Q =~ quality1 + quality2; L =~ loyal1 + loyal2; L + V ~ Q"
    )
    fit = estimator(model).fit(frame)
    boot = fit.bootstrap(200)
    fresh = [
        estimator(model).fit(frame.iloc[boot.rows(i)]).path_coefficients_.iloc[0] for i in range(40)
    ]
    assert min(fresh) < 0 < max(fresh)
    close(np.abs(fresh), boot.replicates().iloc[:40, 0].abs(), 1e-7)
    for measure in ("weights", "loadings", "path_coefficients"):
        assert (boot.replicates(measure) * fit.measure(measure) > 0).all(axis=None)


def test_fixed_numbers_have_no_t_and_measures_can_be_left_out():
    frame, _ = lp.simulated_survey()
    fit = lp.PLSPM("L =~ loyal1 + loyal2; L ~ value1").fit(frame)
    boot = fit.bootstrap(50)
    row = boot.loadings.loc["value1", "value1"]
    close(row, [1, 1, 0, np.nan, np.nan, 1, 1, 1, 1])
    assert boot.specific_indirect_effects.empty
    few = fit.bootstrap(50, measures=["ave", "paths"])
    assert few.table("ave").equals(boot.table("communality"))
    with pytest.raises(ValueError, match="kept only"):
        few.table("weights")
    assert fit.fit(frame).bootstrap_ is None


@pytest.mark.parametrize("antecedents", ["direct", "earliest"])
@pytest.mark.parametrize("kind", ESTIMATORS)
def test_each_fold_is_predicted_as_a_fresh_fit_would(kind, antecedents):
    frame, model = random_case(2)
    frame = with_gaps(frame)
    estimator = ESTIMATORS[kind](model, missing="mean", tol=1e-12)
    found = estimator.fit(frame).cross_validate(4, antecedents=antecedents)
    tested = found.folds == 2
    train, test = frame[~tested], frame[tested]
    close(found.predictions[tested], estimator.fit(train).predict(test, antecedents))

    last = model.paths[-1][1]
    causes = (
        model.predecessors(last)
        if antecedents == "direct"
        else set(model.blocks) - set(model.endogenous)
    )
    x = (frame - train.mean()).fillna(0)
    inputs, outputs = [i for c in causes for i in model.blocks[c]], list(model.blocks[last])
    slopes = oracle.least_squares(x.loc[~tested, inputs], x.loc[~tested, outputs])
    close(
        found.lm_predictions[last][tested],
        x.loc[tested, inputs].to_numpy() @ slopes + train[outputs].mean().to_numpy(),
    )

    errors = frame[outputs] - found.predictions[last].to_numpy()
    means = np.array([frame.loc[found.folds != fold, outputs].mean() for fold in range(4)])
    q2 = 1 - (errors**2).sum() / ((frame[outputs] - means[found.folds]) ** 2).sum()
    close(
        found.table.loc[last, ["q2", "rmse", "mae"]].T,
        [q2, (errors**2).mean() ** 0.5, errors.abs().mean()],
    )


def test_a_prediction_is_the_loading_times_the_predicted_score():
    frame, _ = lp.simulated_survey()
    fit = lp.PLSPM("V =~ value1 + value2; L =~ loyal1 + loyal2; L ~ V").fit(frame)
    score = fit.path_coefficients_["V", "L"] * fit.scores_["V"]
    y = frame["loyal2"]
    predicted = fit.predict(frame[["value2", "value1"]])
    close(fit.predict(frame.iloc[3]), predicted[3:4])
    close(fit.transform(frame.iloc[3].to_dict()), fit.scores_[3:4])
    close(predicted["L", "loyal2"], y.mean() + y.std() * fit.loadings_["L", "loyal2"] * score)


@pytest.mark.parametrize("modes", ["A", "B", lp.PLScore(2)])
@pytest.mark.parametrize("estimator", [lp.PLSPM, lp.RGCCA, lp.GSCA])
def test_a_column_that_is_constant_in_one_training_fold(estimator, modes):
    frame, model = lp.simulated_survey(120)
    frame["image4"] = np.where(frame.index == 0, 0.3, 0.1)
    fit = estimator(model.with_modes(modes), tol=1e-12)
    found = fit.fit(frame).cross_validate("loo")
    with pytest.warns(FitWarning, match="'image4' is constant"):
        fit.fit(frame[1:])
    close(found.predictions[:1], fit.predict(frame[:1]))


def test_wide_blocks_are_predicted_without_a_linear_benchmark():
    blocks, model = wide_case()
    found = lp.RGCCA(model).fit(blocks).cross_validate(Interleaved(3))
    fit = lp.RGCCA(model).fit({name: x[np.arange(30) % 3 > 0] for name, x in blocks.items()})
    close(found.predictions[::3], fit.predict({name: blocks[name][::3] for name in ("B0", "B1")}))
    assert found.table["lm_rmse"].isna().all()
    with pytest.raises(ValueError, match="test every row once"):
        fit.cross_validate(ShuffleSplit(3, random_state=0))


def unrelated_blocks(seed, weights=(0, 0, 0, 0, 0)):
    rng = np.random.default_rng(seed)
    x = 0.8 * np.repeat(rng.normal(size=(100, 2)), [5, 3], 1) + 0.6 * rng.normal(size=(100, 8))
    x[:, 5:] += (x[:, :5] @ weights)[:, None]
    return pd.DataFrame(x, columns=list("abcdefgh"))


FORMATIVE = lp.Model("A <~ a + b + c + d + e; B =~ f + g + h; B ~ A")


@pytest.mark.filterwarnings("ignore:.*did not converge")
@pytest.mark.parametrize(
    "estimator",
    [
        lp.PLSPM(FORMATIVE),
        lp.PLSPM(FORMATIVE.with_modes({"A": lp.PLScore(2)})),
        lp.RGCCA(FORMATIVE),
        lp.GSCA(FORMATIVE),
    ],
    ids=["B", "PLScore", "RGCCA", "GSCA"],
)
def test_a_zero_path_from_a_formative_block_is_seldom_significant(estimator):
    """Signing the resamples like the fitted score would make it so in about 45 of these 100."""
    fits = (estimator.fit(unrelated_blocks(seed)) for seed in range(100))
    tables = pd.concat(
        fit.bootstrap(100, measures="paths").table(bca=False) for fit in fits if fit.converged_
    )
    assert len(tables) > 95
    assert (tables["p"] < 0.05).sum() <= 13
    assert (tables["lower"] * tables["upper"] > 0).sum() <= 13


@pytest.mark.parametrize("scale", ["nominal", "ordinal"])
def test_nor_is_one_from_a_categorical_indicator(scale):
    rng, estimator = np.random.default_rng(0), lp.PLSPM(f"y ~ x; {scale}: x")
    frames = ({"x": rng.integers(5, size=150), "y": rng.normal(size=150)} for _ in range(100))
    boots = (estimator.fit(frame).bootstrap(100, measures="paths") for frame in frames)
    assert sum(boot.table(bca=False)["p"].iloc[0] < 0.05 for boot in boots) <= 13


def test_a_score_that_contrasts_its_indicators_keeps_its_sign():
    fit = lp.PLSPM(FORMATIVE).fit(unrelated_blocks(0, (1.5, -1.5, 0, 0, 0)))
    assert abs(fit.loadings_["A"].sum()) < 0.7
    assert (fit.bootstrap(300).replicates() * fit.path_coefficients_ > 0.5).all(axis=None)


def test_measures_that_cannot_be_zero_have_no_p_value():
    boot = lp.PLSPM(FORMATIVE).fit(unrelated_blocks(0)).bootstrap(20)
    for measure in ("htmt", "vif_outer"):
        assert boot.table(measure)[["t", "p"]].isna().all(axis=None)
