"""Models and validations, for `--json`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..calibration import Calibration, Classifier

if TYPE_CHECKING:
    from ..calibration.validation import Validation


def describe_model(calibration: Calibration | Classifier) -> dict[str, Any]:
    axis = calibration.axis
    own: dict[str, Any] = (
        {"classes": calibration.classes, "confusion": calibration.confusion.to_numpy()}
        if isinstance(calibration, Classifier)
        else {"responses": calibration.responses.assign(unit=calibration.units)}
    )
    return own | {
        "components": calibration.n_components,
        "spectra": calibration.n_samples,
        "channels": calibration.n_channels,
        "axis": None if axis is None else {"first": axis[0], "last": axis[-1]},
        "preprocessing": calibration.preprocessing,
        "validation": calibration.record.get("validation"),
        "rmsecv_by_component": calibration.record.get("rmsecv_by_component"),
        "limits": calibration.limits._asdict(),
        "outliers": calibration.outliers,
        "excluded": calibration.excluded,
        "corrections": calibration.record.get("corrections", []),
        "transfers": calibration.record.get("transfers", []),
        "metadata": {key: text for key, text in calibration.metadata.items() if key != "record"},
    }


def describe_validation(validation: Validation) -> dict[str, Any]:
    table = validation.assessment.to_frame().rename_axis("id")
    return {
        "statistics": validation.statistics,
        "tests": validation.tests,
        "flagged": table[validation.assessment.status != "ok"],
    }
