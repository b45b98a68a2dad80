"""A control chart of the errors on routine check samples."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from .._arrays import Floats
from .._labels import response_number
from ..plots import style
from ..reports import Figure, Report, Reportable, Section, Table, counted, format_number, in_words
from .model import Calibration
from .validation import Paired

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WARNING, ACTION = 2, 3  # times SEP


class ControlChart(Reportable):
    """The result of `Calibration.control_chart`.

    An alarm is one error past 3 SEP, two of three past 2 SEP on one side, or nine in a row on one
    side. A spectrum that is an outlier or cannot be computed is an alarm too.

    Attributes
    ----------
    table : DataFrame
        Per check sample: reference, predicted, error, status, and alarm, which is empty if none.
    sep : float
    """

    def __init__(
        self,
        calibration: Calibration,
        paired: Paired,
        response: Any,
        sep: float | None,
    ) -> None:
        k = response_number(calibration.response_names, response)
        self.response = calibration.response_names[k]
        (assessment, reference), expected = paired[:2], calibration.responses.iloc[k]
        self.sep = float(expected["rmsecv"] * expected["slope"] if sep is None else sep)
        if not 0 < self.sep < np.inf:
            raise ValueError(f"sep must be positive, got {sep}")
        predicted = assessment.value.reshape(len(assessment), -1)[:, k]
        errors = predicted - reference[:, k]
        if np.isnan(reference[:, k]).all():
            raise ValueError(f"no check sample has a reference value for {self.response!r}")
        alarm, known = np.full(len(errors), "", dtype=object), ~np.isnan(errors)
        alarm[known] = _alarms(errors[known] / self.sep)
        alarm[assessment.outlier & (alarm == "")] = "the spectrum is an outlier"
        alarm[np.isnan(predicted)] = "cannot be computed"
        columns = {
            "reference": reference[:, k],
            "predicted": predicted,
            "error": errors,
            "status": assessment.status,
            "alarm": alarm,
        }
        self.table = pd.DataFrame(columns, assessment.to_frame().index)

    @property
    def alarms(self) -> Any:
        """The rows of `table` that raise an alarm."""
        return self.table[self.table["alarm"].to_numpy() != ""]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the errors in order, with the warning and action limits."""
        ax, errors = style.axes(ax), self.table["error"].to_numpy()
        order = np.arange(len(errors))
        style.guide(ax, 0)
        for side in (-self.sep, self.sep):
            style.guide(ax, WARNING * side, ":")
            style.guide(ax, ACTION * side, "--")
        ax.plot(order, errors, color=style.BLUE, linewidth=0.6)
        style.points(ax, order, errors, label="Check samples")
        raised = np.flatnonzero((self.table["alarm"].to_numpy() != "") & ~np.isnan(errors))
        style.points(
            ax, order[raised], errors[raised], label="Alarms", color=style.VERMILION, marker="D"
        )
        ax.set(xlabel="Check sample, in order", ylabel=f"Error of {style.literal(self.response)}")
        ax.locator_params(axis="x", integer=True)
        style.legend(ax)
        style.label_points(ax, [order, errors], self.table.index, raised)
        return ax

    def report(self) -> Report:
        alarms = self.alarms
        finding = "No alarm: the calibration is in control."
        if len(alarms) > 0:
            finding = f"{counted(len(alarms), 'alarm')}, at {in_words(alarms.index.tolist())}. "
            finding += f"The first is: {alarms['alarm'].iloc[0]}."
        figure = Figure(
            "Errors",
            self.plot,
            "The dotted lines warn, at 2 SEP. The dashed ones call for action, at 3 SEP.",
            (9.2, 3.2),
        )
        subtitle = f"{counted(len(self.table), 'check sample')}; SEP {format_number(self.sep, 3)}."
        return Report(
            f"Control chart of {self.response}",
            subtitle,
            [finding],
            [Section("Check samples", [figure, Table("Alarms", alarms)])],
        )

    def __repr__(self) -> str:
        return (
            f"ControlChart({self.response}: {len(self.table)} samples, {len(self.alarms)} alarms)"
        )


def _alarms(errors: Floats) -> Any:
    def run(past: float, needed: int, of: int) -> Any:
        """Whether this error, and `needed` of the last `of`, are past a limit on one side."""
        raised = np.zeros(len(errors), dtype=bool)
        for beyond in (errors > past, errors < -past):
            recent = sliding_window_view(np.concatenate([np.zeros(of), beyond]), of)[1:]
            raised |= beyond & (recent.sum(axis=1) >= needed)
        return raised

    rules = {
        "past the action limit": (ACTION, 1, 1),
        "two of three past the warning limit": (WARNING, 2, 3),
        "nine in a row on one side": (0, 9, 9),
    }
    return np.select([run(*rule) for rule in rules.values()], list(rules), "")
