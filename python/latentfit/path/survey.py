"""A simulated customer survey, for the demo and the manual."""

from __future__ import annotations

import numpy as np
import pandas as pd

from .._arrays import as_count
from .model import Model

_LOADINGS = {
    "Image": ("image", [0.8, 0.75, 0.7, 0.7]),
    "Quality": ("quality", [0.85, 0.8, 0.75, 0.75, 0.7]),
    "Value": ("value", [0.85, 0.8, 0.75]),
    "Satisfaction": ("satisfied", [0.85, 0.85, 0.8]),
    "Loyalty": ("loyal", [0.85, 0.8, 0.7]),
}
_PATHS = {
    ("Image", "Quality"): 0.6,
    ("Quality", "Value"): 0.55,
    ("Image", "Satisfaction"): 0.2,
    ("Quality", "Satisfaction"): 0.4,
    ("Value", "Satisfaction"): 0.3,
    ("Image", "Loyalty"): 0.2,
    ("Value", "Loyalty"): 0.0,
    ("Satisfaction", "Loyalty"): 0.55,
}


def simulated_survey(n: int = 300, seed: int = 0) -> tuple[pd.DataFrame, Model]:
    """Return simulated answers to 18 questions on a 1 to 7 scale, and the model behind them.

    No person gave these answers. The model's path from Value to Loyalty is truly zero.
    """
    n = as_count(n, "n", 3)
    random = np.random.RandomState(seed)
    names = list(_LOADINGS)
    # Each factor as a sum of independent sources, of unit variance.
    mix = np.zeros((len(names), len(names)))
    for q, name in enumerate(names):
        for k, cause in enumerate(names):
            mix[q] += _PATHS.get((cause, name), 0) * mix[k]
        mix[q, q] = np.sqrt(1 - mix[q] @ mix[q])
    factors = random.standard_normal((n, len(names))) @ mix.T

    answers, blocks = {}, {}
    for factor, (name, (stem, loadings)) in zip(factors.T, _LOADINGS.items(), strict=True):
        blocks[name] = [f"{stem}{j + 1}" for j in range(len(loadings))]
        for column, loading in zip(blocks[name], loadings, strict=True):
            value = loading * factor + np.sqrt(1 - loading**2) * random.standard_normal(n)
            answers[column] = np.clip(np.rint(4.5 + 1.3 * value), 1, 7).astype(np.int64)
    return pd.DataFrame(answers), Model(blocks, list(_PATHS))
