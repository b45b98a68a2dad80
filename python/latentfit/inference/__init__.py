"""What can be said of a model's variables and errors, with tables and plots."""

from .description import Description, describe
from .intervals import Intervals, bootstrap, jackknife
from .randomization import ModelComparison, PermutationTest, permutation_test, van_der_voet

__all__ = [
    "Description",
    "Intervals",
    "ModelComparison",
    "PermutationTest",
    "bootstrap",
    "describe",
    "jackknife",
    "permutation_test",
    "van_der_voet",
]
