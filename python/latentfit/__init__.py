"""Fast, exact partial least squares for spectroscopic calibration."""

from . import _core, _threadpoolctl, datasets
from ._estimator import FitWarning
from .config import get_num_threads, set_num_threads, show_config
from .folds import Blocks, EveryKth, Interleaved
from .pls import PLS
from .validation import CrossValidation, cross_validate

__version__ = _core.version

__all__ = [
    "PLS",
    "Blocks",
    "CrossValidation",
    "EveryKth",
    "FitWarning",
    "Interleaved",
    "cross_validate",
    "datasets",
    "get_num_threads",
    "set_num_threads",
    "show_config",
]

_threadpoolctl.register_when_imported()
