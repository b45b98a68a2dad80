import itertools

import latentfit as lf
import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose
from oracle import error_in_sd
from synthetic import spectra
from test_reference import SCHEMES, assert_close
from test_routes import ROTATING, SOME_FOLDS, fit_by, validate_by


def standardized(X, scale):
    mean, sd = X.mean(axis=0), X.std(axis=0, ddof=1) if scale else 1
    return lambda rows: (rows - mean) / sd


def pcr_by_svd(X, Y, count, scale, rows):
    to_z = standardized(X, scale)
    U, s, Vt = np.linalg.svd(to_z(X), full_matrices=False)
    steps = np.einsum(
        "ia,ak->aik", to_z(rows) @ Vt[:count].T / s[:count], U[:, :count].T @ (Y - Y.mean(axis=0))
    )
    return Y.mean(axis=0) + steps.cumsum(axis=0)


@pytest.mark.parametrize("seed", range(24))
def test_pca_equals_the_svd(seed):
    rng = np.random.default_rng(seed)
    n, p, scale = int(rng.integers(3, 400)), int(np.exp(rng.uniform(0, 6.5))), seed % 2 == 0
    X = spectra(n, p, noise=10 ** rng.uniform(-6, 0), seed=seed)[0]
    count = int(rng.integers(1, min(n - 1, p, 40) + 1))
    model = lf.PCA(count, scale).fit(X)
    Z = standardized(X, scale)(X)
    _, s, Vt = np.linalg.svd(Z, full_matrices=False)
    largest = np.abs(Vt).argmax(axis=1)
    Vt *= np.sign(Vt[np.arange(len(Vt)), largest])[:, None]
    assert_allclose(model.explained_variance_, s[:count] ** 2 / (n - 1), rtol=1e-8)
    assert_allclose(model.explained_variance_ratio_, s[:count] ** 2 / (s**2).sum(), rtol=1e-8)
    if p > 2:  # two scaled columns tie for the sign
        assert_allclose(model.components_, Vt[:count], atol=1e-7)
    assert_allclose(model.transform(X), Z @ model.components_.T, atol=1e-11)
    assert_allclose(model.x_scores_, model.transform(X), atol=1e-11)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("rows", [215, 60])
def test_pcr_on_every_route(tecator, rows, scale):
    X, Y = tecator.X[:rows], tecator.Y[:rows]
    for route in ("data", "gram"):
        found = fit_by(route, X, Y, 25, scale, principal=True)[0]
        assert error_in_sd(found, pcr_by_svd(X, Y, 25, scale, X), Y) < 1e-7
    expected = np.full((25, *Y.shape), np.nan)
    for test in SOME_FOLDS:
        expected[:, test] = pcr_by_svd(
            np.delete(X, test, 0), np.delete(Y, test, 0), 25, scale, X[test]
        )
    for route in [
        "data",
        "deflation",
        "factor",
        "gram",
        "fold grams",
        *([] if scale else ROTATING),
    ]:
        found = validate_by(route, X, Y, 25, scale, SOME_FOLDS, principal=True)[0]
        assert error_in_sd(found, expected, Y) < 1e-7, route


@pytest.mark.parametrize("copies", [2, 3, 12])
@pytest.mark.parametrize("p", [15, 200])
def test_repeated_eigenvalues_are_all_found(copies, p):
    rng = np.random.default_rng(0)
    U = rng.normal(size=(300, p))
    U, V = np.linalg.qr(U - U.mean(axis=0))[0], np.linalg.qr(rng.normal(size=(p, p)))[0]
    s = np.concatenate([[9], np.full(copies, 5), 3 * 0.97 ** np.arange(p - copies - 1)])
    model = lf.PCA(copies + 2).fit(U * s @ V.T)
    assert_allclose(model.explained_variance_ * 299, s[: copies + 2] ** 2)
    assert_allclose(model.components_ @ model.components_.T, np.eye(copies + 2), atol=1e-12)


def test_a_factorial_design():
    X = np.array(list(itertools.product([-1, 1], repeat=6)))
    assert_allclose(lf.PCA(6).fit(X).explained_variance_ratio_, 1 / 6)
    assert_allclose(lf.PCA(4).fit(np.tile(np.eye(40), (3, 1))).explained_variance_ratio_, 1 / 39)


@pytest.mark.parametrize(("n", "p", "offset"), [(30, 8, 0), (20, 300, 1e8), (5000, 40, 0)])
def test_the_rank_ends_it(n, p, offset):
    rng = np.random.default_rng(0)
    X = np.insert(rng.normal(size=(n, 2)) @ rng.normal(size=(2, p)) + offset, 1, 0.1, axis=1)
    with pytest.warns(lf.FitWarning, match="only 2 of 4"):
        model = lf.PCA(4, scale=True).fit(X)
    assert not model.components_[:, 1].any()
    assert_allclose(model.inverse_transform(model.transform(X)), X, atol=1e-12 + 1e-15 * offset)


@pytest.mark.parametrize("share", [0.5, 0.95, 1.0])
def test_a_share_of_the_variance(share):
    X, Y = spectra(80, 60, noise=0.3)
    s = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2
    expected = min(60, np.searchsorted(s.cumsum() / s.sum(), share) + 1)
    assert lf.PCA(share).fit(X).n_components_ == lf.PCR(share).fit(X, Y).n_components_ == expected
    assert len(lf.cross_validate(lf.PCR(share), X, Y, 10).press) == expected


def test_weights_act_as_repeated_rows():
    X, counts = spectra(40, 20, noise=0.01)[0], np.arange(40) % 4
    weighted, repeated = (
        lf.PCA(5, True).fit(X, sample_weight=counts),
        lf.PCA(5, True).fit(X.repeat(counts, 0)),
    )
    assert_allclose(weighted.components_, repeated.components_, atol=1e-10)
    assert_allclose(weighted.explained_variance_, repeated.explained_variance_)


@pytest.mark.parametrize(("name", "first"), [("gasoline", "900"), ("oliveoil", "Acidity")])
def test_r_prcomp(reference, name, first):
    case, X = reference.case("pca")[name], reference.table(f"{name}.csv").loc[:, first:]
    model = lf.PCA(min(len(X) - 1, X.shape[1]), case["scaled"]).fit(X)
    signs = np.sign((model.x_loadings_[:, :5] * case["loadings"]).sum(axis=0))
    assert_close(np.sqrt(model.explained_variance_), case["sdev"][: model.n_components_], 3e-11)
    assert_close(model.x_loadings_[:, :5] * signs, case["loadings"], 3e-11)
    assert_close(model.x_scores_[:, :5] * signs, case["scores"], 3e-11)


@pytest.mark.parametrize("name", ["pcr_gasoline_none", "pcr_oliveoil_x"])
def test_r_pcr(reference, name):
    case = reference.case(name)
    table, counts = reference.table(case["data"]), range(1, case["n_components"] + 1)
    X, Y = table.loc[:, slice(*case["x_first_last"])], table[case["y"]]
    model = lf.PCR(counts[-1], case["scale"] == "x").fit(X, Y)
    assert_close([model.coefficients(a)[0].T for a in counts], case["coef"], 3e-11)
    assert_close([model.coefficients(a)[1] for a in counts], case["intercept"], 3e-11)
    assert_close(100 * model.x_explained_variance_ratio_, case["x_explained_percent"], 3e-11)
    assert_close(model.y_explained_variance_ratio_.cumsum(axis=0), case["r2_train"], 3e-11)
    signs = np.sign((model.x_loadings_ * case["P"]).sum(axis=0))
    for key, found in {
        "P": model.x_loadings_,
        "Q": model.y_loadings_,
        "T": model.x_scores_,
    }.items():
        assert_close(found * signs, case[key], 3e-11, key)
    for scheme, expected in case["cv"].items():
        result = lf.cross_validate(model, X, Y, SCHEMES[scheme])
        assert_close(result.press, expected["press"], 3e-11)
        if "pred" in expected:
            assert_close(result.predictions, expected["pred"], 3e-11)


@pytest.mark.parametrize("seed", range(20))
def test_symmetric_data(seed):
    rng = np.random.default_rng(seed)
    blocks = np.kron(np.eye(2 + seed % 3), rng.normal(size=(15, 8)))
    distance = np.minimum(np.arange(200), 200 - np.arange(200))
    ring = scipy.linalg.circulant(np.exp(-(distance**2) / rng.uniform(5, 60)))
    for X in (np.vstack([blocks, -blocks]), ring):
        count = int(rng.integers(1, 11))
        expected = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[:count] ** 2 / (len(X) - 1)
        assert_allclose(lf.PCA(count).fit(X).explained_variance_, expected)


def test_repeated_rows_add_no_component():
    for seed in range(150):
        rng = np.random.RandomState(seed)
        X, counts = rng.rand(15, 30), rng.randint(0, 5, 15)
        assert lf.PCA().fit(np.repeat(X, counts, 0)).n_components_ == min(
            10, (counts > 0).sum() - 1
        )
