import latentfit as lf
import numpy as np
import pandas as pd
import pytest
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal
from oracle import refits
from sklearn import model_selection as splitters
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from synthetic import spectra

X, Y = spectra(23, 15, 2, noise=0.01)
ROWS = np.arange(23)
GROUPS = np.array([f"g{i}" for i in (7 * ROWS) % 6])
MEMBERS = [ROWS[g == (7 * ROWS) % 6] for g in range(6)]

SCHEMES = {
    "loo": ("loo", None, ROWS[:, None]),
    "consecutive": (5, None, np.array_split(ROWS, 5)),
    "interleaved": (lf.Interleaved(4), None, [ROWS[i::4] for i in range(4)]),
    "blocks": (lf.Blocks(5), None, np.split(ROWS, [5, 10, 15, 20])),
    "every k-th": (lf.EveryKth(4), None, ROWS[3::4, None]),
    "labels": (list(GROUPS), None, MEMBERS),
    "negative labels": (ROWS % 3 - 1, None, [ROWS[i::3] for i in range(3)]),
    "groups": ("loo", GROUPS, MEMBERS),
    "folds of groups": (3, GROUPS, [np.concatenate(MEMBERS[i : i + 2]) for i in (0, 2, 4)]),
    "blinds of groups": (
        lf.Interleaved(2),
        GROUPS,
        [np.concatenate(MEMBERS[i::2]) for i in (0, 1)],
    ),
    "splitter": (splitters.KFold(4), None, np.array_split(ROWS, 4)),
    "group splitter": (splitters.LeaveOneGroupOut(), GROUPS, MEMBERS),
    "pairs": ([(ROWS[5:], ROWS[:5])], None, [ROWS[:5]]),
}


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("scale", [True, False, "x"])
@pytest.mark.parametrize("weights", [None, 0.5 + ROWS % 4])
def test_each_fold_equals_a_fresh_fit(scheme, scale, weights):
    cv, groups, tests = SCHEMES[scheme]
    model = lf.PLS(5, scale)
    result = lf.cross_validate(model, X, Y, cv, groups, weights)
    expected = refits(X, Y, 5, scale, tests, weights).astype(float)
    assert_allclose(result.predictions, expected, rtol=1e-10)
    assert not hasattr(model, "coef_")

    rows = np.concatenate(list(tests))
    w = np.ones(len(rows)) if weights is None else weights[rows]
    press = np.einsum("i,aik->ak", w, (expected - Y)[:, rows] ** 2)
    total = w @ (Y[rows] - np.average(Y[rows], axis=0, weights=w)) ** 2
    assert_allclose(result.press, press)
    assert_allclose(result.rmsecv, np.sqrt(press / w.sum()))
    assert_allclose(result.q2, 1 - press / total)
    assert result.n_predicted == len(rows)


def test_press0_is_that_of_the_training_mean():
    total = ((Y - Y.mean(axis=0)) ** 2).sum(axis=0)
    assert_allclose(lf.cross_validate(lf.PLS(2), X, Y).press0, total * (23 / 22) ** 2)


def test_a_splitter_whose_training_rows_are_not_the_rest():
    splitter = splitters.TimeSeriesSplit(2, gap=2, test_size=5)
    result = lf.cross_validate(lf.PLS(3), X, Y, splitter)
    for train, test in splitter.split(X):
        assert_allclose(
            result.predictions[-1, test], lf.PLS(3).fit(X[train], Y[train]).predict(X[test])
        )
    assert np.isnan(result.predictions[:, :13]).all()


def test_schemes_are_splitters():
    theirs = splitters.cross_val_predict(lf.PLS(3), X, Y, cv=lf.Interleaved(4))
    assert_allclose(lf.cross_validate(lf.PLS(3), X, Y, lf.Interleaved(4)).predictions[-1], theirs)


@pytest.mark.parametrize("scale", [True, False])
def test_a_column_that_is_constant_in_one_fold(scale):
    rare = np.column_stack([X, np.where(ROWS == 4, 5.0, 0.1)])
    found = lf.cross_validate(lf.PLS(5, scale), rare, Y).predictions
    assert_allclose(found, refits(rare, Y, 5, scale, ROWS[:, None]).astype(float), rtol=1e-10)


def test_a_response_that_is_constant_in_one_fold():
    y = np.where(ROWS == 4, 5.0, 0.1)
    with pytest.warns(lf.FitWarning, match="1 of 23 folds"):
        assert_array_equal(lf.cross_validate(lf.PLS(3), X, y).predictions[:, 4], 0.1)


def test_a_constant_response_leaves_the_others_alone():
    with pytest.warns(lf.FitWarning, match="constant in column 2"):
        result = lf.cross_validate(lf.PLS(4), X, np.insert(Y, 2, 0.1, axis=1))
    without = lf.cross_validate(lf.PLS(4), X, Y)
    assert_allclose(result.press[:, :2], without.press)
    assert np.isnan(result.q2[:, 2]).all()
    assert result.select() == without.select()


@pytest.mark.parametrize("scale", [True, False])
def test_more_components_than_a_fold_holds(scale):
    with pytest.warns(lf.FitWarning, match="4 of 4 folds hold fewer than 7 components"):
        result = lf.cross_validate(lf.PLS(7, scale), X[:8], Y[:8], 4)
    assert_array_equal(result.fold_components, 5)
    assert_array_equal(result.predictions[6], result.predictions[4])
    expected = refits(X[:8], Y[:8], 5, scale, np.arange(8).reshape(4, 2))
    assert_allclose(result.predictions[:5], expected.astype(float), rtol=1e-9)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(("n", "p"), [(40, 300), (600, 30)])
def test_rank_deficient_folds_stop_at_least_squares(n, p, scale):
    rng = np.random.default_rng(0)
    factors, y = rng.normal(size=(n, 2)), rng.normal(size=n)
    with pytest.warns(lf.FitWarning, match="as few as 2"):
        result = lf.cross_validate(lf.PLS(4, scale), factors @ rng.normal(size=(2, p)), y)
    design = np.column_stack([np.ones(n), factors])
    hat = design @ np.linalg.pinv(design)
    assert_allclose(
        result.predictions[-1, :, 0], y - (y - hat @ y) / (1 - np.diag(hat)), atol=1e-10
    )
    assert_array_equal(result.fold_components, 2)


def test_defaults_adapt_to_few_samples():
    assert lf.cross_validate(lf.PLS(), X[:8], Y[:8, 0]).predictions.shape == (6, 8, 1)
    assert_array_equal(lf.cross_validate(lf.PLS(), X[:2], Y[:2]).predictions[0], Y[1::-1])


def test_replicates_leave_together():
    rng = np.random.default_rng(0)
    sample = np.repeat(np.arange(20), 3)
    scans, y = (
        rng.normal(size=(20, 200))[sample] + rng.normal(0, 0.01, (60, 200)),
        rng.normal(size=20),
    )
    assert lf.cross_validate(lf.PLS(8), scans, y[sample]).q2[-1, 0] > 0.99
    assert lf.cross_validate(lf.PLS(8), scans, y[sample], groups=sample).q2.max() < 0.2


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_a_pipeline_is_refitted_in_each_fold(form):
    rng = np.random.default_rng(0)
    noise, y = form(rng.normal(size=(40, 2000))), rng.normal(size=40)
    pipeline = make_pipeline(SelectKBest(f_regression, k=20), lf.PLS(3))
    result = lf.cross_validate(pipeline, noise, y, 8)
    assert_allclose(
        result.predictions[-1, :, 0], splitters.cross_val_predict(pipeline, noise, y, cv=8)
    )
    assert result.q2.max() < 0.1


def test_selection_rules(tecator):
    result = lf.cross_validate(lf.PLS(25), tecator.X, tecator.meta[["fat", "protein"]], 10)
    errors = result.predictions[:, :, 0] - tecator.fat
    press = (errors**2).sum(axis=1)
    rmse, standard_error = np.sqrt(press / 215), errors.std(axis=1, ddof=1) / np.sqrt(215)
    expected = {
        "min": np.argmin(press),
        "one-se": np.argmax(rmse - standard_error < rmse.min()),
        "f-test": np.argmax(scipy.stats.f.cdf(press / press.min(), 215, 215) < 0.75),
    }
    for rule, index in expected.items():
        assert result.select(rule, "fat") == result.select(rule, 0) == index + 1
    assert result.select("one-se") < result.select("min") == result.q2.mean(axis=1).argmax() + 1
    with pytest.raises(ValueError, match="rule must be"):
        result.select("best")
    with pytest.raises(ValueError, match="no response 'oil'"):
        result.select(response="oil")


@pytest.mark.parametrize(
    ("cv", "groups", "message"),
    [
        (1, None, "at least 2, got 1"),
        (24, None, "needs at least 24 rows, got 23"),
        (7, GROUPS, "needs at least 7 groups, got 6"),
        (lf.Blocks(23), None, "needs at least 24 rows"),
        (lf.EveryKth(30), None, "needs at least 30 rows"),
        ("kfold", None, "cv must be 'loo'"),
        (0.2, None, "cv must be 'loo'"),
        (np.zeros(23), None, "no rows to train on"),
        (np.zeros(22), None, "one value for each of the 23 rows"),
        ("loo", np.where(ROWS == 3, np.nan, ROWS), "groups has no label at row 3"),
        (list(splitters.KFold(4).split(X)), GROUPS, "splits group 'g0'"),
        ("loo", ["a", "b"] * 11 + [np.nan], "groups has no label at row 22"),
        (ROWS % 4, GROUPS, "splits group"),
        (splitters.RepeatedKFold(n_repeats=2, random_state=0), None, "more than once"),
        ([(ROWS, ROWS[:3])], None, "trains on a test row"),
        ([(ROWS[3:], [23])], None, "row numbers from 0 to 22"),
    ],
)
def test_bad_folds(cv, groups, message):
    with pytest.raises(ValueError, match=message):
        lf.cross_validate(lf.PLS(2), X, Y, cv, groups)


def test_a_pipeline_takes_text_columns_and_weights_and_names_the_right_row():
    frame = pd.DataFrame(X).rename(columns=str).assign(kind=GROUPS)
    encode = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    pipeline = make_pipeline(encode, lf.PLS(3))
    expected = splitters.cross_val_predict(pipeline, frame, Y, cv=4)
    assert_allclose(lf.cross_validate(pipeline, frame, Y, 4).predictions[-1], expected)

    pipeline, weights = make_pipeline(StandardScaler(), lf.PLS(3, False)), 1.0 + ROWS
    found, expected = (
        lf.cross_validate(m, X, Y, 4, None, weights) for m in (pipeline, lf.PLS(3, "x"))
    )
    assert_allclose(found.predictions, expected.predictions)
    with pytest.raises(ValueError, match="y contains NaN at row 2,"):
        lf.cross_validate(pipeline, X, np.where(ROWS == 2, np.nan, ROWS), 4)
