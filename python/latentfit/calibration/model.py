"""The `Calibration`: a frozen model that predicts, assesses and saves itself."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from .. import _core
from .._arrays import Floats
from .._progress import Progress
from .assessment import Assessment
from .classifier import Classifier
from .frozen import FrozenModel

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

    from .._files import PathLike
    from ..analysis import Analysis
    from ..reports import Report
    from .monitoring import ControlChart
    from .validation import Validation

# Rows of the engine's table of responses.
RESPONSE_COLUMNS = ("residual_sd", "lowest", "highest", "slope", "bias", "sec", "rmsecv")


class Calibration(FrozenModel):
    """A model of values, from `calibrate` or `load`. See `FrozenModel` for the spectra it takes."""

    def __init__(self, native: _core.Calibration, analysis: Analysis | None = None) -> None:
        super().__init__(native)
        self._analysis = analysis

    def predict(self, X: Any, axis: Any = None) -> Floats:
        """Return a value per spectrum, or per spectrum and response; NaN if it cannot be computed.

        It does not judge the spectra. `assess` does.
        """
        result: Floats | None = self._run(X, False, self._flat, Progress) if axis is None else None
        return (
            self._run(self._spectra(X, axis)[0], False, self._flat, Progress)
            if result is None
            else result
        )

    def assess(self, X: Any, axis: Any = None) -> Assessment:
        """Return values, intervals, diagnostics and a verdict. A bad row fails no batch."""
        table = self._run(X, True, False, Progress) if axis is None else None
        if table is not None:
            return Assessment(table, self._flat, self.response_names)
        x, labels = self._spectra(X, axis)
        return Assessment(
            self._run(x, True, False, Progress), self._flat, self.response_names, labels
        )

    def validate(
        self, X: Any, y: Any = None, axis: Any = None, *, significance: float = 0.05
    ) -> Validation:
        """Compare predictions with the reference values of an independent set.

        `y` may be left out if X, from `read`, has columns named as the responses. Rows that lack a
        reference value or cannot be computed are counted, and left out of the statistics.
        """
        from .validation import Validation, pair_up

        return Validation(self, pair_up(self, X, y, axis), significance)

    def corrected(
        self, X: Any, y: Any = None, axis: Any = None, *, slope: bool = False
    ) -> Calibration:
        """Return a new calibration without the bias that these samples show, and that records it.

        With `slope`, it follows the line of their reference values on their predictions. Spectra
        that are outliers take no part.
        """
        return self.validate(X, y, axis).corrected(slope=slope)

    def control_chart(
        self,
        X: Any,
        y: Any = None,
        axis: Any = None,
        *,
        response: Any = None,
        sep: float | None = None,
    ) -> ControlChart:
        """Follow routine check samples, in the order given.

        The limits are 2 and 3 times `sep`: the SEP of a validation, or by default the RMSECV.
        """
        from .monitoring import ControlChart
        from .validation import pair_up

        return ControlChart(self, pair_up(self, X, y, axis), response, sep)

    def export(self, path: PathLike, name: str | None = None) -> Path:
        """Write the predictor as a .csv equation, an .onnx graph or a .c source file.

        `name` is the prefix of the C identifiers, and by default comes from the file's name.
        """
        from .export import export

        return export(self, path, name)

    def report(self) -> Report:
        from .report import calibration_report

        return calibration_report(self)

    @property
    def analysis(self) -> Analysis:
        """The tables and plots of `analyze`, for the preprocessed calibration set."""
        if self._analysis is None:
            raise AttributeError(
                "only a calibration fresh from calibrate() has an analysis: a model file does not "
                "hold the calibration spectra"
            )
        return self._analysis

    @property
    def units(self) -> list[str]:
        """Of each response; empty if not stated."""
        return [
            self.metadata.get(f"response.{k}.unit", "") for k in range(len(self.response_names))
        ]

    @property
    def responses(self) -> pd.DataFrame:
        """By response: the calibrated range, SEC, RMSECV, the intervals' sd, and the correction."""
        import pandas as pd

        index = pd.Index(self.response_names, name="response")
        table = pd.DataFrame(self._native.responses.T, index, list(RESPONSE_COLUMNS))
        return table[["lowest", "highest", "sec", "rmsecv", "residual_sd", "slope", "bias"]]


def load(source: PathLike | bytes) -> Any:
    """Open a model file, given its path or its bytes, as a `Calibration` or a `Classifier`.

    Its checksum is verified, and its check spectra must give the results that it records. A model
    file holds no code.
    """
    if isinstance(source, (bytes, bytearray, memoryview)):
        native = _core.from_bytes(bytes(source))
    else:
        try:
            native = _core.load(os.path.expanduser(source))
        except ValueError as error:
            raise ValueError(f"{os.fspath(source)}: {error}") from None
    return Classifier(native) if native.classes else Calibration(native)
