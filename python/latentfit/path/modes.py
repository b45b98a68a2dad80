"""The ways in which PLS-PM finds a block's weights."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Literal

from .._arrays import as_count


@dataclass(frozen=True, repr=False)
class PLSMode:
    """Weights from a PLS regression of the inner estimate on the block."""

    k: int | Literal["cv", "all"] = "cv"

    def __post_init__(self) -> None:
        if not isinstance(self.k, str):
            as_count(self.k, "the number of components")
        elif self.k not in ("cv", "all"):
            raise ValueError(f"k must be a number of components, 'cv' or 'all', got {self.k!r}")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.k if isinstance(self.k, str) else int(self.k)!r})"


class PLScore(PLSMode):
    """PLS regression with `k` components, and scores of unit variance.

    One component is Mode A, and "all" is Mode B. "cv" chooses the number by cross-validation.
    """


class PLScow(PLSMode):
    """PLS regression with `k` components, and weights of unit length.

    One component is New Mode A. "cv" chooses the number by cross-validation.
    """


Mode = str | PLSMode

_SPELLINGS = {"a": "A", "b": "B", "newa": "newA", "reflective": "A", "formative": "B"}


def as_mode(value: Any, construct: str) -> Mode:
    """Return "A", "B", "newA" or a PLS mode. Text such as "Mode B" or "PLScore(2)" is read too."""
    if isinstance(value, (PLScore, PLScow)):
        return value
    if value is PLScore or value is PLScow:
        return value()
    if isinstance(value, str):
        text = re.sub(r"mode|[\s_'\"-]", "", value.lower())
        if text in _SPELLINGS:
            return _SPELLINGS[text]
        if found := re.fullmatch(r"pls(core|cow)(?:\((\d+|cv|all)\))?", text):
            k: Any = found[2] or "cv"
            return (PLScore if found[1] == "core" else PLScow)(int(k) if k.isdigit() else k)
    raise ValueError(
        f"the mode of {construct!r} must be 'A', 'B', 'newA', PLScore(k) or PLScow(k), "
        f"got {value!r}"
    )


def is_formative(mode: Mode) -> bool:
    """Say whether a mode regresses on several dimensions of its block."""
    return mode.k != 1 if isinstance(mode, PLSMode) else mode == "B"
