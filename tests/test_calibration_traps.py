"""Ordinary ways of using a calibration that could give a plausible and wrong result."""

import latentfit as lf
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from synthetic import spectra

DATA = lf.datasets.tecator()
TRAIN, TEST = DATA.take(slice(172)), DATA.take(slice(172, None))
AXIS, FAT = DATA.axis, TEST.values("fat")


@pytest.fixture(scope="module")
def cal():
    return lf.calibrate(TRAIN, "fat", preprocess=[lf.SNV(), lf.SavitzkyGolay(15, deriv=1)])


@pytest.mark.parametrize(
    "step", [lf.SavitzkyGolay(15, deriv=2), lf.GapSegment(), lf.Detrend(), lf.AsLS()], ids=repr
)
def test_noisy_flat_and_straight_spectra_are_flagged(step):
    model, noise = (
        lf.calibrate(TRAIN, "fat", preprocess=step),
        1e-5 * np.random.default_rng(0).normal(size=(9, 100)),
    )
    for X in (noise, 3 + noise + np.linspace(0, 0.5, 100), 10**-TEST.X):
        assert model.assess(X).outlier.all()


def test_a_few_batches_are_folds_and_not_the_sample_count():
    X, Y = spectra(150, 40)
    plain, batched = (lf.calibrate(X, Y, groups=g) for g in ("auto", np.arange(150) % 4))
    assert abs(batched.n_components - plain.n_components) <= 2
    assert np.mean(batched.assess(X).upper - batched.predict(X)) < 1.3 * np.mean(
        plain.assess(X).upper - plain.predict(X)
    )
    with pytest.raises(ValueError, match="identical spectra join them all"):
        lf.calibrate(np.tile(X, (2, 1)), np.tile(Y, (2, 1)), groups=np.arange(300) // 150)


def test_labelled_responses_are_matched_to_read_spectra(cal):
    expected = lf.calibrate(TRAIN, "fat").predict(TEST)
    for y in (pd.Series(TRAIN.values("fat"), TRAIN.ids)[::-1], TRAIN.meta["fat"].sort_values()):
        assert_array_equal(lf.calibrate(TRAIN, y).predict(TEST), expected)
    for y in (pd.Series(FAT, TEST.ids)[::-1], DATA.meta["fat"][172:]):
        assert cal.validate(TEST, y).statistics.equals(cal.validate(TEST).statistics)


def test_other_columns_of_a_frame_are_no_channels():
    frame = pd.DataFrame(TRAIN.X, columns=[f"{a:.4f} nm" for a in AXIS]).join(
        TRAIN.meta[["fat", "water"]]
    )
    model = lf.calibrate(frame, "fat")
    assert_allclose(model.axis, AXIS, atol=1e-4)
    assert_array_equal(model.predict(frame), lf.calibrate(TRAIN, "fat").predict(TRAIN))
    assert "were not used: water" in model.summary()


def test_wavelength_headers_are_checked(cal):
    backwards = pd.DataFrame(TEST.X, columns=[f"X{a:.2f}" for a in AXIS]).iloc[:, ::-1]
    assert_allclose(cal.predict(backwards), cal.predict(TEST))
    step = lf.SavitzkyGolay(7, deriv=1).fit(TRAIN)
    assert_allclose(step.transform(backwards), step.transform(TEST))
    with pytest.raises(ValueError, match="is not the model's"):
        cal.assess(pd.DataFrame(TEST.X, columns=[f"{a + 30:.1f} nm" for a in AXIS]))


def test_a_correction_ignores_outliers_and_needs_a_range(cal):
    X = TEST.X.copy()
    X[0] = 10 ** -X[0]
    assert_allclose(
        cal.corrected(X, FAT, slope=True).responses,
        cal.corrected(X[1:], FAT[1:], slope=True).responses,
    )
    alike = np.argsort(FAT)[5:11]
    with pytest.raises(ValueError, match="do not fix the slope"):
        cal.corrected(TEST.X[alike], FAT[alike], slope=True)


def test_a_control_chart_needs_evidence(cal):
    with pytest.raises(ValueError, match="no check sample has a reference"):
        cal.control_chart(TEST.X, FAT * np.nan)
    odd = TEST.X[0] + 0.2 * (np.arange(100) == 40)
    assert (
        cal.control_chart(odd, cal.predict(odd).item()).table["alarm"].item()
        == "the spectrum is an outlier"
    )


def test_validation_counts_samples_and_knows_its_own_set(cal):
    once, thrice = cal.validate(TEST), cal.validate(TEST.take(np.repeat(np.arange(43), 3)))
    assert_allclose(thrice.tests["bias_p"], once.tests["bias_p"], rtol=0.05)
    assert "no validation" in cal.validate(TRAIN).summary()
    assert "no validation" not in once.summary()


@pytest.mark.parametrize("split", [lf.kennard_stone, lf.duplex])
def test_splits_keep_replicates_together(split):
    scans = TRAIN.take(np.repeat(np.arange(40), 3))
    first, second = (set(scans.take(rows).ids) for rows in split(scans, 0.3))
    assert not first & second
    assert sorted([len(first), len(second)]) == [12, 28]


def test_a_pipeline_keeps_the_cuts():
    steps = [lf.Ranges([(860, 900), (950, 1000)]), lf.SavitzkyGolay(7, deriv=1)]
    expected = lf.calibrate(TRAIN, "fat", preprocess=steps).transform(TRAIN)
    assert_allclose(
        make_pipeline(*steps).fit_transform(pd.DataFrame(TRAIN.X, columns=AXIS)), expected
    )


def test_unused_channels_do_not_count_as_saturated():
    model = lf.calibrate(
        10**-TRAIN.X, TRAIN.values("fat"), AXIS, [lf.Absorbance(), lf.Ranges((900, 1000))]
    )
    X = 10**-TEST.X
    assert_array_equal(model.assess(X * (AXIS > 880)).status, model.assess(X).status)


def test_the_limits_hold_for_a_large_set():
    X, Y = spectra(30000, 12, constituents=5)
    model = lf.calibrate(X[:20000], Y[:20000], n_components=5)
    assert 0.01 < model.assess(X[20000:]).outlier.mean() < 0.03
    assert_allclose(model.assess(X[:20000]).t2.mean(), 5, rtol=1e-3)
