"""The thread count, and a description of the build."""

from __future__ import annotations

import os
import platform

import numpy as np

from . import _core
from ._arrays import as_count


def get_num_threads() -> int:
    """Return the number of threads that the engine may use."""
    return _core.num_threads()


def set_num_threads(count: int | None) -> None:
    """Set the number of threads for the whole process. Results do not depend on it.

    Parameters
    ----------
    count : int or None
        None restores the default: ``OMP_NUM_THREADS`` if set, and at most the CPUs that the
        process may run on.
    """
    if count is not None and as_count(count, "the thread count") > _core.max_threads:
        raise ValueError(f"the thread count must be at most {_core.max_threads}, got {count}")
    _core.set_num_threads(count or 0)


def get_include() -> str:
    """Return the folder that holds ``latentfit.h`` and ``latentfit.hpp``."""
    return os.path.join(os.path.dirname(_core.__file__), "include")


def get_library_dir() -> str:
    """Return the folder that holds the C library, with its ``cmake`` and ``pkgconfig`` folders."""
    return os.path.join(os.path.dirname(_core.__file__), "lib")


def show_config() -> None:
    """Print the version, instruction set, thread count and libraries in use."""
    available = ", ".join(_core.available_instruction_sets)
    lines = {
        "latentfit": _core.version,
        "instruction set": f"{_core.instruction_set} (this CPU runs: {available})",
        "threads": get_num_threads(),
        "compiler": _core.compiler,
        "Eigen": _core.eigen_version,
        "NumPy": np.__version__,
        "Python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
    }
    for name, value in lines.items():
        print(f"{name + ':':17}{value}")
