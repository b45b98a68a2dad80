"""Every internal route, on every instruction set, stays within 1e-7 sd(y) of exact NIPALS."""

import os

import latentfit as lf
import numpy as np
import pytest
from latentfit import _core
from latentfit._settings import make_settings
from latentfit.folds import _joined
from oracle import error_in_sd, nipals, refits
from synthetic import spectra

PROMISE = 1e-7
FIT_ROUTES = ["data", "deflation", "gram"]
ANY_SCALING = [*FIT_ROUTES, "factor", "fold grams"]
ROTATING = ["tridiagonal", "compressed data", "compressed gram", "compressed tridiagonal"]

pytestmark = pytest.mark.skipif(
    np.finfo(np.longdouble).eps > 1e-18, reason="this platform has no extended precision"
)


def fit_by(route, X, Y, count, scale, weights=None, principal=False):
    model, *_, used = _core.fit(
        X, Y, weights, make_settings(count, scale, principal)._replace(route=route)
    )
    return np.array([model.predictor(a + 1).apply(X, False, False) for a in range(count)]), used


def validate_by(route, X, Y, count, scale, tests, weights=None, principal=False):
    lists = _joined(tests)
    predictions, _, used, _ = _core.cross_validate(
        X, Y, weights, make_settings(count, scale, principal)._replace(route=route), lists, lists
    )
    return predictions[1:].reshape(count, len(X), -1), used


def check_all_routes(X, Y, count, scale, tests, weights=None):
    """Returns the routes that did the work themselves, without falling back."""
    kept = set()
    expected = nipals(X, Y, count, scale, weights).predict(X)
    for route in FIT_ROUTES:
        found, used = fit_by(route, X, Y, count, scale, weights)
        assert error_in_sd(found, expected, Y) < PROMISE, ("fit", route, used)
    expected = refits(X, Y, count, scale, tests, weights)
    for route in ANY_SCALING + ([] if scale else ROTATING):
        found, used = validate_by(route, X, Y, count, scale, tests, weights)
        assert np.array_equal(np.isnan(found), np.isnan(expected))
        assert error_in_sd(found, expected, Y) < PROMISE, (route, used)
        kept |= {route} & set(used)
    return kept


SOME_FOLDS = [np.array(rows) for rows in ([0], [43], [50, 51, 52], [8, 9, 31, 44])]


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("responses", [[1], [0, 1, 2]])
def test_tecator_at_40_components(tecator, responses, scale):
    kept = check_all_routes(tecator.X, tecator.Y[:, responses], 40, scale, SOME_FOLDS)
    assert kept >= {"data", "factor", "gram", "fold grams", *([] if scale else ["tridiagonal"])}


def test_wide_tecator_keeps_the_compressed_routes(tecator):
    rows = np.sort(np.unique(tecator.X, axis=0, return_index=True)[1])[:60]
    kept = check_all_routes(tecator.X[rows], tecator.fat[rows], 30, False, SOME_FOLDS)
    assert kept >= set(ROTATING)


@pytest.mark.parametrize("scale", [False, True])
def test_an_offset_of_1e8(tecator, scale):
    check_all_routes(tecator.X + 1e8, tecator.fat, 30, scale, SOME_FOLDS)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("responses", [[1], [0, 1, 2]])
@pytest.mark.parametrize("height", [1e3, 1e8, 1e12])
def test_a_column_with_one_huge_spike(tecator, height, responses, scale):
    X, Y = tecator.X.copy(), tecator.Y[:, responses]
    X[7, 13] = height
    check_all_routes(X, Y, 20, scale, SOME_FOLDS)
    # Without the spike's row the fold is ordinary, and its prediction as huge as the spike.
    expected = refits(X, Y, 20, scale, [[7]])[:, 7].astype(float)
    found = lf.cross_validate(lf.PLS(20, scale), X, Y).predictions[:, 7]
    assert np.abs(found - expected).max() < 1e-9 * np.abs(expected).max()


def test_nearly_noiseless_spectra_fall_back_to_the_last_resort():
    X, Y = spectra(150, 90, noise=1e-8)
    assert fit_by("gram", X, Y, 22, False)[1] == "deflation"
    check_all_routes(X, Y, 22, False, SOME_FOLDS)


def test_whole_leave_one_out_of_tecator_by_default(tecator):
    expected = refits(tecator.X, tecator.fat, 40, False, np.arange(215)[:, None])
    found = lf.cross_validate(lf.PLS(40, scale=False), tecator.X, tecator.fat).predictions
    assert error_in_sd(found, expected, tecator.fat) < PROMISE


def random_case(seed):
    rng = np.random.default_rng(seed)
    n, p = int(rng.integers(12, 300)), int(np.exp(rng.uniform(0, 6)))
    m = int(rng.choice([1, 1, 2, 5, 11]))
    X, Y = spectra(n, p, m, noise=10 ** rng.uniform(-7, -1), seed=seed)
    if rng.random() < 0.3:
        X *= 10 ** rng.uniform(-2, 2, p)
    X += rng.choice([0, 1e3])
    X = [X, np.asfortranarray(X), X.astype("f4"), np.repeat(X, 2, axis=1)[:, ::2]][seed % 4]
    weights = rng.uniform(0.1, 3, n) * (rng.random(n) > 0.1) if rng.random() < 0.4 else None
    size = int(rng.integers(1, n // 4))
    tests = list(np.sort(rng.permutation(n)[: 3 * size].reshape(3, size)))
    count = int(rng.integers(1, min(25, n // 3, p) + 1))
    return X, Y, count, [False, False, True, "x"][rng.integers(4)], tests, weights


@pytest.mark.parametrize("seed", range(40))
def test_random_shapes_layouts_weights_and_conditioning(seed):
    check_all_routes(*random_case(seed))


@pytest.mark.stress
@pytest.mark.parametrize("seed", range(40, 600))
def test_many_more_random_cases(seed):
    check_all_routes(*random_case(seed))


def hostile_case(seed):
    """Tiny or thin shapes, odd columns and element types, any folds, and far from unit scale."""
    rng = np.random.default_rng([1, seed])
    n, p, m = int(rng.integers(8, 70)), int(rng.integers(4, 70)), int(rng.integers(1, 5))
    spectrum = np.logspace(0, -rng.uniform(0, 6), p)
    X = rng.normal(size=(n, p)) * spectrum @ np.linalg.qr(rng.normal(size=(p, p)))[0]
    Y = X @ rng.normal(size=(p, m)) + 10 ** rng.uniform(-6, 0) * rng.normal(size=(n, m))
    if seed % 3 == 0:
        X = np.round((X - X.min()) / np.ptp(X) * 255).astype(rng.choice(["u1", "i2", "u2", "i8"]))
    else:
        X *= 10 ** rng.uniform(-30, 30)
    X = np.column_stack([X, X[:, 0], np.full(n, X[0, 0])])[:: rng.choice([1, -1])]
    weights = 10 ** rng.uniform(0, rng.uniform(0, 6), n) if rng.random() < 0.5 else None
    # Folds of unequal sizes that cover every row, the largest up to about half of them.
    cuts = np.union1d(rng.integers(1, n, rng.integers(0, 8)), [n // 2])
    tests = [np.sort(rows) for rows in np.split(rng.permutation(n), cuts)]
    count = int(rng.integers(1, min(n // 2 - 2, p - 1, 12) + 1))
    return (
        X,
        Y * 10 ** rng.uniform(-30, 30),
        count,
        rng.choice([False, True]).item(),
        tests,
        weights,
    )


@pytest.mark.parametrize(
    "seed", [*range(30), *(pytest.param(s, marks=pytest.mark.stress) for s in range(30, 600))]
)
def test_random_folds_types_and_scales(seed):
    check_all_routes(*hostile_case(seed))


LARGE = [(2500, 150, 1), (70, 4500, 2), (330, 420, 1), (20, 40000, 1)]


@pytest.mark.parametrize(("n", "p", "m"), LARGE)
@pytest.mark.parametrize("form", [np.ascontiguousarray, np.asfortranarray, np.float32])
def test_data_large_enough_to_be_read_in_place_and_in_blocks(n, p, m, form):
    X, Y = spectra(n, p, m)
    X = form(X)
    tests = [np.arange(3), np.arange(4, n, 3)]
    expected, whole = refits(X, Y, 5, False, tests), nipals(X, Y, 5, False).predict(X)
    tall = p < 500
    for route in FIT_ROUTES[: 2 + tall]:
        assert error_in_sd(fit_by(route, X, Y, 5, False)[0], whole, Y) < PROMISE, route
    for route in ["data", *ROTATING[1:]] if not tall else [*ANY_SCALING, "tridiagonal"]:
        found, used = validate_by(route, X, Y, 5, False, tests)
        assert error_in_sd(found, expected, Y) < PROMISE, route
        assert route in used or route == "deflation"


@pytest.mark.parametrize(("n", "p", "m"), [(1200, 310, 2), (150, 2600, 1), (520, 500, 1)])
@pytest.mark.parametrize(("order", "dtype"), [("C", "f8"), ("F", "f8"), ("F", "f4")])
def test_results_do_not_depend_on_the_thread_count(threads, n, p, m, order, dtype):
    X, Y = spectra(n, p, m)
    X = np.asarray(X, dtype, order)
    few, many = list(np.arange(n).reshape(10, -1)), list(np.arange(60)[:, None])

    def everything():
        results = [fit_by(route, X, Y, 6, True)[0] for route in FIT_ROUTES[: 2 + (p < n)]]
        for route in (
            ["data", *ROTATING[1:]] if p > n else [*ANY_SCALING[2:], "data", "tridiagonal"]
        ):
            results += [validate_by(route, X, Y, 6, False, tests)[0] for tests in (few, many)]
        return [*results, lf.cross_validate(lf.PLS(6), X, Y, 10).press]

    threads(1)
    expected = everything()
    for count in (3, 7):
        threads(count)
        for found, wanted in zip(everything(), expected, strict=True):
            np.testing.assert_array_equal(found, wanted)


@pytest.mark.parametrize("isa", _core.available_instruction_sets)
def test_this_file_on_another_instruction_set(python, isa):
    if os.environ.get("LATENTFIT_ISA") or isa == _core.instruction_set:
        pytest.skip("the other tests run on this instruction set")
    shown = python("-c", "import latentfit; latentfit.show_config()", LATENTFIT_ISA=isa).stdout
    assert f"instruction set: {isa} " in shown
    python("-m", "pytest", "-qx", "-p", "no:cacheprovider", __file__, LATENTFIT_ISA=isa)


@pytest.mark.parametrize("seed", range(3))
def test_wide_data_with_repeated_spectra_close_to_convergence(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(30, 300))[np.arange(60) % 30], rng.normal(size=60)
    check_all_routes(X, y, 15, False, SOME_FOLDS)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("power", [4, 8, 12])
def test_very_unequal_weights(tecator, power, scale):
    pinned = np.where(np.arange(215) < 3, 10.0**power, 1)
    for weights in (pinned, 10 ** np.random.default_rng(0).uniform(0, power, 215)):
        check_all_routes(tecator.X, tecator.fat, 20, scale, SOME_FOLDS, weights)
