"""Fits on a local Dask cluster, one of whose workers dies in mid-run. test_dask.py runs it."""

import os
import sys
from pathlib import Path

import dask.array as da
import latentfit as lf
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from synthetic import spectra


def die_once(block, marker, block_id=None):
    if block_id[0] == 12 and not Path(marker).exists():
        Path(marker).touch()
        os._exit(1)
    return block


if __name__ == "__main__":
    X, Y = spectra(6000, 24, 2)
    x = da.from_array(X, (300, -1)).map_blocks(die_once, sys.argv[1], meta=X[:0])
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster):
        cv = lf.cross_validate(lf.PLS(6), x, Y, 5)
        predicted = lf.PLS(6).fit(x, Y).predict(x).compute()
    assert_allclose(cv.press, lf.cross_validate(lf.PLS(6), X, Y, 5).press)
    assert_allclose(predicted, lf.PLS(6).fit(X, Y).predict(X))
