"""`latentfit demo files`: the data that ships with the package, as a user's files."""

from __future__ import annotations

import io
from importlib.resources import files as package_files
from pathlib import Path

import click
import numpy as np

from .. import datasets
from .._files import replacing
from .._writing import Part, write_csv


@click.command()
@click.argument("folder", default="meat", type=click.Path(file_okay=False, path_type=Path))
def files(folder: Path) -> None:
    """Write spectra and laboratory values to try the commands on, by default to meat/."""
    from ..path import simulated_survey

    meat, (survey, model) = datasets.tecator(), simulated_survey()
    is_new = (meat.meta["set"] == "T").to_numpy()
    contents: dict[str, tuple[str, bytes]] = {}
    for spectra, lab, data, role in [
        ("spectra.csv", "lab.csv", meat.take(~is_new), "to calibrate on"),
        ("new.csv", "new-lab.csv", meat.take(is_new), "to predict"),
    ]:
        assert data.axis is not None
        ids = ("id", data.ids)
        channels = zip((f"{x:.2f} nm" for x in data.axis), data.X.T, strict=True)
        values = [(name, data.values(name)) for name in ("water", "fat", "protein")]
        contents[spectra] = f"{len(data)} Tecator meat spectra {role}", _csv([ids, *channels])
        grade = ("grade", np.where(data.values("fat") < 15, "lean", "fatty"))
        contents[lab] = (
            "their water, fat and protein in percent, and a grade",
            _csv([ids, *values, grade]),
        )
    assert meat.axis is not None
    moved = zip(
        (f"{x:.2f} nm" for x in meat.axis),
        (0.1 + meat.X[:30] * np.linspace(0.9, 1.1, 100)).T,
        strict=True,
    )
    contents["second.csv"] = (
        "30 of them on a simulated second instrument",
        _csv([("id", meat.ids[:30]), *moved]),
    )
    permission = package_files(datasets).joinpath("tecator_permission.txt").read_bytes()
    contents["README.txt"] = "Tecator's permission note", permission
    contents["survey.csv"] = "a simulated survey", _csv(list(survey.items()))
    contents["survey-model.txt"] = "its path model", f"{model}\n".encode()

    for name, (_, content) in contents.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise ValueError(f"{folder / name} exists with other content; name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for name, (description, content) in contents.items():
        with replacing(folder / name) as file:
            file.write(content)
        click.echo(f"{folder / name}: {description}")


def _csv(columns: Part) -> bytes:
    write_csv(file := io.BytesIO(), [columns])
    return file.getvalue()
