"""Puts the spectra of several files on one axis, and stacks them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats
from .._labels import column_order, listing
from ..preprocessing import Resample
from ..spectra import Spectra
from ._errors import ReadError, naming

# Axes that differ by less than this share of a step differ only in how they were rounded.
AXIS_TOLERANCE = 0.01

Part = tuple[str, Spectra]  # with the name of its file


def resampled(part: Part, target: Floats) -> Spectra:
    """Return the spectra on the target axis, refusing to extrapolate."""
    name, spectra = part
    axis = _axis(part)
    if _same(axis, target):
        return replace(spectra, axis=target)
    if _same(axis[::-1], target):
        return replace(spectra, X=np.ascontiguousarray(spectra.X[:, ::-1]), axis=target)
    steps = np.diff(axis)
    if not ((steps > 0).all() or (steps < 0).all()):
        raise ReadError(f"{name} cannot be resampled: its axis is out of order")
    low, high, slack = axis.min(), axis.max(), _slack(axis)
    if target.min() < low - slack or target.max() > high + slack:
        raise ReadError(
            f"{name} has {_describe(spectra)}, which does not cover {target.min():g} to "
            f"{target.max():g}; resampling does not extrapolate"
        )
    # Ends that lie just outside are clipped, which may make two points one.
    points, order = np.unique(np.clip(target, low, high), return_inverse=True)
    with naming(f"{name} cannot be resampled"):
        step = Resample(points).fit(np.zeros((1, len(axis))), axis=axis)
    # A missing value spoils only its neighbours, where `transform` would refuse the spectrum.
    X = step._recipe.transform(spectra.X, False)
    return replace(spectra, X=X.take(order, axis=1), axis=target)


def shared_axis(parts: Sequence[Part]) -> Floats:
    """Return the first file's axis, cut to the range that all files cover."""
    axes = list(map(_axis, parts))
    starts, ends = np.array([(a.min() - _slack(a), a.max() + _slack(a)) for a in axes]).T
    target: Floats = axes[0][(axes[0] >= starts.max()) & (axes[0] <= ends.min())]
    if len(target) < 2:
        one, other = parts[starts.argmax()], parts[ends.argmin()]
        raise ReadError(
            f"the files share no range to resample to: {one[0]} has {_describe(one[1])}, "
            f"and {other[0]} has {_describe(other[1])}"
        )
    return target


def aligned(part: Part, first: Part) -> Spectra | None:
    """Return the spectra with the channels of `first`, or None if they have others."""
    (name, spectra), (first_name, model) = part, first
    for kind in ("unit", "quantity"):
        own, wanted = getattr(spectra, kind), getattr(model, kind)
        if own and wanted and own != wanted:
            raise ReadError(
                f"{name} is in {own}, but {first_name} is in {wanted}; "
                "read them separately, or export them alike"
            )
    if spectra.X.shape[1] != model.X.shape[1] or (spectra.axis is None) != (model.axis is None):
        return None
    if spectra.axis is not None and model.axis is not None:
        same = _same(spectra.axis, model.axis) or _same(spectra.axis[::-1], model.axis)
        return resampled(part, model.axis) if same else None
    if spectra.channels is None or model.channels is None:
        return spectra if spectra.channels == model.channels else None
    with naming(name):
        if set(spectra.channels) != set(model.channels):
            return None
        order = column_order(model.channels, spectra.channels)
    X = spectra.X if order is None else spectra.X[:, order]
    return replace(spectra, X=X, channels=model.channels)


def mismatch(odd: Sequence[Part], first: Part) -> ReadError:
    """Return the error for files whose channels are not those of `first`."""
    name, spectra = odd[0]
    more = list(dict.fromkeys(other for other, _ in odd[1:] if other != name))
    advice = "choose the files with a pattern such as '*.csv'"
    if spectra.axis is not None and first[1].axis is not None:
        advice = "pass resample=True to interpolate them onto one axis"
        if len(spectra.axis) == len(first[1].axis):
            j = np.abs(spectra.axis - first[1].axis).argmax()
            advice = f"{spectra.axis[j]:.8g} stands for {first[1].axis[j]:.8g}; {advice}"
    return ReadError(
        f"the axes differ: {name} has {_describe(spectra)}, but {first[0]} has "
        f"{_describe(first[1])}{f' (also unlike it: {listing(more)})' if more else ''}; {advice}"
    )


def stack(parts: Sequence[Part]) -> Spectra:
    """Return the parts as one set, refusing those whose channels differ from the first's."""
    if len(parts) == 1:
        return parts[0][1]
    # A file that states its units is the yardstick, lest two others differ unnoticed.
    stated = {
        kind: next(filter(None, (getattr(spectra, kind) for _, spectra in parts)), None)
        for kind in ("unit", "quantity")
    }
    first = parts[0][0], replace(parts[0][1], **stated)  # type: ignore[arg-type]
    results = [aligned(part, first) for part in parts]
    if odd := [part for part, result in zip(parts, results, strict=True) if result is None]:
        raise mismatch(odd, first)
    sets = [spectra for spectra in results if spectra is not None]
    spelling: dict[str, str] = {}
    columns: dict[str, dict[int, Any]] = {}
    for k, spectra in enumerate(sets):
        for name in map(str, spectra.columns):
            known = spelling.setdefault(name.casefold(), name)
            columns.setdefault(name if k in columns.get(known, ()) else known, {})[k] = (
                spectra.columns[name]
            )
    return replace(
        first[1],
        X=np.concatenate([spectra.X for spectra in sets]),
        ids=[name for spectra in sets for name in spectra.ids],
        columns={name: _column(pieces, sets) for name, pieces in columns.items()},
        layout="; ".join(list(dict.fromkeys(spectra.layout for spectra in sets))[:3]),
        named=all(spectra.named for spectra in sets),
        image_shape=None,
        misfits={
            spelling[name.casefold()]: text
            for spectra in reversed(sets)
            for name, text in spectra.misfits.items()
        },
    )


def _column(pieces: dict[int, Any], sets: Sequence[Spectra]) -> NDArray[Any]:
    blank = np.nan if all(piece.dtype != object for piece in pieces.values()) else None
    return np.concatenate(
        [pieces[k] if k in pieces else np.full(len(s), blank) for k, s in enumerate(sets)]
    )


def _axis(part: Part) -> Floats:
    if part[1].axis is None:
        raise ReadError(f"{part[0]} has no axis, so it cannot be resampled")
    return part[1].axis


def _slack(axis: Floats) -> float:
    return AXIS_TOLERANCE * abs(float(axis[-1] - axis[0])) / max(len(axis) - 1, 1)


def _same(axis: Floats, other: Floats) -> bool:
    return len(axis) == len(other) and bool(np.abs(axis - other).max() <= _slack(axis))


def _describe(spectra: Spectra) -> str:
    count = spectra.X.shape[1]
    if spectra.axis is not None:
        return f"{count} points from {spectra.axis[0]:.8g} to {spectra.axis[-1]:.8g}"
    names = f" ({listing(spectra.channels)})" if spectra.channels else ""
    return f"{count} channels{names} and no axis"
