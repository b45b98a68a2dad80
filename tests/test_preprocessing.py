import pickle

import latentfit as lf
import numpy as np
import pandas as pd
import pytest
import scipy.signal
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from synthetic import spectra
from test_reference import assert_close

X = spectra(12, 101, noise=0.01)[0] + 1
AXIS = np.linspace(1100, 1300, 101)
UNEVEN = 1e7 / np.linspace(9000, 4000, 101)


def test_prospectr(reference):
    case = reference.case("preprocessing_gasoline")
    rows = reference.table("gasoline.csv").loc[:, "900":].to_numpy()
    first = rows[:3]
    assert_close(lf.SNV().fit_transform(first), case["snv"], 3e-12)
    assert_close(lf.MSC().fit(rows[:50]).transform(first), case["msc"], 3e-12)
    assert_close(
        make_pipeline(lf.SNV(), lf.Detrend()).fit_transform(first), case["snv_detrend"], 3e-12
    )
    for c in case["gap_segment"]:
        assert_close(
            lf.GapSegment(c["order"], c["gap"], c["segment"]).fit_transform(first),
            c["values"],
            3e-12,
        )
    for c in case["savitzky_golay"]:
        step = lf.SavitzkyGolay(c["window"], c["polynomial"], c["order"])
        assert_close(step.fit_transform(first), c["values"], 3e-12)


def emsc(rows, order):
    basis = np.vander(np.linspace(-1, 1, rows.shape[1]), order + 1)
    fit = np.linalg.lstsq(np.column_stack([rows.mean(axis=0), basis]), rows.T, rcond=None)[0]
    return (rows - (basis @ fit[1:]).T) / fit[:1].T


def asls(x, smoothness, asymmetry):
    penalty = smoothness * np.diff(np.eye(len(x)), 2) @ np.diff(np.eye(len(x)), 2).T
    w = np.ones(len(x))
    for _ in range(50):
        z = np.linalg.solve(np.diag(w) + penalty, w * x)
        w = np.where(x > z, asymmetry, 1 - asymmetry)
    return x - z


ORACLES = [
    (lf.Absorbance(), -np.log10(X)),
    (lf.Absorbance(percent=True), -np.log10(X / 100)),
    (lf.SNV(), scipy.stats.zscore(X, axis=1, ddof=1)),
    (lf.MSC(), emsc(X, 0)),
    (lf.EMSC(3), emsc(X, 3)),
    (lf.Detrend(1), scipy.signal.detrend(X)),
    (lf.Normalize(), X / np.linalg.norm(X, axis=1, keepdims=True)),
    (lf.Normalize("l1"), X / X.sum(axis=1, keepdims=True)),
    (lf.Normalize("max"), X / X.max(axis=1, keepdims=True)),
    (lf.SavitzkyGolay(9, deriv=3), scipy.signal.savgol_filter(X, 9, 3, 3, delta=2)[:, 4:-4]),
    (lf.GapSegment(1, 1, 1), (X[:, 2:] - X[:, :-2]) / 4),
    (lf.Ranges([(1110, 1100), (1296, 5000)]), X[:, [0, 1, 2, 3, 4, 5, 98, 99, 100]]),
    (lf.Resample([1300, 1201.5, 1100]), [np.interp([1300, 1201.5, 1100], AXIS, x) for x in X]),
    (lf.AsLS(1e3, 0.05), [asls(x, 1e3, 0.05) for x in X]),
]


@pytest.mark.parametrize(("step", "expected"), ORACLES, ids=[repr(step) for step, _ in ORACLES])
def test_each_step_in_either_direction_and_any_layout(step, expected):
    found = clone(step).fit_transform(X, axis=AXIS)
    assert_allclose(found, expected, atol=1e-10)
    falling = clone(step).fit_transform(X[:, ::-1], axis=AXIS[::-1])
    assert_allclose(
        falling if isinstance(step, lf.Resample) else falling[:, ::-1], expected, atol=1e-10
    )
    fitted = pickle.loads(pickle.dumps(clone(step).fit(pd.DataFrame(X, columns=AXIS))))
    assert_array_equal(fitted.transform(np.asfortranarray(X))[5:6], fitted.transform(X[5:6]))
    assert_allclose(fitted.transform(X), expected, atol=1e-10)


def test_a_derivative_on_an_uneven_axis_is_in_its_units():
    step = lf.SavitzkyGolay(7, 2, 1).fit(X, axis=UNEVEN)
    assert_allclose(step.transform([3 * UNEVEN**2 - UNEVEN])[0], 6 * step.axis_ - 1)
    with pytest.raises(ValueError, match="not evenly spaced"):
        lf.GapSegment().fit(X, axis=UNEVEN)


def test_nothing_is_smoothed_across_a_gap():
    steps = make_pipeline(lf.Ranges([(1100, 1150), (1200, 1300)]), lf.SavitzkyGolay(5))
    result = steps.set_output(transform="pandas").fit_transform(
        pd.DataFrame([AXIS > 1170], columns=AXIS)
    )
    assert_allclose(result.iloc[0], result.columns.astype(float) > 1170, atol=1e-12)
    assert result.shape[1] == 26 - 4 + 51 - 4


@pytest.mark.parametrize(
    ("step", "axis", "message"),
    [
        (lf.SavitzkyGolay(7, 1, 2), None, "derivative 2 of a polynomial of order 1 is zero"),
        (lf.SavitzkyGolay(8), None, "must be odd"),
        (lf.SavitzkyGolay(201), None, "wider than the 101"),
        (lf.SavitzkyGolay(7.5), None, "whole number"),
        (
            lf.Ranges((400, 700)),
            AXIS,
            "400 to 700 holds none of the 101 channels from 1100 to 1300",
        ),
        (lf.Ranges((0, 5)), None, "need an axis"),
        (lf.Resample([1000, 1200]), AXIS, "1000 is outside"),
        (lf.MSC([1, 2, 3]), None, "the reference has 3 channels"),
        (lf.AsLS(asymmetry=1), None, "between 0 and 1"),
        (lf.SNV(), np.roll(AXIS, 1), "must rise or fall"),
    ],
    ids=str,
)
def test_bad_steps(step, axis, message):
    with pytest.raises(ValueError, match=message):
        step.fit(X, axis=axis)


@pytest.mark.parametrize(
    ("step", "value"),
    [(lf.SNV(), 0.1), (lf.MSC(), 0.1), (lf.Normalize(), 0), (lf.Absorbance(), 0)],
    ids=str,
)
def test_an_undefined_result_names_its_row(step, value):
    with pytest.raises(ValueError, match="cannot be preprocessed at row 12"):
        step.fit(X).transform(np.vstack([X, np.full(101, value)]))
    with pytest.raises(ValueError, match="NaN at row 0, column 3"):
        step.fit(np.where(AXIS == 1106, np.nan, X)).transform(np.where(AXIS == 1106, np.nan, X))


@pytest.mark.parametrize("name", ["gasoline", "corn_m5", "yarn"])
def test_sample_selection(reference, name):
    case, table = reference.case("sample_selection")[name], reference.table(f"{name}.csv")
    rows = table.loc[:, {"gasoline": "900", "corn_m5": "1100", "yarn": "x001"}[name] :]
    model, test = lf.duplex(rows, case["k"])
    found = {
        "kennard_stone_euclid": lf.kennard_stone(rows, case["k"])[0],
        "kennard_stone_mahalanobis_5pc": lf.kennard_stone(rows, case["k"], 5)[0],
        "textbook_duplex_model": model[: case["k"]],
        "textbook_duplex_test": test,
    }
    for key, chosen in found.items():
        assert (set(chosen[:2]), list(chosen[2:])) == (set(case[key][:2]), case[key][2:]), key


def test_splits_cover_the_rows():
    line = np.array([[0.0], [10], [4], [9], [1], [5.1]])
    assert [list(part) for part in lf.kennard_stone(line, 0.5)] == [[0, 1, 5], [2, 3, 4]]
    assert [list(part) for part in lf.duplex(line, 2)] == [[0, 1, 2, 5], [3, 4]]
    with pytest.raises(ValueError, match="too large for 6 samples"):
        lf.kennard_stone(line, 7)
