"""RGCCA, in both spaces, GSCA, and the comparison of all estimators."""

import numpy as np
import pandas as pd
import path_oracle as oracle
import pytest
from latentfit import path as lp
from path_cases import close, random_case, wide_case
from scipy.optimize import minimize


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("tau", [1, 0.3, "optimal"])
@pytest.mark.parametrize("widths", [(260, 90, 3), (12, 8, 3)], ids=["wide", "narrow"])
def test_rgcca_matches_the_oracle(widths, tau, standardize):
    blocks, model = wide_case(widths=widths)
    fit = lp.RGCCA(model, tau=tau, n_components=2, standardize=standardize, tol=1e-12).fit(blocks)
    assert ("htmt" in fit.measures_) == (widths[0] < 30)
    parts = [oracle.standardized(x) if standardize else x - x.mean(0) for x in blocks.values()]
    found = oracle.rgcca(parts, fit.design_.to_numpy(), tau, 2)
    for a, (weights, scores, taus) in enumerate(found, 1):
        close(fit.tau_[a], taus)
        for name, x, w, y in zip(blocks, parts, weights, scores, strict=True):
            loadings = oracle.standardized(x).T @ oracle.standardized(y) / len(y)
            sign = np.sign(loadings.sum())
            close(fit.component_weights_[a][name], sign * w)
            close(fit.component_scores_[name, a], sign * y)
            close(fit.component_loadings_[a][name], sign * loadings)
    first = fit.component_scores_.xs(1, axis=1, level="component")
    close(fit.construct_correlations_, first.corr())
    close(fit.scores_.corrwith(first), [1, 1, 1])
    close(fit.loadings_, fit.component_loadings_[1])
    close(fit.transform_components(blocks), fit.component_scores_, 0)


def test_wide_blocks_form_no_matrix_of_their_width_squared():
    # It would take 320 GB.
    blocks, model = wide_case(n=12, widths=(100_000, 100_000, 1))
    fit = lp.RGCCA(model, tau="optimal", n_components=2).fit(blocks)
    close(fit.scores_.std(), [1, 1, 1])
    with pytest.raises(ValueError, match="wide blocks never form"):
        fit.measure("htmt")
    with pytest.raises(ValueError, match="exceed the limit of 2 GB"):
        fit.bootstrap()
    with pytest.raises(ValueError, match=r"at most 3000\. RGCCA takes"):
        lp.PLSPM(model).fit(blocks)
    with pytest.raises(ValueError, match="'B0' has 100000 columns for 12 rows"):
        lp.RGCCA(model, tau=0).fit(blocks)


def test_two_blocks_give_canonical_correlations_and_singular_values():
    blocks, _ = wide_case(n=80, widths=(5, 4))
    x, y = map(oracle.standardized, blocks.values())
    cosines = np.linalg.svd(np.linalg.qr(x)[0].T @ np.linalg.qr(y)[0])[1]
    options = {"scale_blocks": "none", "tol": 1e-11, "max_iter": 100_000}
    fit = lp.RGCCA(lp.Model(list(blocks)), "horst", tau=0, n_components=3, **options).fit(blocks)
    close(fit.components_["criterion"] / 2, cosines[:3])
    close(fit.set_params(tau=1).fit(blocks).criterion_ / 2, np.linalg.norm(x.T @ y / 80, 2))
    with pytest.raises(ValueError, match="no paths"):
        fit.measure("r2")


def test_a_block_with_few_columns_is_not_deflated_further():
    blocks, model = wide_case(widths=(20, 9, 1))
    fit = lp.RGCCA(model, n_components=3).fit(blocks)
    assert list(fit.component_scores_["B2"]) == [1]
    assert fit.component_ave_.loc["B2"].isna().tolist() == [False, True, True]
    # With one response and tau 1, the components are those of PLS regression.
    x, y = oracle.standardized(blocks["B0"]), oracle.standardized(blocks["B2"])[:, 0]
    close(np.abs(fit.component_weights_.loc["B0"]), np.abs(oracle.nipals(x, y, 3)[1]))


def test_the_design_is_matched_by_name():
    blocks, model = wide_case(widths=(6, 5, 3))
    design = pd.DataFrame([[0, 0.2, 1], [0.2, 0, 3], [1, 3, 0]], list(blocks), list(blocks))
    fit = lp.RGCCA(model, design=design.iloc[::-1, [1, 2, 0]], tau=0.5, tol=1e-12).fit(blocks)
    parts = [oracle.standardized(x) for x in blocks.values()]
    weights = oracle.rgcca(parts, design.to_numpy(), 0.5, 1)[0][0]
    close(np.abs(fit.component_weights_[1]), np.abs(np.concatenate(weights)))


@pytest.mark.parametrize("seed", range(4))
def test_a_general_optimiser_cannot_improve_on_gsca(seed):
    frame, model = random_case(seed)
    model = model.with_modes({"C0": "B"} if seed % 2 else {})
    fit = lp.GSCA(model, tol=1e-11).fit(frame)
    blocks, reflective = (
        oracle.split(frame, model),
        [c not in model.formative for c in model.blocks],
    )
    ends = np.cumsum([x.shape[1] for x in blocks])

    def residual(w):
        return oracle.gsca_residual(
            blocks, np.split(w, ends[:-1]), oracle.arrows(model), reflective
        )

    close(fit.criterion_, residual(fit.weights_.to_numpy()))
    close(fit.fit_, 1 - fit.criterion_ / (ends[-1] + len(ends)))
    close(minimize(residual, fit.weights_.to_numpy()).fun, fit.criterion_)


def test_restarts_escape_a_local_minimum():
    # Equal weights are exactly stationary here, at the weaker of two canonical pairs.
    cross = np.array([[0.45, -0.25], [-0.25, 0.45]])
    matrix = lp.Covariance(np.block([[np.eye(2), cross], [cross, np.eye(2)]]), 100)
    model = lp.Model({"a": [0, 1], "b": [2, 3]}, [("a", "b")], "B")
    close(lp.GSCA(model).fit(matrix).r2_, [0.2**2])
    fit = lp.GSCA(model, restarts=3).fit(matrix)
    close(fit.r2_, [0.7**2])
    close(fit.start_criteria_, 6 - np.array([0.2, 0.7, 0.7, 0.7]) ** 2)


@pytest.mark.parametrize("scheme", ["factorial", "centroid"])
def test_each_estimator_wins_on_its_own_criterion(scheme):
    frame, model = random_case(1, smallest=3)
    result = lp.compare(model, frame, scheme=scheme, tau=0.4)
    criteria, fits = result.criteria, result.fits
    for column, name in [
        ("correlation", "Mode B"),
        ("covariance", "New Mode A"),
        ("rgcca", "RGCCA"),
    ]:
        assert criteria[column].idxmax() == name
        close(criteria.loc[name, column], fits[name].criterion_)
    assert criteria["residual"].idxmin() == "GSCA"
    close(criteria.loc["GSCA", "residual"], fits["GSCA"].criterion_)

    weights, blocks = fits["Mode A"].weights_, oracle.split(frame, model)
    scores = {
        q: x @ weights[q] / np.linalg.norm(weights[q])
        for q, x in zip(model.blocks, blocks, strict=True)
    }
    terms = [
        np.corrcoef(scores[a], scores[b])[0, 1] * (scores[a].var() * scores[b].var()) ** 0.2
        for a, b in model.paths
    ]
    close(
        criteria.loc["Mode A", "regularized"],
        2 * np.sum(np.abs(terms) ** (2 if scheme == "factorial" else 1)),
    )
    assert list(result.table("r2")) == list(fits)
    assert "Residual (5)" in repr(result)


def test_compare_takes_estimators_and_says_what_it_left_out():
    frame, model = lp.simulated_survey()
    mine = [lp.PLSPM(model), lp.PLSPM(model, "centroid"), lp.GSCA(model)]
    assert list(lp.compare(model, frame, mine).fits) == ["PLS-PM 1", "PLS-PM 2", "GSCA"]
    assert not hasattr(mine[0], "weights_")
    frame["image4"] = frame["image1"] + frame["image2"]
    assert "Mode B was left out" in lp.compare(model, frame).summary()
    with pytest.raises(ValueError, match="other blocks or paths"):
        lp.compare(lp.Model(model.blocks, model.paths[1:]), frame, mine)
