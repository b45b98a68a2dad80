"""Reports: one set of tables and figures, rendered as text, HTML or spreadsheets."""

from .content import (
    Figure,
    Listing,
    Report,
    Section,
    Table,
    counted,
    format_number,
    format_p,
    in_words,
)
from .output import Reportable, Summary
from .spreadsheets import save_tables

__all__ = [
    "Figure",
    "Listing",
    "Report",
    "Reportable",
    "Section",
    "Summary",
    "Table",
    "counted",
    "format_number",
    "format_p",
    "in_words",
    "save_tables",
]
