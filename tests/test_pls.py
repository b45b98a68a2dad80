import pickle
from pathlib import Path

import latentfit as lf
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracle import error_in_sd, nipals
from synthetic import spectra

SCALES = [True, False, "x"]


@pytest.fixture
def data():
    return spectra(50, 30, 3, noise=0.01)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("m", [1, 3])
def test_defining_identities(scale, m):
    X, Y = spectra(50, 30, m, noise=0.01)
    before = X.copy(), Y.copy()
    model = lf.PLS(6, scale).fit(X, Y)
    T, W = model.x_scores_, model.x_weights_
    assert_array_equal(X, before[0])
    assert_array_equal(Y, before[1])
    assert_allclose(X @ model.coef_.T + model.intercept_, model.predict(X), rtol=1e-11)
    assert_allclose(model.transform(X), T, atol=1e-12)
    assert_allclose(W.T @ W, np.eye(6), atol=1e-13)
    assert_allclose(np.corrcoef(T.T), np.eye(6), atol=1e-11)
    assert_allclose(model.x_rotations_, W @ np.linalg.inv(model.x_loadings_.T @ W), atol=1e-10)
    assert_allclose(model.leverage_, np.diag(T @ np.linalg.pinv(T)), atol=1e-11)
    assert np.mean(model.vip_**2) == pytest.approx(1)
    assert_allclose(model.x_std_, X.std(axis=0, ddof=1))
    assert_allclose(model.x_mean_, X.mean(axis=0))
    Z = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    fitted = (model.predict(X) - Y.mean(axis=0)) / Y.std(axis=0, ddof=1)
    assert_allclose(Z @ model.standardized_coef_.T, fitted, atol=1e-11)
    assert_allclose(model.y_explained_variance_ratio_.sum(axis=0), fitted.var(axis=0, ddof=1))


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("weighted", [False, True])
def test_every_matrix_equals_the_oracle(data, scale, weighted):
    X, Y = data
    weights = np.random.default_rng(0).uniform(0, 4, 50) if weighted else None
    model, exact = lf.PLS(6, scale).fit(X, Y, weights), nipals(X, Y, 6, scale, weights)
    signs = np.sign((model.x_weights_ * exact.W).sum(axis=0))
    found = model.x_weights_, model.x_loadings_, model.y_loadings_, model.x_scores_
    for ours, theirs in zip(found, (exact.W, exact.P, exact.Q, exact.T), strict=True):
        assert_allclose(ours * signs, theirs, atol=1e-10 * np.abs(ours).max())
    assert model.leverage_.sum() == pytest.approx(6)


def test_signs_follow_the_response_with_most_variation_left(data):
    X, Y = data
    model = lf.PLS(6, scale=False).fit(X, Y)
    left = Y - Y.mean(axis=0)
    for t, q in zip(model.x_scores_.T, model.y_loadings_.T, strict=True):
        assert q[np.argmax((left**2).sum(axis=0))] > 0
        left = left - np.outer(t, q)
    order = np.random.default_rng(0).permutation(50)
    shuffled = lf.PLS(6).fit(X[order], Y[order])
    assert_allclose(shuffled.x_weights_, lf.PLS(6).fit(X, Y).x_weights_, atol=1e-10)


def test_fewer_components_from_the_one_fit(data):
    X, Y = data
    model, small = lf.PLS(8).fit(X, Y), lf.PLS(3).fit(X, Y)
    assert_allclose(model.predict(X, n_components=3), small.predict(X), rtol=1e-11)
    assert_allclose(model.predict_one(X[4], n_components=3), small.predict(X)[4], rtol=1e-11)
    assert_allclose(model.transform(X, n_components=3), small.x_scores_, atol=1e-11)
    assert_allclose(model.coefficients(3)[1], small.intercept_)
    with pytest.raises(ValueError, match="n_components=9, but the model was fitted with 8"):
        model.predict(X, n_components=9)


def test_shapes_follow_y(data):
    X, Y = data
    flat, column = lf.PLS(2).fit(X, Y[:, 0]), lf.PLS(2).fit(X, Y[:, :1])
    assert (flat.predict(X).shape, flat.coef_.shape, np.shape(flat.intercept_)) == (
        (50,),
        (30,),
        (),
    )
    assert (column.predict(X).shape, column.coef_.shape) == ((50, 1), (1, 30))
    assert type(flat.predict_one(X[0])) is float
    assert column.predict_one(list(X[0])).shape == (1,)


def test_a_spectrum_gives_the_same_bits_alone_and_in_a_batch(data):
    X, Y = data
    model = lf.PLS(5).fit(X, Y)
    assert_array_equal([model.predict_one(x) for x in X], model.predict(X))


@pytest.mark.parametrize("scale", SCALES)
def test_whole_weights_act_as_repeated_rows(data, scale):
    X, Y = data
    counts = np.random.default_rng(1).integers(0, 4, 50)
    weighted = lf.PLS(5, scale).fit(X, Y, counts)
    repeated = lf.PLS(5, scale).fit(X.repeat(counts, axis=0), Y.repeat(counts, axis=0))
    assert_allclose(weighted.predict(X), repeated.predict(X), rtol=1e-10)
    assert_allclose(weighted.transform(X), repeated.transform(X), atol=1e-10)
    shares = lf.PLS(5, scale).fit(X, Y, counts / counts.sum())
    assert_allclose(shares.predict(X), repeated.predict(X), rtol=1e-10)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("value", [0.0, 0.1, 1e8 + 0.1])
def test_a_constant_column_changes_nothing(data, scale, value):
    X, Y = data
    wider = np.insert(X, 4, value, axis=1)
    wider[::2, 4] = np.nextafter(value, 2 * value)
    model, without = lf.PLS(5, scale).fit(wider, Y), lf.PLS(5, scale).fit(X, Y)
    assert_array_equal(model.coef_[:, 4], 0)
    assert_allclose(np.delete(model.coef_, 4, axis=1), without.coef_, rtol=1e-9)
    assert_allclose(np.delete(model.vip_, 4), without.vip_)
    assert_allclose(model.x_explained_variance_ratio_, without.x_explained_variance_ratio_)
    moved = wider.copy()
    moved[:, 4] += 1e6
    assert_array_equal(model.predict(moved), model.predict(wider))


@pytest.mark.parametrize("scale", SCALES)
def test_a_constant_response_predicts_its_constant(data, scale):
    X, Y = data
    with pytest.warns(lf.FitWarning, match="constant in column 1"):
        model = lf.PLS(4, scale).fit(X, np.insert(Y, 1, 0.1, axis=1))
    assert_array_equal(model.predict(X)[:, 1], 0.1)
    assert_allclose(np.delete(model.predict(X), 1, axis=1), lf.PLS(4, scale).fit(X, Y).predict(X))
    with pytest.warns(lf.FitWarning, match="constant"):
        model = lf.PLS(4, scale).fit(X, np.full(50, 0.1))
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), 0.1)
    assert model.transform(X).shape == (50, 0)
    assert not model.vip_.any()


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize(("n", "p"), [(30, 8), (20, 300), (5000, 40)])
@pytest.mark.parametrize("offset", [0, 1e8])
def test_rank_2_gives_2_components_and_least_squares(n, p, offset, scale):
    rng = np.random.default_rng(n)
    factors, y = rng.normal(size=(n, 2)), rng.normal(size=n)
    X = factors @ rng.normal(size=(2, p)) + offset
    with pytest.warns(lf.FitWarning, match="only 2 of 4 components"):
        model = lf.PLS(4, scale).fit(X, y)
    design = np.column_stack([np.ones(n), factors])
    assert model.n_components_ == 2
    expected = design @ np.linalg.lstsq(design, y, rcond=None)[0]
    assert_allclose(model.predict(X, n_components=4), expected, atol=1e-11 + 1e-15 * offset)
    assert np.abs(model.coef_).max() < 10


@pytest.mark.filterwarnings("ignore::latentfit.FitWarning")
@pytest.mark.parametrize(("n", "p", "rank"), [(60, 900, 59), (4000, 120, 60), (300, 200, 90)])
@pytest.mark.parametrize("m", [1, 3])
def test_components_past_convergence_do_not_drift(n, p, rank, m):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, rank)) @ np.linalg.qr(rng.normal(size=(p, rank)))[0].T
    Y = rng.normal(size=(n, m))
    model = lf.PLS(min(n - 1, p), scale=False).fit(X, Y)
    expected = np.linalg.lstsq(X - X.mean(axis=0), Y - Y.mean(axis=0), rcond=1e-10)[0]
    assert_allclose(model.coef_.T, expected, atol=1e-9)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize(
    ("a", "b"), [(1e-17, 1), (1e17, 1), (1, 1e-17), (1e-17, 1e17), (1e-100, 1e100)]
)
def test_units_do_not_matter(data, scale, a, b):
    X, Y = data
    model, plain = lf.PLS(6, scale).fit(a * X, b * Y), lf.PLS(6, scale).fit(X, Y)
    assert_allclose(model.predict(a * X) / b, plain.predict(X), rtol=1e-10)
    assert_allclose(model.vip_, plain.vip_)
    assert_allclose(model.y_explained_variance_ratio_, plain.y_explained_variance_ratio_)
    cv = lf.cross_validate(lf.PLS(6, scale), a * X, b * Y)
    assert_allclose(cv.q2, lf.cross_validate(lf.PLS(6, scale), X, Y).q2)


def test_an_offset_does_not_matter(data):
    X, Y = data
    X = (X + 1e8) - 1e8
    assert_allclose(
        lf.PLS(6).fit(X + 1e8, Y).predict(X + 1e8), lf.PLS(6).fit(X, Y).predict(X), rtol=1e-11
    )


@pytest.mark.parametrize("gap", [1e-6, 1e-12, 0])
def test_nearly_tied_singular_values(gap):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 10))
    X = np.linalg.qr(X - X.mean(axis=0))[0]
    mix = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    Y = X[:, :6] * [1, 1 - gap, 0.5, 0.4, 0.3, 0.2] @ mix
    model = lf.PLS(3, scale=False).fit(X, Y)
    assert_array_equal(model.coef_, lf.PLS(3, scale=False).fit(X, Y).coef_)
    assert_allclose(model.predict(X, 2), X[:, :2] * [1, 1 - gap] @ mix[:2], atol=1e-12)
    if gap == 1e-6:
        assert abs(model.x_weights_[0, 0]) == pytest.approx(1, abs=1e-12)


def test_more_responses_than_features():
    X, Y = spectra(40, 5, 20, noise=0.01)
    assert_allclose(
        lf.PLS(4).fit(X, Y).predict(X), nipals(X, Y, 4, True).predict(X)[-1], rtol=1e-10
    )


def test_the_default_count_adapts(data):
    X, Y = data
    assert lf.PLS().fit(X, Y).n_components_ == 10
    assert lf.PLS().fit(X[:8], Y[:8]).n_components_ == 7
    assert lf.PLS().fit(X[:, :3], Y).n_components_ == 3


def test_a_failed_fit_keeps_the_earlier_model(data):
    X, Y = data
    model = lf.PLS(3).fit(X, Y)
    expected = model.predict(X)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(X * np.nan, Y)
    assert_array_equal(model.predict(X), expected)
    assert not np.allclose(model.fit(X, -Y).predict(X), expected)


def test_pickling(data):
    X, Y = data
    model = lf.PLS(4, "x").fit(X, Y, np.arange(50))
    model.predict(X)
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(copy.predict(X), model.predict(X))
    assert_array_equal(copy.leverage_, model.leverage_)
    assert pickle.loads(pickle.dumps(lf.PLS(3))).n_components == 3


def test_a_pickle_of_format_1_opens(tecator):
    model = pickle.loads((Path(__file__).parent / "fixtures" / "pls_format1.pickle").read_bytes())
    X, Y = tecator.X[:20, ::10], tecator.Y[:20]
    exact = nipals(X, Y, 3, True)
    assert_allclose(model.predict(X), exact.predict(X)[-1], rtol=1e-10)
    assert_allclose(np.abs(model.x_scores_), np.abs(exact.T), atol=1e-9)


def test_a_last_block_of_one_row_with_many_responses():
    X, Y = spectra(12, 11180, 100)
    model = lf.PLS(2).fit(X, Y)
    assert_allclose(model.predict(X), X @ model.coef_.T + model.intercept_)


@pytest.mark.parametrize("noise", [0, 1])
def test_many_responses_and_large_float32(noise):
    X, Y = spectra(700, 403, 40)
    X, Y = X.astype(np.float32), Y + noise * np.random.default_rng(0).normal(size=Y.shape) * 30
    weights = np.arange(700) % 3
    expected = nipals(X, Y, 8, True, weights).predict(X)[-1]
    assert error_in_sd(lf.PLS(8).fit(X, Y, weights).predict(X), expected, Y) < 1e-11
