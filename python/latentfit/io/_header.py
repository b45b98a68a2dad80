"""Finds where a table starts and ends among titles, export details and totals."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Callable, Sequence

from ._axis import is_axis_word, is_id_word
from ._cells import Cell, as_text, is_number, is_text
from ._errors import ReadError
from ._sheet import Row, Sheet

_SUMMARY = re.compile(
    r"(grand|sub)?totals?|sum|mean|average|avg|median|variance|st(an)?d?(ard)?(dev(iation)?|err(or)?)[ps]?"
    r"|summe|gesamt|mittelwert|stabw[ns]?|standardabweichung|moyenne|[e\u00e9]carttype|promedio"
)
# These may also be a sample, a person or a country.
_LEAST, _MOST = {"min", "minimum"}, {"max", "maximum"}
_STATISTICS = {"sd", "rsd", "%rsd", "rsd%", "cv%", "%cv", "count", "anzahl", *_LEAST, *_MOST}
_VAGUE_STATISTICS = {"std", "n", "se", "sem", "cv", "var", "range", "25%", "50%", "75%"}
_UNNUMBERED = re.compile(r"\D+(\d+\))?|\d\d%")
_NOT_DETECTED = re.compile(r"[<>]|(n\.?d\.?|bdl|lo[dq])$", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%\u00b0].*|[a-z\u00b5]+ ?/ ?\d* ?[a-z]+"
    r"|-*|units?|nm|pp[mb]|a\.?u\.?|abs|[mk]?g",
    re.IGNORECASE,
)


def table_rows(sheet: Sheet) -> list[Row]:
    """Return the head of the sheet from the first row of its table on."""
    rows = sheet.head
    if not rows:
        raise ReadError("it is empty")
    if sheet.options.header:
        rows = [row for row in rows if row.number >= sheet.options.header]
        if not rows or rows[0].number != sheet.options.header:
            raise ReadError(f"header={sheet.options.header}, but that row is empty")
    else:
        start, doubtful = _start(rows)
        rows = rows[start:]
        if doubtful:
            sheet.notes.append(
                f"row {rows[0].number} was taken for the header, and the rows above it for a "
                "title; header= chooses another"
            )
    first, body = rows[0], rows[1:]
    if (
        first.cells[0] == "#" and sheet.sep == " " and first.filled > 1
    ):  # as numpy.savetxt writes a header
        first = Row(first.number, first.cells[1:])
    elif str(first.cells[0]).startswith("# "):
        first = Row(first.number, [str(first.cells[0])[2:], *first.cells[1:]])
    # R leaves out the header of the row names. With commas, the extra cell may be a decimal.
    shifted = body and all(row.extent == len(first.cells) + 1 for row in body)
    if shifted and sheet.sep not in (None, ",") and not is_id_word(first.cells[0]):
        first = Row(first.number, ["", *first.cells])
    return [first, *body]


def margin(rows: Sequence[Row]) -> int:
    """Return the number of empty columns to the left of the rows."""
    return next(j for j in itertools.count() if any(row.at(j) != "" for row in rows))


def count_numbers(row: Row) -> float:
    """Return about how many numbers a row holds."""
    stride = len(row.cells) // 40 + 1
    return stride * sum(map(is_number, row.cells[::stride]))


def _start(rows: list[Row]) -> tuple[int, bool]:
    """Return the position of the table's first row, and whether that is in doubt."""
    weights: Counter[int] = Counter()
    for row in rows:
        weights[row.extent] += int(100 * count_numbers(row)) + row.filled
    extent = weights.most_common(1)[0][0]
    left = margin([row for row in rows if row.extent == extent])
    width = extent - left

    def is_preamble(i: int) -> bool:
        row, corner = rows[i], as_text(rows[i].at(left))
        filled = row.filled + (corner == "" and row.extent >= extent)
        if filled < max(min(2, width), 0.4 * width):
            return True
        if i + 1 == len(rows):
            return False
        if corner.startswith("#"):
            below = rows[i + 1]
            return str(below.at(left)).startswith("#") or not extent <= row.extent <= extent + 1
        names_samples = is_id_word(corner) and count_numbers(rows[i + 1]) > 0
        if filled <= 2 and corner.endswith((":", "=")):
            return True
        return filled <= 2 < width and row.extent < extent and not names_samples

    start = next((i for i in range(len(rows)) if not is_preamble(i)), 0)
    # In a narrow table the details above are as wide as the header, which is then the first row
    # of words that stands over numbers.
    for i in range(start + 1, min(start + 30, len(rows) - 1)):
        row, above = rows[i], rows[start:i]
        if row.extent < extent or count_numbers(row) or not count_numbers(rows[i + 1]):
            continue
        if sum(map(is_text, row.cells)) < max(2, width - 1) or row.cells == above[0].cells:
            break
        apart = row.number > above[-1].number + 1
        narrower = all(other.filled < row.filled for other in above)
        plain = not any(count_numbers(other) for other in above)
        if any(map(is_id_word, above[0].cells)) and not (apart and any(map(is_id_word, row.cells))):
            break
        if any(map(is_id_word, row.cells)) or (apart and narrower):
            return i, False
        if apart and plain and not any(_NOT_DETECTED.match(str(cell)) for cell in row.cells):
            return i, not any(map(is_axis_word, row.cells))
        break
    return start, False


def column_names(header: Sequence[Cell]) -> list[str]:
    """Return the labels as names. An empty one is its position; a repeated one gets a number."""
    names, seen = [], Counter[str]()
    for position, label in enumerate(header, start=1):
        name = " ".join(as_text(label).split()) or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _word(label: Cell) -> str:
    if not isinstance(label, str) or not _UNNUMBERED.fullmatch(label):
        return ""
    return re.sub(r"\(n ?=.*\)|[\s._:-]", "", label.casefold())


def is_summary(label: Cell) -> bool:
    """Tell whether a label is beyond doubt that of a row of totals, means or the like."""
    return bool(_SUMMARY.fullmatch(_word(label)))


def may_be_summary(label: Cell) -> bool:
    """Tell whether a label could be that of such a row, as "SD" and "Max" could."""
    word = _word(label)
    return bool(word and (word in _STATISTICS or word in _VAGUE_STATISTICS or is_summary(word)))


def find_summaries(labels: Sequence[Cell], before: Cell = "", closing: bool = True) -> list[int]:
    """Return the positions of the labels that are summaries and not samples.

    A doubtful one needs company: a mean above it, Min beside Max, or numbered samples before it.
    `before` precedes the labels, and `closing` says that they end the table.
    """
    # Most ids end in a digit, and no summary does.
    wordy = {label for label in labels if isinstance(label, str) and not "0" <= label[-1:] <= "9"}
    doubtful = set(filter(may_be_summary, wordy))
    found: list[int] = []
    start = 0
    for is_run, group in itertools.groupby(labels if doubtful else (), doubtful.__contains__):
        words = list(map(_word, run := list(group)))
        stop = start + len(run)
        if is_run:
            sure = next((k for k, label in enumerate(run) if is_summary(label)), len(run))
            numbered = bool(re.search(r"\d", as_text(labels[start - 1] if start else before)))
            last = closing and stop == len(labels)
            pair = not (_LEAST.isdisjoint(words) or _MOST.isdisjoint(words))
            company = (numbered and (last or pair or sure < len(run))) or (pair and last)
            for k, word in enumerate(words):
                alone = company and word in _STATISTICS and labels.count(run[k]) == 1
                sure = min(sure, k) if alone else sure
            found += range(start + sure, stop)
        start = stop
    return found


def is_units(row: Row) -> bool:
    """Tell whether a row holds nothing but units, such as % or (g/kg)."""
    return all(isinstance(cell, str) and _UNIT.fullmatch(cell) for cell in row.cells)


def place(row: int, column: int, name: str) -> str:
    """Name a cell for a message. `column` counts from 0."""
    return f"row {row}, column {column + 1}" + (
        "" if name == f"column {column + 1}" else f" ({name})"
    )


def down_column(rows: Sequence[int], column: int, name: str) -> Callable[[int], str]:
    """Return the function that names a column's cells by their position."""
    return lambda i: place(rows[i], column, name)


def left_out(rows: Sequence[tuple[int, Cell]]) -> list[str]:
    """Return the note on rows, each a number and a label, that are not samples."""
    if not rows:
        return []
    shown = ", ".join(f"{number} ({as_text(label)[:40]!r})" for number, label in sorted(rows)[:5])
    more = f" and {len(rows) - 5} more" if len(rows) > 5 else ""
    return [f"left out as a total, a remark or a repeated header: row {shown}{more}"]
