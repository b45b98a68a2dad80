"""Decodes the (X++(Y..Y)) tables of JCAMP-DX.

McDonald and Wilks (1988), "JCAMP-DX: a standard form for exchange of infrared spectra in
computer readable form", Applied Spectroscopy 42, 151. A line is an abscissa and its ordinates.
Besides plain numbers, one letter may stand for a number's sign and first digit:

    a value                          @ A-I (0 to 9)    a-i (-1 to -9)
    a difference from the last value % J-R (0 to 9)    j-r (-1 to -9)
    how often the last item occurs     S-Z, s (1 to 9)

After a line that ends in a difference, the next line starts with the same ordinate, as a check.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np

from .._arrays import Floats
from ._errors import ReadError

_VALUE, _DIFFERENCE, _REPEAT = range(3)
_LETTERS = {
    letter: (kind, f"{sign}{digit}")
    for kind, sign, first, letters in [
        (_VALUE, "", 0, "@ABCDEFGHI"),
        (_VALUE, "-", 1, "abcdefghi"),
        (_DIFFERENCE, "", 0, "%JKLMNOPQR"),
        (_DIFFERENCE, "-", 1, "jklmnopqr"),
        (_REPEAT, "", 1, "STUVWXYZs"),
    ]
    for digit, letter in enumerate(letters, start=first)
}
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
# E and e are also the digits 5 and -5, so in a compressed table an exponent needs its sign.
_COMPRESSED = re.compile(
    rf"[-+]?[0-9]*\.[0-9]+[Ee][-+][0-9]+|{_NUMBER}|[@%A-Za-s][0-9]*\.?[0-9]*|[^\s,;]"
)
_PLAIN = re.compile(rf"{_NUMBER}(?:[Ee][-+]?[0-9]+)?|[^\s,;]")


def decode(
    lines: Sequence[tuple[int, str]], count: int, first: float, last: float, x_factor: float
) -> Floats:
    """Return the `count` unscaled ordinates of numbered lines, for an axis from first to last."""
    plain = not any(re.search(r"[@%A-DF-Za-df-s]", line) for _, line in lines) and all(
        len(_PLAIN.findall(line)) > 1 and not re.match(r"\s*[-+]?[0-9]+[Ee][0-9]", line)
        for _, line in lines
    )
    step = (last - first) / max(count - 1, 1)
    values: list[float] = []
    checked = False
    for number, line in lines:
        try:
            x, *items = (_PLAIN if plain else _COMPRESSED).findall(line) or [""]
            start = len(values) - checked
            ordinates, ends_in_difference = _ordinates(items, count - start)
            # Writers round the abscissa, and some give that of the first new point.
            slack = 1.01 * abs(step) + abs(x_factor) * 10.0 ** -len(x.partition(".")[2])
            if not abs(_number(x) * x_factor - (first + start * step)) <= slack:
                raise ReadError(
                    f"it starts at x = {_number(x) * x_factor:g} where "
                    f"{first + start * step:g} was due, so points are missing or repeated"
                )
            if checked and not math.isclose(ordinates[0], values[-1], rel_tol=1e-13, abs_tol=1e-9):
                raise ReadError(
                    f"its check value is {ordinates[0]:.15g}, but the line before ends "
                    f"at {values[-1]:.15g}"
                )
        except ReadError as error:
            raise ReadError(f"line {number} is damaged: {error}") from None
        values += ordinates[checked:]
        checked = ends_in_difference
    if len(values) != count:
        raise ReadError(f"it declares {count} points, but holds {len(values)}")
    return np.array(values, dtype=np.float64)


def _ordinates(items: list[str], room: int) -> tuple[list[float], bool]:
    """Return a line's ordinates, and whether the last came from a difference."""
    values: list[float] = []
    difference: float | None = None
    previous = _REPEAT
    for item in items:
        kind, digit = _LETTERS.get(item[0], (_VALUE, item[0]))
        amount = math.nan if item == "?" else _number(digit + item[1:])
        if kind == _VALUE:
            values.append(amount)
            difference = None
        elif not values or (kind == _REPEAT and (previous == _REPEAT or amount % 1)):
            raise ReadError(f"{item!r} has no value before it to build on")
        elif kind == _DIFFERENCE:
            values.append(values[-1] + amount)
            difference = amount
        elif len(values) + amount - 1 <= room:
            end, rise = values[-1], difference or 0.0
            values += [end + rise * k for k in range(1, int(amount))]
        else:
            raise ReadError(f"{item!r} repeats past the number of points that the file declares")
        previous = kind
    if not values:
        raise ReadError("it holds no ordinates")
    if len(values) > room:
        raise ReadError("it runs past the number of points that the file declares")
    return values, difference is not None


def _number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ReadError(f"{text[:20]!r} is not a number")
    return value
