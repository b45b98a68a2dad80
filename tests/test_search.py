import latentfit as lf
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from synthetic import spectra

SELECTIONS = [lf.SelectVIP(), lf.SelectJackknife(), lf.SelectIntervals(6, 2)]


def fresh_predictions(X, Y, axis, steps, train, test, count):
    """(count, rows, responses), from steps and a model that see only the training rows."""
    fitted, tested = X[train], X[test]
    for step in map(clone, steps):
        fitted, tested, axis = (
            step.fit_transform(fitted, Y[train], axis),
            step.transform(tested),
            step.axis_,
        )
    model = lf.PLS(min(count, fitted.shape[1]), False).fit(fitted, Y[train])
    return np.array([model.predict(tested, min(a + 1, model.n_components_)) for a in range(count)])


def test_search_equals_a_loop_of_fresh_fits():
    (X, Y), axis, labels = (
        spectra(40, 60, 2, noise=0.01),
        np.arange(60) * 2.0 + 1000,
        np.arange(40) % 4,
    )
    derivative = lf.SavitzkyGolay(7, deriv=1)
    recipes = [
        [],
        [lf.SNV()],
        [lf.SNV(), derivative],
        [lf.MSC(), derivative],
        [lf.SNV(), lf.Detrend()],
    ]
    found = lf.search(
        X, Y, recipes, [None, (1010, 1016)], axis, cv=labels, max_components=6, rule="min"
    )
    candidates = [recipe + cut for recipe in recipes for cut in ([], [lf.Ranges((1010, 1016))])]

    def press(steps, rows):
        total = 0
        for fold in np.unique(labels[rows]):
            test = rows & (labels == fold)
            total += (
                (fresh_predictions(X, Y, axis, steps, rows & ~test, test, 6) - Y[test]) ** 2
            ).sum(axis=1)
        return total

    for fold in range(4):
        rows = labels != fold
        scores = np.array(
            [(press(steps, rows) / Y[rows].var(axis=0)).sum(axis=1) for steps in candidates]
        )
        best, count = np.unravel_index(scores.argmin(), scores.shape)
        assert found.outer.choices.loc[fold].tolist() == [best, count + 1]
        expected = fresh_predictions(X, Y, axis, candidates[best], rows, ~rows, 6)[count]
        assert_allclose(found.outer.predictions[~rows], expected, rtol=1e-8)
    for number, row in found.ranking.iterrows():
        expected = np.sqrt(press(candidates[number], labels >= 0)[row["components"] - 1] / 40)
        assert_allclose(row[["rmsecv_y0", "rmsecv_y1"]].astype(float), expected, rtol=1e-8)
    assert found.calibration.n_components == found.ranking["components"].iloc[0]
    assert_allclose(found.calibration.responses["rmsecv"], found.rmsecv)


def test_the_winner_is_ready_to_save(tmp_path):
    data = lf.datasets.tecator()
    found = lf.search(data, "fat", intervals=3, units="%")
    assert found.rmsecv[0] < lf.calibrate(data, "fat").responses["rmsecv"].iloc[0]
    found.calibration.save(tmp_path / "fat.lfm")
    loaded = lf.load(tmp_path / "fat.lfm")
    assert_array_equal(loaded.predict(data), found.calibration.predict(data))
    assert f"search among {len(found.ranking)} candidates" in loaded.summary().replace("\n ", "")
    assert "Allowing for the choices made" in found.to_html(tmp_path / "fat.html").read_text(
        "utf-8"
    )


def test_a_random_response_gets_no_credit():
    outer, inner = [], []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(40, 200)), rng.normal(size=40)
        found = lf.search(X, y, [[], [lf.SNV()]], 20, np.arange(200.0), max_components=5)
        outer.append(found.q2[0])
        inner.append(1 - found.ranking["rmsecv"].iloc[0] ** 2 / y.var())
    assert np.mean(outer) < 0 < np.mean(inner)


@pytest.mark.parametrize("step", SELECTIONS, ids=repr)
def test_selection_gets_no_credit_for_a_random_response(step):
    honest, leaky = [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(40, 300)), rng.normal(size=40)
        cal = lf.calibrate(X, y, preprocess=step, max_components=4)
        honest.append(1 - cal.responses["rmsecv"].iloc[0] ** 2 / y.var())
        leaky.append(lf.cross_validate(lf.PLS(1, False), step.fit_transform(X, y), y, 10).q2.item())
        assert "better than chance" not in cal.analysis.summary()
    assert np.mean(honest) < min(0, np.mean(leaky) - 0.1)


@pytest.mark.parametrize("step", SELECTIONS, ids=repr)
def test_selection_is_learnt_in_each_fold_and_saved(step, tmp_path):
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(90, 60)), np.arange(90) % 3
    Y = X[:, 20:24].sum(axis=1, keepdims=True) + 0.2 * rng.normal(size=(90, 1))
    cal = lf.calibrate(X, Y, preprocess=step, cv=labels)
    kept = clone(step).fit(X, Y).kept_
    assert {20, 21, 22, 23} <= set(kept)
    assert len(kept) <= 20
    assert cal.analysis.vip.index.tolist() == kept.tolist()
    found = cal.analysis.cv.predictions
    expected = fresh_predictions(X, Y, None, [step], labels != 1, labels == 1, 3)
    assert_allclose(found[:3, labels == 1], expected, rtol=1e-8)
    cal.save(tmp_path / "m.lfm")
    gaps = np.where(np.isin(np.arange(60), kept), X, np.nan)
    assert_array_equal(lf.load(tmp_path / "m.lfm").predict(gaps), cal.predict(X))


@pytest.mark.parametrize("model", [lf.PLS(6), lf.PCR(6, scale=False)], ids=repr)
def test_repeated_and_nested_validation_equal_loops(model):
    (X, Y), groups = spectra(60, 30, noise=0.02), np.arange(60) // 2
    repeated = lf.repeated_cross_validate(model, X, Y, 4, 3, groups)
    assert not np.array_equal(repeated.folds(0), repeated.folds(1))
    for repeat in range(3):
        assert_allclose(
            repeated.rmsecv[repeat],
            lf.cross_validate(model, X, Y, repeated.folds(repeat), groups).rmsecv,
            rtol=1e-8,
        )
    nested, labels = lf.nested_cross_validate(model, X, Y, groups=groups), groups % 10
    for fold in range(10):
        rows = labels != fold
        count = lf.cross_validate(model, X[rows], Y[rows], labels[rows]).select()
        assert_allclose(
            nested.predictions[~rows],
            model.fit(X[rows], Y[rows]).predict(X[~rows], count),
            rtol=1e-8,
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recipes": [[], [lf.SavitzkyGolay(99)]]}, r"with SavitzkyGolay\(window=99"),
        ({"recipes": [[lf.SelectVIP(), lf.SNV()]]}, "must come last"),
        ({"recipes": []}, "must be a list of recipes"),
        ({"intervals": 3}, "need an axis"),
        ({"intervals": (3, 9), "axis": np.arange(30.0)}, r"list of \(low, high\)"),
        ({"intervals": [(90, 99)], "axis": np.arange(30.0)}, "holds none"),
        ({"cv": 2}, "from 3 to 100 folds"),
        ({"n_components": 2}, "give max_components"),
    ],
)
def test_misuse_is_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        lf.search(*spectra(20, 30), **options)
