"""PLS-PM: the paper's identities, and an oracle that works on the rows."""

import numpy as np
import pandas as pd
import path_oracle as oracle
import pytest
from latentfit import path as lp
from path_cases import close, random_case

SCHEMES = ["centroid", "factorial", "path"]
MODES = ["A", "B", "newA", lp.PLScore(2), lp.PLScow(2), lp.PLScow(9)]


def fitted(frame, model, modes, scheme="path", **options):
    return lp.PLSPM(model.with_modes(modes), scheme, tol=1e-12, max_iter=20_000, **options).fit(
        frame
    )


@pytest.mark.parametrize("seed", range(18))
def test_mixed_modes_match_the_oracle(seed):
    frame, model = random_case(seed)
    rng, scheme, standardize = np.random.default_rng(seed), SCHEMES[seed % 3], seed % 2 == 0
    modes = {name: MODES[rng.integers(len(MODES))] for name in model.blocks}
    fit = fitted(frame, model, modes, scheme, standardize=standardize)
    blocks = oracle.split(frame, model, standardize)
    weights = oracle.plspm(blocks, oracle.arrows(model), list(modes.values()), scheme)
    close(fit.weights_, np.concatenate(weights))
    scores = pd.DataFrame({name: x @ w for name, x, w in zip(modes, blocks, weights, strict=True)})
    close(fit.scores_, scores / scores.std(ddof=int(standardize)))
    for name in model.endogenous:
        causes = model.predecessors(name)
        close(
            [fit.path_coefficients_[cause, name] for cause in causes],
            oracle.least_squares(scores[causes], scores[name]),
        )


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    ("mode", "same"), [(lp.PLScore(1), "A"), (lp.PLScore("all"), "B"), (lp.PLScow(1), "newA")]
)
def test_the_pls_modes_end_in_the_classical_ones(mode, same, scheme):
    for seed in range(6):
        frame, model = random_case(seed)
        close(
            fitted(frame, model, mode, scheme).weights_, fitted(frame, model, same, scheme).weights_
        )


@pytest.mark.parametrize("scheme", SCHEMES[:2])
@pytest.mark.parametrize(("tau", "mode"), [(0, "B"), (1, "newA")])
def test_tau_0_and_1_are_mode_b_and_new_mode_a(tau, mode, scheme):
    for seed in range(6):
        frame, model = random_case(seed, n=300)
        fit = fitted(frame, model, mode, scheme)
        other = lp.RGCCA(model, scheme, tau=tau, scale_blocks="none", tol=1e-12).fit(frame)
        close(other.weights_, fit.weights_)
        close(other.criterion_, fit.criterion_)


@pytest.mark.parametrize("seed", range(10))
def test_no_criterion_gets_worse(seed):
    frame, model = random_case(seed, smallest=2)
    mixed = model.with_modes({name: ["B", "newA"][q % 2] for q, name in enumerate(model.blocks)})
    variants = [model.with_modes("B"), model.with_modes("newA"), mixed]
    rising = [lp.PLSPM(m, scheme).fit(frame).trace_ for m in variants for scheme in SCHEMES[:2]]
    for scheme in ("horst", "centroid", "factorial"):
        traces = (
            lp.RGCCA(model, scheme, tau=seed / 9, n_components=2, max_iter=50_000)
            .fit(frame)
            .component_traces_
        )
        rising += [traces.loc[1], traces.loc[2]]
    rising += [-lp.GSCA(m).fit(frame).trace_ for m in (model, mixed)]
    for trace in rising:
        assert (np.diff(trace["criterion"]) >= -1e-12).all()
    assert sum(trace["criterion"].iloc[-1] > trace["criterion"].iloc[0] for trace in rising) > 7


def test_a_criterion_is_reported_only_where_one_is_known():
    frame, model = lp.simulated_survey()
    for modes, scheme in [("A", "centroid"), ("B", "path"), (lp.PLScore(2), "factorial")]:
        fit = fitted(frame, model, modes, scheme)
        assert fit.criterion_ is None
        assert list(fit.trace_) == ["change"]
        assert len(fit.trace_) == fit.n_iter_
    fit = fitted(frame, model, lp.PLScore("all"), "centroid")
    close(fit.criterion_, 2 * sum(abs(fit.construct_correlations_.loc[p]) for p in model.paths))


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("mode", [lp.PLScore(2), lp.PLScow(3)])
def test_the_inner_regression_is_nipals_on_the_inner_estimate(mode, standardize):
    frame, model = random_case(3, smallest=3)
    fit = fitted(frame, model, mode, standardize=standardize)
    for (name, found), x in zip(
        fit.inner_regressions_.items(), oracle.split(frame, model, standardize), strict=True
    ):
        z = (
            oracle.standardized(fit.scores_[found.inner_weights.index].to_numpy())
            @ found.inner_weights.to_numpy()
        )
        coefficients, w, p, t, q = oracle.nipals(x, z, mode.k)
        close(z.std(), 1)
        close(fit.weights_[name], coefficients / np.std(x @ coefficients))
        close(found.weights, w)
        close(found.loadings, p)
        shares = [np.sum(p**2, axis=0) / x.var(axis=0).sum(), q**2]
        close(found.explained_variance.T, t.var(axis=0) * np.array(shares))


def test_cross_validation_finds_the_dimensions_that_matter():
    rng = np.random.default_rng(0)
    strong, weak = rng.normal(size=(2, 400, 1))
    noise = rng.normal(size=(3, 400, 6))
    y = weak + 0.3 * strong
    blocks = {
        "two": 2 * strong + 0.6 * weak * [1, 1, 1, -1, -1, -1] + 0.3 * noise[0],
        "one": y + noise[1],
        "y": y + 0.5 * noise[2, :, :1],
    }
    model = lp.Model(list(blocks), [("two", "y"), ("one", "y")], lp.PLScore())
    fit = lp.PLSPM(model, "factorial").fit(blocks)
    assert fit.modes_ == {"two": lp.PLScore(2), "one": lp.PLScore(1), "y": lp.PLScore(1)}
    fixed = lp.PLSPM(model.with_modes(fit.modes_), "factorial")
    close(fit.weights_, fixed.fit(blocks).weights_, 0)

    folds, errors = np.arange(400) % 4, np.zeros(7)
    for fold in range(4):
        train = {name: x[folds != fold] for name, x in blocks.items()}
        x, z = ((blocks[name] - train[name].mean(0)) / train[name].std(0) for name in ("two", "y"))
        slopes = [np.zeros(6)] + [
            oracle.nipals(x[folds != fold], z[folds != fold, 0], k)[0] for k in range(1, 7)
        ]
        errors += np.sum((z - x @ np.transpose(slopes))[folds == fold] ** 2, axis=0)
    q2 = lp.PLSPM(model, "factorial", cv=folds).fit(blocks).inner_regressions_["two"].q2
    close(q2, 1 - errors[1:] / errors[0])


def test_effects_add_up_along_every_chain():
    frame, model = lp.simulated_survey()
    fit = lp.PLSPM(model).fit(frame)
    b, specific = fit.path_coefficients_, fit.specific_indirect_effects_
    close(
        specific["Image", "Quality -> Value", "Loyalty"],
        b["Image", "Quality"] * b["Quality", "Value"] * b["Value", "Loyalty"],
    )
    sums = specific.groupby(["from", "to"]).sum()
    close(sums.reindex(fit.indirect_effects_.index), fit.indirect_effects_)
    close(fit.effects_["direct"] + fit.effects_["indirect"], fit.effects_["total"])
    close(np.diag(fit.fornell_larcker_) ** 2, fit.ave_)


@pytest.mark.parametrize("size", [2, 7, 30, 90])
def test_block_diagnostics_of_any_size_and_with_tied_eigenvalues(size):
    rng = np.random.default_rng(size)
    sample = np.corrcoef((rng.normal(size=(200, 1)) + rng.normal(size=(200, size + 1))).T)
    model = lp.Model({"a": range(size), "b": [size]}, [("a", "b")], "B")
    for r in (sample, 0.4 + 0.6 * np.eye(size + 1)):
        fit, own = lp.PLSPM(model).fit(lp.Covariance(r, 200)), r[:size, :size]
        close(fit.unidimensionality_.iloc[0, :2], np.linalg.eigvalsh(own)[:-3:-1], 1e-12)
        close(fit.vif_outer_["a"], np.diag(np.linalg.inv(own)), 1e-11)
        w = np.linalg.solve(own, r[:size, size])
        close(fit.weights_["a"], w / np.sqrt(w @ own @ w))


@pytest.mark.parametrize(("mode", "step"), [(lp.PLScore(14), 1), (lp.PLScow(25), 1), ("B", 5)])
def test_weights_on_spectra_converge_although_rounding_keeps_moving_them(tecator, mode, step):
    model = lp.Model(["NIR", "Y"], [("NIR", "Y")], {"NIR": mode})
    fit = lp.PLSPM(model).fit([tecator.X[:, ::step], tecator.Y])
    assert fit.n_iter_ < 15
    assert fit.bootstrap(20).n_failed == 0
    x, z = oracle.standardized(tecator.X[:, ::step]), fit.scores_["Y"].to_numpy()
    w = oracle.least_squares(x, z) if mode == "B" else oracle.nipals(x, z, mode.k)[0]
    score = x @ oracle.signed(x, w)
    close(fit.scores_["NIR"], score / score.std(ddof=1), 1e-6)
