"""The compiled path engine. It is an attribute of an extension, and not a module to import."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._core import path as engine
else:
    from .. import _core

    engine = _core.path

__all__ = ["engine"]
