"""Spectrum-like data, for the tests and the benchmarks."""

import numpy as np


def spectra(n, p, m=1, noise=1e-3, seed=0, constituents=12):
    """Mixtures of overlapping bands, with scatter, a sloping baseline and noise."""
    rng = np.random.default_rng(seed)
    axis = np.linspace(0, 1, p)
    pure = np.zeros((constituents, p))
    for _ in range(4):
        centres, widths = rng.random((constituents, 1)), rng.uniform(0.02, 0.15, (constituents, 1))
        heights = rng.uniform(0.2, 1, (constituents, 1))
        pure += heights * np.exp(-0.5 * ((axis - centres) / widths) ** 2)
    amounts = rng.dirichlet(np.full(constituents, 3.0), n)
    X = amounts @ pure
    X *= rng.normal(1, 0.08, (n, 1))
    X += rng.normal(0, 0.05, (n, 2)) @ np.array([np.ones(p), axis])
    X += rng.normal(0, noise, (n, p))
    Y = 100 * amounts @ rng.dirichlet(np.full(constituents, 0.2), m).T
    return X, Y + rng.normal(0, 0.02, (n, m)) * Y.std(axis=0)
