"""A set of spectra with what is known of each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._arrays import Floats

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
    meta : DataFrame
        Reference values and other columns, one row per spectrum.
    """

    X: Floats
    axis: Floats | None
    ids: list[str]
    meta: pd.DataFrame

    def __repr__(self) -> str:
        return f"Spectra({len(self.X)} x {self.X.shape[1]}, meta: {list(self.meta.columns)})"
