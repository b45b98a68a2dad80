"""Component-based path models: PLS-PM, RGCCA and GSCA, on one description of the model."""

from ._data import Covariance
from .bootstrap import Bootstrap
from .comparison import Comparison, compare
from .group_bootstrap import GroupBootstrap
from .groups import Groups
from .gsca import GSCA, MaxGoF
from .model import Model
from .modes import PLScore, PLScow
from .permutation import PermutationTest
from .plspm import PLSPM, InnerRegression
from .prediction import Prediction
from .rebus import Classes
from .rgcca import RGCCA
from .search import Search, search_structure
from .survey import simulated_study, simulated_survey

__all__ = [
    "GSCA",
    "PLSPM",
    "RGCCA",
    "Bootstrap",
    "Classes",
    "Comparison",
    "Covariance",
    "GroupBootstrap",
    "Groups",
    "InnerRegression",
    "MaxGoF",
    "Model",
    "PLScore",
    "PLScow",
    "PermutationTest",
    "Prediction",
    "Search",
    "compare",
    "search_structure",
    "simulated_study",
    "simulated_survey",
]
