"""What a path model shows, and which usual checks it fails, in plain words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..reports import in_words
from .moderation import levels_of

if TYPE_CHECKING:
    from ._estimator import PathEstimator

# Rules of thumb in the field, which the findings quote.
_RELIABILITY, _AVE, _HTMT, _VIF, _LOADING = 0.7, 0.5, 0.9, 5, 0.4
# Past this many indicators a block is not a scale of a survey, and those rules do not apply.
LONGEST_SCALE = 30


def findings(fit: PathEstimator) -> list[str]:
    found = list(fit.notes_)
    if fit.model_.paths:
        found += _structure(fit)
    else:
        correlations = fit.measure("construct_correlations")
        found.append(f"The scores correlate as follows: {some(correlations, ' with ')}.")
    found += _overfitting(fit)
    found += _extensions(fit)
    found += _checks(fit)
    if fit.missing_.cells:
        found.append(f"Missing values: {fit.missing_}.")
    if fit.bootstrap_ is not None and (fit.bootstrap_.n_failed or fit.bootstrap_.n_inadmissible):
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
    if fit.groups_ is not None:
        found += fit.groups_._findings()
    return found


def _structure(fit: PathEstimator) -> Iterator[str]:
    paths, r2 = fit.path_coefficients_, fit.r2_
    strongest = paths.iloc[[int(paths.abs().argmax())]]
    shares = r2.sort_values(ascending=False)
    yield f"The strongest path is {some(strongest)}. R2 is highest for {some(shares[:3])}."
    bootstrap = fit.bootstrap_
    if bootstrap is not None and bootstrap.has("path_coefficients"):
        free = [path not in fit.model_.fixed for path in fit.model_.paths]
        table, paths = bootstrap.table(bca=False)[free], paths[free]
        doubtful = paths[~((table["lower"] > 0) | (table["upper"] < 0))]
        text = (
            f"The {100 * bootstrap.level:g}% interval excludes zero for "
            f"{len(paths) - len(doubtful)} of {len(paths)} paths"
        )
        yield text + (f"; not for {some(doubtful)}." if len(doubtful) else ".")
    elif not fit._data.n and fit._members is None:
        yield "There are no standard errors yet: call bootstrap() first."


def _overfitting(fit: PathEstimator) -> Iterator[str]:
    levels = dict.fromkeys(fit._source.columns, 0)
    for block, _, _ in fit._source.categories.keys:
        levels[block] += 1
    sizes = {name: max(len(names), levels[name]) for name, names in fit._source.columns.items()}
    if wide := [name for name, size in sizes.items() if size > fit.n_samples_ / 4]:
        yield (
            f"With so many indicators or levels for {fit.n_samples_} rows, {in_words(wide)} could "
            "fit noise as well, in the bootstrap too. Judge the paths by cross_validate()."
        )


def _extensions(fit: PathEstimator) -> Iterator[str]:
    model, spec = fit.model_, fit._spec
    for term, to in model.paths:
        if term in spec.terms and len(set(spec.terms[term])) == 2:
            (a, b), paths = spec.terms[term], fit.path_coefficients_
            if levels := levels_of(fit, b):
                slopes = [
                    f"{paths[a, to] + z * paths[term, to]:.3f} for {level}"
                    for level, z in levels.items()
                ]
                yield f"By {b}, the slope of {to} on {a} is {in_words(slopes)}."
                continue
            low, high = (paths[a, to] + sign * paths[term, to] for sign in (-1, 1))
            yield (
                f"The slope of {to} on {a} is {low:.3f} where {b} is one SD below its mean, and "
                f"{high:.3f} where it is one above."
            )
    for name in model.formative if fit._stage.repeats else ():
        if name in spec.lower_order and spec.predecessors(name):
            yield (
                f"{name} is fully explained by its parts, so read the total effects on it, and not "
                "the direct ones. Its causes were given paths to its parts."
            )
    if bound := [f"{a} -> {b}" for a, b in model.signs if fit.path_coefficients_[a, b] == 0]:
        yield f"Held at zero by its sign, where t and p do not apply: {in_words(bound)}."
    if any(rule.update == "sparse" for rule in fit._task.rules):
        counts = {name: fit._values("weights")[own] != 0 for name, own in fit._slices().items()}
        kept = [f"{chosen.sum()} of {len(chosen)} in {name}" for name, chosen in counts.items()]
        yield f"The selected indicators are {in_words(kept)}."


def is_survey(fit: PathEstimator) -> bool:
    """Say whether reliability and validity are what a reader of this fit would ask about."""
    return fit._task.method != "rgcca" and max(fit._task.sizes) <= LONGEST_SCALE


def _checks(fit: PathEstimator) -> Iterator[str]:
    faults = _faults(fit)
    if fit.first_stage_ is not None and fit._spec.lower_order and not fit._stage.repeats:
        # The lower-order constructs have their indicators only in the first stage.
        parts = {name for names in fit._spec.lower_order.values() for name in names}
        for fault, (values, joint) in _faults(fit.first_stage_).items():
            own = values[[bool(parts & set(_as_tuple(key))) for key in values.index]]
            faults[f"In the first stage: {fault}"] = own, joint
    failed = [f"{f} for {some(v, joint)}." for f, (v, joint) in faults.items() if len(v)]
    yield from failed
    if any("AVE" in fault for fault in faults) and not failed:
        yield (
            f"The usual checks hold: loadings of {_LOADING}, alpha and composite reliability of "
            f"{_RELIABILITY} and AVE of {_AVE} or more, one dimension per reflective block, the "
            f"Fornell-Larcker criterion, HTMT up to {_HTMT} and VIF up to {_VIF}."
        )


def _faults(fit: PathEstimator) -> dict[str, tuple[pd.Series[Any], str]]:
    """Return, for each rule, the values that break it and what joins the parts of their keys."""
    model, spec, task = fit.model_, fit._spec, fit._task
    faults = {}
    # A repeated-indicator construct and a product are not scales of their own.
    made = {*spec.terms, *(spec.lower_order if fit._stage.repeats else ())}
    if model.paths:
        inner = fit.vif_inner_[[not (fit._stage.repeats and b in made) for _, b in model.paths]]
        faults[f"Paths are unstable, with a VIF above {_VIF},"] = inner[inner > _VIF], " -> "
    if task.sample_space:
        return faults
    regressed = [
        name
        for name, rule in zip(model.blocks, task.rules, strict=True)
        if rule.formative and rule.update == "inverse" and rule.tau == 0 and name not in made
    ]
    outer = fit.vif_outer_[[block in regressed for block, _ in fit.vif_outer_.index]]
    faults[f"Formative weights are unstable, with a VIF above {_VIF},"] = outer[outer > _VIF], ": "
    reflective = [name for name in model.blocks if name not in {*model.formative, *made}]
    scales = [name for name in reflective if len(fit._data.columns[name]) > 1]
    if not (scales and is_survey(fit)):
        return faults
    htmt, second = fit.measure("htmt"), fit.measure("eigenvalue_2")[scales]
    htmt = htmt[[a in reflective and b in reflective for a, b in htmt.index]]
    loadings = fit.loadings_[[block in scales for block, _ in fit.loadings_.index]]
    weak = loadings[(loadings >= 0) & (loadings < _LOADING)]
    alpha, rho_c, ave = fit.alpha_[scales], fit.rho_c_[scales], fit.ave_[scales]
    others = [name for name in model.blocks if name not in made]
    shared = fit._symmetric("construct_correlations", 0.0).loc[scales, others].abs()
    margin = ave**0.5 - shared.max(axis=1)
    return {
        "A negative loading, which lowers reliability, suggests reverse scoring": (
            loadings[loadings < 0],
            ": ",
        ),
        f"The loading is below {_LOADING}": (weak, ": "),
        f"Cronbach's alpha is below {_RELIABILITY}": (alpha[alpha < _RELIABILITY], ""),
        f"Composite reliability is below {_RELIABILITY}": (rho_c[rho_c < _RELIABILITY], ""),
        f"AVE is below {_AVE}": (ave[ave < _AVE], ""),
        "A second eigenvalue of 1 or more suggests two dimensions": (second[second >= 1], ""),
        "The root of AVE falls short of a correlation (Fornell-Larcker)": (margin[margin < 0], ""),
        f"HTMT is above {_HTMT}, so the constructs may not be distinct,": (
            htmt[htmt > _HTMT],
            " with ",
        ),
    } | faults


def _as_tuple(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def some(values: pd.Series[Any], joint: str = " -> ", most: int = 5) -> str:
    shown = [
        f"{joint.join(map(str, key)) if isinstance(key, tuple) else key} ({value:.3f})"
        for key, value in values.iloc[:most].items()
    ]
    return ", ".join(shown) + (f" and {len(values) - most} more" if len(values) > most else "")
