import pickle

import latentfit as lf
import numpy as np
import pytest
from numpy.testing import assert_allclose
from test_reference import assert_close


@pytest.mark.parametrize("scaling", ["none", "xy"])
def test_agreement_with_ropls(reference, scaling):
    case, table = reference.case("opls_gasoline")[scaling], reference.table("gasoline.csv")
    X, y = table.loc[:, "900":], table["octane"]
    model = lf.OPLS(3, scaling == "xy").fit(X[:50], y[:50])
    for found, first, rest in (
        (model.x_weights_, "w", "W_ortho"),
        (model.x_loadings_, "p", "P_ortho"),
        (model.x_scores_, "t", "T_ortho"),
    ):
        assert_close(found[:, 0], case[first], 7e-12, first)
        assert_close(found[:, 1:], case[rest], 7e-12, rest)
    assert_close(model.y_loadings_[0, 0], case["q"], 7e-12)
    assert_close(model.predict(X), case["fitted"] + case["test_pred"], 7e-12)


@pytest.mark.parametrize("count", [0, 1, 9])
def test_its_identities(tecator, count):
    X, y = tecator.X, tecator.fat
    model, plain = pickle.loads(pickle.dumps(lf.OPLS(count).fit(X, y))), lf.PLS(count + 1).fit(X, y)
    assert_allclose(model.predict(X), plain.predict(X), atol=1e-8)
    assert_allclose(model.transform(X), model.x_scores_, atol=1e-9)
    assert_allclose((y - y.mean()) @ model.orthogonal_scores_, 0, atol=1e-7)
    assert_allclose(
        model.x_explained_variance_ratio_.sum(), plain.x_explained_variance_ratio_.sum()
    )
    filtered = model.filter(X)
    assert_allclose(model.transform(filtered)[:, 1:], 0, atol=1e-9)
    assert_allclose(model.predict(filtered), plain.predict(X), atol=1e-7)
    assert_allclose(lf.cross_validate(model, X, y).press, lf.cross_validate(plain, X, y).press)


def test_its_report_and_its_limit(tecator, tmp_path):
    page = lf.describe(lf.OPLS(2).fit(tecator.X, tecator.fat)).to_html(tmp_path / "o.html")
    assert "is orthogonal to y" in page.read_text("utf-8")
    with pytest.raises(ValueError, match="one response, got 3"):
        lf.OPLS().fit(tecator.X, tecator.Y)
    with pytest.raises(ValueError, match="all its components"):
        lf.OPLS(2).fit(tecator.X, tecator.fat).predict(np.ones((1, 100)), 1)
