"""Sparse RGCCA, and the search for a structure."""

import itertools

import numpy as np
import pandas as pd
import path_oracle as oracle
import pytest
from latentfit import FitWarning
from latentfit import path as lp
from path_cases import close, load, wide_case
from scipy.optimize import brentq

SURVEY, MODEL = lp.simulated_survey(200)
PLAIN = lp.PLSPM(MODEL)
ORDER = list(MODEL.blocks)


def thresholded(c, bound):
    def unit(level):
        w = np.sign(c) * np.maximum(np.abs(c) - level, 0)
        return w / np.linalg.norm(w)

    if np.abs(unit(0)).sum() <= bound:
        return unit(0)
    top = np.abs(c).max() * (1 - 1e-12)
    return unit(brentq(lambda level: np.abs(unit(level)).sum() - bound, 0, top, xtol=1e-18))


@pytest.mark.parametrize("widths", [(260, 90, 3), (20, 12, 3)], ids=["wide", "narrow"])
def test_sparse_components_are_fixed_points_of_the_update_on_the_rows(widths):
    data, model = wide_case(1, 30, widths)
    shares = [0.3, 0.5, 0.9]
    fit = lp.RGCCA(model, sparsity=shares, n_components=2, tol=1e-12).fit(data)
    blocks = [oracle.standardized(x) / np.sqrt(x.shape[1]) for x in data.values()]
    for a in (1, 2):
        weights = [fit.component_weights_[a][name].to_numpy() for name in data]
        y = np.column_stack([x @ w for x, w in zip(blocks, weights, strict=True)])
        close(fit.component_scores_.xs(a, level=1, axis=1), y)
        for q, x in enumerate(blocks):
            c = x.T @ y @ (fit.design_.to_numpy()[q] * (y.T @ y[:, q]))
            close(weights[q], thresholded(c, shares[q] * np.sqrt(widths[q])), 1e-8)
        assert (weights[0] == 0).mean() > 0.5
        assert (np.diff(fit.component_traces_.loc[a, "criterion"]) > -1e-12).all()
        blocks = [x - np.outer(t, t @ x) / (t @ t) for x, t in zip(blocks, y.T, strict=True)]


def test_the_ends_of_the_range_of_sparsity():
    close(lp.RGCCA(MODEL, sparsity=1).fit(SURVEY).weights_, lp.RGCCA(MODEL).fit(SURVEY).weights_)
    selection = lp.RGCCA(MODEL, sparsity=0.01).fit(SURVEY).selection_
    assert selection["selected"].groupby("construct").sum().eq(1).all()
    twins = SURVEY.assign(value2=SURVEY["value1"], value3=SURVEY["value1"])
    w = lp.RGCCA(MODEL, sparsity=0.7).fit(twins).component_weights_[1]["Value"]
    close([w.abs().sum(), w @ w], [0.7 * np.sqrt(3), 1])


@pytest.mark.parametrize("method", ["permutation", "cv"])
@pytest.mark.parametrize("width", [40, 150])
def test_the_chosen_sparsity_finds_the_planted_indicators(method, width):
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(80, 1)) * (np.arange(width) < 5)
    data = {name: 1.2 * signal + rng.normal(size=signal.shape) for name in "AB"}
    fit = lp.RGCCA(lp.Model(list(data)), sparsity=method, permutations=10).fit(data)
    selected = fit.selection_["selected"].to_numpy().reshape(2, width)
    assert selected[:, :5].sum() >= 9
    assert selected[:, 5:].mean() < 0.2
    chosen = fit.sparsity_choice_.query("chosen")
    close(chosen.iloc[0, :2], fit.sparsity_)
    if method == "permutation":
        close(chosen["criterion"], fit.criterion_)
    fit.bootstrap(20, measures="weights")
    frequency = fit.selection_["frequency"].to_numpy().reshape(2, width)
    assert frequency[:, :5].mean() > 0.8 > 0.3 > frequency[:, 5:].mean()
    assert "Choice of the sparsity" in fit.summary()


def test_the_cross_validated_criterion_by_its_definition():
    model, folds = lp.Model({name: MODEL.blocks[name] for name in ORDER[:2]}), np.arange(200) % 4
    fit = lp.RGCCA(model, sparsity="cv", candidates=[0.7, 1], cv=folds).fit(SURVEY)
    scores = pd.concat(
        lp.RGCCA(model, sparsity=0.7).fit(SURVEY[folds != f]).transform(SURVEY[folds == f])
        for f in range(4)
    )
    close(fit.sparsity_choice_["criterion"][0], 2 * scores.corr().iloc[0, 1] ** 2)


def bic(scores, paths):
    n, total = len(scores), 0
    for target in scores:
        x, y = scores[[a for a, b in paths if b == target]].to_numpy(), scores[target].to_numpy()
        total += n * np.log(np.var(y - x @ oracle.least_squares(x, y)) / np.var(y))
    return total + len(paths) * np.log(n)


def test_the_ranking_is_that_of_trying_every_model():
    required, forbidden = [("Value", "Loyalty")], [("Image", "Value"), ("Quality", "Loyalty")]
    found = lp.search_structure(
        PLAIN, SURVEY, ORDER, required=required, forbidden=forbidden, top=40, n_resamples=0
    )
    free = [p for p in itertools.combinations(ORDER, 2) if p not in required + forbidden]
    scores = lp.PLSPM(MODEL.replace(paths=free + required)).fit(SURVEY).scores_
    models = [[*required, *s] for k in range(8) for s in itertools.combinations(free, k)]
    ranked = sorted((bic(scores, paths), sorted(paths)) for paths in models)[:40]
    close(found.ranking["bic"], [value for value, _ in ranked], 1e-6)
    assert [sorted(found.model(r).paths) for r in (1, 2, 9)] == [ranked[r][1] for r in (0, 1, 8)]


def test_each_resample_repeats_the_weights_and_the_search():
    found = lp.search_structure(PLAIN, SURVEY, ORDER, n_resamples=12, seed=3)
    boot = lp.PLSPM(MODEL).fit(SURVEY).bootstrap(12, 3)
    fresh = [
        lp.search_structure(PLAIN, SURVEY.iloc[boot.rows(i)], ORDER, n_resamples=0).links["best"]
        for i in range(12)
    ]
    close(found.links["frequency"], np.mean(fresh, axis=0))
    close(found.ranking["frequency"][1], np.mean([b.equals(found.links["best"]) for b in fresh]))


def test_the_search_finds_a_planted_structure_and_gives_no_p_values(tmp_path):
    blocks = lp.Model(MODEL.blocks)
    truth, errors = set(MODEL.paths) - {("Value", "Loyalty")}, []
    for seed in range(20):
        survey, _ = lp.simulated_survey(2000, seed)
        found = lp.search_structure(blocks, survey, ORDER, n_resamples=20)
        assert (found.links["frequency"][list(truth)] > 0.8).all()
        errors.append(len(set(found.model().paths) ^ truth))
    assert errors.count(0) >= 14
    assert "Exploratory structure search" in found.to_html(tmp_path / "s.html").read_text("utf-8")
    with pytest.warns(FitWarning, match="a search chose this model on these data"):
        fit = lp.PLSPM(found.model()).fit(survey[::-1])
    assert fit.bootstrap(10).table()["p"].isna().all()
    assert "*" not in fit.to_dot()
    assert lp.PLSPM(found.model()).fit(SURVEY).bootstrap(10).table()["p"].notna().all()


def test_inadmissible_correlations_are_not_searched(reference):
    case = load(reference, "plsc_mobi")
    with pytest.warns(FitWarning), pytest.raises(ValueError, match="BIC has no meaning"):
        lp.search_structure(case.model, case.frame, case.model.constructs)


def test_a_search_takes_higher_orders_and_interactions():
    blocks = MODEL.blocks | {"Offer": ["Quality", "Value"]}
    model = lp.Model(
        blocks, [(["Image", "Offer", "Image:Offer"], "Loyalty"), ("Offer", "Satisfaction")]
    )
    found = lp.search_structure(model, SURVEY, [["Image", "Offer"], *ORDER[3:]], n_resamples=10)
    assert found.links["required"].sum() == 3
    assert ("Image", "Offer") not in found.links.index
    assert found.model().terms == model.terms


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lp.RGCCA(MODEL, sparsity=0.7, tau=0.5).fit(SURVEY), "sparsity cannot.*tau 0.5"),
        (lambda: lp.RGCCA(MODEL, sparsity=1.5).fit(SURVEY), "above 0 and up to 1"),
        (lambda: lp.RGCCA(MODEL, sparsity="auto").fit(SURVEY), "'permutation', 'cv'"),
        (lambda: lp.search_structure(PLAIN, SURVEY, ORDER[1:]), "order must have each of"),
        (
            lambda: lp.search_structure(PLAIN, SURVEY, ORDER, required=[("Value", "Image")]),
            "goes against the order",
        ),
        (
            lambda: lp.search_structure(MODEL.replace(signs={MODEL.paths[0]: 1}), SURVEY, ORDER),
            "search cannot be combined with constraints",
        ),
        (
            lambda: lp.search_structure(
                lp.Model(list("abcdefghijklmnopqrstuv")), None, list("abcdefghijklmnopqrstuv")
            ),
            "'v' has 21 possible predecessors",
        ),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
