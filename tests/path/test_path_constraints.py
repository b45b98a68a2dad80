"""Constrained paths and the weights that maximise GoF, against general-purpose optimisers."""

import numpy as np
import path_oracle as oracle
import pytest
from latentfit import path as lp
from path_cases import close, random_case
from scipy.optimize import lsq_linear, minimize

SURVEY, MODEL = lp.simulated_survey(150)


def constrain(model, seed):
    rng = np.random.default_rng(seed)
    paths = [model.paths[i] for i in rng.permutation(len(model.paths))]
    signs = {path: rng.choice([-1, 1]) for path in paths[2:]}
    return model.replace(fixed={paths[0]: 0.2}, equal=[paths[1:3]], signs=signs)


def bounded_least_squares(model, scores, shared=()):
    """Stack every group's equations, with a column for each unknown. Returns paths and the loss."""
    leader = {path: members[0] for members in model.equal for path in members}
    keys = [
        {
            p: (leader.get(p, p), 0 if p in shared else g)
            for p in model.paths
            if p not in model.fixed
        }
        for g in range(len(scores))
    ]
    unknowns = list(dict.fromkeys(key for own in keys for key in own.values()))
    x, y = [], []
    for frame, own in zip(scores, keys, strict=True):
        z = (frame - frame.mean()) / frame.std(ddof=0) / np.sqrt(len(frame))
        for target in model.endogenous:
            x.append(np.zeros((len(z), len(unknowns))))
            y.append(z[target] - sum(v * z[a] for (a, b), v in model.fixed.items() if b == target))
            for path in (path for path in own if path[1] == target):
                x[-1][:, unknowns.index(own[path])] += z[path[0]]
    signs = np.array([model.signs.get(path, 0) for path, _ in unknowns])
    bounds = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
    found = lsq_linear(np.vstack(x), np.concatenate(y), bounds, "bvls", tol=1e-14)
    values = dict(zip(unknowns, found.x, strict=True))
    paths = [[values[own[p]] if p in own else model.fixed[p] for p in model.paths] for own in keys]
    return np.array(paths), 2 * found.cost


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", [lp.PLSPM, lp.GSCA, lp.RGCCA, lp.MaxGoF])
def test_paths_are_bounded_least_squares_on_the_scores(kind, seed):
    model = constrain(MODEL, seed)
    fit = kind(model).fit(SURVEY)
    paths, loss = bounded_least_squares(model, [fit.scores_])
    close(fit.path_coefficients_, paths[0])
    close(np.sum(1 - fit.r2_), loss)
    shared = [path for path in model.paths[:4] if path not in model.equal[0]]
    groups = fit.by_group(np.arange(150) % 7 // 3, equal=shared)
    scores = [own.scores_ for own in groups.fits.values()]
    close(groups.table().T, bounded_least_squares(model, scores, shared)[0], 1e-6)


def test_gsca_minimises_its_criterion_under_constraints():
    model = constrain(MODEL, 1)
    fit, blocks = lp.GSCA(model, tol=1e-12).fit(SURVEY), oracle.split(SURVEY, model)
    ends = np.cumsum([x.shape[1] for x in blocks])[:-1]

    def criterion(weights):
        parts = np.split(weights, ends)
        scores = [oracle.standardized(x @ w) for x, w in zip(blocks, parts, strict=True)]
        frame = fit.scores_.assign(**dict(zip(model.blocks, scores, strict=True)))
        explained = sum(np.sum((x.T @ y / 150) ** 2) for x, y in zip(blocks, scores, strict=True))
        return 18 - explained + 1 + bounded_least_squares(model, [frame])[1]

    best = fit.weights_.to_numpy()
    close(criterion(best), fit.criterion_)
    for step in 1e-4 * np.random.default_rng(0).normal(size=(6, 18)):
        assert min(criterion(best + step), criterion(best - step)) > fit.criterion_
    assert (np.diff(fit.trace_["criterion"]) < 1e-12).all()


@pytest.mark.parametrize("kind", [lp.PLSPM, lp.GSCA])
def test_constraints_speak_of_the_reported_signs(kind):
    model = MODEL.replace(fixed={("Image", "Quality"): 0.5}, signs={("Value", "Satisfaction"): 1})
    turned = SURVEY.assign(**{item: -SURVEY[item] for item in MODEL.blocks["Value"]})
    fit = kind(model, **{"restarts": 3} if kind is lp.GSCA else {}).fit(turned)
    assert (fit.loadings_ > 0).all()
    assert fit.path_coefficients_["Value", "Satisfaction"] == 0
    boot = fit.bootstrap(30)
    assert boot.table().loc[("Image", "Quality")].drop(["t", "p", "se"]).tolist() == [0.5] * 6
    assert (boot.replicates()["Value", "Satisfaction"] >= 0).all()
    assert fit.f2_.isna().groupby("to").all().to_dict() == {
        "Quality": True,
        "Value": False,
        "Satisfaction": True,
        "Loyalty": False,
    }
    assert "Held at zero by its sign" in fit.summary()
    assert '"0.500 fixed"' in fit.to_dot()


def test_a_sign_that_holds_changes_nothing():
    free = lp.GSCA(MODEL).fit(SURVEY)
    signed = lp.GSCA(MODEL.replace(signs={("Image", "Quality"): 1})).fit(SURVEY)
    for measure in ("paths", "f2", "fit_indices"):
        close(signed.measure(measure), free.measure(measure))


@pytest.mark.parametrize("seed", range(6))
def test_no_weights_have_a_higher_gof(seed):
    frame, model = random_case(seed, smallest=2)
    fit, blocks = lp.MaxGoF(model, tol=1e-11).fit(frame), oracle.split(frame, model)
    arrows, ends = oracle.arrows(model), np.cumsum([x.shape[1] for x in blocks])

    def gof(weights):
        parts, count = np.split(weights, ends[:-1]), len(blocks)
        r2 = ends[-1] + count - oracle.gsca_residual(blocks, parts, arrows, [0] * count)
        both = ends[-1] + count - oracle.gsca_residual(blocks, parts, arrows, [1] * count)
        return np.sqrt((both - r2) / ends[-1] * r2 / len(model.endogenous))

    close(gof(fit.weights_.to_numpy()), fit.gof_)
    assert -minimize(lambda w: -gof(w), fit.weights_.to_numpy()).fun < fit.gof_ + 1e-10
    assert lp.compare(model, frame).criteria["gof"].idxmax() == "Max GoF"
    assert (np.diff(fit.trace_["criterion"]) > -1e-12).all()
