"""Imports a library that only some features need."""

from __future__ import annotations

from importlib import import_module
from typing import Any


def require(module: str, purpose: str, package: str | None = None) -> Any:
    """Return the module, or raise ImportError with the command that installs it."""
    top = module.partition(".")[0]
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != top:
            raise
        name = package or top
        raise ImportError(f"{purpose} needs {name}. Install it with: pip install {name}") from None
