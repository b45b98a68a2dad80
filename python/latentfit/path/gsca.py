"""The estimators that alternate least squares: GSCA, and the weights that maximise GoF."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

import pandas as pd

from .._arrays import as_count
from ._data import Indicators
from ._estimator import PathEstimator
from ._task import Rule, Task
from .model import Model

MOST_RESTARTS = 10_000


class _Alternating(PathEstimator):
    _method: ClassVar[str]
    _collinear_remedy = (
        "A formative block cannot separate them; drop one, or use PLS-PM with PLScore(k)."
    )

    def __init__(
        self,
        model: Model | str,
        *,
        restarts: int = 0,
        seed: int = 0,
        missing: str | None = None,
        missing_code: float | Sequence[float] | None = None,
        tol: float = 1e-8,
        max_iter: int = 1000,
    ) -> None:
        self.model, self.restarts, self.seed = model, restarts, seed
        self.missing, self.missing_code = missing, missing_code
        self.tol, self.max_iter = tol, max_iter

    @property
    def start_criteria_(self) -> pd.Series[float]:
        """The criterion reached from each start. Start 0 has equal weights."""
        return pd.Series(self._found["restarts"], name="criterion", copy=True).rename_axis("start")

    def _configure(self, task: Task, model: Model, data: Indicators) -> None:
        self._require_paths(task)
        self._require_narrow(task)
        task.method = self._method
        task.rules = [Rule("inverse", 0.0, 1, name in model.formative) for name in model.blocks]
        task.restarts, task.seed = (
            as_count(self.restarts, "restarts", 0),
            as_count(self.seed, "seed", 0),
        )
        if task.restarts > MOST_RESTARTS:
            raise ValueError(f"restarts may be at most {MOST_RESTARTS}, got {task.restarts}")

    def _settings(self) -> dict[str, str]:
        reached = self._found["restarts"]
        best = sum(abs(reached / self._found["courses"][0][0][-1] - 1) <= 1e-6)
        return {
            "Starts": f"{len(reached)}, of which {best} reached the best fit"
            if len(reached) > 1
            else "1"
        }


class GSCA(_Alternating):
    """Generalized structured component analysis, by alternating least squares.

    It minimises the residual variance of the standardised reflective indicators and of the
    endogenous scores. Blocks are reflective unless the model lists them as `formative`.

    Parameters
    ----------
    model : Model or str
    restarts : int
        Random starts to try after equal weights, since the iteration can stop at a local minimum.
        The best is kept. Each resample and fold tries the same starts.
    seed : int
        The seed of those starts.
    missing, missing_code, tol, max_iter
        As for `PLSPM`.
    """

    title = "GSCA"
    _method = "gsca"

    @property
    def fit_(self) -> float:
        """FIT: the explained share of the variance of all indicators and scores."""
        return float(self._values("fit_indices")[0])

    @property
    def afit_(self) -> float:
        """FIT, adjusted for the number of parameters."""
        return float(self._values("fit_indices")[1])

    @property
    def fit_indices_(self) -> pd.Series[float]:
        """FIT, AFIT, and FIT of the measurement and of the structural model."""
        return self.measure("fit_indices")

    def _objective(self) -> str:
        return "the residual variance of all indicators and scores, minimised"


class MaxGoF(_Alternating):
    """The weights that maximise GoF: the root of the mean communality times the mean R2.

    GoF counts the loadings of every block of several indicators, so modes play no part. The
    parameters are those of `GSCA`.
    """

    title = "Maximum-GoF"
    _method = "gof"

    def _objective(self) -> str:
        return "GoF, maximised"
