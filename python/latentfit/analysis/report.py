"""What an analysis says: its findings in words, and the tables and plots behind them."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..reports import Figure, Report, Section, Table, counted, format_number, format_p, in_words
from .significance import FOLDS

if TYPE_CHECKING:
    from .result import Analysis

_LEVEL = 0.05
_MOST_RESPONSES = 12  # that get findings, plots and tables of their own
_WIDE = (9.2, 3.0)

_HEADERS = {
    "response": "Response", "source": "Source", "component": "Component", "variable": "Variable",
    "row": "Row", "ss": "Sum of squares", "ms": "Mean square", "f": "F",
    "permutations": "Permutations", "y_percent": "% of Y", "r2_percent": "R² %",
    "mean_square_press": "Mean square PRESS", "prediction_r2_percent": "Prediction R² %",
    "x_percent": "% of X", "x_cumulative_percent": "Cumulative % of X",
    "y_cumulative_percent": "Cumulative % of Y", "observed": "Observed", "predicted": "Predicted",
    "residual": "Residual", "standardized_residual": "Standardised residual",
    "leverage": "Leverage",
}  # fmt: skip
_table = partial(Table, headers=_HEADERS, p_columns=("p",))


def analysis_report(analysis: Analysis) -> Report:
    cases, names = analysis.cases, analysis.cases.y_names.tolist()
    scaling = ["centred", "X standardised", "X and Y standardised"][
        analysis.model._settings().scaling
    ]
    subtitle = (
        f"{counted(len(names), 'response')}, {counted(len(cases.x_names), 'X variable')}, "
        f"{counted(analysis.n_components, 'component')}; {scaling}. "
        f"Validation: {analysis.validation.description if analysis.validation else 'none'}."
    )
    return Report(
        f"PLS analysis of {in_words(names)}", subtitle, findings(analysis), sections(analysis)
    )


def findings(analysis: Analysis) -> list[str]:
    names = analysis.cases.y_names
    found = [_verdict(analysis, k) for k in range(len(names))[:_MOST_RESPONSES]]
    if len(names) > _MOST_RESPONSES:
        found.append(f"The other {len(names) - _MOST_RESPONSES} responses are in the tables.")
    if (suggested := analysis.suggested_components) is not None:
        fitted = analysis.n_components
        gains = np.diff(analysis.comparison["prediction_r2_percent"], prepend=0)
        advice = "That is the most tried, so more may do better."
        if gains[-1] < 0.1:
            advice = "The last adds under 0.1 points, so fewer would serve."
        if suggested < fitted:
            advice = f"The model here has {fitted}; consider refitting with {suggested}."
        elif fitted >= min(len(analysis.cases.x_names), len(analysis.cases.training) - 2):
            advice = "The data allows no more."
        if analysis.cv and len(analysis.cv.press) > fitted:
            found.append(
                f"{counted(fitted, 'component')} of the {len(analysis.cv.press)} tried are used."
            )
        elif analysis.comparison["prediction_r2_percent"].max() <= 0:
            found.append("No number of components predicts better than the mean does.")
        else:
            found.append(f"Prediction is best with {counted(suggested, 'component')}. {advice}")
    return [*found, _unusual(analysis), _cases(analysis)]


def _verdict(analysis: Analysis, k: int) -> str:
    name, p = analysis.cases.y_names[k], analysis.model_test["p"].iloc[k]
    if analysis.model.y_std_[k] == 0:
        return f"{name} is constant, so there is nothing to predict."
    fitted = 100 * analysis.model.y_explained_variance_ratio_[:, k].sum()
    evidence = f"(permutation p {format_p(p, relation=True)})"
    if np.isnan(p):
        text = f"The model for {name} was not tested against chance."
    elif analysis.model_test["smallest_p"].iloc[k] > _LEVEL:
        text = f"The model for {name} cannot be tested: there are too few groups or permutations."
    elif p <= _LEVEL:
        text = f"X predicts {name} better than chance {evidence}."
    else:
        text = f"There is no evidence that X predicts {name} {evidence}."
    text += f" The model fits {fitted:.1f}% of its variation"
    if analysis.cv is None:
        text += "; without validation, that may overstate how well it predicts."
    else:
        error = analysis.cv.rmsecv[: analysis.n_components][-1, k]
        r2 = analysis.by_component["prediction_r2_percent"].iloc[
            (k + 1) * analysis.n_components - 1
        ]
        text += f". In validation its root mean square error is {format_number(error, 3)}, "
        text += f"and prediction R² is {r2:.1f}%."
    cases = analysis.cases
    if len(cases.test) > 0 and not (
        analysis.validation and cases.test[0] in analysis.validation.rows
    ):
        error = np.sqrt((analysis.predictions(name, "test")["residual"] ** 2).mean())
        text += f" On the test set the error is {format_number(error, 3)}."
    return text


def _unusual(analysis: Analysis) -> str:
    high = analysis.high_leverages.sort_values(ascending=False).index.tolist()
    sizes = (
        analysis.results("standardized_y_residuals")["standardized_y_residuals"].abs().max(axis=1)
    )
    # In a large set, chance alone puts some rows past 3.
    limit = max(3, int(np.ceil(-ndtri(0.5 / len(sizes)))))
    far = sizes[sizes.to_numpy() > limit].sort_values(ascending=False).index.tolist()
    parts = [
        f"{counted(len(rows), 'row')} {what} ({in_words(rows)})"
        for rows, what in (
            (high, "with high leverage"),
            (far, f"with a standardised residual above {limit}"),
        )
        if rows
    ]
    if not parts:
        return f"No training row has high leverage or a standardised residual above {limit}."
    return f"Worth checking: {'; '.join(parts)}."


def _cases(analysis: Analysis) -> str:
    counts, cases = analysis.counts, analysis.cases
    parts = [f"{counts['training']} complete rows train the model"]
    if counts["test"]:
        parts.append(f"the test set has {counts['test']}")
    if counts["no_response"]:
        parts.append(
            f"{counted(counts['no_response'], 'row')} without a response can only be predicted"
        )
    dropped = f"{counts['dropped']} dropped for a missing X value"
    parts.append(
        f"{dropped} ({in_words(cases.labels[cases.dropped].tolist())})"
        if counts["dropped"]
        else "none dropped"
    )
    return "; ".join(parts) + "."


def sections(analysis: Analysis, with_tests: bool = True) -> list[Section]:
    """`with_tests` includes those on the number of components and on significance."""
    plot, names = analysis.plot, analysis.cases.y_names.tolist()[:_MOST_RESPONSES]
    fit: list[Any] = []
    for name in names:
        fit.append(
            Figure(
                f"Observed and predicted {name}", partial(plot.observed_vs_predicted, response=name)
            )
        )
        fit.append(Figure(f"Residuals of {name}", partial(plot.residuals, response=name)))
    maps = [
        Figure("Scores", plot.scores),
        Figure("Weights and Y loadings", plot.weights),
    ]
    variables = [
        Figure("Training data", plot.spectra, size=_WIDE),
        Figure(
            "Standardised coefficients", partial(plot.coefficients, last_y=len(names)), size=_WIDE
        ),
        Figure(
            "Variable importance in projection",
            plot.vip,
            "Values above 1 are above average.",
            _WIDE,
        ),
        *(maps if analysis.n_components > 1 else []),
    ]
    tests = {"Number of components": _component_items, "Significance": _significance_items}
    return [
        Section("Fit", fit),
        *(Section(title, items(analysis)) for title, items in tests.items() if with_tests),
        Section("Unusual rows", _unusual_items(analysis, names)),
        Section("Variables", variables),
        Section("Model and predictions", _detail_items(analysis), detail=True),
    ]


def _component_items(analysis: Analysis) -> list[Any]:
    note = "Prediction R² compares the model with a constant, on the same left-out rows."
    if analysis.options.convention == "statgraphics":
        note = (
            "As Statgraphics prints them: PRESS is in standardised units, and prediction R² is "
            "relative to the training sum of squares, which flatters a small test set."
        )
    together, each = (
        t.dropna(axis=1, how="all") for t in (analysis.comparison, analysis.by_component)
    )
    return [
        Figure("Model comparison", analysis.plot.model_comparison, size=_WIDE),
        _table("X and Y together", together, max_rows=100),
        _table("By response", each, note if analysis.cv else "", max_rows=300),
    ]


def _significance_items(analysis: Analysis) -> list[Any]:
    anova = _table(
        "Analysis of variance",
        analysis.anova,
        "The F test treats the scores as fixed although they were built from Y, so it finds even "
        "pure noise significant when there are many variables.",
        max_rows=300,
    )
    test = _table(
        "Permutation test of the model",
        analysis.model_test.drop(columns="smallest_p"),
        f"p is the share of random orders of Y, the real one included, whose lowest {FOLDS}-fold "
        "cross-validated error is as low as the real one's. The findings rest on this test.",
        max_rows=100,
    )
    return [test, anova] if analysis.options.permutations else [anova]


def _unusual_items(analysis: Analysis, names: list[Any]) -> list[Any]:
    plot = analysis.plot
    unusual = pd.concat(
        {name: analysis.predictions(name, "unusual") for name in names}, names=["response"]
    )
    largest = np.argsort(-unusual["standardized_residual"].abs().to_numpy(), kind="stable")
    line = "The line is 3 standard deviations above the mean."
    average = f"The average is {format_number(analysis.leverage_limit / 3)}."
    return [
        Figure("Leverage", plot.leverage, "The line is three times the average.", (9.2, 2.4)),
        Figure("X residual distance", plot.x_distance, line),
        Figure("Y residual distance", plot.y_distance, line),
        _table(
            "Leverages above three times the average",
            analysis.high_leverages.sort_values(ascending=False).to_frame(),
            average,
            max_rows=20,
        ),
        _table(
            "Standardised residuals above 2",
            unusual.iloc[largest].drop(columns="set"),
            "About one row in twenty is expected here.",
            max_rows=20,
        ),
    ]


def _detail_items(analysis: Analysis) -> list[Any]:
    short = partial(Table, max_rows=31 if len(analysis.cases.x_names) <= 30 else 10, max_columns=10)
    items = [
        short(
            "Coefficients in original units",
            analysis.coefficients,
            "save_results(path, 'coefficients') writes every row.",
            digits=6,
        ),
        short("Standardised coefficients", analysis.standardized_coefficients),
        short("Weights, by component", analysis.weights, digits=3),
        _table("Y loadings, by component", analysis.y_loadings, max_columns=10, digits=3),
    ]
    predicted = analysis.results("predicted")["predicted"]
    cases = analysis.cases
    for title, rows in (
        ("the test set", cases.test),
        ("rows without a response", cases.no_response),
    ):
        if len(rows) > 0:
            table = predicted.iloc[rows - np.searchsorted(cases.dropped, rows)]
            items.insert(0, Table(f"Predictions for {title}", table, max_rows=50))
    return items
