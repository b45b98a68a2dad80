"""Learns class probabilities from cross-validated predictions of the classes' indicators.

Fitted predictions separate even random labels, so the classes' centres and their pooled covariance
come from held-out ones. The table that results is laid out in cpp/src/runtime/discriminant.hpp.
"""

from __future__ import annotations

import numpy as np
from scipy.special import fdtri

from .. import _core
from .._arrays import Floats, Indices

_TAIL = 0.002  # of a class's own spectra, that its limit would flag if they were normal


def learn_table(predicted: Floats, codes: Indices, priors: Floats) -> Floats:
    n, size = predicted.shape
    indicators, middle = np.eye(size)[codes], predicted.mean(axis=0)
    counts = np.maximum(indicators.sum(axis=0), 1)
    # For fitted values this matrix is positive semi-definite. Held-out predictions of noise lean
    # the wrong way, and must not be turned into a signal.
    cross = indicators.T @ (predicted - middle)
    values, vectors = np.linalg.eigh((cross + cross.T) / 2)
    centres = middle + (vectors * np.maximum(values, 0)) @ vectors.T / counts[:, None]
    # Indicators sum to 1, so they vary in one dimension fewer.
    flat = np.eye(size) - 1 / size
    residuals, df = (predicted - centres[codes]) @ flat, max(n - size, 1)
    values, vectors = np.linalg.eigh(residuals.T @ residuals / df)
    floor = values.sum() / (size - 1) * size / n + 1e-12
    whitening = (vectors / np.sqrt(np.maximum(values, 0) + floor)).T @ flat

    distances = ((residuals @ whitening.T) ** 2).sum(axis=1)
    spreads = np.maximum(size - 1, indicators.T @ distances / counts)
    limits = spreads * fdtri(size - 1, df, 1 - _TAIL)
    ratios = np.sort(distances / limits[codes])
    limits *= max(1, ratios[int(0.99 * (n - 1))])
    return np.vstack([whitening, centres @ whitening.T, np.log(priors), limits])


def held_out_probabilities(
    layers: Floats, codes: Indices, priors: Floats, folds: Indices
) -> Floats:
    """Return each row's probabilities by a table that was learnt without its fold.

    `layers[f]` holds predictions by models that did not see fold f.
    """
    result = np.empty(layers.shape[1:])
    for fold, predicted in enumerate(layers):
        own = folds == fold
        table = learn_table(predicted[~own], codes[~own], priors)
        result[own] = _core.classify(table, predicted[own])[0]
    return result
