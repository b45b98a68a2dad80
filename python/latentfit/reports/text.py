"""A report as plain text."""

from __future__ import annotations

import textwrap

from .content import Listing, Report, Table

_WIDTH = 96


def report_text(report: Report) -> str:
    blocks = [f"{report.title}\n{'=' * len(report.title)}\n{_wrap(report.subtitle)}"]
    blocks.append("\n".join(_wrap(finding, "* ") for finding in report.findings))
    for section in report.sections:
        items = [
            table_text(item) if isinstance(item, Table) else _paragraph(item)
            for item in section.items
            if isinstance(item, (str, Table))
        ]
        if items and not section.detail:
            blocks += [f"{section.title}\n{'-' * len(section.title)}", *items]
    return "\n\n".join(filter(None, blocks)) + "\n"


def table_text(table: Table) -> str:
    cells = table.cells()
    rows = [[_printable(cell) for cell in row] for row in (cells.header, *cells.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(width) if is_text else cell.rjust(width)
            for cell, width, is_text in zip(row, widths, cells.is_text, strict=True)
        ).rstrip()
        for row in rows
    ]
    body = lines if cells.rows else ["None."]
    return "\n".join(filter(None, [_printable(table.title), *body, _wrap(cells.note)]))


def _paragraph(text: str) -> str:
    return (
        "\n".join(map(_printable, text.splitlines())) if isinstance(text, Listing) else _wrap(text)
    )


def _wrap(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        _printable(text), _WIDTH, initial_indent=bullet, subsequent_indent=" " * len(bullet)
    )


def _printable(text: str) -> str:
    """A name from the data must not move the cursor or break a row."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
