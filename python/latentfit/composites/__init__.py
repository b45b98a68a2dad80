"""Regression on PLS or PCA composites, with covariates."""

from .regression import compare_composites, composite_regression
from .results import CompositeComparison, CompositeRegression

__all__ = [
    "CompositeComparison",
    "CompositeRegression",
    "compare_composites",
    "composite_regression",
]
