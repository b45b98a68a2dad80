"""Data that ships with the package."""

from __future__ import annotations

import numpy as np

from ..spectra import Spectra


def tecator() -> Spectra:
    """Return 215 near-infrared spectra of meat, with their water, fat and protein in percent.

    They were recorded by Tecator AB on an Infratec Food and Feed Analyzer. A publication that
    uses them should name the company and the instrument: see ``tecator_permission.txt`` beside
    this module.

    ``meta["set"]`` is the customary split: "C" to train (129), "M" to monitor (43) and "T" to
    test (43). The source gives only the range, 850 to 1050 nm, so the axis is 100 even steps over
    it. Twenty-two spectra occur twice.
    """
    from importlib.resources import files

    import pandas as pd

    with files(__name__).joinpath("tecator.csv").open("rb") as file:
        table = pd.read_csv(file)
    columns = ["set", "water", "fat", "protein"]
    X = np.array(table.drop(columns=["id", *columns]), dtype=np.float64, order="C")
    return Spectra(X, np.linspace(850.0, 1050.0, X.shape[1]), list(table["id"]), table[columns])
