"""Resampling of the extensions of path models, beside seminr and openpls-engine for Python."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from harness import best_time, duration, print_header, print_row
from latentfit import path as lp

RESAMPLES, GOAL = 5000, 100
STEMS = {"C": "competent", "L": "liked", "S": "satisfied", "W": "costs", "Y": "loyal"}
BLOCKS = {name: [f"{stem}{j}" for j in (1, 2, 3)] for name, stem in STEMS.items()}
PATHS = [("C", "S"), ("L", "S"), ("S", "Y"), ("W", "Y")]
PLAIN = lp.Model(BLOCKS, PATHS)
TABLES = ["path_coefficients", "weights", "loadings", "total_effects"]

# Given a count of resamples, a peer runs them. Its gap is from our answer.
Peers = dict[str, tuple[Callable[[int], Any], int]]


def study() -> tuple[pd.DataFrame, pd.Series]:
    frame = lp.simulated_study(400).replace(-99, 4)
    return frame.iloc[:, :15].astype(float), frame["segment"]


def report(job: str, ours: Callable[[], Any], peers: Peers, gap: float) -> None:
    """Per resample, against the fastest peer."""
    times = {}
    for name, (run, count) in peers.items():
        start = time.perf_counter()
        run(count)
        times[name] = (time.perf_counter() - start) / count
    own, peer = best_time(ours, 1) / RESAMPLES, min(times, key=times.__getitem__)
    ratio = times[peer] / own
    verdict = f"{GOAL}x" + ("" if ratio >= GOAL and gap < 1e-4 else " **missed**")
    print_row(
        job, duration(own), peer, duration(times[peer]), f"{ratio:.0f}x", verdict, f"{gap:.0e}"
    )


def tabulate(resample: Callable[[int], Any]) -> list[pd.DataFrame]:
    result = resample(RESAMPLES)
    return [result.table(measure) for measure in TABLES]


def seminr_fit(frame: pd.DataFrame, model: lp.Model, consistent: bool = False) -> Any:
    import seminr

    make = seminr.reflective if consistent else seminr.composite
    blocks = [make(name, items) for name, items in BLOCKS.items()]
    blocks += [seminr.higher_composite(name, parts) for name, parts in model.lower_order.items()]
    method = getattr(seminr, model.interaction)
    blocks += [seminr.interaction_term(a, b, method) for a, b in model.terms.values()]
    paths = (seminr.paths(a.replace(":", "*"), b) for a, b in model.paths)
    return seminr.estimate_pls(frame, seminr.constructs(*blocks), seminr.relationships(*paths))


def with_processes(run: Callable[..., Any], count: int) -> Peers:
    """seminr in one process, and in one per core with enough work to repay their start."""
    import latentfit as lf

    cores = lf.get_num_threads()
    return {
        "seminr": (run, count // 10),
        f"seminr, {cores} processes": (partial(run, cores=cores), count),
    }


def bootstrap(job: str, model: lp.Model, consistent: bool = False) -> None:
    import seminr

    frame, _ = study()
    fit = lp.PLSPM(model, consistent=consistent).fit(frame)
    theirs, resample = (
        seminr_fit(frame, model, consistent),
        partial(fit.bootstrap, inadmissible="keep"),
    )
    few = resample(10)
    found = seminr.bootstrap_model(theirs, 10, indices=[few.rows(i).tolist() for i in range(10)])
    paths = [[one.get(a.replace(":", "*"), b) for a, b in model.paths] for one in found.boot_paths]
    gap = np.abs(few.replicates().to_numpy() - paths).max()
    run = partial(seminr.bootstrap_model, theirs, seed=0)
    report(job, partial(tabulate, resample), with_processes(run, 2000), gap)


def openpls_arguments(frame: pd.DataFrame, segment: pd.Series) -> tuple[tuple[Any, ...], list[Any]]:
    from openpls import config
    from openpls.mga import GroupSpec
    from openpls.mode import Mode

    structure = config.Structure()
    for source, target in PATHS:
        structure.add_path([source], [target])
    settings = config.Config(structure.path(), scaled=True)
    for name, items in BLOCKS.items():
        settings.add_lv(name, Mode.A, *map(config.MV, items))
    groups = [GroupSpec(name, [name]) for name in sorted(set(segment))]
    # It scales all indicators by one factor, so they are standardised here.
    rows = ((frame - frame.mean()) / frame.std()).assign(segment=segment)
    return (rows, settings, "segment"), groups


def group_bootstrap(job: str) -> None:
    import seminr

    frame, segment = study()
    groups = lp.PLSPM(PLAIN).fit(frame).by_group(segment)
    run = partial(
        seminr.estimate_pls_mga, seminr_fit(frame, PLAIN), (segment == "business").tolist()
    )
    few = groups.bootstrap(20).table()
    first, second = (
        [f.bootstrap_.rows(i).tolist() for i in range(20)] for f in groups.fits.values()
    )
    found = run(nboot=20, group1_indices=first, group2_indices=second)
    gap = max(abs(few["p_henseler"][row.source, row.target] - row.pls_mga_p) for row in found)
    peers = with_processes(lambda count, **cores: run(nboot=count, seed=0, **cores), 1500)
    report(job, partial(tabulate, groups.bootstrap), peers, gap)


def permutation(job: str, micom: bool) -> None:
    from openpls.mga import MGA
    from openpls.micom import MICOM
    from openpls.scheme import Scheme

    frame, segment = study()
    groups = lp.PLSPM(PLAIN).fit(frame).by_group(segment)
    arguments, specs = openpls_arguments(frame, segment)
    test = groups.permutation_test(10, robust=False)

    def theirs(count: int) -> Any:
        if micom:
            return MICOM(*arguments, *specs, Scheme.PATH, count).summary()
        return MGA(*arguments, specs, Scheme.PATH, count).comparisons()

    def ours() -> Any:
        return (
            groups.permutation_test(RESAMPLES).micom if micom else tabulate(groups.permutation_test)
        )

    found = theirs(2)
    if micom:
        gap = (found.set_index("construct")["c"] - test.micom["c"]).abs().max()
    else:
        gap = (
            (
                found.set_index(["source", "target"]).rename_axis(["from", "to"])["difference"]
                - test.table()["difference"]
            )
            .abs()
            .max()
        )
    report(job, ours, {"openpls-engine": (theirs, 30)}, gap)


def alone(only: str) -> None:
    """What neither peer resamples."""
    frame, segment = study()
    fit, gsca = lp.PLSPM(PLAIN).fit(frame), lp.GSCA(PLAIN).fit(frame)
    estimators = {
        "15 ordinal indicators": lp.PLSPM(PLAIN.replace(ordinal=list(BLOCKS))),
        "constrained GSCA": lp.GSCA(PLAIN.replace(equal=[PATHS[:2]], signs={PATHS[3]: 1})),
        "MaxGoF": lp.MaxGoF(PLAIN),
        "sparse RGCCA": lp.RGCCA(PLAIN, sparsity=0.8),
    }
    jobs = {
        f"1,000 resamples, {k}": partial(e.fit(frame).bootstrap, 1000)
        for k, e in estimators.items()
    }
    jobs |= {
        "1,000 resamples, GSCA with paths equal across groups": partial(
            gsca.by_group(segment, equal="paths").bootstrap, 1000
        ),
        "REBUS, 2 classes": fit.rebus,
        "search with 1,000 resamples": partial(lp.search_structure, PLAIN, frame, list("CLWSY")),
    }
    if chosen := {job: call for job, call in jobs.items() if only in f"alone, {job}"}:
        print()
        print_header("Without a peer", "latentfit")
    for job, call in chosen.items():
        print_row(job, duration(best_time(call)))


def run(only: str = "") -> None:
    """Print the comparisons whose description contains `only`."""
    higher = lp.Model(BLOCKS | {"R": ["C", "L"]}, [("R", "S"), *PATHS[2:]])
    moderated = PLAIN.replace(paths=[*PATHS, ("S:W", "Y")])
    products = moderated.replace(interaction="product_indicator")
    jobs = {
        "bootstrap, consistent PLS": partial(bootstrap, model=PLAIN, consistent=True),
        "bootstrap, higher order": partial(bootstrap, model=higher),
        "bootstrap, two-stage interaction": partial(bootstrap, model=moderated),
        "bootstrap, product indicators": partial(bootstrap, model=products),
        "bootstrap test of two groups": group_bootstrap,
        "permutation test of two groups": partial(permutation, micom=False),
        "MICOM": partial(permutation, micom=True),
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if chosen := {job: call for job, call in jobs.items() if only in job}:
            print_header(
                "Per resample: 400 rows, 15 indicators",
                *("latentfit", "Fastest peer", "Its time", "Ratio", "Goal", "Difference"),
            )
        for job, call in chosen.items():
            call(job)
        alone(only)
