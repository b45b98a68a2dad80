"""Calibrations for production: built, validated, saved, and run with diagnostics.

Loading and running one imports NumPy alone. Building, reports and exports are imported on use.
"""

from .assessment import Assessment
from .classifier import ClassAssessment, Classifier
from .model import Calibration, load

__all__ = ["Assessment", "Calibration", "ClassAssessment", "Classifier", "load"]
