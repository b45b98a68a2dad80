import pickle

import latentfit as lf
import numpy as np
import pandas as pd
import pytest
import scipy.stats
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from synthetic import spectra
from test_reference import assert_close

ALL, VALUES = spectra(400, 120, 2, constituents=5)
X, y, NEW, TRUTH = ALL[:80], VALUES[:80, 0], ALL[80:], VALUES[80:, 0]
AXIS = np.linspace(1100, 1338, 120)
STEPS = [lf.Ranges((1110, 1338)), lf.SNV(), lf.SavitzkyGolay(9, deriv=1)]
FIELDS = ["value", "lower", "upper", "t2", "q", "leverage", "neighbor", "status"]


@pytest.fixture(scope="module")
def cal():
    return lf.calibrate(X, pd.Series(y, name="fat"), AXIS, STEPS, units="%")


def test_the_statistics_follow_their_formulas(cal):
    Z, new, count = cal.transform(X), cal.transform(NEW), cal.n_components
    model = lf.PLS(count, scale=False).fit(Z, y)
    T, t, result = model.x_scores_, model.transform(new), cal.assess(NEW)
    inverse = np.linalg.inv(T.T @ T)
    leverage = np.einsum("ia,ab,ib->i", t, inverse, t)
    differences = t[:, None] - T
    half = (
        scipy.stats.t.ppf(0.975, 79)
        * cal.responses.loc["fat", "residual_sd"]
        * np.sqrt(1 + 1 / 80 + leverage)
    )
    assert_allclose(result.value, model.predict(new))
    assert_allclose(result.leverage, leverage)
    assert_allclose(result.t2, 79 * leverage)
    assert_allclose(result.q, ((new - Z.mean(axis=0) - t @ model.x_loadings_.T) ** 2).sum(axis=1))
    assert_allclose(
        result.neighbor, np.einsum("ija,ab,ijb->ij", differences, inverse, differences).min(axis=1)
    )
    assert_allclose([result.upper - result.value, result.value - result.lower], [half, half])
    assert_array_equal(result.out_of_range, (result.value < y.min()) | (result.value > y.max()))
    assert cal.responses.loc["fat", "sec"] == pytest.approx(
        np.sqrt(((model.predict(Z) - y) ** 2).sum() / (79 - count))
    )
    parts = cal.contributions(NEW)
    assert_allclose([parts.q.sum(axis=1), parts.t2.sum(axis=1)], [result.q, result.t2])


def test_its_analysis_is_that_of_analyze(cal):
    other = lf.analyze(cal.transform(X), y, cal.n_components, lf.Interleaved(10), scale=False)
    assert type(cal.analysis) is type(other)
    assert_allclose(cal.analysis.by_component, other.by_component)
    assert cal.n_components == cal.analysis.cv.select("one-se")
    assert_allclose(cal.assess(X).leverage, other.leverages)
    assert_allclose(cal.assess(X).q, other.distances["x_distance"])


def test_steps_that_learn_do_so_in_each_fold():
    steps = [lf.SavitzkyGolay(5), lf.EMSC(1), lf.SNV()]
    found = lf.calibrate(X, y, preprocess=steps, max_components=6, cv=5).analysis.cv
    expected = lf.cross_validate(make_pipeline(*steps, lf.PLS(6, False)), X, y, 5)
    assert_allclose(found.predictions, expected.predictions, rtol=1e-10)


def test_replicates_and_copies_stay_together():
    rng, sample = np.random.default_rng(0), np.repeat(np.arange(20), 3)
    scans, values = rng.normal(size=(20, 200))[sample], rng.normal(size=20)[sample]
    noisy = scans + rng.normal(0, 0.01, scans.shape)
    assert lf.calibrate(noisy, values).responses["rmsecv"].iloc[0] < 0.1
    for rows, options, groups in [
        (scans, {}, sample),
        (noisy, {"ids": sample}, sample),
        (pd.DataFrame(noisy, sample), {}, sample),
        (noisy, {"groups": sample // 2}, sample // 2),
    ]:
        cal = lf.calibrate(rows, values, max_components=5, **options)
        expected = lf.cross_validate(lf.PLS(5, False), rows, values, lf.Interleaved(10), groups)
        assert_allclose(cal.analysis.cv.press, expected.press)
    assert "do not use this model" in " ".join(cal.summary().split())


def test_alone_or_in_any_batch(cal, threads):
    whole = cal.assess(NEW)
    assert_array_equal(cal.predict(NEW), whole.value)
    threads(1)
    for other, rows in (
        (cal.assess(NEW[7]), [7]),
        (cal.assess(np.asfortranarray(NEW[5:99])), slice(5, 99)),
    ):
        for name in FIELDS:
            assert_array_equal(getattr(other, name), getattr(whole, name)[rows])


def test_the_axis_is_checked(cal):
    expected = cal.predict(NEW)
    frame = pd.DataFrame(NEW, columns=[f"{nm:g}" for nm in AXIS])
    for x, axis in [
        (NEW[:, ::-1], AXIS[::-1]),
        (NEW, AXIS.astype("f4")),
        (frame.sample(frac=1, axis=1).assign(id="a"), None),
        (frame.set_axis(AXIS + 1e-5, axis=1), None),
    ]:
        assert_array_equal(cal.predict(x, axis), expected)
    assert cal.predict(frame.iloc[3][::-1])[0] == expected[3]
    for x, axis in [(NEW, AXIS + 1), (frame.set_axis(AXIS + 1, axis=1), None)]:
        with pytest.raises(ValueError, match=r"from 1101 to 1339.*from 1100 to 1338"):
            cal.assess(x, axis)
    with pytest.raises(ValueError, match="119 channels, but the model has 120"):
        cal.predict(NEW[:, 1:])


@pytest.mark.parametrize(
    "steps", [None, STEPS, [lf.MSC()], [lf.SavitzkyGolay(7, deriv=2)]], ids=str
)
def test_bad_spectra_are_flagged_and_fail_no_batch(steps):
    cal, batch = lf.calibrate(X, y, AXIS, steps), NEW[:8].copy()
    batch[0], batch[1], batch[2] = 0, 0.7, np.minimum(batch[2], np.quantile(batch[2], 0.6))
    batch[3, 60], batch[4, 60] = np.nan, np.inf
    batch[5] += 0.3 * np.exp(-(((AXIS - 1250) / 4) ** 2))
    result = cal.assess(batch)
    assert result.outlier[:6].all()
    assert list(result.status[3:6]) == ["invalid", "invalid", "outlier"]
    assert all("flat or saturated" in reason for reason in result.reasons[:3])
    assert "high Q" in result.reasons[5]
    assert np.isnan(cal.predict(batch)[3:5]).all()
    assert_array_equal(result.value[6:], cal.predict(NEW[6:8]))
    parts = cal.contributions(batch[5])
    assert abs(parts.axis[parts.q[0].argmax()] - 1250) <= 8  # half the filter's window
    assert parts.plot(Figure().add_subplot()).has_data()


def test_nan_in_an_unused_channel_is_harmless(cal):
    gaps = np.where(AXIS < 1110, np.nan, ALL)
    assert_array_equal(cal.assess(gaps[80:]).q, cal.assess(NEW).q)
    assert_array_equal(
        pickle.loads(pickle.dumps(lf.calibrate(gaps[:80], y, AXIS, STEPS))).predict(NEW),
        cal.predict(NEW),
    )


def test_a_sample_in_a_gap_is_flagged():
    rng = np.random.default_rng(0)
    shapes = np.linalg.qr(rng.normal(size=(30, 2)))[0].T
    amounts = np.column_stack(
        [np.tile([-1, 1], 50) + rng.normal(0, 0.02, 100), rng.uniform(-1, 1, 100)]
    )
    cal = lf.calibrate(
        amounts @ shapes + rng.normal(0, 1e-3, (100, 30)), amounts @ [1, 2], n_components=2
    )
    assert cal.assess(np.array([0, 0.5]) @ shapes).reasons[0] == "far from every sample"


def test_outliers_are_listed_and_exclusions_recorded():
    rows, values, ids = X.copy(), y.copy(), [f"s{i}" for i in range(80)]
    values[5] -= 3 * y.std()
    rows[9, 40:44] += 0.5
    cal = lf.calibrate(rows, values, ids=ids, n_components=6)
    assert cal.n_samples == 80
    assert "below its prediction" in cal.outliers.loc["s5", "reasons"]
    assert "high Q" in cal.outliers.loc["s9", "reasons"]
    cal = lf.calibrate(rows, values, ids=ids, exclude={"s5": "typing error", "s9": "bubble"})
    assert cal.n_samples == 78
    assert cal.excluded.loc["s9", "reason"] == "bubble"
    values[11] = np.nan
    with pytest.raises(ValueError, match=r"NaN at row 11,.* row 's11'"):
        lf.calibrate(rows, values, ids=ids, exclude={"s5": "typing error"})


@pytest.mark.parametrize(
    ("n", "steps"),
    [(40, None), (100, [lf.SNV(), lf.SavitzkyGolay(9, deriv=1)]), (250, [lf.MSC()])],
    ids=str,
)
def test_intervals_cover_and_false_alarms_are_as_stated(n, steps):
    rates = []
    for seed in range(40):
        rows, values = spectra(n + 500, 100, seed=seed, constituents=5)
        result = lf.calibrate(rows[:n], values[:n], preprocess=steps).assess(rows[n:])
        rates.append(
            [
                ((result.lower <= values[n:]) & (values[n:] <= result.upper)).mean(),
                result.outlier.mean(),
            ]
        )
    coverage, false_alarms = np.mean(rates, axis=0)
    assert 0.93 < coverage < 0.97
    assert 0.01 < false_alarms < 0.035


def test_rates_on_real_spectra(tecator):
    rows, rates = np.unique(tecator.X, axis=0, return_index=True)[1], []
    for seed in range(40):
        train, test = np.split(np.random.default_rng(seed).permutation(rows), [130])
        result = lf.calibrate(tecator.X[train], tecator.fat[train], preprocess=lf.SNV()).assess(
            tecator.X[test]
        )
        rates.append(
            [
                ((result.lower <= tecator.fat[test]) & (tecator.fat[test] <= result.upper)).mean(),
                result.outlier.mean(),
            ]
        )
    coverage, false_alarms = np.mean(rates, axis=0)
    assert 0.93 < coverage < 0.97
    assert false_alarms < 0.05


@pytest.mark.parametrize(
    ("name", "first", "gap"), [("gasoline", "900", 6e-14), ("tecator_fat", "x001", 4e-8)]
)
def test_mdatools(reference, name, first, gap):
    case = reference.case(f"diagnostics_{name}")
    table, train = reference.table(case["data"]), case["train_rows"]
    rows, values = table.loc[:, first:], table[case["y"][0]]
    levels = {"extreme": 0.05, "outlier": 1 - 0.99 ** (1 / len(train))}
    for a in range(1, case["n_components"] + 1):
        for method, expected in case["limits"].items():
            for level, alpha in levels.items():
                cal = lf.calibrate(
                    rows.iloc[train],
                    values.iloc[train],
                    n_components=a,
                    scale=case["scale"] == "xy",
                    limits=method,
                    alpha=alpha,
                )
                assert_allclose(
                    cal.limits[:2],
                    [expected[key][level][a - 1] for key in ("T2", "Q")],
                    rtol=100 * gap,
                )
        for prefix, part in (("", rows.iloc[train]), ("test_", rows.drop(index=train))):
            assert_close(cal.assess(part).t2, np.array(case[f"{prefix}T2"])[:, a - 1], 100 * gap)
            assert_allclose(
                cal.assess(part).q, np.array(case[f"{prefix}Q"])[:, a - 1], rtol=100 * gap
            )
    assert_close(cal.analysis.vip.to_numpy(), case["vip_nipals"], 100 * gap)


def test_validation_and_correction(cal, tmp_path):
    reference = 1.1 * TRUTH + 2
    validation, value = cal.validate(NEW, reference), cal.predict(NEW)
    errors, line = value - reference, scipy.stats.linregress(value, reference)
    sep = errors.std(ddof=1)
    expected = {
        "rmsep": np.sqrt(np.mean(errors**2)),
        "sep": sep,
        "bias": errors.mean(),
        "slope": line.slope,
        "rpd": reference.std(ddof=1) / sep,
    }
    assert_allclose(validation.statistics.loc["fat", list(expected)], list(expected.values()))
    p_values = [
        scipy.stats.ttest_1samp(errors, 0).pvalue,
        2 * scipy.stats.t.sf(abs(line.slope - 1) / line.stderr, 318),
        scipy.stats.f.sf((sep / cal.responses["rmsecv"].iloc[0]) ** 2, 319, 79 - cal.n_components),
    ]
    assert_allclose(validation.tests.iloc[0, :3].astype(float), p_values, rtol=1e-8)
    assert "is significant" in validation.to_html(tmp_path / "validation.html").read_text("utf-8")

    ordinary = ~validation.assessment.outlier
    line = scipy.stats.linregress(value[ordinary], reference[ordinary])
    assert_allclose(cal.corrected(NEW, reference).predict(NEW), value - errors[ordinary].mean())
    cal.corrected(NEW, reference).corrected(NEW, reference, slope=True).save(tmp_path / "model.lfm")
    corrected = lf.load(tmp_path / "model.lfm")
    assert_allclose(corrected.predict(NEW), line.slope * value + line.intercept)
    assert len(corrected.record["corrections"]) == 2
    assert "Corrected for slope and bias" in corrected.summary()
    assert_array_equal(cal.predict(NEW), value)


def test_several_responses_are_matched_by_name(tmp_path):
    values = pd.DataFrame(VALUES, columns=["fat", "<b>"])
    cal = lf.calibrate(X, values[:80], units={"fat": "%"})
    assert cal.assess(NEW).lower.shape == (320, 2)
    assert list(cal.assess(NEW).to_frame())[:4] == ["fat", "fat_lower", "fat_upper", "<b>"]
    assert (cal.validate(NEW, values[80:][["<b>", "fat"]]).statistics["r2"] > 0.9).all()
    assert "<b>" not in cal.to_html(tmp_path / "calibration.html").read_text("utf-8")


def test_the_control_chart(cal, tmp_path):
    errors = np.array([0.5, -3.1, 0.5, 2.1, -0.5, 2.2, -2.1, *[0.3] * 9, -1])
    checks = NEW[~cal.assess(NEW).outlier][:17]
    chart = cal.control_chart(checks, cal.predict(checks) - errors, sep=1)
    assert chart.alarms["alarm"].to_dict() == {
        1: "past the action limit",
        5: "two of three past the warning limit",
        15: "nine in a row on one side",
    }
    assert "3 alarms" in chart.to_html(tmp_path / "chart.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ids": np.arange(80) % 4}, "at least 5 different samples, got 4"),
        ({"n_components": 90}, "impossible"),
        ({"exclude": [3]}, "must map each id to the reason"),
        ({"exclude": {99: "bubble"}}, "exclude names 99"),
        ({"level": 95}, "level must be"),
        ({"limits": "tight"}, "limits must be one of"),
        ({"cv": np.arange(80) % 2, "ids": np.arange(80) // 2}, "splits group"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        lf.calibrate(X, y, **options)


def test_few_samples():
    assert lf.calibrate(X[:8], y[:8]).assess(NEW).value.shape == (320,)
