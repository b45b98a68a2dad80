import pickle
from pathlib import Path

import dask.array as da
import latentfit as lf
import numpy as np
import pytest
from numpy.testing import assert_allclose
from synthetic import spectra

X, Y = spectra(3003, 24, 2)


@pytest.mark.parametrize(
    "cv",
    [4, lf.Interleaved(3), np.arange(3003) // 700],
    ids=["consecutive", "interleaved", "labels"],
)
def test_dask_arrays_give_the_results_of_memory(cv):
    x, y, weights = da.from_array(X, (170, 10)), da.from_array(Y, 1000), np.arange(3003) % 3
    model, whole = lf.PLS(6).fit(x, y, weights), lf.PLS(6).fit(X, Y, weights)
    assert_allclose(model.coef_, whole.coef_, rtol=1e-7)
    assert isinstance(model.predict(x), da.Array)
    assert len(lf.describe(model).coefficients) == 24
    assert_allclose(model.predict(x).compute(), whole.predict(X))
    assert_allclose(model.transform(x, 2).compute(), whole.transform(X, 2), atol=1e-8)
    found, expected = lf.cross_validate(model, x, y, cv), lf.cross_validate(model, X, Y, cv)
    assert_allclose(found.press, expected.press)
    assert_allclose(found.predictions.compute(), expected.predictions)


def test_filtered_rows_one_response_and_groups():
    keep = X[:, 0] > np.median(X[:, 0])
    x, lazy_keep, y = da.from_array(X, (500, -1)), da.from_array(keep, 500), Y[keep, 0]
    assert_allclose(
        lf.PLS(3).fit(x[lazy_keep], y).predict(x).compute(), lf.PLS(3).fit(X[keep], y).predict(X)
    )
    groups = np.arange(3003) % 40
    assert_allclose(
        lf.cross_validate(lf.PLS(3), x, Y, 5, groups).q2,
        lf.cross_validate(lf.PLS(3), X, Y, 5, groups).q2,
    )


def test_what_dask_cannot_do_is_named():
    x = da.from_array(X, (500, -1))
    with pytest.raises(ValueError, match="such as cv=10"):
        lf.cross_validate(lf.PLS(2), x, Y)
    with pytest.raises(ValueError, match="starts at row 1000: X contains NaN at row 1"):
        lf.PLS(2).fit(da.where(x == X[1001, 5], np.nan, x), Y)
    with pytest.raises(TypeError, match=r"X\.compute"):
        lf.PCA(2).fit(x)


def test_a_cluster_that_loses_a_worker(python, tmp_path):
    python(Path(__file__).with_name("lose_a_worker.py"), tmp_path / "lost")
    assert (tmp_path / "lost").exists()


def test_models_arrive_in_buffers_that_are_not_aligned():
    for model in (
        lf.PLS(3).fit_chunks([(X, Y)], lf.Interleaved(3)),
        lf.MSC().fit(X, axis=np.arange(24.0)),
    ):
        buffers = []
        sent = pickle.dumps(model, 5, buffer_callback=buffers.append)
        shifted = [memoryview(b"." + buffer.raw().tobytes())[1:] for buffer in buffers]
        assert_allclose(pickle.loads(sent, buffers=shifted).transform(X), model.transform(X))
