"""Reads spectra and laboratory values from the files that people have."""

from ._errors import ReadError, ReadWarning
from ._files import find_files
from ._read import read, read_chunks, read_table

__all__ = ["ReadError", "ReadWarning", "find_files", "read", "read_chunks", "read_table"]
