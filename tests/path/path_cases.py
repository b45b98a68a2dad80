"""Loads the reference cases, and makes random models."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from latentfit import path as lp

EXPECTED = Path(__file__).parents[3] / "shared" / "reference" / "path" / "expected"


def names(*patterns):
    """The cases that match. In a bare clone, one stand-in, which the fixture then skips."""
    return sorted(p.stem for pattern in patterns for p in EXPECTED.glob(f"{pattern}.json")) or ["-"]


def load(reference, name):
    folder = reference.root / "path"
    case = json.loads((folder / "expected" / f"{name}.json").read_text())
    frame = pd.read_csv(folder / "data" / f"{case['data']}.csv")
    for column, value in case.get("rows", {}).items():
        frame = frame[frame[column] == value]
    for column, formula in case.get("derived", {}).items():
        frame[column] = frame.eval(formula)
    spec = case["model"]
    blocks = dict(spec["blocks"])
    paths = [(source.replace("*", ":"), target) for source, target in spec.get("paths", ())]
    modes = {
        block: getattr(lp, mode)(spec["n_components"][block]) if mode.startswith("PLS") else mode
        for block, mode in spec.get("modes", {}).items()
    }
    modes |= {block: "B" for block, flag in spec.get("reflective", {}).items() if not flag}
    if higher := spec.get("higher_order"):
        blocks[higher["name"]], modes[higher["name"]] = higher["of"], higher["mode"]
    fixed = {(source, target): value for source, target, value in spec.get("fixed_paths", ())}
    approach = spec.get("interaction", {}).get("method", "two_stage")
    options = {"tol": 1e-13, "max_iter": 20_000}
    if "missing" in case:
        options |= {"missing": case["missing"], "missing_code": -99}
    return SimpleNamespace(
        raw=case,
        spec=spec,
        frame=frame,
        model=lp.Model(blocks, paths, modes, fixed=fixed, interaction=approach),
        options=options,
        results=case["results"],
        atol=case["suggested_atol"],
    )


def flat(by_block):
    return np.concatenate(list(by_block.values()))


def random_case(seed, n=None, smallest=1):
    """Correlated blocks in any units, and paths that need not follow the blocks' order."""
    rng = np.random.default_rng(seed)
    count, n = rng.integers(2, 7), n or rng.integers(40, 150)
    factors = rng.normal(size=(n, 1)) + rng.normal(size=(n, count))
    columns, blocks = {}, {}
    for q in range(count):
        blocks[f"C{q}"] = [f"x{q}_{j}" for j in range(rng.integers(smallest, 7))]
        for name in blocks[f"C{q}"]:
            value = rng.uniform(0.5, 1) * factors[:, q] + rng.normal(size=n)
            columns[name] = rng.uniform(0.5, 3) * value + rng.normal()
    order = [f"C{q}" for q in rng.permutation(count)]
    paths = [
        (order[k], order[q])
        for q in range(1, count)
        for k in range(q)
        if k == q - 1 or rng.random() < 0.4
    ]
    return pd.DataFrame(columns), lp.Model(blocks, paths)


def wide_case(seed=0, n=30, widths=(260, 90, 3)):
    """Smooth curves from several instruments, on the same samples."""
    rng = np.random.default_rng(seed)
    amounts, blocks = rng.normal(size=(n, 4)) * [3, 2, 1, 0.5], {}
    for q, width in enumerate(widths):
        bands = np.exp(-((np.linspace(0, 1, width) - rng.random((4, 1))) ** 2) / 0.05)
        blocks[f"B{q}"] = amounts @ bands + 0.3 * rng.normal(size=(n, width)) + 5
    return blocks, lp.Model(list(blocks), [(name, list(blocks)[-1]) for name in list(blocks)[:-1]])


def close(actual, expected, atol=1e-9):
    np.testing.assert_allclose(np.asarray(actual, float), np.asarray(expected, float), 0, atol)


def signs_of(fit, weights):
    return {b: np.sign(fit.weights_[b].to_numpy() @ w) for b, w in weights.items()}


def check_aligned(fit, expected, atol):
    signs = signs_of(fit, expected["weights"])
    close(
        fit.weights_,
        flat({b: signs[b] * np.array(w) for b, w in expected["weights"].items()}),
        atol,
    )
    flips = [signs[a] * signs[b] for a, b in fit.model_.paths]
    close(fit.path_coefficients_ * flips, expected["path_coefficients"], atol)
    return signs
