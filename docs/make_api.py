"""Prints the API reference from the docstrings: python docs/make_api.py > docs/api.md"""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import latentfit as lf
from latentfit import analysis, calibration, composites, inference, io, spectra
from latentfit.analysis.plots import AnalysisPlots
from latentfit.calibration import monitoring, nesting, searching, transfer, validation

RESULTS = [
    spectra.Spectra,
    analysis.Analysis,
    AnalysisPlots,
    calibration.Assessment,
    calibration.ClassAssessment,
    validation.Validation,
    monitoring.ControlChart,
    transfer.Transfer,
    searching.Search,
    nesting.NestedValidation,
    nesting.RepeatedValidation,
    *(
        item
        for module in (inference, composites)
        for name in module.__all__
        if inspect.isclass(item := getattr(module, name))
    ),
]


def signature(function: Any) -> str:
    """Without annotations, which the docstrings give in words."""
    found = inspect.signature(function)
    kept = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name != "self"]
    return str(found.replace(parameters=kept, return_annotation=found.empty))


def block(heading: str, item: Any) -> str:
    text = inspect.getdoc(item) or ""
    summary, _, rest = text.partition("\n\n")
    return f"**`{heading}`**: {' '.join(summary.split())}\n" + (
        f"\n```text\n{rest}\n```\n" if rest else ""
    )


def members(kind: type, listed: dict[Any, str], name: str) -> Iterator[str]:
    """Each inherited member is described once, under the first class that has it."""
    shared: dict[str, list[str]] = {}
    for key, item in sorted(inspect.getmembers(kind)):
        is_value = isinstance(item, (property, cached_property))
        owner = next((base for base in kind.__mro__ if key in vars(base)), kind)
        if (
            key[0] == "_"
            or not owner.__module__.startswith("latentfit")
            or not (is_value or inspect.isfunction(item))
        ):
            continue
        if listed.setdefault((owner, key), name) != name:
            shared.setdefault(listed[owner, key], []).append(f"`{key}`")
        elif inspect.getdoc(item):
            yield block(f".{key}" + ("" if is_value else signature(item)), item)
    for other, keys in shared.items():
        yield f"As in `{other}`: {', '.join(keys)}.\n"


def main() -> None:
    print(
        "# API reference\n\nGenerated from the docstrings by "
        "`python docs/make_api.py > docs/api.md`."
    )
    first = ["PLS", "cross_validate", "CrossValidation", "analyze", "calibrate", "Calibration"]
    groups = {
        "latentfit": {f"lf.{name}": getattr(lf, name) for name in [*first, *lf.__all__]},
        "Files and data": {"lf.datasets.tecator": lf.datasets.tecator}
        | {f"lf.io.{name}": getattr(io, name) for name in io.__all__},
        "Results": {kind.__name__: kind for kind in RESULTS},
        "Path models": {f"lf.path.{name}": getattr(lf.path, name) for name in lf.path.__all__},
    }
    listed: dict[Any, str] = {}
    for title, items in groups.items():
        print(f"\n## {title}")
        for name, item in items.items():
            if inspect.ismodule(item) or listed.setdefault(item, name) != name:
                continue
            is_made = name[:3] == "lf." and inspect.isfunction(getattr(item, "__init__", None))
            call = (
                signature(item)
                if inspect.isfunction(item) or (is_made and "native" not in signature(item))
                else ""
            )
            parts = [
                block(name + call, item),
                *(members(item, listed, name) if inspect.isclass(item) else []),
            ]
            print(f"\n### {name}\n\n" + "\n".join(parts), end="")


if __name__ == "__main__":
    main()
