"""What a path model shows, and which usual checks it fails, in plain words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from ._estimator import PathEstimator

# Rules of thumb in the field, which the findings quote.
_RELIABILITY, _AVE, _HTMT, _VIF = 0.7, 0.5, 0.9, 5


def findings(fit: PathEstimator) -> list[str]:
    found = list(fit.notes_)
    if fit.model_.paths:
        found += _structure(fit)
    else:
        correlations = fit.measure("construct_correlations")
        found.append(f"The scores correlate as follows: {_some(correlations, ' with ')}.")
    found += _checks(fit)
    if fit.missing_.cells:
        found.append(f"Missing values: {fit.missing_}.")
    if fit.bootstrap_ is not None and fit.bootstrap_.n_failed:
        found.append(fit.bootstrap_.describe_failures())
    if fit.prediction_ is not None:
        table = fit.prediction_.table
        text = (
            f"Out of sample, the model beats the mean for {(table['q2'] > 0).sum()} of "
            f"{len(table)} indicators"
        )
        if table["lm_rmse"].notna().any():
            text += f", and a linear regression for {(table['rmse'] < table['lm_rmse']).sum()}"
        found.append(f"{text}.")
    return found


def _structure(fit: PathEstimator) -> Iterator[str]:
    paths, r2 = fit.path_coefficients_, fit.r2_
    strongest = paths.iloc[[int(paths.abs().argmax())]]
    shares = r2.sort_values(ascending=False)
    yield f"The strongest path is {_some(strongest)}. R2 is highest for {_some(shares[:3])}."
    bootstrap = fit.bootstrap_
    if bootstrap is not None and bootstrap.has("path_coefficients"):
        table = bootstrap.table(bca=False)
        doubtful = paths[~((table["lower"] > 0) | (table["upper"] < 0))]
        text = (
            f"The {100 * bootstrap.level:g}% interval excludes zero for "
            f"{len(paths) - len(doubtful)} of {len(paths)} paths"
        )
        yield text + (f"; not for {_some(doubtful)}." if len(doubtful) else ".")
    elif not fit._data.n:
        yield "There are no standard errors yet: call bootstrap() first."


def _checks(fit: PathEstimator) -> Iterator[str]:
    if fit._task.sample_space:
        return
    model, failed = fit.model_, []
    sizes = dict(zip(model.blocks, fit._task.sizes, strict=True))
    reflective = [name for name in model.blocks if name not in model.formative]
    scales = [name for name in reflective if sizes[name] > 1]
    htmt, dimensions = fit.measure("htmt"), fit.measure("eigenvalue_2")[scales]
    htmt = htmt[[a in reflective and b in reflective for a, b in htmt.index]]
    rho_c, ave, outer = fit.rho_c_[scales], fit.ave_[scales], fit.vif_outer_
    outer = outer[[block in model.formative for block, _ in outer.index]].droplevel(0)
    loadings = fit.loadings_[[block in scales for block, _ in fit.loadings_.index]].droplevel(0)
    inner = fit.vif_inner_ if model.paths else outer[:0]
    for values, fault, joint in [
        (
            loadings[loadings < 0],
            "A negative loading, which lowers reliability, suggests reverse scoring",
            "",
        ),
        (rho_c[rho_c < _RELIABILITY], f"Composite reliability is below {_RELIABILITY}", ""),
        (ave[ave < _AVE], f"AVE is below {_AVE}", ""),
        (
            dimensions[dimensions >= 1],
            "A second eigenvalue of 1 or more suggests two dimensions",
            "",
        ),
        (
            htmt[htmt > _HTMT],
            f"HTMT is above {_HTMT}, so the constructs may not be distinct,",
            " with ",
        ),
        (outer[outer > _VIF], f"Formative weights are unstable, with a VIF above {_VIF},", ""),
        (inner[inner > _VIF], f"Paths are unstable, with a VIF above {_VIF},", " -> "),
    ]:
        if len(values):
            failed.append(f"{fault} for {_some(values, joint)}.")
    yield from failed
    if scales and not failed:
        yield (
            f"The usual checks hold: composite reliability of {_RELIABILITY} and AVE of {_AVE} or "
            f"more, one dimension per reflective block, HTMT up to {_HTMT} and VIF up to {_VIF}."
        )


def _some(values: pd.Series[Any], joint: str = " -> ", most: int = 5) -> str:
    shown = [
        f"{joint.join(map(str, key)) if isinstance(key, tuple) else key} ({value:.3f})"
        for key, value in values.iloc[:most].items()
    ]
    return ", ".join(shown) + (f" and {len(values) - most} more" if len(values) > most else "")
