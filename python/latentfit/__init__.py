"""Fast, exact partial least squares for spectroscopic calibration."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import _core, _threadpoolctl, datasets
from ._estimator import FitWarning
from .calibration import Calibration, Classifier, load
from .config import get_include, get_library_dir, get_num_threads, set_num_threads, show_config
from .folds import Blocks, EveryKth, Interleaved
from .opls import OPLS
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
from .selection import SelectIntervals, SelectJackknife, SelectVIP
from .splitting import duplex, kennard_stone
from .standardization import DirectStandardization, PiecewiseStandardization
from .validation import CrossValidation, cross_validate

if TYPE_CHECKING:
    from . import path
    from .analysis import analyze
    from .calibration.building import calibrate
    from .calibration.nesting import nested_cross_validate, repeated_cross_validate
    from .calibration.plsda import PLSDA
    from .calibration.searching import search
    from .composites import compare_composites, composite_regression
    from .inference import bootstrap, describe, jackknife, permutation_test, van_der_voet
    from .io import read

__version__ = _core.version

__all__ = [
    "EMSC",
    "MSC",
    "OPLS",
    "PCA",
    "PCR",
    "PLS",
    "PLSDA",
    "SNV",
    "Absorbance",
    "AsLS",
    "Blocks",
    "Calibration",
    "Classifier",
    "CrossValidation",
    "Detrend",
    "DirectStandardization",
    "EveryKth",
    "FitWarning",
    "GapSegment",
    "Interleaved",
    "Normalize",
    "PiecewiseStandardization",
    "Ranges",
    "Resample",
    "SavitzkyGolay",
    "SelectIntervals",
    "SelectJackknife",
    "SelectVIP",
    "analyze",
    "bootstrap",
    "calibrate",
    "compare_composites",
    "composite_regression",
    "cross_validate",
    "datasets",
    "describe",
    "duplex",
    "get_include",
    "get_library_dir",
    "get_num_threads",
    "jackknife",
    "kennard_stone",
    "load",
    "nested_cross_validate",
    "path",
    "permutation_test",
    "read",
    "repeated_cross_validate",
    "search",
    "set_num_threads",
    "show_config",
    "van_der_voet",
]

# These need pandas or SciPy, and so are imported on first use.
_LAZY = {
    "analyze": "analysis",
    "calibrate": "calibration.building",
    "PLSDA": "calibration.plsda",
    "search": "calibration.searching",
    "nested_cross_validate": "calibration.nesting",
    "repeated_cross_validate": "calibration.nesting",
    "bootstrap": "inference",
    "describe": "inference",
    "jackknife": "inference",
    "permutation_test": "inference",
    "van_der_voet": "inference",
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
