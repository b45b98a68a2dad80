"""`fit --inference`: further analyses of a calibration, for its report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..calibration import Calibration
from ..folds import Blocks
from ..pls import PLS
from ..selection import Selection
from ..validation import cross_validate
from ._inputs import Values
from ._options import together
from ._terms import cv_column
from ._training import Sets

if TYPE_CHECKING:
    from ..reports import Report

_KINDS = (
    "jackknife",
    "bootstrap",
    "selectivity",
    "permutation",
    "voet",
    "repeated",
    "nested",
    "adjcv",
)
# These work on the final variables, which have to have been chosen without y.
_ON_FIXED_VARIABLES = ("jackknife", "bootstrap", "permutation", "adjcv")

inference_options = together(
    click.option(
        "--inference",
        type=click.Choice(_KINDS),
        multiple=True,
        metavar="KIND",
        help=f"Add one of {', '.join(_KINDS)} to the report. Repeatable.",
    ),
    click.option(
        "--resamples",
        type=click.IntRange(2, 10**6),
        default=1000,
        show_default=True,
        help="Of the bootstrap and the permutation test.",
    ),
    click.option("--seed", type=click.IntRange(0, 2**32), default=0, help="Of what is random."),
)


def infer(
    values: Values, calibration: Calibration, sets: Sets, steps: list[Any], searched: bool
) -> tuple[list[Report], dict[str, Any]]:
    """Return the reports that were asked for, and their tables by kind."""
    kinds = list(dict.fromkeys(values["inference"]))
    selected = any(isinstance(step, Selection) for step in steps)
    for kind in kinds:
        if searched and kind in ("permutation", "repeated", "nested", "adjcv"):
            raise ValueError(
                f"{kind} would flatter the winner of a search, whose report has its honest error"
            )
        if selected and kind in _ON_FIXED_VARIABLES:
            raise ValueError(
                f"{kind} would flatter variables that were selected by y; use nested or repeated"
            )
        if kind == "nested" and values["n_components"]:
            raise ValueError("nested judges the choice of components, and --components leaves none")
        if kind in ("bootstrap", "repeated") and (
            cv_column(values["cv"]) or isinstance(sets.arguments["cv"], Blocks)
        ):
            raise ValueError(
                f"{kind} draws samples at random, across the folds of --cv; "
                f"name what belongs together with --groups"
            )
    found = {kind: _run(kind, values, calibration, sets, steps) for kind in kinds}
    return [report for report, _ in found.values()], {
        kind: table for kind, (_, table) in found.items()
    }


def _run(
    kind: str, values: Values, calibration: Calibration, sets: Sets, steps: list[Any]
) -> tuple[Report, Any]:
    import pandas as pd

    from .. import inference
    from .._samples import Samples
    from ..calibration.nesting import nested_cross_validate, repeated_cross_validate
    from ..folds import fold_labels
    from ..reports import Report, Section, Table

    analysis, seed, count = calibration.analysis, values["seed"], values["resamples"]
    cases, groups, model = analysis.cases, analysis.options.groups, analysis.model
    X, y = (
        pd.DataFrame(cases.x, columns=cases.x_names),
        pd.DataFrame(cases.y, columns=cases.y_names),
    )
    assert analysis.cv is not None
    assert isinstance(model, PLS)
    # The calibration's own folds, since they may say which rows depend on each other.
    samples = Samples.gather(sets.train, sets.responses, None, None, **sets.arguments)
    is_plain = values["cv"] in (None, "loo")
    folds = samples.groups % 10 if is_plain else fold_labels(samples.folds(), len(X), kind)
    longest = PLS(len(analysis.cv.press), model.scale)
    raw: dict[str, Any] = sets.arguments | {"preprocess": steps}
    cv = raw.pop("cv")
    result: Any
    if kind == "selectivity":
        result = inference.describe(model)
        return Report("", "", [], [result.selectivity_section()]), result.selectivity_ratio
    if kind == "adjcv":
        errors = cross_validate(longest, X, y, folds, groups, adjust=True).adjcv
        counts = pd.RangeIndex(1, len(analysis.cv.press) + 1, name="component")
        table = pd.DataFrame(errors, counts, cases.y_names)
        note = f"RMSECV in {folds.max() + 1} folds, less its bias from training on fewer rows."
        return Report("", "", [], [Section("Adjusted error", [Table("adjCV", table, note)])]), table
    if kind == "jackknife":
        result = inference.jackknife(
            model, X, y, "loo" if is_plain and len(X) <= 1000 else folds, groups
        )
    elif kind == "bootstrap":
        result = inference.bootstrap(model, X, y, count, groups, seed=seed)
    elif kind == "permutation":
        result = inference.permutation_test(
            longest, X, y, folds, groups, permutations=count, seed=seed
        )
    elif kind == "voet":
        result = inference.van_der_voet(analysis.cv, y, groups, seed=seed)
    elif kind == "repeated":
        result = repeated_cross_validate(
            longest, sets.train, sets.responses, int(folds.max()) + 1, seed=seed, **raw
        )
    else:
        result = nested_cross_validate(
            longest,
            sets.train,
            sets.responses,
            None if is_plain else cv,
            rule=values["rule"] or "one-se",
            **raw,
        )
    return result.report(), result.table if hasattr(result, "table") else result.coefficients
