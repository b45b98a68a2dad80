"""Fast, exact partial least squares for spectroscopic calibration."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import _core, _threadpoolctl, datasets
from ._estimator import FitWarning
from .calibration import Calibration, load
from .config import get_include, get_library_dir, get_num_threads, set_num_threads, show_config
from .folds import Blocks, EveryKth, Interleaved
from .pca import PCA, PCR
from .pls import PLS
from .preprocessing import (
    EMSC,
    MSC,
    SNV,
    Absorbance,
    AsLS,
    Detrend,
    GapSegment,
    Normalize,
    Ranges,
    Resample,
    SavitzkyGolay,
)
from .splitting import duplex, kennard_stone
from .validation import CrossValidation, cross_validate

if TYPE_CHECKING:
    from . import path
    from .analysis import analyze
    from .calibration.building import calibrate
    from .composites import compare_composites, composite_regression
    from .io import read

__version__ = _core.version

__all__ = [
    "EMSC",
    "MSC",
    "PCA",
    "PCR",
    "PLS",
    "SNV",
    "Absorbance",
    "AsLS",
    "Blocks",
    "Calibration",
    "CrossValidation",
    "Detrend",
    "EveryKth",
    "FitWarning",
    "GapSegment",
    "Interleaved",
    "Normalize",
    "Ranges",
    "Resample",
    "SavitzkyGolay",
    "analyze",
    "calibrate",
    "compare_composites",
    "composite_regression",
    "cross_validate",
    "datasets",
    "duplex",
    "get_include",
    "get_library_dir",
    "get_num_threads",
    "kennard_stone",
    "load",
    "path",
    "read",
    "set_num_threads",
    "show_config",
]

# These need pandas or SciPy, and so are imported on first use.
_LAZY = {
    "analyze": "analysis",
    "calibrate": "calibration.building",
    "io": "io",
    "path": "path",
    "read": "io",
    "compare_composites": "composites",
    "composite_regression": "composites",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY:
            raise AttributeError(f"module 'latentfit' has no attribute {name!r}")
        module = import_module(f".{_LAZY[name]}", __name__)
        globals()[name] = module if name == _LAZY[name] else getattr(module, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


_threadpoolctl.register_when_imported()
