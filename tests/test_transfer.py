import latentfit as lf
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from synthetic import spectra
from test_reference import assert_close

RESPONSES = ["moisture", "oil", "protein", "starch"]
AXIS = np.arange(120) * 2.0 + 1000


@pytest.mark.parametrize("instrument", ["mp5", "mp6"])
@pytest.mark.parametrize(
    ("method", "step"), [("ds", lf.DirectStandardization()), ("pds", lf.PiecewiseStandardization())]
)
def test_the_corn_instruments(reference, instrument, method, step):
    case = reference.case("transfer_corn")
    standards, test, expected = case["transfer_rows"], case["test_rows"], case[instrument][method]
    table = reference.table("corn_m5.csv")
    primary, secondary = (
        table.loc[:, "1100":],
        reference.table(f"corn_{instrument}.csv").loc[:, "1100":],
    )
    moved = step.fit(secondary.iloc[standards], primary.iloc[standards]).transform(
        secondary.iloc[test]
    )
    assert_close(moved[:2], expected["first_two_spectra"], 2e-10)
    for name in RESPONSES:
        cal = lf.calibrate(primary.drop(index=test), table[name].drop(index=test), n_components=10)
        result = cal.transfer(
            primary.iloc[standards],
            secondary.iloc[standards],
            method,
            test=(secondary.iloc[test], table[name][test]),
        )
        assert result.table["rmsep_after"].item() == pytest.approx(
            expected["rmsep"][name], rel=1e-8
        )
        validation = result.calibration.validate(secondary.iloc[test], table[name][test])
        assert validation.statistics["coverage"].item() >= 0.8
        assert validation.assessment.outlier.mean() <= 0.15
        assert cal.assess(secondary.iloc[test]).outlier.all()


@pytest.fixture(scope="module")
def pair():
    X, Y = spectra(400, 120, noise=1e-4)
    shifted = 0.7 * X + 0.3 * np.column_stack([X[:, :1], X[:, :-1]])
    noise = np.random.default_rng(1).normal(0, 1e-4, X.shape)
    return X, shifted * np.linspace(0.9, 1.1, 120) + 0.03 + noise, Y[:, 0]


@pytest.mark.parametrize("method", ["auto", "ds", lf.PiecewiseStandardization(3, 4)], ids=str)
def test_a_transferred_model_is_saved_exported_and_still_flags(pair, method, tmp_path):
    X, other, y = pair
    cal = lf.calibrate(X[:100], y[:100], AXIS, lf.SavitzkyGolay(7, deriv=1))
    result = cal.transfer(X[:30], other[:30], method, test=(other[100:], y[100:]))
    on_primary = cal.validate(X[100:], y[100:]).statistics["rmsep"].item()
    assert (
        result.table["rmsep_after"].item()
        < 1.1 * on_primary
        < result.table["rmsep_before"].item() / 2
    )
    result.calibration.save(tmp_path / "m.lfm")
    moved = lf.load(tmp_path / "m.lfm")
    assert_allclose(moved.predict(other), cal.predict(result.step.transform(other)))
    assert moved.validate(other[100:], y[100:]).statistics["coverage"].item() > 0.9
    assert moved.assess(other[100:]).outlier.mean() < 0.05
    assert moved.assess(other[100:] + 0.3 * np.exp(-(((AXIS - 1100) / 3) ** 2))).outlier.all()
    equation = pd.read_csv(moved.export(tmp_path / "m.csv")).iloc[:, -1].to_numpy()
    assert_allclose(equation[0] + other @ equation[1:], moved.predict(other), atol=1e-7)
    assert "Transferred by" in moved.summary()
    assert "before the transfer" in result.to_html(tmp_path / "t.html").read_text("utf-8")


def test_standards_are_matched_by_label_and_resampled(pair):
    X, other, y = pair
    cal = lf.calibrate(X[:100, 2:-2], y[:100], AXIS[2:-2])
    primary, secondary = (
        pd.DataFrame(X[:30, 2:-2], columns=AXIS[2:-2]),
        pd.DataFrame(other[:30], columns=AXIS + 0.5),
    )
    moved = cal.transfer(primary, secondary).calibration
    assert_array_equal(moved.axis, AXIS + 0.5)
    assert_array_equal(
        cal.transfer(primary, secondary[::-1]).calibration.predict(other), moved.predict(other)
    )
    assert np.std(moved.predict(other) - y) < 0.2 * y.std()


def test_misuse_is_named(pair, tmp_path):
    X, other, y = pair
    cal = lf.calibrate(X[:60], y[:60], AXIS, lf.SNV())
    for arguments, message in (
        ((X[:9], other[:8]), "9 primary and 8 secondary"),
        ((X[:9], other[:9], "x"), "method must be"),
        ((X[:9], other[:9] * np.nan), "NaN at row 0"),
    ):
        with pytest.raises(ValueError, match=message):
            cal.transfer(*arguments)
    with pytest.raises(ValueError, match=r"PiecewiseStandardization.* SNV\(\) is not"):
        cal.transfer(X[:9], other[:9], "pds").calibration.export(tmp_path / "m.c")
