"""What fit and predict accept, and how they refuse the rest."""

import latentfit as lf
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from synthetic import spectra

X, Y = spectra(40, 12, 2, noise=0.01)
X = np.round(np.clip(X * 100 + 20, 0, 255))
y = Y[:, 0]
EXPECTED = lf.PLS(4).fit(X, y).predict(X)
AXIS = list(range(1100, 1124, 2))


def unaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), offset=1).reshape(array.shape)


FORMS = {
    **{
        code: lambda a, code=code: a.astype(code)
        for code in ["f2", "f4", "g", ">f8", "i8", "i4", "i2", "u8", "u2", "u1", "O"]
    },
    "list": np.ndarray.tolist,
    "fortran": np.asfortranarray,
    "fortran f4": lambda a: np.asfortranarray(a, "f4"),
    "strided": lambda a: np.repeat(np.repeat(a, 2, 0), 3, 1)[::2, ::3],
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned,
    "masked": np.ma.array,
    "pandas": pd.DataFrame,
    "nullable": lambda a: pd.DataFrame(a).convert_dtypes(),
    "polars": pl.DataFrame,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_model(form):
    given = FORMS[form](X)
    model = lf.PLS(4).fit(given, list(y))
    assert_allclose(model.predict(given), EXPECTED, rtol=1e-11)
    assert model.predict_one(np.asarray(given)[3]) == pytest.approx(EXPECTED[3], rel=1e-11)
    found, wanted = (lf.cross_validate(model, x, y, 5).press for x in (given, X))
    assert_allclose(found, wanted, rtol=1e-10)


def test_memory_maps(tmp_path):
    np.save(tmp_path / "x.npy", X)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    assert_array_equal(lf.PLS(4).fit(mapped, y).predict(mapped), EXPECTED)


@pytest.mark.parametrize("library", [pd, pl])
def test_names_are_kept_and_columns_matched(library):
    columns = {str(nm): X[:, j] for j, nm in enumerate(AXIS)}
    model = lf.PLS(4).fit(library.DataFrame(columns), library.DataFrame({"fat": y}))
    assert list(model.feature_names_in_) == list(columns)
    assert list(model.response_names_) == ["fat"]
    jumbled = library.DataFrame({"id": ["a"] * 40, **dict(reversed(columns.items()))})
    assert_allclose(model.predict(jumbled)[:, 0], EXPECTED)
    assert_allclose(model.transform(jumbled), model.x_scores_, atol=1e-11)
    with pytest.raises(ValueError, match=r"lacks columns .*'1100'"):
        model.predict(library.DataFrame(dict(list(columns.items())[1:])))
    assert not hasattr(model.fit(X, y), "feature_names_in_")


@pytest.mark.parametrize("header", [int, float, str])
def test_numeric_headers_are_names_too(header):
    model = lf.PLS(4).fit(pd.DataFrame(X, columns=AXIS), y)
    falling = pd.DataFrame(X[:, ::-1], columns=[header(nm) for nm in AXIS[::-1]])
    assert_allclose(model.predict(falling), EXPECTED)
    for one in (falling.iloc[2], falling.iloc[2].to_dict(), falling.iloc[[2]]):
        assert model.predict_one(one) == pytest.approx(EXPECTED[2])
    with pytest.raises(ValueError, match="lacks columns"):
        model.predict(pd.DataFrame(X, columns=[header(nm + 1) for nm in AXIS]))


def test_repeated_names_cannot_be_reordered():
    frame = pd.DataFrame(X, columns=["a", *"abcdefghijk"])
    model = lf.PLS(4).fit(frame, y)
    assert_allclose(model.predict(frame), EXPECTED)
    with pytest.raises(ValueError, match="repeated: 'a'"):
        model.predict(frame.iloc[:, ::-1])


def test_rows_are_matched_by_label():
    ids = [f"s{i}" for i in range(40)]
    frame, series = pd.DataFrame(X, index=ids), pd.Series(y, index=ids)
    weights, groups = (
        pd.Series(np.arange(40.0), index=ids),
        pd.Series(np.arange(40) // 3, index=ids),
    )
    model = lf.PLS(4).fit(frame, series[::-1], weights.sample(frac=1, random_state=0))
    assert_allclose(model.coef_, lf.PLS(4).fit(X, y, np.arange(40)).coef_)
    assert model.score(frame, series[::-1]) == pytest.approx(model.score(X, y))
    found = lf.cross_validate(model, frame, series[::-1], groups=groups[::-1])
    assert_allclose(found.press, lf.cross_validate(model, X, y, groups=np.arange(40) // 3).press)
    with pytest.raises(ValueError, match=r"row labels of y .* lacks 's0'"):
        model.fit(frame, pd.Series(y))
    with pytest.raises(ValueError, match="some are repeated"):
        model.fit(frame.rename({"s1": "s0"}), series.rename({"s1": "s0"})[::-1])


def test_score_matches_responses_by_name():
    responses = pd.DataFrame(Y, columns=["a", "b"])
    model = lf.PLS(4).fit(X, responses)
    assert model.score(X, responses[["b", "a"]]) == pytest.approx(model.score(X, Y))


def with_cell(array, where, value):
    array = array.copy()
    array[where] = value
    return array


BAD_DATA = [
    (with_cell(X, (5, 3), np.nan), y, None, "X contains NaN at row 5, column 3"),
    (with_cell(X, (39, 0), -np.inf), y, None, "X contains infinity at row 39, column 0"),
    (with_cell(X, (5, 3), np.nan), y, with_cell(np.ones(40), 5, 0), "NaN at row 5, column 3"),
    (with_cell(X, (5, 3), 1e200), y, None, r"1e\+200 at row 5, column 3"),
    (X * 1e-200, y, None, "column 0 of X varies by less than"),
    (np.ma.masked_equal(with_cell(X, (2, 1), -9), -9), y, None, "NaN at row 2, column 1"),
    (X, with_cell(Y, (7, 1), np.nan), None, "y contains NaN at row 7, column 1"),
    (X, y[:-1], None, "X has 40 rows but y has 39"),
    (X, None, None, "requires y"),
    (X[:, 0], y, None, "must be 2-D"),
    (X[None], y, None, "must be 2-D"),
    (X, Y[:, :, None], None, "y must be 1-D or 2-D"),
    (X[:0], y[:0], None, "0 sample"),
    (X[:, :0], y, None, "0 feature"),
    (X, Y[:, :0], None, "at least 1 column"),
    (X + 1j, y, None, "Complex"),
    ([[1, 2], [3]], [1, 2], None, "equal lengths"),
    (pd.DataFrame(X).assign(id="s1"), y, None, "row 0, column 'id' holds 's1'"),
    (pd.DataFrame({"t": pd.date_range("2020", periods=40)}), y, None, "must hold numbers"),
    (X, y, with_cell(np.ones(40), 6, -1), "negative at row 6"),
    (X, y, with_cell(np.ones(40), 6, np.nan), "sample_weight is NaN at row 6"),
    (X, y, with_cell(np.ones(40), 6, np.inf), "sample_weight is inf at row 6"),
    (X, y, np.zeros(40), "every sample_weight is zero"),
    (X, y, with_cell(np.zeros(40), 6, 1), "at least 2 samples"),
    (X, y, np.ones(39), "one value for each of the 40 rows"),
]


@pytest.mark.parametrize(
    ("x", "target", "weights", "message"), BAD_DATA, ids=[b[3] for b in BAD_DATA]
)
def test_bad_data_is_refused_by_cause(x, target, weights, message):
    with pytest.raises(ValueError, match=message):
        lf.PLS(1).fit(x, target, weights)
    with pytest.raises(ValueError, match=message):
        lf.cross_validate(lf.PLS(1), x, target, sample_weight=weights)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_components": 0}, "at least 1, got 0"),
        ({"n_components": 2.5}, "whole number"),
        ({"n_components": True}, "whole number"),
        ({"n_components": 10**30}, "far smaller"),
        ({"n_components": 13}, "n_components=13 is impossible with 40 samples and 12 feature"),
        ({"scale": "y"}, "scale must be True, False or 'x'"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(ValueError, match=message):
        lf.PLS(**parameters).fit(X, y)


def test_errors_give_labels():
    frame = pd.DataFrame(with_cell(X, (5, 3), np.nan), columns=AXIS).rename(index="s{}".format)
    with pytest.raises(ValueError, match="row 's5', column 1106"):
        lf.PLS(2).fit(frame.convert_dtypes(), y)
    with pytest.raises(ValueError, match="row 's5', column 1106"):
        lf.PLS(2).fit(frame.fillna(0), y).predict(frame.iloc[:, ::-1])


def test_bad_input_to_predict():
    model = lf.PLS(2).fit(X, y)
    with pytest.raises(ValueError, match="NaN at row 5, column 3"):
        model.predict(with_cell(X, (5, 3), np.nan))
    with pytest.raises(ValueError, match="infinity at row 0, column 3"):
        model.predict_one(with_cell(X[0], 3, np.inf))
    with pytest.raises(ValueError, match="X has 11 features, but PLS is expecting 12"):
        model.predict_one(X[0, 1:])
    with pytest.raises(ValueError, match="one spectrum"):
        model.predict_one(X)
    with pytest.raises(TypeError, match="sparse"):
        model.predict(scipy.sparse.csr_array(X))
    with pytest.raises(ValueError, match="not fitted"):
        lf.PLS().predict(X)
    assert not hasattr(lf.PLS(), "coef_")


def test_labelled_rows_are_matched_by_name():
    frame = pd.DataFrame(X, columns=list("abcdefghijkl"))
    model, falling = lf.PLS(4).fit(frame, y), frame.iloc[:, ::-1]
    assert model.predict_one(next(falling.itertuples())) == pytest.approx(EXPECTED[0])
    assert_allclose(model.predict([falling.iloc[0], frame.iloc[1]]), EXPECTED[:2])


def test_the_vanishing_tail_of_a_simulated_band_counts_as_constant():
    model = lf.PLS(4).fit(np.column_stack([X, 1e-200 * y]), y)
    assert_allclose(model.coef_, [*lf.PLS(4).fit(X, y).coef_, 0])


def test_a_byte_order_that_is_spelt_out(tecator):
    X = tecator.X.view(np.dtype("f8").newbyteorder("<"))
    assert_array_equal(
        lf.PLS(3).fit(X, tecator.fat).predict(X),
        lf.PLS(3).fit(tecator.X, tecator.fat).predict(tecator.X),
    )
