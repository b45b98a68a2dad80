"""Parquet files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ._cells import Cell, as_cell
from ._errors import decoding, require
from ._options import Options
from ._sheet import Block, Row, Selection, Sheet


class ParquetSheet(Sheet):
    """The column names are row 1, as they would be in a spreadsheet."""

    def __init__(self, path: Path, options: Options) -> None:
        super().__init__(replace(options, header=1))
        self.path = path
        self.parquet = require("pyarrow.parquet", "pyarrow", "Parquet")
        with decoding("Parquet"):
            self.schema = self.parquet.read_schema(path)

    def describe(self) -> str:
        return "Parquet"

    def rows(self) -> Iterator[Row]:
        # pandas stores an index without a name under this one.
        names = [re.sub(r"__index_level_0__", "id", name).strip() for name in self.schema.names]
        yield Row(1, list(names))
        for first, batch in self._batches(2**14):
            columns = map(_cells, batch.columns)
            for number, cells in enumerate(zip(*columns, strict=True), start=first):
                if (row := Row(number, list(cells))).filled:
                    yield row

    def blocks(self, selection: Selection) -> Iterator[Block]:
        kinds = [str(self.schema.field(j).type) for j in selection.numeric]
        if not all(re.match("double|float|u?int", kind) for kind in kinds):
            yield from super().blocks(selection)
            return
        for first, batch in self._batches(2**21):
            batch = batch.slice(skipped := max(0, selection.after + 1 - first))
            # `to_numpy` on a column would import pandas.
            values = batch.select(selection.numeric).to_tensor(null_to_nan=True)
            yield Block(
                list(range(first + skipped, first + skipped + len(batch))),
                np.array(values, dtype=np.float64),
                [_cells(batch.column(j)) for j in selection.others],
            )

    def _batches(self, cells: int) -> Iterator[tuple[int, Any]]:
        with self.parquet.ParquetFile(self.path, buffer_size=2**14, pre_buffer=False) as file:
            batches, first = file.iter_batches(cells // max(len(self.schema), 1) + 16), 2
            while True:
                with decoding("Parquet"):
                    batch = next(batches, None)
                if batch is None:
                    return
                yield first, batch
                first += len(batch)


def _cells(column: Any) -> list[Cell]:
    return list(map(as_cell, column.to_pylist()))
