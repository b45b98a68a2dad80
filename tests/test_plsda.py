import pickle

import latentfit as lf
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from test_reference import assert_close


def clouds(sizes, gap, seed=0, p=20):
    """Classes in a row along one direction, the middle one being where plain argmax never goes."""
    codes = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).normal(size=(len(codes), p))
    X[:, 0] += gap * codes
    return X, codes


def test_agreement_with_r(reference):
    case, table = reference.case("plsda_fresh_meats"), reference.table("fresh_meats.csv")
    X, expected = table.loc[:, slice(*case["x_first_last"])], case["cv"]["specimen10"]
    model = lf.PLSDA(6, False, cv=table["specimen"] % 10).fit(X, table["meat"], table["specimen"])
    assert model.classes_.tolist() == case["y"]
    assert_close(model.pls_.coef_.T, case["coef"][-1], 3e-11)
    assert_close(model.cv_.predictions[:6], expected["pred"], 3e-11)
    assert np.trace(model.confusion_) >= 0.9 * 120


def test_probabilities_are_near_the_true_ones_with_unequal_classes():
    X, codes = clouds([2700, 300], 2, p=5)
    new = clouds([500, 500], 2, seed=1, p=5)[0]
    for priors, odds in ((None, 1 / 9), ("uniform", 1), ({0: 1, 1: 3}, 3)):
        truth = 1 / (1 + np.exp(2 - 2 * new[:, 0]) / odds)
        found = lf.PLSDA(3, priors=priors).fit(X, codes).predict_proba(new)
        assert np.abs(found[:, 1] - truth).mean() < 0.025
        assert_allclose(found.sum(axis=1), 1)


def test_the_middle_class_is_not_masked():
    model = lf.PLSDA(scale=False).fit(*clouds([60, 60, 60], 6))
    assert model.score(*clouds([200, 200, 200], 6, seed=1)) > 0.97


def test_random_labels_give_the_priors_and_chance_accuracy():
    accuracy, sureness = [], []
    for seed in range(150):
        X, codes = clouds([20, 20], 0, seed, p=300)
        model = lf.PLSDA(3).fit(X, codes)
        accuracy.append(np.trace(model.confusion_) / 40)
        sureness.append(model.predict_proba(clouds([50, 50], 0, 99, p=300)[0]).max(axis=1).mean())
    assert np.mean(accuracy) < 0.52
    assert np.mean(sureness) < 0.58


@pytest.mark.parametrize(
    "labels", [["b", "a", "<c>"], [7, -1, 3], [True, False], [2.0, 1.0], ["x", 1]]
)
def test_any_labels_come_back_as_given(labels, tmp_path):
    X, codes = clouds([15] * len(labels), 20)
    y = [labels[k] for k in codes]
    model = lf.PLSDA(scale=False).fit(X, y)
    model.save(tmp_path / "m.lfm")
    for copy in (model, lf.load(tmp_path / "m.lfm"), pickle.loads(pickle.dumps(model))):
        assert [(type(v), v) for v in copy.predict(X).tolist()] == [(type(v), v) for v in y]
        assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
    assert "<c>" not in model.to_html(tmp_path / "m.html").read_text("utf-8")


def test_rows_are_matched_by_label_and_replicates_stay_together():
    X, codes = clouds([10, 10], 0, p=100)
    frame = pd.DataFrame(np.repeat(X, 3, axis=0)).add_prefix("v").assign(kind=np.repeat(codes, 3))
    named = lf.PLSDA(4).fit(frame, "kind")
    turned = lf.PLSDA(4).fit(frame.drop(columns="kind"), frame["kind"][::-1])
    assert_array_equal(named.cv_probabilities_, turned.cv_probabilities_)
    assert np.trace(named.confusion_) < 45


def test_a_spectrum_unlike_any_class_is_flagged():
    model = lf.PLSDA(scale=False).fit(*clouds([80, 80], 30))
    ordinary = clouds([1000, 1000], 30, seed=1)[0]
    assert model.assess(ordinary).outlier.mean() < 0.05
    between, foreign, broken = np.tile(ordinary[0], (3, 1))
    between[0], foreign[5], broken[3] = 15, 30, np.nan
    result = model.assess([between, foreign, broken])
    assert result.status.tolist() == ["outlier", "outlier", "invalid"]
    assert "unlike any class" in result.reasons[0]
    assert result.label[2] is None


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (np.zeros(20), {}, "got 1 class"),
        (np.arange(20) / 7, {}, "continuous"),
        (["a", None] * 10, {}, "no label at row 1"),
        (["a", "b"] * 10, {"priors": {"a": 1}}, "a positive share for each"),
    ],
)
def test_misuse_is_named(y, options, message):
    with pytest.raises(ValueError, match=message):
        lf.PLSDA(**options).fit(clouds([10, 10], 1)[0], y)
