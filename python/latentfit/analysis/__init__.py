"""The full analysis of one regression: tables, plots, reports and saved results."""

from .procedure import analyze
from .result import Analysis

__all__ = ["Analysis", "analyze"]
