"""Recognises wavelengths and sample names among the labels of a table."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from .._arrays import Floats
from ._cells import Cell, Notation, as_text, is_code, is_number

_UNITS = {
    "nm": r"nm|nanomet(?:er|re)s?",
    "cm-1": r"cm\W{0,3}1|cm\u207b\u00b9|1/cm|wn",
    "\u00b5m": r"[u\u00b5\u03bc]m|micromet(?:er|re)s?|microns?",
}
_UNIT = "|".join(_UNITS.values())
_LABEL = re.compile(
    rf"(.*?)(\d+(?:[.,]\d+)*)(?:[\W_]*({_UNIT})\W*|(\D*))", re.IGNORECASE | re.DOTALL
)
_AXIS_WORD = re.compile(
    r"wave.?(length|num)|wellen(l|zahl)|longueur|nombre d.onde|longitud de onda|raman|lambda|\u03bb"
    rf"|^\W*(x|x.?axis|axis|wl|wvl|wav|waves?|pixels?|channel|band|shift|freq\w*|{_UNIT})(\W.*)?$",
    re.IGNORECASE,
)
_VAGUE_WORD = re.compile(r"\W*(x|pixels?|channel|band|shift|freq\w*)\W*$|.*\d{3}", re.IGNORECASE)
_ID_WORD = re.compile(
    r"\W*(ids?|names?|file.?(name)?|(samples?|specimen|proben?|[e\u00e9]chantillon|muestra|lab"
    r"|spectrum)[\W_]*(ids?|names?|no|nr|num|number|nummer|code)?)\W*",
    re.IGNORECASE,
)
_CHANNEL_PREFIX = re.compile(r"(x|v|var|band|ch|chan|channel|px|pixel|wl|feature)[\W_]*")
_INDEX_WORD = re.compile(r"|column 1|unnamed: \d+|index|level_0|row.?names?|\.\.\.1", re.IGNORECASE)
# Where a name may hold no point, as in a database, 900.5 is written 900_5 or 900p5. Samples are
# named so too, which is why a channel's prefix or a unit is needed.
_SPELT_POINT = re.compile(
    rf"^((?:{_CHANNEL_PREFIX.pattern}|(?:wave[a-z]*|abs[a-z]*|{_UNIT})[\W_]*)\d{{3,}})[_p](?=\d+$)"
    rf"|(?<=\d)[_p](?=\d+[\W_]*(?:{_UNIT})\W*$)",
    re.IGNORECASE,
)


class Likeness(IntEnum):
    """How much a sequence of numbers looks like an axis."""

    NONE = 0
    ORDERED = 1  # rising or falling, but unevenly
    COUNTER = 2  # 1, 2, 3 or 0, 1, 2
    CONSECUTIVE = 3  # whole numbers in steps of one: serial numbers, or an axis of 1 nm
    EVEN = 4


def likeness(values: Floats) -> Likeness:
    """Judge a sequence. A few jumps, as between two detectors, leave an axis even."""
    if len(values) < 2 or not (np.abs(values) < 1e100).all():
        return Likeness.NONE
    steps = np.diff(values)
    if (steps == 1).all() and values[0] in (0, 1):
        return Likeness.COUNTER
    step = float(np.sort(steps)[len(steps) // 2])
    forward = steps * np.sign(step)
    if step and len(values) > 2:
        # Neighbouring steps are compared, since an axis converted from nm to cm-1 widens slowly.
        # A long one may have been rounded to steps of 1, 2, 1.
        pairs = np.sort([forward[1:], forward[:-1]], axis=0)
        alike = (pairs[0] > 0) & (pairs[1] <= (2 if len(values) > 20 else 1.25) * pairs[0])
        if alike.mean() >= 0.8 and (forward > 0).mean() >= 0.95:
            serial = step == 1 and (values == np.round(values)).all()
            if serial and values.min() <= 1 and values.min() >= 0:
                return Likeness.ORDERED
            return Likeness.CONSECUTIVE if serial else Likeness.EVEN
    return Likeness.ORDERED if (forward > 0).all() else Likeness.NONE


def is_axis_word(cell: Cell) -> bool:
    """Tell whether a label names an axis, as "Wavelength (nm)" does."""
    return bool(_AXIS_WORD.search(as_text(cell)))


def names_wavelengths(cell: Cell) -> bool:
    """Tell whether a label names an axis beyond doubt, as "x", "band" or "1100 nm" do not."""
    text = as_text(cell)
    return is_axis_word(text) and not _VAGUE_WORD.match(text)


def is_id_word(cell: Cell) -> bool:
    """Tell whether a label names the samples, as "Sample ID" does."""
    return bool(_ID_WORD.fullmatch(as_text(cell)))


def is_index_word(cell: Cell) -> bool:
    """Tell whether a label is what pandas or R gives a frame's index: mostly none at all."""
    return bool(_INDEX_WORD.fullmatch(as_text(cell)))


def unit_in(text: object) -> str | None:
    """Return the usual spelling of the axis unit that a text mentions."""
    for unit, pattern in _UNITS.items():
        if re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", str(text), re.IGNORECASE):
            return unit
    return None


@dataclass(frozen=True)
class Series:
    """Labels that differ only in a number, such as X1100, X1102, and where they are."""

    positions: list[int]
    values: Floats
    affix: str
    unit: str | None
    likeness: Likeness

    @property
    def axis(self) -> Floats | None:
        """The numbers, unless they merely count the channels."""
        counts = self.values.min() in (0, 1) and np.ptp(self.values) == len(self.values) - 1
        return None if counts and not self.unit else self.values

    @property
    def names_channels(self) -> bool:
        """Whether the text around the numbers is that of channels, and not of samples."""
        return bool(self.unit or _CHANNEL_PREFIX.fullmatch(self.affix))


def find_series(labels: Sequence[Cell], notation: Notation) -> Series | None:
    """Return the largest family of numbered labels."""
    families: dict[str, list[tuple[int, Cell]]] = defaultdict(list)
    units = {}
    for position, label in enumerate(labels):
        if is_number(label):
            families[""].append((position, label))
        elif len(str(label)) < 100 and (parts := _LABEL.fullmatch(_with_point(str(label)))):
            affix = (parts[1] + (parts[4] or "")).lower()
            families[affix].append((position, parts[2]))
            if parts[3]:
                units[affix] = parts[3]
    if not families:
        return None
    affix, members = max(families.items(), key=lambda family: len(family[1]))
    texts = [text for _, text in members]
    own = replace(notation, grouped=True, missing=frozenset()).shown_by(texts[:50])
    values = own.numbers(texts)
    if values is None:
        values = np.array([math.nan if (v := own.number(text)) is None else v for text in texts])
    valid = np.isfinite(values)
    if not valid.any():
        return None
    positions = [position for (position, _), ok in zip(members, valid, strict=True) if ok]
    kind = likeness(values[valid])
    if not affix and kind != Likeness.EVEN and any(map(is_code, texts[:3])):
        kind = Likeness.NONE
    return Series(positions, values[valid], affix, unit_in(units.get(affix, affix)), kind)


def _with_point(label: str) -> str:
    return _SPELT_POINT.sub(r"\1.", label)


def by_shared_name(names: Sequence[str]) -> list[int]:
    """Return the positions of the names, less the few that lack a start or end which all others
    have.
    """
    for pattern in (r"^[^\W\d_]*(?=[\W\d_])", r"(?<=[\W\d_])[^\W\d_]+$"):
        parts = [found[0].lower() if (found := re.search(pattern, n)) else None for n in names]
        for part, count in Counter(p for p in parts if p is not None).most_common(1):
            if count >= max(10, 0.85 * len(names)):
                return [j for j, own in enumerate(parts) if own == part]
    return list(range(len(names)))


def axis_notes(axis: Floats | None) -> list[str]:
    """Report an axis that turns back, repeats a value, or has a stray number at one end."""
    if axis is None or len(axis) < 3:
        return []
    steps = np.diff(axis)
    usual = np.sort(steps)[len(steps) // 2]
    wrong = steps * np.sign(usual) <= 0
    wrong[[0, -1]] |= np.abs(steps[[0, -1]]) > 50 * abs(usual)
    if not wrong.any():
        return []
    before, after = axis[wrong.argmax() :][:2]
    return [
        f"the axis is out of order where {after:g} follows {before:g}; the channels were kept in "
        "the file's order. If one is not a channel, name it in meta="
    ]
