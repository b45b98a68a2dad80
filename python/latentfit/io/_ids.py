"""Matches sample ids, and finds the laboratory's column that holds them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .._labels import listing
from ..spectra import Spectra
from ._axis import is_id_word, is_index_word
from ._cells import Cell, as_cell, as_text, is_text
from ._errors import ReadError
from ._files import is_known_suffix
from ._tables import PlainTable

# The end of the id of a replicate: _1, -2, .0, _a, " rep3", " (2)".
_ENDING = re.compile(
    r"([-_ .#]+((rep|replicate|r|scan)[-_ ]?)?\d{1,3}|[-_ .][a-z]| ?\(\d+\)|(?<=\d)[a-z])$",
    re.IGNORECASE,
)
# Such a name outweighs a count of the rows, but is too vague to decide a table's layout.
_ID_HINT = re.compile(
    r"(?<![a-z])(id|tube|vial|lims|barcode|sample|specimen|accession)(?![a-z])", re.IGNORECASE
)


def stem_of(name: str) -> str:
    """Return an id without an ending that could mark a replicate, such as _2."""
    bare = _bare(name) if "." in name and name[-1].isalpha() else name
    stem = _ENDING.sub("", bare)
    return stem if stem and stem != bare else name


def _bare(name: str) -> str:
    """Return an id without a file type."""
    stem, suffix = os.path.splitext(name)
    return (
        stem if is_known_suffix(suffix) and (suffix == ".0" or not suffix[1:].isdigit()) else name
    )


def _loose(name: str) -> str:
    """Return an id without what retyping changes: case, spacing, leading zeros, a file type."""
    return re.sub(r"(?<![\d.])0+(?=\d)", "", re.sub(r"[\s_-]+", " ", _bare(name).casefold()))


def match_ids(names: Sequence[str], samples: Iterable[str], suffixes: bool) -> dict[str, str]:
    """Return the laboratory's id for each name that has exactly one."""
    exact = dict.fromkeys(samples)
    if all(name in exact for name in names):
        return {name: name for name in names}
    loose: dict[str, list[str]] = defaultdict(list)
    for sample in exact:
        loose[_loose(sample)].append(sample)
    # Where the laboratory has 12 and 12a, the spectrum 12b is a third sample.
    divided = {_loose(stem) for sample in exact if (stem := _ENDING.sub("", sample)) != sample}
    matches, taken = {}, set(names)
    for name in names:
        stem = _ENDING.sub("", name) if suffixes else name
        close = loose.get(_loose(name), [])
        if name in exact:
            close = [name]
        elif taken.intersection(close):
            continue  # spectra named both 07 and 7 are two samples
        elif not close and stem != name and _loose(stem) not in divided:
            close = [stem] if stem in exact else loose.get(_loose(stem), [])
        if len(close) == 1:
            matches[name] = close[0]
    return matches


@dataclass(frozen=True)
class _Candidate:
    """A column as the key. `rows` has the row that it gives each spectrum's id."""

    name: str
    texts: list[str]
    textual: bool
    rows: dict[str, int]

    @classmethod
    def of(cls, name: str, cells: list[Cell], ids: Sequence[str], suffixes: bool) -> _Candidate:
        texts = list(map(as_text, cells))
        first = {text: i for i, text in reversed(list(enumerate(texts))) if text}
        rows = {own: first[theirs] for own, theirs in match_ids(ids, first, suffixes).items()}
        return cls(name, texts, any(map(is_text, cells)), rows)

    @property
    def declared(self) -> bool:
        """Whether more than matching numbers, which may be chance, says that these are ids."""
        return self.textual or is_id_word(self.name) or bool(_ID_HINT.search(self.name))

    def rivals(self, best: _Candidate) -> bool:
        """Tell whether this column could be the key in place of `best`, to another effect."""
        if not self.rows or self.rows == best.rows:
            return False
        share, distinct = len(self.rows) / max(len(best.rows), 1), _distinct(self.texts)
        if not best.declared:
            return self.declared or (share >= 0.5 and distinct >= 0.3)
        if self.declared and share >= 1:
            return True
        # A count matches any ids that are small numbers, and so proves little.
        if _counts(best.texts):
            return (share >= 0.5 and self.declared) or (share >= 0.9 and distinct >= 0.9)
        return share > 1 and distinct >= 0.9 and not _counts(self.texts)


def key_column(table: PlainTable, ids: Sequence[str], suffixes: bool) -> str:
    """Return the column that holds the ids, or refuse if it could be either of two."""
    first = next(iter(table.cells))
    columns = [
        _Candidate.of(name, cells, ids, suffixes)
        for name, cells in table.cells.items()
        if name == first or is_id_word(name) or _could_be_ids(cells)
    ]
    usual = [c for c in columns if is_id_word(c.name)] or columns[:1]
    best = max(usual + [c for c in columns if c.textual], key=lambda c: len(c.rows))
    rivals = [column for column in columns if column.rivals(best)]
    if len(rivals) == 1 and not (best.declared and best.rows):
        other, index = rivals[0], is_index_word(best.name)
        better = index and len(best.rows) < len(other.rows) == len(ids)
        if better or (other.declared and (index or _counts(best.texts) or not best.rows)):
            return other.name
    if rivals:
        names = [column.name for column in [best, *rivals] if column.rows]
        raise ReadError(f"the ids could be in {listing(names)}; choose one with reference_id=")
    best = next(
        (c for c in columns if c.rows == best.rows != {} and not is_index_word(c.name)), best
    )
    if best.rows and is_index_word(best.name) and _counts(best.texts):
        raise ReadError(
            f"only {best.name!r} matches the spectra's ids, and it seems to count the rows; "
            f"name the column of ids with reference_id=, which may be {best.name!r}"
        )
    own, theirs = set(ids), set(best.texts)
    for low, high in ((own, theirs), (theirs, own)):
        if len(low) > 2 and (low, high) == tuple(set(_count(k, len(low))) for k in (0, 1)):
            raise ReadError(
                f"of the spectra's ids and column {best.name!r}, one counts from 0 and the other "
                f"from 1; correct them, or pass reference_id={best.name!r} if they are right"
            )
    return best.name


def refuse_other_ids(spectra: Spectra, table: PlainTable, key: str, suffixes: bool) -> None:
    """Refuse spectra whose ids count the rows, if another of their columns pairs differently."""
    if not _counts(spectra.ids):
        return
    taken = _Candidate.of(key, table.cells[key], spectra.ids, False).rows
    for own in map(str, spectra.columns):
        cells = list(map(as_cell, spectra.columns[own].tolist()))
        ids = list(map(as_text, cells))
        if not _could_be_ids(cells) or (_distinct(ids) < 0.9 and not _ID_HINT.search(own)):
            continue
        for name in (n for n in table.cells if n == key or n.casefold() == own.casefold()):
            rows = _Candidate.of(name, table.cells[name], list(dict.fromkeys(ids)), suffixes).rows
            pairs = [
                (rows[a], taken.get(b)) for a, b in zip(ids, spectra.ids, strict=True) if a in rows
            ]
            if len(pairs) >= 0.9 * len(taken) and 2 * sum(a != b for a, b in pairs) > len(pairs):
                raise ReadError(
                    f"the spectra's ids count the rows, and their column {own!r} matches "
                    f"{name!r} too, with other pairs; choose the columns with id= and reference_id="
                )


def _could_be_ids(cells: list[Cell]) -> bool:
    return any(map(is_text, cells)) or all(t.isdecimal() for t in map(as_text, cells) if t)


def _distinct(texts: Sequence[str]) -> float:
    return len(set(texts)) / max(len(texts), 1)


def _count(start: int, length: int) -> list[str]:
    return list(map(str, range(start, start + length)))


def _counts(texts: list[str]) -> bool:
    return len(texts) > 1 and texts[0] in ("0", "1") and texts == _count(int(texts[0]), len(texts))
