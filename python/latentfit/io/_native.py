"""The compiled parser. It is an attribute of an extension, and not a module to import."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._core import text as native
else:
    from .. import _core

    native = _core.text

__all__ = ["native"]
