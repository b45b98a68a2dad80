"""Observed groups and their tests, and REBUS."""

import latentfit as lf
import numpy as np
import pandas as pd
import pytest
from latentfit import FitWarning
from latentfit import path as lp
from path_cases import close
from scipy import stats

SURVEY, MODEL = lp.simulated_survey(150)
LABELS = pd.Series(np.where(np.arange(150) % 5 < 2, "a", "b"))
SMALL = lp.Model("X =~ x1 + x2 + x3; Y =~ y1 + y2 + y3; Y ~ X")


def two_groups(seed, slopes=(0.5, 0.5), sizes=(50, 110), loading=0.8):
    rng, group = np.random.default_rng(seed), np.repeat([0, 1], sizes)
    x, e = rng.normal(size=(2, len(group)))
    slope = np.array(slopes)[group]
    values = np.repeat([x, slope * x + np.sqrt(1 - slope**2) * e], 3, axis=0).T * 0.8
    values[group == 1, 0] *= loading / 0.8
    values += 0.6 * rng.normal(size=values.shape)
    return pd.DataFrame(values, columns=["x1", "x2", "x3", "y1", "y2", "y3"]), group


def by_group(*arguments, **options):
    frame, group = two_groups(*arguments, **options)
    return lp.PLSPM(SMALL).fit(frame).by_group(group)


def test_the_tests_hold_their_level():
    p = []
    for seed in range(200):
        groups = by_group(seed)
        permuted = groups.permutation_test(99, seed, measures="paths")
        resampled = groups.bootstrap(100, seed, measures="paths").table()
        micom = permuted.micom.loc["X", ["p_c", "p_mean", "p_variance"]]
        p.append([permuted.table()["p"].iloc[0], resampled["p"].iloc[0], *micom])
    # 99.8% of the counts of a test that holds its level lie between these.
    rejected = np.sum(np.array(p) <= 0.05, axis=0)
    assert ((rejected >= 2) & (rejected <= 21)).all(), rejected
    assert stats.kstest(np.array(p)[:, 0], "uniform").pvalue > 0.001


def test_the_tests_find_what_differs():
    groups = by_group(0, (0.7, 0.1), (150, 200))
    assert groups.permutation_test(199).table()["p"].iloc[0] == 1 / 200
    assert groups.bootstrap(200).table().eval("p < 0.001 and p_henseler < 0.01 and lower > 0").all()
    assert "1 of 1 differences" in groups.summary()
    micom = by_group(0, sizes=(200, 200), loading=-0.2).permutation_test(199).micom
    assert micom.loc["X", "invariance"] == "none" != micom.loc["Y", "invariance"]


def rejections(change, read):
    """Count them in 120 samples, for groups of 50 and 250 rows with the same paths and weights.

    99.6% of the counts of a test that holds its level lie from 1 to 14.
    """
    model = "A =~ a0 + a1 + a2; B =~ b0 + b1 + b2; Y =~ y0 + y1 + y2; Y ~ A + B"
    small, counts = np.arange(300) < 50, np.zeros(2)
    for seed in range(120):
        rng = np.random.default_rng(seed)
        a, b, e = rng.normal(size=(3, 300))
        b = np.where(small, change["overlap"] * a + np.sqrt(1 - change["overlap"] ** 2) * b, b)
        values = np.repeat([a, b, 0.6 * a + 0.8 * e], 3, axis=0).T
        values += change["noise"] * rng.normal(size=(300, 9)) + change["shift"] * small[:, None]
        frame = pd.DataFrame(values, columns=[f"{x}{j}" for x in "aby" for j in range(3)])
        groups = lp.PLSPM(model).fit(frame).by_group(small)
        for k, robust in enumerate([True, False]):
            counts[k] += read(groups.permutation_test(99, seed, measures="paths", robust=robust))
    return counts


@pytest.mark.filterwarnings("ignore:. of 99 permutations failed")
def test_micom_holds_its_level_when_only_the_means_differ():
    change = {"overlap": 0, "noise": 0.75, "shift": 2}
    robust, plain = rejections(change, lambda test: test.micom.loc["A", "p_c"] <= 0.05)
    assert 1 <= robust <= 14 < plain


def test_permutations_hold_their_level_when_one_group_is_collinear():
    change = {"overlap": 0.9, "noise": 0.1, "shift": 0}
    robust, plain = rejections(change, lambda test: test.table()["p"].iloc[0] <= 0.05)
    assert 1 <= robust <= 14 < plain


@pytest.mark.parametrize(
    "options", [{}, {"interaction": "product_indicator"}, {"higher_order": "repeated"}]
)
@pytest.mark.parametrize("missing", ["mean", "pairwise"])
def test_permutations_test_the_groups_own_estimates(options, missing):
    text = """A =~ competent1 + competent2; B =~ liked1 + liked2; R =~ A + B; K =~ costs1 + costs2
        S =~ satisfied1 + satisfied2; L =~ loyal1 + loyal2; S ~ R; L ~ S + K + S:K + usage
        nominal: usage; ordinal: K"""
    study = lp.simulated_study(300)
    whole = lp.PLSPM(lp.Model(text, **options), missing=missing, missing_code=-99).fit(study)
    groups = whole.by_group(study["segment"])
    robust, plain = (groups.permutation_test(5, robust=r) for r in (True, False))
    for measure in ("paths", "weights"):
        close(robust.table(measure)[["first", "second"]].values, groups.table(measure).values)
    steps = ["mean_difference", "log_variance_ratio"]
    close(robust.micom[steps], plain.micom[steps])


def test_groups_keep_the_order_of_their_categories():
    labels = pd.Categorical(LABELS, ["unused", "b", "a"], ordered=True)
    assert fit().by_group(labels).sizes.to_dict() == {"b": 90, "a": 60}
    assert list(fit().by_group(pd.Series(labels)).fits) == ["b", "a"]


@pytest.mark.parametrize("robust", [False, True])
def test_micom_by_its_definition(robust):
    fit = lp.PLSPM(MODEL).fit(SURVEY)
    groups = fit.by_group(LABELS)
    micom = groups.permutation_test(5, robust=robust).micom
    pooled = SURVEY.groupby(LABELS if robust else np.zeros(150)).transform(stats.zscore)
    for name, items in MODEL.blocks.items():
        a, b = (pooled[list(items)] @ own.weights_[name] for own in groups.fits.values())
        close(micom.loc[name, "c"], a.corr(b))
    scores = (fit.scores_ / fit.scores_.std(ddof=0)).groupby(LABELS)
    close(micom["mean_difference"], -scores.mean().diff().iloc[1])
    close(micom["log_variance_ratio"], -np.log(scores.var()).diff().iloc[1])


@pytest.mark.parametrize("equal", [(), "paths"])
@pytest.mark.parametrize("kind", [lp.PLSPM, lp.GSCA])
def test_each_resample_is_a_fresh_fit_by_group(kind, equal):
    groups = kind(MODEL, tol=1e-12).fit(SURVEY).by_group(LABELS, equal=equal)
    groups.bootstrap(3)
    rows = np.concatenate(
        [own.scores_.index[own.bootstrap_.rows(2)] for own in groups.fits.values()]
    )
    fresh = kind(MODEL, tol=1e-12).fit(SURVEY.iloc[rows]).by_group(LABELS[rows].values, equal=equal)
    assert fresh.sizes.equals(groups.sizes)
    for label, own in groups.fits.items():
        for measure in ("paths", "weights", "r2"):
            close(own.bootstrap_.replicates(measure).iloc[2], fresh.table(measure)[label])
    assert groups.bootstrap_.table()["p"].isna().all() == bool(equal)


def test_bootstrap_tests_by_their_definitions():
    groups = lp.PLSPM(MODEL).fit(SURVEY).by_group(LABELS)
    table = groups.bootstrap(60).table()
    a, b = (own.bootstrap_.replicates().to_numpy() for own in groups.fits.values())
    close(table["se"], np.std(a - b, axis=0, ddof=1))
    larger = (2 * a.mean(0) - a)[:, None] > (2 * b.mean(0) - b)[None]
    close(table["p_henseler"], 1 - larger.mean(axis=(0, 1)))
    own = groups.fits["a"].bootstrap_.table()
    assert (own["bca_lower"] < own["estimate"]).all()


def test_three_groups_are_compared_in_pairs():
    labels = np.array(list("xyz"))[np.arange(150) % 3]
    groups = lp.PLSPM(MODEL).fit(SURVEY).by_group(labels)
    table = groups.permutation_test(49).table()
    pair = lp.PLSPM(MODEL).fit(SURVEY[labels != "y"]).by_group(labels[labels != "y"])
    close(table.loc["x - z"].drop(columns="p_holm"), pair.permutation_test(49).table())
    rows = table.xs(("Image", "Loyalty"), level=["from", "to"]).sort_values("p")
    close(rows["p_holm"], np.minimum(np.maximum.accumulate(rows["p"] * [3, 2, 1]), 1))
    groups.bootstrap(20)
    assert "y - z" in groups.summary()


def test_results_do_not_depend_on_the_thread_count(threads):
    groups, found = lp.PLSPM(MODEL).fit(SURVEY).by_group(LABELS), []
    for count in (1, 3):
        lf.set_num_threads(count)
        found.append([groups.permutation_test(80).table(), groups.bootstrap(80).table()])
    assert all(a.equals(b) for a, b in zip(*found, strict=True))


def test_labels_follow_the_rows_that_were_fitted():
    gaps = SURVEY.astype(float).mask(np.eye(150, 18, dtype=bool))
    fit = lp.PLSPM(MODEL, missing="listwise").fit(gaps)
    for labels in (LABELS[::-1], LABELS.to_numpy(), LABELS[18:].tolist()):
        assert fit.by_group(labels).labels.tolist() == LABELS[18:].tolist()


def test_permutations_that_fail_are_counted():
    rare = SURVEY.assign(value1=np.arange(150) % 74 == 2).astype(float)
    rare.loc[0, "value1"] = 1
    groups = lp.PLSPM(MODEL).fit(rare).by_group(LABELS)
    with pytest.warns(FitWarning, match="of 60 permutations failed.*'value1' is constant"):
        test = groups.permutation_test(60, robust=False)
    assert 0 < test.n_failed < 40
    assert test.table()["p"].between(1 / 61, 1).all()


def test_rebus_recovers_planted_classes():
    frame, group = two_groups(0, (0.95, -0.95), (150, 150))
    frame += np.outer(group, [0, 0, 0, 3, 3, 3])
    fit = lp.PLSPM(SMALL).fit(frame)
    classes = fit.rebus(2)
    assert abs(np.mean(classes.labels == group) - 0.5) > 0.3
    assert classes.gqi_ > classes.pooled_gqi_ + 0.2
    assert "Exploratory: REBUS" in fit.summary()


def fit(model=MODEL, data=SURVEY, **options):
    return lp.PLSPM(model, **options).fit(data)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit().by_group("segment"), r"such as data\['segment'\]"),
        (lambda: fit().by_group(LABELS.mask(LABELS.index < 2)), "2 are missing"),
        (lambda: fit(missing_code=-9).by_group(np.arange(150) % 3 - 9), "50 row.*missing-value"),
        (lambda: fit().by_group(np.arange(150)), "2 to 20 groups, got 150"),
        (lambda: fit().by_group(np.arange(150) < 2), "group True has 2 row"),
        (lambda: fit().by_group(SURVEY["value1"] == 4), "'value1' is constant in group True"),
        (lambda: fit().by_group(LABELS, equal=("Image", "Quality")), "not a path of the model"),
        (lambda: fit().by_group(LABELS, equal="paths").permutation_test(), "equal across groups"),
        (lambda: fit().by_group(LABELS).fits["a"].bootstrap(), "one group alone"),
        (lambda: fit().by_group(LABELS).permutation_test(10**7), "at most 1000000"),
        (lambda: fit(data=lp.Covariance(SURVEY.cov(), 150)).by_group(LABELS), "needs rows"),
        (lambda: fit().rebus().permutation_test(), "no meaning for REBUS classes"),
        (lambda: fit().rebus().bootstrap(), "no meaning for REBUS classes"),
        (lambda: fit().rebus(20), "REBUS cannot fit 20 classes"),
        (lambda: fit(MODEL.with_modes({"Value": "B"})).rebus(), "formative blocks.*'Value'"),
        (lambda: fit(SMALL, two_groups(0)[0], consistent=True).rebus(), "REBUS.*consistent PLS"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
