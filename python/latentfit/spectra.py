"""A set of spectra with what is known of each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ._arrays import Floats
from ._labels import listing

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Spectra:
    """Spectra and their other columns.

    Attributes
    ----------
    X : ndarray of shape (n_samples, n_channels)
    axis : ndarray of shape (n_channels,), or None
        The wavelength or wavenumber of each channel.
    ids : list of str
    columns : dict of str to ndarray, or DataFrame
        Reference values and other columns, one row per spectrum. Needs no pandas.
    meta : DataFrame
        The same columns, as a frame.
    channels : list of str, or None
        The names of the columns of `X`, where a table has names but no axis.
    unit, quantity : str or None
        What the axis and the values measure ("nm", "absorbance"), if the file says.
    layout : str
        What was found in the file, in words.
    notes : tuple of str
        What was left out or is doubtful.
    named : bool
        False if the file names no samples, so that `ids` are only positions.
    samples : list of str, or None
        The sample of each spectrum, where replicates have ids of their own. See `groups`.
    unmatched, unused : tuple of str
        After a join: the spectra without laboratory values, and the reverse.
    image_shape : (lines, samples), or None
        The shape of the image whose pixels these are, line by line.
    misfits : mapping of str to str
        For each column of numbers that also holds text, where that text is.
    """

    X: Floats
    axis: Floats | None
    ids: list[str]
    columns: Any = field(default_factory=dict)
    _: KW_ONLY
    channels: list[str] | None = None
    unit: str | None = None
    quantity: str | None = None
    layout: str = ""
    notes: tuple[str, ...] = ()
    named: bool = True
    samples: list[str] | None = None
    unmatched: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    image_shape: tuple[int, int] | None = None
    misfits: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def meta(self) -> pd.DataFrame:
        """Reference values and other columns, one row per spectrum."""
        import pandas as pd

        return pd.DataFrame(dict(self.columns), index=pd.RangeIndex(len(self)))

    @property
    def groups(self) -> list[str]:
        """One label per spectrum, shared by replicates: the `groups` of a cross-validation."""
        return self.ids if self.samples is None else self.samples

    def values(self, name: str) -> Floats:
        """Return a column as numbers, with NaN where it is empty. Letter case does not matter."""
        name = find_name(name, self.columns)
        column = np.asarray(self.columns[name])
        if column.dtype.kind in "biuf":
            return column.astype(np.float64)
        texts = [cell for cell in column[:100] if cell is not None]
        raise ValueError(
            self.misfits.get(name) or f"column {name!r} holds text, not numbers: {listing(texts)}"
        )

    def take(self, rows: Any) -> Spectra:
        """Return the spectra that a mask, a slice or a list of positions selects."""
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        return replace(
            self,
            X=self.X[chosen],
            ids=[self.ids[i] for i in chosen],
            columns={name: np.asarray(self.columns[name])[chosen] for name in self.columns},
            samples=None if self.samples is None else [self.samples[i] for i in chosen],
            image_shape=None,
        )

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        found = f"; {self.layout}" if self.layout else ""
        return f"Spectra({len(self)} x {self.X.shape[1]}, meta: {list(self.columns)}{found})"


def find_name(name: str, names: Iterable[Any], kind: str = "column") -> str:
    """Return the one of `names` that is `name`, or differs from it only in case and spacing."""
    known = list(map(str, names))
    if name in known:
        return name
    wanted = str(name).casefold().split()
    close = [other for other in known if other.casefold().split() == wanted]
    if len(close) != 1:
        raise ValueError(f"there is no {kind} {name!r}; there are {listing(known, 12) or 'none'}")
    return close[0]
