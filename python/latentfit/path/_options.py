"""Checks of the options that are words or flags."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from .._labels import listing


def suggestion(name: object, known: Iterable[object]) -> str:
    """Return " (did you mean ...?)" if one of the known names is close."""
    spellings = {str(other).lower(): other for other in known}
    close = difflib.get_close_matches(str(name).lower(), spellings, 1, 0.75)
    return f" (did you mean {spellings[close[0]]!r}?)" if close else ""


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """Return the choice that `value` spells, in any case."""
    if isinstance(value, str) and value.lower() in choices:
        return value.lower()
    raise ValueError(
        f"{name} must be one of {listing(list(choices), 40)}, "
        f"got {value!r}{suggestion(value, choices)}"
    )


def as_flag(value: Any, name: str) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)
