from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

def parse_cells(cells: list[Any], decimal: str) -> NDArray[np.float64] | None: ...
def parse_rows(
    content: bytes | memoryview,
    separator: str,
    decimal: str,
    first: int,
    after: int,
    width: int,
    numeric: list[int],
    others: list[int],
    room: Callable[[int], NDArray[np.float64]],
) -> tuple[list[int], NDArray[np.float64], list[list[str]], int] | None: ...
