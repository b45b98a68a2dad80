"""Agreement with cSEM, plspm, seminr, RGCCA and gesca."""

import numpy as np
import pytest
from latentfit import FitWarning
from latentfit import path as lp
from path_cases import check_aligned, close, flat, load, names


def square(fit, effects):
    constructs = fit.model_.constructs
    return [[effects.get((a, b), 0) for b in constructs] for a in constructs]


def unit_length(fit):
    return flat({b: fit.weights_[b] / np.linalg.norm(fit.weights_[b]) for b in fit.model_.blocks})


def unstandardised_paths(fit):
    """plspm regresses the scores that weights of unit length give."""
    lengths = {block: np.linalg.norm(fit.weights_[block]) for block in fit.model_.blocks}
    return fit.path_coefficients_ * [lengths[a] / lengths[b] for a, b in fit.model_.paths]


READERS = {
    "path_coefficients_unstandardised": unstandardised_paths,
    "n": lambda fit: fit.n_samples_,
    "weights_unit_norm": unit_length,
    "total_effects": lambda fit: square(fit, fit.total_effects_),
    "indirect_effects": lambda fit: square(fit, fit.indirect_effects_),
    "redundancy": lambda fit: fit.redundancy_.reindex(fit.model_.constructs, fill_value=0),
    "rho_dg_pca": lambda fit: fit.unidimensionality_["rho_dg"],
    "eigenvalue_1": lambda fit: fit.unidimensionality_["eigenvalue_1"],
    "eigenvalue_2": lambda fit: fit.unidimensionality_["eigenvalue_2"],
    "scores_first_rows": lambda fit: fit.scores_[:3],
}
# seminr's f2 estimates all weights again without the path; ours holds the scores fixed.
NOT_ADOPTED = {"f2_refit_seminr"}


@pytest.mark.parametrize("procedure", ["wold", "lohmoeller"])
@pytest.mark.parametrize("name", names("plspm_*", "newA_*", "plscore_*", "plscow_*"))
def test_plspm(reference, name, procedure):
    case = load(reference, name)
    options = case.options | {"standardize": case.spec.get("standardise", True)}
    fit = lp.PLSPM(case.model, case.spec["scheme"], procedure=procedure, **options).fit(case.frame)
    for key in case.results.keys() - NOT_ADOPTED:
        expected = case.results[key]
        if key.startswith("srmr_"):
            actual = fit.srmr_[key.removeprefix("srmr_")]
        else:
            actual = READERS[key](fit) if key in READERS else getattr(fit, f"{key}_")
        if isinstance(expected, dict):
            actual = actual if key == "weights_unit_norm" else actual.loc[list(expected)]
            expected = np.hstack([[], *expected.values()])
        np.testing.assert_allclose(actual, expected, 0, case.atol, err_msg=key)


@pytest.mark.parametrize("name", names("rgcca_*", "sgcca_*"))
def test_rgcca(reference, name):
    case = load(reference, name)
    spec, expected = case.spec, case.results
    fit = lp.RGCCA(
        case.model,
        spec["scheme"],
        tau=spec.get("tau"),
        sparsity=spec.get("sparsity"),
        n_components=spec["n_components"],
        scale_blocks=spec["scale_block"],
        design=spec["connection"],
        **case.options,
    ).fit(case.frame)
    for block in case.model.blocks:
        weights = fit.component_weights_.loc[block].to_numpy()
        signs = np.sign(np.sum(weights.T * expected["weights"][block], axis=1))
        close((weights * signs).T, expected["weights"][block], case.atol)
        close(
            (fit.component_rotations_.loc[block] * signs).T,
            expected["weights_star"][block],
            case.atol,
        )
        close(
            fit.component_scores_[block][:3] * signs,
            expected["scores_first_rows"][block],
            case.atol,
        )
        close(fit.component_ave_.loc[block], expected["ave"][block], case.atol)
    for key in ("criterion", "ave_outer", "ave_inner"):
        close(fit.components_[key], expected[key], case.atol)
    if "tau" in expected:
        close(fit.tau_.T, expected["tau"], case.atol)


@pytest.mark.parametrize(
    "name", names("gsca_*_reflective", "gsca_*_formative", "gsca_*_mixed", "gsca_*_fixed_path")
)
def test_gsca(reference, name):
    case = load(reference, name)
    fit, expected = lp.GSCA(case.model, **case.options).fit(case.frame), case.results
    signs = check_aligned(fit, expected, case.atol)
    for block, loadings in (expected.get("loadings") or {}).items():
        close(signs[block] * fit.loadings_[block], loadings, case.atol)
    for key, value in fit.fit_indices_.items():
        close(value, expected[key], case.atol)
    if "r2" in expected:
        close(fit.r2_[list(expected["r2"])], list(expected["r2"].values()), case.atol)
    close(fit.srmr_["gsca"], expected["srmr"], case.atol)


@pytest.mark.parametrize("name", names("bootstrap_*"))
def test_bootstrap(reference, name):
    case = load(reference, name)
    fit = lp.PLSPM(case.model, case.spec["scheme"], **case.options).fit(case.frame)
    boot = fit.bootstrap(indices=case.raw["indices"])
    columns = {"original": "estimate", "q025": "lower", "q975": "upper"}
    for measure, expected in case.results.items():
        table = boot.table(measure)
        for key, values in expected.items():
            actual = (
                boot.replicates(measure) if key == "replicates" else table[columns.get(key, key)]
            )
            close(actual, values, case.atol)


@pytest.mark.parametrize("name", names("oscillation_*"))
def test_wold_converges_where_lohmoeller_says_that_it_did_not(reference, name):
    case = load(reference, name)
    fit = lp.PLSPM(case.model, case.spec["scheme"], **case.options).fit(case.frame)
    assert fit.converged_
    check_aligned(fit, case.results["wold"], case.atol)
    assert lp.PLSPM(case.model, case.spec["scheme"]).fit(case.frame).converged_
    for count, state in [(1000, "after_even_iterations"), (1001, "after_odd_iterations")]:
        fit.set_params(procedure="lohmoeller", max_iter=count)
        with pytest.warns(FitWarning, match="did not converge.*procedure='wold'"):
            fit.fit(case.frame)
        assert (fit.converged_, fit.n_iter_) == (False, count)
        assert "did not converge" in fit.summary()
        check_aligned(fit, case.results[state], case.atol)
