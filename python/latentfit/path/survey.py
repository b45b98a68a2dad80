"""Simulated customer surveys, for the demo and the manual."""

from __future__ import annotations

from typing import Any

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

    answers: dict[str, Any] = {}
    blocks = {}
    for factor, (name, (stem, loadings)) in zip(factors.T, _LOADINGS.items(), strict=True):
        own = _answers(random, factor, stem, loadings)
        answers, blocks[name] = answers | own, list(own)
    return pd.DataFrame(answers), Model(blocks, list(_PATHS))


def simulated_study(n: int = 600, seed: int = 0) -> pd.DataFrame:
    """Return a simulated survey as it might be exported, with text columns and -99 for no answer.

    No person gave these answers. Competence and liking are two sides of reputation, which raises
    satisfaction: by 0.7 for private customers and by 0.3 for business ones. Loyalty follows
    satisfaction (0.5), switching costs (0.2), their product (-0.2) and daily `usage`.
    """
    n = as_count(n, "n", 3)
    random = np.random.RandomState(seed)
    reputation, costs, *noise = random.standard_normal((6, n))
    private, usage = random.random_sample(n) < 0.55, random.randint(4, size=n)
    slope = np.where(private, 0.7, 0.3)
    satisfaction = slope * reputation + np.sqrt(1 - slope**2) * noise[0]
    loyalty = 0.5 * satisfaction + 0.2 * costs - 0.2 * satisfaction * costs + 0.75 * noise[1]
    factors = {
        "competent": 0.8 * reputation + 0.6 * noise[2],
        "liked": 0.8 * reputation + 0.6 * noise[3],
        "satisfied": satisfaction,
        "costs": costs,
        "loyal": loyalty + 0.7 * ((usage == 3) - 0.25),
    }
    answers: dict[str, Any] = {}
    for stem, factor in factors.items():
        answers |= _answers(random, factor, stem, [0.85, 0.8, 0.75])
    table = pd.DataFrame(answers).mask(random.random_sample((n, len(answers))) < 0.005, -99)
    return table.assign(
        usage=np.array(["rarely", "monthly", "weekly", "daily"])[usage],
        segment=np.where(private, "private", "business"),
    )


def _answers(random: Any, factor: Any, stem: str, loadings: list[float]) -> dict[str, Any]:
    """Return a factor's indicators, on a scale of 1 to 7."""
    answers = {}
    for number, loading in enumerate(loadings, 1):
        value = loading * factor + np.sqrt(1 - loading**2) * random.standard_normal(len(factor))
        answers[f"{stem}{number}"] = np.clip(np.rint(4.5 + 1.3 * value), 1, 7).astype(np.int64)
    return answers
