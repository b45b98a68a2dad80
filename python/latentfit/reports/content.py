"""What a report is made of. All strings here are plain text; the renderers escape them."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


def format_number(value: Any, digits: int = 4) -> str:
    """Return a cell's text: numbers to `digits` significant digits, and nothing for NaN."""
    if isinstance(value, (bool, np.bool_)):
        return "yes" if value else "no"
    if value is None or value is pd.NA:
        return ""
    if isinstance(value, Integral) or not isinstance(value, Real):
        return str(value)
    number = float(value)
    if math.isnan(number):
        return ""
    if number == 0 or 10 ** (digits - 1) <= abs(number) < 1e9:
        return f"{number + 0.0:.0f}"
    return f"{number:#.{digits}g}".rstrip(".")


def format_p(value: float, relation: bool = False) -> str:
    """Return a p value's text; with `relation`, as it follows the letter p in a sentence."""
    if math.isnan(value):
        return ""
    if relation:
        return "< 0.0001" if value < 1e-4 else f"= {value:.2g}"
    return "<0.0001" if value < 1e-4 else f"{value:.4f}"


def counted(count: int, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def in_words(names: Sequence[Any], most: int = 6) -> str:
    """Return "a, b and c", or the first few and the number of the rest."""
    words = [_label(name) for name in names[:most]]
    if len(names) > most:
        words.append(f"{len(names) - most} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


class Cells(NamedTuple):
    """A table as text. The first `label_columns` columns name the rows."""

    header: list[str]
    rows: list[list[str]]
    label_columns: int
    is_text: list[bool]
    note: str


@dataclass(frozen=True)
class Table:
    """A titled DataFrame, of which a report shows the first `max_rows` and `max_columns`.

    `headers` gives columns the names that a reader sees, and `p_columns` are shown as p values.
    Leave both out where the columns are named by the user.
    """

    title: str
    frame: pd.DataFrame
    note: str = ""
    headers: dict[Any, str] = field(default_factory=dict)
    p_columns: Collection[Any] = ()
    max_rows: int = 60
    max_columns: int = 12
    digits: int = 4

    def cells(self) -> Cells:
        frame = self.frame.iloc[: self.max_rows, : self.max_columns]
        labels = [frame.index.get_level_values(i).tolist() for i in range(frame.index.nlevels)]
        columns = [[_label(value) for value in level] for level in labels]
        # An outer label is shown once for its run of rows.
        for depth in range(len(labels) - 1):
            keys = list(zip(*labels[: depth + 1], strict=True))
            for i in range(1, len(keys)):
                if keys[i] == keys[i - 1]:
                    columns[depth][i] = ""
        is_text = [True] * len(labels)
        for name, values in frame.items():
            numeric = values.dtype.kind in "iuf"
            if name in self.p_columns:
                columns.append([format_p(value) for value in values])
            else:
                columns.append([format_number(value, self.digits) for value in values.tolist()])
            is_text.append(not numeric)
        names = [*frame.index.names, *frame.columns]
        header = [self.headers.get(name) or _label(name) for name in names]
        notes = [self.note] + [
            f"The first {shown} of {total} {what} are shown."
            for shown, total, what in zip(
                frame.shape, self.frame.shape, ("rows", "columns"), strict=True
            )
            if shown < total
        ]
        rows = [list(row) for row in zip(*columns, strict=True)]
        return Cells(header, rows, len(labels), is_text, " ".join(filter(None, notes)))


def _label(value: Any) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_label, value)).strip()
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Figure:
    """A plot, drawn only when a page needs it: `draw` is called with matplotlib axes.

    `size` is in inches. Figures up to 5 inches wide stand two abreast.
    """

    title: str
    draw: Callable[[Any], object]
    note: str = ""
    size: tuple[float, float] = (4.6, 3.3)


class Listing(str):
    """Text whose lines and spaces are kept, such as a recipe."""


@dataclass(frozen=True)
class Section:
    """Paragraphs, tables and figures under a heading. A `detail` section is not in the summary."""

    title: str
    items: Sequence[str | Table | Figure]
    detail: bool = False


@dataclass(frozen=True)
class Report:
    """The findings in plain words, and then the sections that support them."""

    title: str
    subtitle: str
    findings: Sequence[str]
    sections: Sequence[Section]

    def including(self, *others: Report) -> Report:
        """Return this report with the findings and sections of others, before its details."""
        findings = [finding for report in (self, *others) for finding in report.findings]
        sections = [section for report in (self, *others) for section in report.sections]
        return Report(self.title, self.subtitle, findings, sorted(sections, key=lambda s: s.detail))
