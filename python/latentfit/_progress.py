"""The progress bar of long work. The engine makes one only when a call lasts."""

from __future__ import annotations

import sys
import time
import warnings
from typing import Any

_DELAY_SECONDS = 0.5


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    """Shows the current stage on a terminal or in a notebook, and nothing elsewhere."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _DELAY_SECONDS if _is_watched() else float("inf")
        self._bar: Any = None
        self._stage = ("", 0)

    def update(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._due:
            return
        if (stage, total) != self._stage:
            self.close()
            with warnings.catch_warnings():
                # Without ipywidgets, tqdm says so and falls back to text.
                warnings.simplefilter("ignore")
                from tqdm.auto import tqdm
            self._stage = (stage, total)
            self._bar = tqdm(
                desc=stage,
                initial=done,
                total=total,
                leave=False,
                bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
            )
        self._bar.update(min(done, total) - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
