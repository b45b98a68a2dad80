import latentfit as lf
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from synthetic import spectra

X, Y = spectra(40, 20, 2, noise=0.01)


@pytest.mark.filterwarnings("ignore::latentfit.FitWarning", "ignore:.*does not inherit from")
@pytest.mark.parametrize(
    "estimator",
    [
        lf.PLS(),
        lf.PLS(scale=False),
        lf.PLS(missing=True),
        lf.PCA(),
        lf.PCR(),
        lf.OPLS(0),
        lf.PLSDA(),
    ],
    ids=repr,
)
def test_check_estimator(estimator):
    one_response = {"check_regressor_multioutput": "OPLS takes one response"}
    expected = one_response if isinstance(estimator, lf.OPLS) else None
    results = check_estimator(estimator, on_skip=None, expected_failed_checks=expected)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), lf.PLS(scale=False))
    grid = {"pls__n_components": range(1, 9)}
    search = GridSearchCV(pipeline, grid, cv=KFold(5), scoring="neg_mean_squared_error").fit(X, Y)
    ours = lf.cross_validate(lf.PLS(8, "x"), X, Y, 5)
    assert_allclose(-search.cv_results_["mean_test_score"], (ours.rmsecv**2).mean(axis=1))
    assert "PLS" in search._repr_html_()


def test_score_is_r2():
    weights = np.arange(40.0)
    model = lf.PLS(3).fit(X, Y)
    expected = r2_score(Y, model.predict(X), sample_weight=weights)
    assert model.score(X, Y, weights) == pytest.approx(expected)


def test_output_containers():
    frame = pd.DataFrame(X, index=range(100, 140))
    scores = clone(lf.PLS(2).set_output(transform="pandas")).fit_transform(frame, Y)
    assert (list(scores.columns), scores.index[0]) == (["pls0", "pls1"], 100)
    with sklearn.config_context(transform_output="polars"):
        other = lf.PLS(2).fit(X, Y).transform(X)
    assert isinstance(other, pl.DataFrame)
    assert_allclose(other, scores, atol=1e-11)


def test_metadata_routing():
    weights = np.arange(40.0)
    with sklearn.config_context(enable_metadata_routing=True):
        model = lf.PLS().set_fit_request(sample_weight=True).set_score_request(sample_weight=False)
        search = GridSearchCV(model, {"n_components": [3]}).fit(X, Y, sample_weight=weights)
    assert_allclose(search.best_estimator_.coef_, lf.PLS(3).fit(X, Y, weights).coef_)
