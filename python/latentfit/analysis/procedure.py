"""`analyze`: from data and options to a fitted, validated `Analysis`."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from .._arrays import Indices, as_axis, as_permutations, as_seed
from .._cases import Cases, make_cases, resolve
from .._training import Training
from ..folds import describe_scheme, per_row
from ..pls import PLS
from ..validation import validate_quietly
from .result import Analysis, Options, Validation


def analyze(
    X: Any,
    Y: Any,
    n_components: int | None = None,
    validation: Any = "loo",
    select: Any = None,
    *,
    data: Any = None,
    scale: bool | Literal["x"] = True,
    groups: Any = None,
    axis: Any = None,
    convention: Literal["standard", "statgraphics"] = "standard",
    permutations: int = 199,
    seed: int = 0,
) -> Analysis:
    """Fit and validate a PLS model, and return everything that can be said about it.

    Rows that lack a value of X are dropped and counted. Rows that lack a response are predicted.

    Parameters
    ----------
    X, Y : arrays or data frames; or column names and expressions
        A name, an expression such as ``"log10(tyrosine)"``, a range such as ``"1100:2498"``, or a
        list of these, is looked up in `data`. Without `data`, Y is looked up in the frame X, and
        the columns that remain are the predictors.
    n_components, scale
        As in `PLS`.
    validation : default "loo"
        "none"; "loo"; ``EveryKth(k)``; ``Blocks(k)``; "test", for the rows that are not selected;
        or any other `cv` of `cross_validate`.
    select : optional
        The training rows: a condition such as ``"set == 'C'"`` or ``"first(18)"``, a mask, a
        slice, or row labels. The other rows are the test set.
    data : data frame, optional
    groups : array-like or column name, optional
        Rows with the same label, such as replicate scans, are left out and permuted together.
    axis : array-like of shape (n_features,), optional
        Wavelengths for the plots. By default, the column names if they are numbers.
    convention : {"standard", "statgraphics"}
        "statgraphics" gives the validation figures, weights and Y loadings as that program prints
        them.
    permutations, seed
        Of the test of the model. 0 permutations skip it.
    """
    if convention not in ("standard", "statgraphics"):
        raise ValueError(f"convention must be 'standard' or 'statgraphics', got {convention!r}")
    X, given = resolve(data, X, Y=Y, select=select, groups=groups)
    inputs = Training(X, given["Y"])
    cases = make_cases(inputs, given["select"])
    groups = None if groups is None else per_row(given["groups"], inputs, "groups")
    options = Options(
        axis=as_axis(axis, cases.x_names),
        convention=convention,
        groups=None if groups is None else groups[cases.training],
        permutations=as_permutations(permutations),
        seed=as_seed(seed),
    )
    rows = cases.training
    model = PLS(n_components, scale).fit(cases.x_of(rows), cases.y[rows])
    if model.n_components_ == 0:
        raise ValueError("there is nothing to analyse: X or Y is constant, or they do not covary")
    model = PLS(model.n_components_, scale)._with(model._model, inputs)
    return Analysis(cases, model, _validate(validation, model, cases, inputs, groups), options)


def _validate(
    method: Any, model: PLS, cases: Cases, inputs: Training, groups: Any
) -> Validation | None:
    name = method.lower() if isinstance(method, str) else None
    if method is None or name == "none":
        return None
    rows: Indices = cases.training
    if name == "test":
        if len(cases.test) == 0:
            raise ValueError("validation='test' needs complete rows that `select` leaves out")
        rows = np.union1d(rows, cases.test)
        is_test = np.isin(rows, cases.test)
        method, description = [(~is_test, is_test)], f"a test set of {len(cases.test)} rows"
    elif name not in (None, "loo"):
        raise ValueError(
            "validation must be 'none', 'loo', 'test', EveryKth(k), Blocks(k), or another cv of "
            f"cross_validate; got {method!r}"
        )
    else:
        description = describe_scheme(method, groups is not None)
        if hasattr(method, "__len__") and len(method) == len(cases.x) and np.ndim(method[:1]) == 1:
            method = per_row(method, inputs, "validation")[rows]
    # A fold may hold a component fewer than the whole; it then repeats its last prediction.
    result = validate_quietly(
        model, cases.x_of(rows), cases.y[rows], method, None if groups is None else groups[rows]
    )
    return Validation(description, rows, result)
