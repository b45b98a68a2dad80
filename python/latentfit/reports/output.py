"""The ways in which a result shows its report."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path

from .._files import PathLike, replacing
from .content import Report
from .html import report_fragment, report_page
from .text import report_text


class Summary(str):
    """Text that shows as itself at a prompt, and as tables in a notebook."""

    html: str

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.html


class Reportable(ABC):
    """A result that has a report."""

    @abstractmethod
    def report(self) -> Report:
        """Return the findings, tables and figures that every kind of output shows."""

    def summary(self) -> Summary:
        """Return the findings and the main tables as text."""
        report = self.report()
        summary = Summary(report_text(report))
        summary.html = report_fragment(report)
        return summary

    def to_html(self, path: PathLike, *others: Reportable) -> Path:
        """Write the whole report, with its plots, as one self-contained page.

        The findings and sections of `others`, such as a bootstrap, go in the same page.
        """
        report = self.report().including(*(other.report() for other in others))
        with replacing(path) as file:
            file.write(report_page(report).encode("utf-8", "replace"))
        return Path(path)

    def _repr_html_(self) -> str:
        return report_fragment(self.report())
