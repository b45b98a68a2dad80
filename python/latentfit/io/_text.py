"""Delimited text: finds the separator, and splits lines into cells."""

from __future__ import annotations

import csv
import json
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from ..config import get_num_threads
from ._cells import Cell, is_number
from ._errors import ReadError
from ._options import Options
from ._sheet import Block, Row, Selection, Sheet, as_slice

if TYPE_CHECKING:
    from concurrent.futures import Future

MAX_LINE = 2**26
MAX_LINES_IN_CELL = 200
BATCH_CHARACTERS = 2**21
# Below this size, converting row by row is over before pyarrow would be imported.
BULK_BYTES = 2**21

PADDING = " \t\n\u00a0\u3000\ufeff\0\x1a"
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_OPEN_QUOTE = re.compile(r'(?:^|[,;\t|]) *"[^"]*\Z')
_ANNOUNCED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_NO_ROW = re.compile(rf"```|{_ANNOUNCED.pattern}$", re.IGNORECASE)


class Lines(NamedTuple):
    """Lines of text and their row numbers."""

    numbers: Sequence[int]
    texts: list[str]

    def only(self, keep: list[bool]) -> Lines:
        """Return the lines that `keep` marks."""
        if all(keep):
            return self
        return Lines(list(compress(self.numbers, keep)), list(compress(self.texts, keep)))


def open_text(path: Path, encoding: str | None) -> IO[str]:
    """Open text. Bytes outside the encoding stay visible, and distinct, as escapes."""
    with path.open("rb") as file:
        start = file.read(4)
    encoding = encoding or json.detect_encoding(start)
    return path.open(buffering=2**18, encoding=encoding, errors="backslashreplace")


class TextSheet(Sheet):
    """A CSV, TSV or space-separated file."""

    sep: str

    def __init__(self, path: Path, options: Options) -> None:
        super().__init__(options)
        self.path = path
        top = [line for line in next(self._batches(2**17), Lines([], [])).texts if line.strip()]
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
        return f"text with {SEPARATORS.get(self.sep, repr(self.sep))}{commas}"

    def expected_rows(self) -> int:
        return int(self.path.stat().st_size / self._line_length)

    def rows(self) -> Iterator[Row]:
        for lines in self._batches(2**17):
            yield from self._rows(lines)

    def blocks(self, selection: Selection) -> Iterator[Block]:
        span = as_slice(selection.numeric)
        if span is None or self.sep == " " or self.path.stat().st_size < BULK_BYTES:
            yield from super().blocks(selection)
            return
        from concurrent.futures import ThreadPoolExecutor

        from ._bulk import bulk_block

        def convert(lines: Lines) -> Block:
            if lines.numbers[0] <= selection.after:
                lines = lines.only([number > selection.after for number in lines.numbers])
            block = bulk_block(lines, self.sep, self.notation.decimal, selection)
            return block or self.block(self._rows(lines), selection)

        threads = min(get_num_threads(), 4)
        pending: deque[Future[Block]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            for lines in self._batches(BATCH_CHARACTERS):
                pending.append(pool.submit(convert, lines))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _rows(self, lines: Lines) -> Iterator[Row]:
        for number, line in zip(*lines, strict=True):
            row = Row(number, split(line, self.sep))
            if any(row.cells) and not _NO_ROW.match(line):
                yield row

    def _batches(self, characters: int) -> Iterator[Lines]:
        with open_text(self.path, self.options.encoding) as file:
            number = 1
            while first := file.readline(MAX_LINE):
                if len(first) == MAX_LINE:
                    raise ReadError(f"row {number} is past the limit of {MAX_LINE:,} characters")
                texts = [first, *file.readlines(characters)]
                lines = Lines(range(number, number + len(texts)), texts)
                if any('"' in text for text in texts):
                    lines = _records(lines, file)
                number = lines.numbers[-1] + lines.texts[-1].count("\n")
                yield lines


def _records(lines: Lines, following: Iterator[str]) -> Lines:
    """Join each line that ends inside quotes to the lines that complete it."""
    numbers, texts, number = [], [], lines.numbers[0]
    remaining = iter(lines.texts)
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
    return Lines(numbers, texts)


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
    scores, share = {}, {}
    for sep in SEPARATORS:
        rows = [cells for line in lines if len(cells := split(line, sep)) > 1]
        if rows:
            numbers = sum(is_number(cell) for cells in rows for cell in cells)
            scores[sep] = (numbers, max(Counter(map(len, rows)).values()))
            share[sep] = numbers / sum(map(len, rows))
    # Spaces also occur within names and dates, so they need better evidence.
    rivals = [alike for sep, (_, alike) in scores.items() if sep != " "]
    if (
        " " in scores
        and share[" "] < 0.7
        and scores[" "][1] <= max(rivals, default=len(lines) // 2)
    ):
        del scores[" "]
    return max(scores, key=scores.__getitem__, default=",")
