"""An estimator's parameters, checked and in the form that the engine takes."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ._arrays import as_count


class Settings(NamedTuple):
    components: int  # 0 for the default
    scaling: int  # 0: none; 1: X; 2: X and y
    principal: bool = False  # principal components in place of PLS
    share: float = 0.0  # of X's variance, in place of a count
    route: str | None = None  # for tests and benchmarks: the route to try first


def make_settings(n_components: Any, scale: Any, principal: bool) -> Settings:
    if isinstance(scale, (bool, np.bool_)):
        scaling = 2 if scale else 0
    elif isinstance(scale, str) and scale == "x":
        scaling = 1
    else:
        raise ValueError(f"scale must be True, False or 'x', got {scale!r}")
    if principal:
        # Scaling y would change no prediction.
        scaling = min(scaling, 1)
        if isinstance(n_components, (float, np.floating)):
            if not 0 < n_components <= 1:
                raise ValueError(
                    "n_components must be a whole number, or a share of the variance between 0 "
                    f"and 1, got {n_components}"
                )
            return Settings(0, scaling, True, float(n_components))
    count = 0 if n_components is None else as_count(n_components, "n_components")
    return Settings(count, scaling, principal)
