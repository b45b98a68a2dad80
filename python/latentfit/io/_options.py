"""The options that settle how a file is read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from .._arrays import as_count


@dataclass(frozen=True)
class Options:
    """See `read`. A reader that can stream yields about `chunk_values` numbers at a time."""

    layout: str | None = None
    header: int | bool | None = None
    id: str | None = None
    channels: str | Sequence[str] | None = None
    meta: Sequence[str] = ()
    optional_meta: Sequence[str] = ()
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: Sequence[str | float] = ()
    sheet: str | None = None
    variable: str | None = None
    block: str | None = None
    chunk_values: int | None = None

    @classmethod
    def of(cls, given: dict[str, Any], chunk_values: int | None = None) -> Options:
        """Check what the user passed. None stands for the default."""
        known = [field.name for field in fields(cls)][:-1]
        if unknown := [name for name in given if name not in known]:
            raise TypeError(f"unknown option {unknown[0]!r}; the options are {', '.join(known)}")
        given = {name: value for name, value in given.items() if value is not None}
        for name in {"meta", "optional_meta", "missing"} & set(given):
            value = given[name]
            given[name] = (value,) if isinstance(value, str | int | float) else tuple(value)
        options = cls(**given, chunk_values=chunk_values)
        check_choice("layout", options.layout, None, "rows", "columns")
        check_choice("decimal", options.decimal, None, ".", ",")
        if options.layout == "columns" and options.channels is not None:
            raise ValueError("channels= names columns, so it cannot go with layout='columns'")
        if options.header is not None and options.header is not False:
            as_count(options.header, "header (a row number from 1, or False)")
        if options.sep is not None and (len(options.sep) != 1 or options.sep in '"\r\n'):
            raise ValueError(f"sep must be one character, such as ';', got {options.sep!r}")
        try:
            "a".encode(options.encoding or "utf-8")
        except LookupError:
            raise ValueError(f"unknown encoding {options.encoding!r}; try 'cp1252'") from None
        return options


def check_choice(name: str, value: Any, *allowed: Any) -> None:
    """Refuse a value that is not among those allowed."""
    if value not in allowed:
        shown = " or ".join(repr(choice) for choice in allowed if choice is not None)
        raise ValueError(f"{name} must be {shown}, got {value!r}")
