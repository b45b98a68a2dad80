"""A calibration as a few elementary operations, which every export can write down.

A linear step's numbers are read off the engine, by passing unit spectra through it, so that no
export works out a filter for itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ... import _core
from ..._arrays import Floats, Indices
from ...preprocessing import Kind, describe_spec
from ..model import Calibration

_WINDOWED = (Kind.RANGES, Kind.RESAMPLE, Kind.SAVITZKY_GOLAY, Kind.GAP_SEGMENT, Kind.CHANNELS)
_STANDARDIZING = (Kind.LOW_RANK, Kind.BANDED)
_LINEAR = (*_WINDOWED, Kind.DETREND, *_STANDARDIZING)
_MOST_CHANNELS = 50_000  # probing takes time in proportion to their square


class Operation(NamedTuple):
    """One step. Windowed: out[i] = sum(values[i] * x[columns[i]]).

    Otherwise `values` is the step's parameters, or for detrend and scatter its vectors.
    """

    kind: Kind
    inputs: int
    outputs: int
    values: Floats
    columns: Indices | None = None


class Plan(NamedTuple):
    """The operations, and then coefficients @ (x[used] - center) + offset."""

    operations: list[Operation]
    used: Indices
    center: Floats
    coefficients: Floats
    offset: Floats


def make_plan(calibration: Calibration, target: str, linear_only: bool) -> Plan:
    recipe, predictor = calibration._native.recipe, calibration._native.predictor
    steps = recipe.steps
    for spec in steps:
        if spec[0] == Kind.ASLS or (linear_only and spec[0] not in _LINEAR):
            why = "is iterative" if spec[0] == Kind.ASLS else "is not linear"
            raise ValueError(
                f"{describe_spec(spec)} {why}, so it cannot be exported as {target}. "
                "The model file runs it."
            )
    if recipe.channels > _MOST_CHANNELS:
        raise ValueError(f"an export may have {_MOST_CHANNELS} channels, not {recipe.channels}")
    # The linear steps at the end fold into the coefficients.
    split = max((s + 1 for s, (kind, _) in enumerate(steps) if kind not in _LINEAR), default=0)
    for spec in steps[:split]:
        if spec[0] in _STANDARDIZING:
            raise ValueError(
                f"{describe_spec(spec)} can be exported only if all later steps are linear, and "
                f"{describe_spec(steps[split - 1])} is not. The model file runs it."
            )
    head, tail = recipe.part(0, split), recipe.part(split, len(steps))
    coefficients = np.vstack([block @ predictor.coefficients().T for _, block in _probe(tail)]).T
    used = np.flatnonzero(coefficients.any(axis=0))
    spectrum = calibration._native.check_spectra[:1]
    center, offset = (
        head.transform(spectrum, True)[0, used],
        np.ravel(calibration.predict(spectrum)),
    )
    operations = [_operation(recipe.part(s, s + 1)) for s in range(split)]
    return Plan(operations, used, center, coefficients[:, used], offset)


def _probe(recipe: _core.Recipe) -> Iterator[tuple[int, Floats]]:
    """Yield blocks of a linear recipe's matrix, which has a row per input channel."""
    constant = recipe.transform(np.zeros((1, recipe.channels)), True)
    for first in range(0, recipe.channels, 256):
        units = np.eye(min(256, recipe.channels - first), recipe.channels, first)
        yield first, recipe.transform(units, True) - constant


def _operation(step: _core.Recipe) -> Operation:
    ((number, parameters),) = step.steps
    kind, sizes = Kind(number), (step.channels, step.output_channels)
    if kind in (Kind.DETREND, Kind.SCATTER):
        return Operation(kind, *sizes, step.vectors(0))
    if kind not in _WINDOWED:
        return Operation(kind, *sizes, np.array(parameters))
    found = [
        (first + (at := np.nonzero(block))[0], at[1], block[at]) for first, block in _probe(step)
    ]
    inputs, outputs, values = map(np.concatenate, zip(*found, strict=True))
    start, end = np.full(sizes[1], sizes[0]), np.zeros(sizes[1], dtype=np.intp)
    np.minimum.at(start, outputs, inputs)
    np.maximum.at(end, outputs, inputs)
    weights = np.zeros((sizes[1], (end - start).max() + 1))
    weights[outputs, inputs - start[outputs]] = values
    # A shorter window repeats its last channel with weight 0, and so reads nothing unused.
    columns = np.minimum(start[:, None] + np.arange(weights.shape[1]), end[:, None])
    return Operation(kind, *sizes, weights, columns)
