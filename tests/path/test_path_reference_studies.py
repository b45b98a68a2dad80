"""Agreement with plspm, cSEM, seminr, RGCCA, gesca and matrixpls on the extensions."""

import warnings

import numpy as np
import pytest
from latentfit import FitWarning
from latentfit import path as lp
from path_cases import check_aligned, close, flat, load, names


@pytest.mark.parametrize("name", names("nonmetric_*"))
def test_optimal_scaling(reference, name):
    case = load(reference, name)
    scales = dict(zip(flat(case.spec["blocks"]), flat(case.spec["scaling"]), strict=True))
    model = case.model.replace(
        ordinal=[str(item) for item, scale in scales.items() if scale == "ord"],
        nominal=[str(item) for item, scale in scales.items() if scale == "nom"],
    )
    fit = lp.PLSPM(model, case.spec["scheme"], **case.options).fit(case.frame)
    expected, found = case.results, fit.quantifications_.droplevel(0)
    flips = dict.fromkeys(scales, 1)
    for item, levels in expected["quantifications"].items():
        close(found[item].index, levels["levels"])
        if scales[item] == "nom":
            flips[item] = np.sign(found[item] @ levels["values"])
        close(flips[item] * found[item], levels["values"], case.atol)
    weights = {
        b: np.multiply(w, [flips[i] for i in model.blocks[b]])
        for b, w in expected["weights"].items()
    }
    check_aligned(fit, expected | {"weights": weights}, case.atol)
    close(fit.loadings_.abs(), np.abs(flat(expected["loadings"])), case.atol)
    close(fit.r2_, list(expected["r2"].values()), case.atol)
    close(fit.gof_, expected["gof"], case.atol)


@pytest.mark.parametrize("name", names("plsc_*"))
def test_consistent_pls(reference, name):
    case = load(reference, name)
    expected = case.results
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", FitWarning)
        fit = lp.PLSPM(case.model, consistent=True, **case.options).fit(case.frame)
    assert fit.admissible_ == expected["admissible"] == (not caught)
    if not fit.admissible_:
        assert (
            "inadmissible: the corrected correlations have a negative eigenvalue (-0.003"
            in fit.notes_[0]
        )
        assert "inadmissible" in fit.summary()
    check_aligned(fit, expected, case.atol)
    close(fit.loadings_, flat(expected["loadings"]), case.atol)
    close(fit.construct_correlations_, expected["construct_correlations"], case.atol)
    for key in ("rho_a", "r2"):
        close(fit.measure(key), list(expected[key].values()), case.atol)


@pytest.mark.parametrize("name", names("higher_order_*"))
def test_higher_order(reference, name):
    case = load(reference, name)
    fit = lp.PLSPM(case.model, **case.options).fit(case.frame)
    for found, key in [(fit, "weights"), (fit.first_stage_, "stage1_weights")]:
        close(found.weights_.loc[list(case.results[key])], flat(case.results[key]), case.atol)
    close(fit.path_coefficients_, case.results["path_coefficients"], case.atol)
    close(fit.r2_[list(case.results["r2"])], list(case.results["r2"].values()), case.atol)


@pytest.mark.parametrize("name", names("interaction_*"))
def test_interactions(reference, name):
    case = load(reference, name)
    fit = lp.PLSPM(case.model, **case.options).fit(case.frame)
    close(fit.weights_.drop("CUSA:SC"), flat(case.results["weights"]), case.atol)
    close(fit.path_coefficients_, case.results["path_coefficients"], case.atol)
    close(fit.r2_, list(case.results["r2"].values()), case.atol)


@pytest.mark.parametrize("name", names("rebus_*"))
def test_rebus(reference, name):
    case = load(reference, name)
    spec, expected = case.spec, case.results
    fit = lp.PLSPM(case.model, spec["scheme"], **case.options).fit(case.frame)
    classes = fit.rebus(spec["n_classes"], stop=spec["stop_fraction"])
    assert classes.initial_labels.tolist() == expected["initial_classes"]
    assert classes.labels.tolist() == expected["classes"]
    assert (classes.n_iter_, classes.converged_) == (expected["iterations"], True)
    close(classes.table().T, expected["path_coefficients"], case.atol)
    close(classes.table("loadings").T, expected["loadings"], case.atol)
    close(classes.gqi_, expected["gqi"], case.atol)


@pytest.mark.parametrize("name", names("gofopt_*"))
def test_maximum_gof(reference, name):
    case = load(reference, name)
    fit = lp.MaxGoF(case.model, **case.options).fit(case.frame)
    check_aligned(fit, case.results, case.atol)
    close([fit.gof_, fit.criterion_], [case.results["gof"]] * 2, 1e-9)
    close(lp.PLSPM(case.model).fit(case.frame).gof_, case.results["gof_start"], case.atol)


@pytest.mark.parametrize("name", names("gsca_*_groups_*"))
def test_gsca_by_group(reference, name):
    case = load(reference, name)
    equal = "paths" if case.spec.get("equal_across_groups") else ()
    fit = lp.GSCA(case.model, **case.options).fit(case.frame)
    groups = fit.by_group(case.frame[case.spec["group"]], equal=equal)
    for label, own in groups.fits.items():
        expected = case.results["groups"][str(label)]
        check_aligned(own, expected, case.atol)
        close(own.loadings_, flat(expected["loadings"]), case.atol)
    for key, value in groups.fit_indices_.items():
        close(value, case.results[key], case.atol)
