"""The tables, findings and figures of a model that is fitted by group."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from ..reports import Figure, Section, Table, in_words
from ._findings import some
from .plots import MOST_ROWS

if TYPE_CHECKING:
    from .groups import Groups

_HEADERS = {
    "se": "SE",
    "p_henseler": "p, PLS-MGA",
    "p_holm": "p, Holm",
    "c_limit": "limit",
    "p_c": "p",
    "mean_difference": "mean diff.",
    "p_mean": "p",
    "log_variance_ratio": "log var. ratio",
    "p_variance": "p",
}
_P_COLUMNS = ("p", "p_henseler", "p_holm", "p_c", "p_mean", "p_variance")
# Each table's title and note, and whether the summary leaves it out.
_TABLES = {
    "group_sizes": ("Sizes", "", False),
    "group_micom": (
        "Measurement invariance (MICOM)",
        "c is the correlation of the scores under each group's weights. Paths can be compared if "
        "the invariance is partial or full.",
        False,
    ),
    "group_paths": ("Path coefficients", "", False),
    "group_permutation": (
        "Differences in paths, by permutation",
        "The limits enclose the differences that chance gives.",
        False,
    ),
    "group_bootstrap": (
        "Differences in paths, by the bootstrap",
        "p is two-sided. PLS-MGA's is one-sided, and small if the first group's path is larger.",
        False,
    ),
    "group_r2": ("R2", "", False),
    "group_fit": ("Fit of all groups", "", False),
    "group_weights": ("Weights", "", True),
    "group_loadings": ("Loadings", "", True),
}


def tables(groups: Groups) -> dict[str, pd.DataFrame]:
    pooled, permuted, resampled = groups._pooled, groups.permutation_test_, groups.bootstrap_
    found = {"group_sizes": groups.sizes.to_frame()}
    for name in ("paths", "r2") * bool(pooled.model_.paths) + ("weights", "loadings"):
        found[f"group_{name}"] = groups.table(name)
    if pooled._task.method == "gsca":
        found["group_fit"] = groups.fit_indices_.to_frame("value")
    if permuted is not None:
        found["group_micom"] = permuted.micom
    for name, test in [("group_permutation", permuted), ("group_bootstrap", resampled)]:
        if test is not None and "path_coefficients" in test.measures:
            found[name] = test.table()
    found["group_labels"] = groups.labels.to_frame()
    return found


def sections(groups: Groups) -> list[Section]:
    found, title = tables(groups), f"By {groups._noun}"
    items: dict[bool, list[Any]] = {False: [], True: []}
    for name, (heading, note, detail) in _TABLES.items():
        if name not in found:
            continue
        frame, ours = found[name], bool(note)
        if ours and len(groups.fits) == 2:
            heading += ": {} less {}".format(*groups.fits)
        if "first" in frame and ours:
            frame = frame.drop(columns=["first", "second"])
        headers, p_columns = (_HEADERS, _P_COLUMNS) if ours else ({}, ())
        items[detail].append(Table(heading, frame, note, headers, p_columns, 120, 20, digits=3))
    paths = len(groups._pooled.model_.paths)
    if 0 < paths <= MOST_ROWS:
        height = 1 + 0.11 * paths * (1 + len(groups.fits))
        figure = Figure(f"Paths by {groups._noun}", lambda ax: groups.plot(ax=ax), size=(8, height))
        items[False].append(figure)
    return [Section(title, items[False]), Section(f"Blocks by {groups._noun}", items[True], True)]


def findings(groups: Groups) -> list[str]:
    found, permuted, resampled = list(groups.notes_), groups.permutation_test_, groups.bootstrap_
    if groups._pooled.model_.paths:
        paths = groups.table()
        spread = (paths.max(axis=1) - paths.min(axis=1)).nlargest(1)
        sizes = in_words([f"{name} ({rows} rows)" for name, rows in groups.sizes.items()])
        widest = f"the paths differ most for {some(spread)}"
        found.append(f"Between {sizes}, {widest if spread.iloc[0] else 'all paths are equal'}.")
    if groups.equal:
        shared = in_words([f"{a} -> {b}" for a, b in groups.equal])
        found.append(f"Held equal across the groups: {shared}.")
    if permuted is not None:
        verdicts = permuted.micom["invariance"]
        failed = verdicts[verdicts == "none"].index.get_level_values("construct").unique()
        found.append(
            f"The groups weight {in_words(failed.tolist())} differently (MICOM), so the paths of "
            "those are not comparable."
            if len(failed)
            else "MICOM finds no construct weighted differently, so the paths can be compared."
        )
        found += [permuted.describe_failures()] * bool(permuted.n_failed)
    if resampled is not None and (resampled.n_failed or resampled.n_inadmissible):
        found.append(f"By group, {resampled._parts[0].describe_failures()}")
    test = permuted or resampled
    if test is not None and "path_coefficients" in test.measures:
        table = test.table()
        p = table["p_holm" if "p_holm" in table else "p"].dropna()
        differences = table["difference"][p.index][p <= 1 - test.level]
        found.append(
            f"By {'permutation' if test is permuted else 'the bootstrap'}, {len(differences)} of "
            f"{len(p)} differences in paths have p of {1 - test.level:.2g} or less, unadjusted for "
            f"the number of paths{': ' * bool(len(differences))}{some(differences)}."
        )
    return found
