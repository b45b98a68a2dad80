"""Delimited text: finds the separator, and splits lines into cells."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO, AnyStr, NamedTuple

import chardet
import numpy as np

from ._cells import Cell, is_number
from ._errors import ReadError
from ._native import native
from ._options import Options
from ._sheet import Block, Row, Selection, Sheet

MAX_LINE = 2**26
MAX_LINES_IN_CELL = 200
BATCH_CHARACTERS = 2**22
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")

PADDING = " \t\n\u00a0\u3000\ufeff\0\x1a"
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_OPEN_QUOTE = re.compile(r'(?:^|[,;\t|]) *"[^"]*\Z')
_ANNOUNCED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_NO_ROW = re.compile(rf"```|{_ANNOUNCED.pattern}$", re.IGNORECASE)


Bytes = bytes | memoryview


class Lines(NamedTuple):
    """Lines of text and their row numbers."""

    numbers: Sequence[int]
    texts: list[str]
    next: int  # the number of the line that follows


def encoding_of(path: Path) -> str:
    """Return which of `ENCODINGS` a file has, judged by its first stretch that is not ASCII."""
    with path.open("rb") as file:
        start = file.read(2**12)
        stretches = chain([start], iter(lambda: file.read(2**17), b""))
        sample = next((part for part in stretches if not part.isascii()), b"")
        # The stretch may end within its only unusual character.
        sample = sample + file.read(2**10) if sample else start
    return (chardet.detect(sample, include_encodings=ENCODINGS)["encoding"] or "utf-8").lower()


def open_text(path: Path, encoding: str | None) -> IO[str]:
    """Open text. Bytes outside the encoding stay visible, and distinct, as escapes."""
    encoding = encoding or encoding_of(path)
    return path.open(buffering=2**18, encoding=encoding, errors="backslashreplace")


class TextSheet(Sheet):
    """A CSV, TSV or space-separated file."""

    sep: str

    def __init__(self, path: Path, options: Options) -> None:
        super().__init__(options)
        self.path, self.encoding = path, options.encoding or encoding_of(path)
        top = [line for line in next(self._batches(2**17), Lines([], [], 1)).texts if line.strip()]
        self._line_length = sum(map(len, top[-5:])) / 5 or 1
        if top and top[0][:100].count("\0") > 2:
            raise ReadError(
                "it is not text, nor a format that latentfit reads (Excel, Parquet, JCAMP-DX, "
                "SPC, OPUS, MATLAB, ENVI, .npy); export it as one of these or as CSV"
            )
        announced = _ANNOUNCED.fullmatch(top[0]) if top else None
        self.sep = options.sep or (announced[1] if announced else _separator(top))

    def describe(self) -> str:
        commas = " and decimal commas" if self.notation.decimal == "," else ""
        page = "" if self.encoding.startswith("utf") else f"{self.encoding} "
        return f"{page}text with {SEPARATORS.get(self.sep, repr(self.sep))}{commas}"

    def expected_rows(self) -> int:
        return int(self.path.stat().st_size / self._line_length)

    def rows(self) -> Iterator[Row]:
        for lines in self._batches(2**17):
            yield from self._rows(lines)

    def blocks(self, selection: Selection) -> Iterator[Block]:
        if self.sep == " " or not self.sep.isascii():
            yield from super().blocks(selection)
            return
        with self.path.open("rb") as raw, open_text(self.path, self.encoding) as text:
            # UTF-8 goes to the parser as it is, unless its lines end in carriage returns alone.
            direct = self.encoding in ("utf-8", "utf-8-sig") and b"\n" in raw.read(2**20)
            raw.seek(0)
            following = (_decoded(line).read() for line in raw) if direct else text
            number = 1
            while content := _raw_lines(raw) if direct else _completed(text).encode():
                block, number = self._regular(content, number, selection) or self._irregular(
                    content, number, selection, following
                )
                yield block

    def _regular(self, content: Bytes, first: int, wanted: Selection) -> tuple[Block, int] | None:
        """Return the rows and the next line's number, or None if a cell needs a closer look."""
        room = wanted.room or (lambda rows: np.empty((rows, len(wanted.numeric))))
        marks = self.sep, self.notation.decimal
        after, width, numeric, others, _ = wanted
        parsed = native.parse_rows(content, *marks, first, after, width, numeric, others, room)
        if parsed is None:
            return None
        numbers, values, columns, following = parsed
        texts = [trimmed(cells) if _is_padded(cells) else cells for cells in columns]
        return Block(numbers, values, list(texts)), following

    def _irregular(
        self, content: Bytes, first: int, wanted: Selection, following: Iterator[str]
    ) -> tuple[Block, int]:
        lines = _records(_decoded(content).readlines(), first, following)
        rows = (row for row in self._rows(lines) if row.number > wanted.after)
        return self.block(rows, wanted), lines.next

    def _rows(self, lines: Lines) -> Iterator[Row]:
        for number, line in zip(lines.numbers, lines.texts, strict=True):
            row = Row(number, split(line, self.sep))
            if any(row.cells) and not _NO_ROW.match(line):
                yield row

    def _batches(self, characters: int) -> Iterator[Lines]:
        with open_text(self.path, self.encoding) as file:
            number = 1
            while first := file.readline(MAX_LINE):
                if len(first) == MAX_LINE:
                    raise ReadError(f"row {number} is past the limit of {MAX_LINE:,} characters")
                lines = _records([first, *file.readlines(characters)], number, file)
                number = lines.next
                yield lines


def _completed(file: IO[AnyStr]) -> AnyStr:
    """Return the next batch, up to the end of a line."""
    start, rest = file.read(BATCH_CHARACTERS), file.readline(MAX_LINE)
    if len(rest) == MAX_LINE:
        raise ReadError(f"a row is past the limit of {MAX_LINE:,} characters")
    return start + rest


def _raw_lines(file: IO[bytes]) -> Bytes:
    """As `_completed`, but it stops at the line before, which saves a copy."""
    content = file.read(BATCH_CHARACTERS)
    end = content.rfind(b"\n") + 1
    file.seek(end - len(content), io.SEEK_CUR)
    return memoryview(content)[:end] or _completed(file)


def _is_padded(cells: list[str]) -> bool:
    return any(map("".join(cells).__contains__, PADDING))


def _decoded(content: Bytes) -> IO[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "backslashreplace")


def _records(lines: list[str], number: int, following: Iterator[str]) -> Lines:
    """Number the lines, and join each that ends inside quotes to the lines that complete it."""
    if not any('"' in line for line in lines):
        return Lines(range(number, number + len(lines)), lines, number + len(lines))
    numbers, texts = [], []
    remaining = iter(lines)
    for text in remaining:
        numbers.append(number)
        if text.count('"', 0, text.rfind('"') + 1) % 2 and _OPEN_QUOTE.search(
            text.replace('""', "")
        ):
            for more in islice(chain(remaining, following), MAX_LINES_IN_CELL):
                text, number = text + more, number + 1
                if more.count('"') % 2:
                    break
            else:
                raise ReadError(f"a quotation mark in row {numbers[-1]} is never closed")
        texts.append(text)
        number += 1
    return Lines(numbers, texts, number)


def split(line: str, sep: str) -> list[Cell]:
    """Return the cells of a line."""
    if sep == " ":
        line = line.replace("\t", " ").strip()
    if '"' not in line:
        cells = line.split(None if sep == " " else sep)
    else:
        try:
            cells = next(csv.reader([line], delimiter=sep, skipinitialspace=True))
        except csv.Error:  # the quotes are not those of this separator
            cells = line.split(sep)
    return trimmed(cells)


def trimmed(cells: Iterable[str]) -> list[Cell]:
    """Return cells without the spaces, and the marks that old exports leave, around them."""
    return [cell.strip(PADDING) for cell in cells]


def _separator(lines: list[str]) -> str:
    """Return the separator that yields most numbers, and then most rows of one length."""
    lines = lines[:: len(lines) // 40 + 1]
    lines = [line[:300] for line in lines]
    scores, share, lines_split = {}, {}, Counter[str]()
    for sep in SEPARATORS:
        rows = [cells for line in lines if len(cells := split(line, sep)) > 1]
        if rows:
            numbers = sum(is_number(cell) for cells in rows for cell in cells)
            scores[sep] = (numbers, max(Counter(map(len, rows)).values()))
            share[sep] = numbers / sum(map(len, rows))
            lines_split[sep] = len(rows) if numbers else 0
    # Spaces also occur within names and dates, so they need better evidence.
    rivals = [alike for sep, (_, alike) in scores.items() if sep != " "]
    if " " in scores and (
        max(lines_split[sep] for sep in "\t;|") > 0.8 * lines_split[" "]
        or (share[" "] < 0.7 and scores[" "][1] <= max(rivals, default=len(lines) // 2))
    ):
        del scores[" "]
    return max(scores, key=scores.__getitem__, default=",")
