import pickle

import latentfit as lf
import numpy as np
import pytest
from latentfit import _core
from numpy.testing import assert_allclose, assert_array_equal
from oracle import error_in_sd, nipals, nipals_with_gaps
from synthetic import spectra

pytestmark = pytest.mark.filterwarnings("ignore:the gaps in row")


def with_gaps(values, share, seed=0):
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)


@pytest.mark.parametrize(("m", "scale"), [(1, False), (1, True), (3, True), (2, "x")])
def test_fits_and_folds_equal_the_oracle(m, scale):
    X, Y = spectra(50, 30, m, noise=0.01)
    x, y = with_gaps(X, 0.08), with_gaps(Y, 0.1, 2)
    model = pickle.loads(pickle.dumps(lf.PLS(5, scale, missing=True).fit(x, y)))
    oracle = nipals_with_gaps(x, y, 5, scale)
    assert model.converged_.all()
    for rows in (x, X):
        assert (
            error_in_sd(np.array([model.predict(rows, a + 1) for a in range(5)]), oracle(rows), Y)
            < 1e-7
        )
    assert_allclose(model.transform(x), model.x_scores_, atol=1e-10)
    assert_allclose(model.predict_one(x[0]), model.predict(x)[0])
    cv, test = lf.cross_validate(model, x, y, 5), slice(10, 20)
    expected = nipals_with_gaps(np.delete(x, test, 0), np.delete(y, test, 0), 5, scale)(x[test])
    assert error_in_sd(cv.predictions[:, test], expected, Y) < 1e-7
    assert_allclose(cv.rmsecv, np.sqrt(np.nanmean((cv.predictions - y) ** 2, axis=1)))


def test_with_nothing_missing_it_is_the_ordinary_fit(tecator):
    plain, model = (
        lf.PLS(12).fit(tecator.X, tecator.Y),
        lf.PLS(12, missing=True).fit(tecator.X, tecator.Y),
    )
    assert_array_equal(model.coef_, plain.coef_)
    # And so is the loop itself, which that fit does not need.
    loop = _core.fit_incomplete(tecator.X, tecator.Y, None, plain._settings(), None)[0]
    assert_allclose(loop.arrays()["scores"].T, plain.x_scores_, atol=1e-7)
    found = _core.apply_incomplete(loop, tecator.X, 12, False)
    assert (
        error_in_sd(found, nipals(tecator.X, tecator.Y, 12, True).predict(tecator.X)[-1], tecator.Y)
        < 1e-7
    )


def test_weights_units_and_empty_columns():
    X, Y = spectra(30, 12, noise=0.01)
    x, y, counts = with_gaps(X, 0.1), Y[:, 0], np.arange(30) % 3
    expected = lf.PLS(3, missing=True).fit(np.repeat(x, counts, 0), np.repeat(y, counts)).predict(x)
    assert_allclose(lf.PLS(3, missing=True).fit(x, y, counts).predict(x), expected)
    for unit in (1e-17, 1e17):
        wider = np.column_stack([x * unit, np.full(30, np.nan), with_gaps(np.full(30, 0.1), 0.2)])
        assert_allclose(
            lf.PLS(3, missing=True).fit(wider, y * unit, counts).predict(wider) / unit, expected
        )


def test_non_convergence_is_reported(tmp_path):
    X = np.linalg.qr(np.column_stack([np.ones(40), np.random.default_rng(0).normal(size=(40, 3))]))[
        0
    ][:, 1:]
    Y = X[:, :2] * [1, 0.9999] @ [[0.6, 0.8], [-0.8, 0.6]]
    X, Y = np.vstack([X, [0, 0, np.nan]]), np.vstack([Y, [0, 0]])
    with pytest.warns(lf.FitWarning, match="component 1 did not converge"):
        model = lf.PLS(1, False, missing=True).fit(X, Y)
    assert model.converged_.tolist() == [False]
    assert "did not converge" in lf.describe(model).to_html(tmp_path / "m.html").read_text("utf-8")
    with pytest.warns(lf.FitWarning, match="in 1 of 1 folds"):
        lf.cross_validate(model, X, Y, [(np.arange(40), [40])])


def test_what_cannot_be_used_is_named():
    X, Y = spectra(20, 6)
    empty, infinite = X.copy(), with_gaps(X, 0.1)
    empty[4], infinite[2, 3] = np.nan, np.inf
    for x, y, message in (
        (empty, Y, "no value at all at row 4"),
        (infinite, Y, "infinity at row 2, column 3"),
        (X, Y * np.nan, "column 0 of y has no value"),
    ):
        with pytest.raises(ValueError, match=message):
            lf.PLS(2, missing=True).fit(x, y)
    with pytest.raises(ValueError, match="no value at all at row 4"):
        lf.PLS(2, missing=True).fit(X, Y).predict(empty)


def test_a_block_of_gaps_that_ruins_a_prediction_is_reported(tecator):
    model, X = lf.PLS(10, missing=True).fit(tecator.X, tecator.fat), tecator.X.copy()
    X[7, :10] = np.nan
    with pytest.warns(lf.FitWarning, match="gaps in row 7 would move"):
        model.predict(X)
