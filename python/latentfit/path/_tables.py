"""The tables of a fitted path model, by name."""

from __future__ import annotations

from collections.abc import Container
from typing import TYPE_CHECKING

import pandas as pd

from ._constraints import in_words
from .moderation import moderated_paths

if TYPE_CHECKING:
    from ._estimator import PathEstimator

_FIT_NAMES = {
    "gof": "GoF",
    "saturated": "SRMR, saturated",
    "estimated": "SRMR, estimated",
    "composite_saturated": "SRMR of composites, saturated",
    "composite_estimated": "SRMR of composites, estimated",
    "gsca": "SRMR of GSCA's model",
    "fit": "FIT",
    "afit": "AFIT",
    "fit_measurement": "FIT of the measurement model",
    "fit_structural": "FIT of the structural model",
}


def tables(fit: PathEstimator) -> dict[str, pd.DataFrame]:
    found = main_tables(fit)
    for name in fit.bootstrap_.measures if fit.bootstrap_ else ():
        if fit.bootstrap_ and _sheet(name) not in found:
            found[_sheet(name)] = fit.bootstrap_.table(name)
    found["construct_correlations"], found["trace"] = fit.construct_correlations_, fit.trace_
    if fit.groups_ is not None:
        found |= fit.groups_.tables()
    if not fit._data.n:
        found["scores"] = fit.scores_
    return found


def _extension_tables(fit: PathEstimator) -> dict[str, pd.DataFrame]:
    found, first = {}, fit.first_stage_
    if words := in_words(fit.model_):
        found["constraints"] = pd.Series(words).rename_axis(["from", "to"]).to_frame("constraint")
    if moderated_paths(fit):
        found["simple_slopes"] = fit.simple_slopes()
    if "quantifications" in fit.measures_:
        found["quantifications"] = fit.quantifications_.to_frame("value")
    if first is not None and fit._spec.lower_order and not fit._stage.repeats:
        earlier = main_tables(first)
        parts = [name for name in first.model_.blocks if name not in fit.model_.blocks]
        for name in ("indicators", "reliability"):
            rows = earlier[name].index.get_level_values("construct").isin(parts)
            found[f"first_stage_{name}"] = earlier[name][rows]
        if "htmt" in earlier:
            found["first_stage_htmt"] = earlier["htmt"]
    return found


def _extension_settings(fit: PathEstimator) -> dict[str, str]:
    spec, settings = fit._spec, {}
    if spec.lower_order:
        approach = {"two_stage": "disjoint two-stage", "repeated": "repeated indicators"}
        settings["Higher order"] = approach[spec.higher_order]
    if spec.terms:
        approach = {"two_stage": "two-stage", "product_indicator": "product indicators"}
        settings["Interactions"] = approach[spec.interaction]
    for scale, names in [("Ordinal", spec.ordinal), ("Nominal", spec.nominal)]:
        if names:
            settings[scale] = ", ".join(map(str, names))
    if fit._task.method != "plspm" and not all(isinstance(m, str) for m in spec.modes.values()):
        settings["PLS modes"] = "not used by this estimator"
    if fit.groups_ is not None and (test := fit.groups_.permutation_test_):
        settings["Permutations"] = (
            f"{test.n_permutations} (seed {test.seed}), {test.n_failed} failed; "
            f"{'robust' if test.robust else 'plain'}"
        )
    if fit.groups_ is not None and (boot := fit.groups_.bootstrap_):
        settings["Bootstrap by group"] = f"{boot.n_resamples} resamples (seed {boot.seed})"
    return settings


def _sheet(measure: str) -> str:
    """Return the name of a measure's bootstrap table, within a sheet name's 31 characters."""
    return f"bootstrap_{measure}" if len(measure) <= 21 else f"bootstrap_{measure.split('_')[0]}"


def main_tables(fit: PathEstimator, shown: Container[str] = ()) -> dict[str, pd.DataFrame]:
    """Return the tables of a report, with the bootstrap's that `shown` names."""
    has, bootstrap = set(fit.measures_), fit.bootstrap_
    found: dict[str, pd.DataFrame] = {}

    def columns(**measures: str) -> pd.DataFrame:
        return pd.DataFrame(
            {key: fit.measure(name) for key, name in measures.items() if name in has}
        )

    if fit.model_.paths:
        found["paths"] = columns(estimate="path_coefficients", f2="f2", vif="vif_inner")
        if bootstrap is not None and bootstrap.has("path_coefficients"):
            found["paths"] = (
                bootstrap.table().drop(columns="mean").join(found["paths"][["f2", "vif"]])
            )
        found["r2"] = columns(r2="r2", r2_adjusted="r2_adjusted", redundancy="redundancy")
        found["effects"] = fit.effects_
    if "specific_indirect_effects" in has:
        found["specific_indirect_effects"] = columns(estimate="specific_indirect_effects")
    found["indicators"] = columns(weight="weights", loading="loadings", vif="vif_outer")
    found["cross_loadings"] = fit.cross_loadings_
    found["reliability"] = columns(alpha="alpha", rho_a="rho_a", rho_c="rho_c", ave="communality")
    found["fornell_larcker"] = fit.fornell_larcker_
    if "htmt" in has:
        found["htmt"], found["unidimensionality"] = fit.htmt_, fit.unidimensionality_
    indices = ["fit_indices"] * (fit._task.method == "gsca") + ["gof", "srmr"]
    if parts := [fit.measure(name) for name in indices if name in has]:
        found["fit"] = pd.concat(parts).dropna().rename(_FIT_NAMES).to_frame("value")
    found |= fit._own_tables() | _extension_tables(fit)
    if fit.prediction_ is not None:
        found["prediction"] = fit.prediction_.table
    if fit.missing_.cells:
        found["missing"] = (
            pd.Series(fit.missing_.by_indicator)
            .rename_axis(["construct", "indicator"])
            .to_frame("cells")
        )
    if bootstrap is not None:
        found |= {_sheet(m): bootstrap.table(m) for m in bootstrap.measures if _sheet(m) in shown}
        if bootstrap.n_failed:
            found["bootstrap_failures"] = bootstrap.failures.to_frame()
    found["settings"] = pd.Series(_settings(fit)).to_frame("value")
    return found


def _settings(fit: PathEstimator) -> dict[str, str]:
    task, bootstrap, prediction = fit._task, fit.bootstrap_, fit.prediction_
    outcome = "converged" if fit.converged_ else "did not converge"
    settings = (
        fit._settings()
        | _extension_settings(fit)
        | {
            "Indicators": "standardised" if task.standardize else "centred, in their own units",
            "Missing values": str(fit.missing_),
            "Iterations": f"{fit.n_iter_}; {outcome} to {task.tol:g}",
            "Criterion": f"{fit.criterion_:.6g}: {fit._objective()}"
            if fit._objective()
            else "none is known for these modes and this scheme",
        }
    )
    if bootstrap is not None:
        source = "given" if bootstrap.seed is None else f"seed {bootstrap.seed}"
        settings["Bootstrap"] = (
            f"{bootstrap.n_resamples} resamples ({source}), {bootstrap.n_failed} failed"
        )
    if prediction is not None:
        settings["Prediction"] = (
            f"{prediction.n_folds} folds, {prediction.n_failed} failed; "
            f"{prediction.antecedents} antecedents"
        )
    return settings
