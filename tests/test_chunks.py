from contextlib import nullcontext

import latentfit as lf
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from oracle import error_in_sd, nipals, refits
from synthetic import spectra


def chunks_of(*arrays, size=97):
    return [tuple(a[i : i + size] for a in arrays) for i in range(0, len(arrays[0]), size)]


def all_counts(model, X):
    return np.array([model.predict(X, a + 1) for a in range(model.n_components_)])


@pytest.mark.parametrize(
    ("n", "p", "m", "scale", "offset"),
    [
        (900, 40, 1, False, 0),
        (1200, 30, 3, True, 1e8),
        (60, 200, 1, "x", 0),
        (40000, 8, 2, True, 0),
        (300, 1, 1, True, 0),
    ],
)
def test_one_pass_equals_the_oracle(n, p, m, scale, offset):
    X, Y = spectra(n, p, m)
    X, count, weights = X + offset, min(p, 6), np.arange(n) % 4 * 1.0
    model = lf.PLS(count, scale).fit_chunks(iter(chunks_of(X, Y, weights)), lf.Interleaved(3))
    assert (
        error_in_sd(all_counts(model, X), nipals(X, Y, count, scale, weights).predict(X), Y) < 1e-7
    )
    held_out = refits(X, Y, count, scale, [np.arange(f, n, 3) for f in range(3)], weights)
    assert_allclose(model.cv_.press, (weights @ (held_out - Y) ** 2).astype(float), rtol=1e-7)
    whole = lf.PLS(count, scale).fit(X, Y, weights)
    for name in ("x_std_", "vip_", "x_explained_variance_ratio_", "x_loadings_"):
        assert_allclose(getattr(model, name), getattr(whole, name), atol=1e-6)
    assert (
        model.cv_.select()
        == lf.cross_validate(whole, X, Y, lf.Interleaved(3), None, weights).select()
    )


def late_drift(noise):
    """Strong directions that the first rows do not show."""
    X, Y = spectra(20000, 30, noise=noise)
    rng = np.random.default_rng(0)
    X[17000:] += 1e3 * rng.normal(size=(3000, 2)) @ rng.normal(size=(2, 30))
    return X, Y


@pytest.mark.parametrize(
    ("name", "count", "stops_once", "stops_twice"),
    [
        ("tecator", 40, False, False),
        ("spike", 10, True, False),
        ("drift", 18, True, False),
        ("extreme", 18, True, True),
    ],
)
def test_the_accuracy_promise_holds_or_the_model_stops(
    tecator, name, count, stops_once, stops_twice
):
    X, Y = tecator.X[np.arange(1500) % 215], tecator.Y[np.arange(1500) % 215, 1:2]
    if name == "spike":
        X[0, 3] = 1e5
    elif name != "tecator":
        X, Y = late_drift(1e-3 if name == "drift" else 1e-6)
    expected, chunks = (
        nipals(X, Y, count, name == "spike").predict(X[::7]),
        chunks_of(X, Y, size=500),
    )
    for source, stops in ((iter(chunks), stops_once), (chunks, stops_twice)):
        with pytest.warns(lf.FitWarning, match="stops there") if stops else nullcontext():
            model = lf.PLS(count, name == "spike").fit_chunks(source)
        assert (model.n_components_ < count) == stops
        assert error_in_sd(all_counts(model, X[::7]), expected[: model.n_components_], Y) < 1e-7


def test_a_pass_that_gives_nothing_accurately_is_refused(tecator):
    X = np.tile(tecator.X, (7, 1))
    X[0, 3] = 1e8
    with pytest.raises(ValueError, match="only 0 of 3 components"):
        lf.PLS(3).fit_chunks(iter([(X, np.tile(tecator.fat, 7))]))


def test_constant_columns_low_rank_and_relative_weights():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 2)) @ rng.normal(size=(2, 9))
    X[:, 4], y, weights = 0.1, X[:, 0] + rng.normal(size=500), rng.random(500) / 100
    with pytest.warns(lf.FitWarning, match="only 2 of 4"):
        model = lf.PLS(4).fit_chunks(chunks_of(X, y, weights))
    whole = lf.PLS(2).fit(X, y, weights)
    assert_allclose(model.coef_, whole.coef_, atol=1e-9)
    assert_allclose(model.x_std_, whole.x_std_)
    assert not hasattr(model, "x_scores_")


def test_folds_follow_chunks_or_groups_and_columns_their_names():
    X, Y = spectra(600, 10)
    frame, groups, model = (
        pd.DataFrame(X, columns=list("abcdefghij")),
        np.arange(600) * 7 % 50 * 10,
        lf.PLS(4),
    )
    parts = [(x.iloc[:, :: (-1) ** i], y) for i, (x, y) in enumerate(chunks_of(frame, Y, size=50))]
    assert_allclose(
        model.fit_chunks(parts, 5).cv_.press,
        lf.cross_validate(model, X, Y, np.arange(600) // 50 % 5).press,
    )
    model.fit_chunks(lambda: iter(chunks_of(X, Y, np.ones(600), groups)), 5)
    assert_allclose(model.cv_.q2, lf.cross_validate(model, X, Y, lf.Interleaved(5), groups).q2)
    assert not hasattr(model.fit(X, Y), "cv_")


@pytest.mark.parametrize(
    ("make", "cv", "message"),
    [
        (lambda X, y: [], None, "no rows"),
        (lambda X, y: (X, y), None, "must be a pair"),
        (lambda X, y: [(X, y), (X[:, 1:], y)], None, "chunk 1: X and y have 9 and 1 columns"),
        (
            lambda X, y: [(X, y), (np.where(X[3, 2] == X, np.nan, X), y)],
            None,
            "chunk 1: X contains NaN at row 3, column 2",
        ),
        (lambda X, y: [(X, y, -y)], None, "negative"),
        (lambda X, y: [(X, y)], 5, "one fold"),
        (lambda X, y: [(X, y)], "loo", "number of folds"),
    ],
)
def test_misuse_is_named(make, cv, message):
    X, Y = spectra(30, 10)
    with pytest.raises(ValueError, match=message):
        lf.PLS(2).fit_chunks(make(X, Y[:, 0]), cv)
