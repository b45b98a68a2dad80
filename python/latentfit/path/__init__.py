"""Component-based path models: PLS-PM, RGCCA and GSCA, on one description of the model."""

from ._data import Covariance
from .bootstrap import Bootstrap
from .comparison import Comparison, compare
from .gsca import GSCA
from .model import Model
from .modes import PLScore, PLScow
from .plspm import PLSPM, InnerRegression
from .prediction import Prediction
from .rgcca import RGCCA
from .survey import simulated_survey

__all__ = [
    "GSCA",
    "PLSPM",
    "RGCCA",
    "Bootstrap",
    "Comparison",
    "Covariance",
    "InnerRegression",
    "Model",
    "PLScore",
    "PLScow",
    "Prediction",
    "compare",
    "simulated_survey",
]
