import latentfit as lf
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import scipy.stats
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from synthetic import spectra
from test_reference import assert_close

NAMES = ["water", "fat", "protein"]


@pytest.fixture
def sheet():
    """33 rows labelled from 101: 18 train, 12 test, 2 lack a response and 1 lacks an X."""
    X, Y = spectra(33, 30, 2, noise=0.01)
    X[2] += np.linspace(0, 3, 30)
    frame = pd.DataFrame(X, index=range(101, 134), columns=[f"f{j}" for j in range(1, 31)])
    frame = frame.assign(tryptophan=Y[:, 0], tyrosine=Y[:, 1], batch=list("abc") * 11)
    frame.loc[[131, 132], "tyrosine"] = np.nan
    frame.loc[133, "f4"] = np.nan
    return frame


def analyze_sheet(sheet, **options):
    responses = ["LOG10(tryptophan)", "log10(tyrosine)"]
    options = {"n_components": 4, "select": "first(18)", "data": sheet} | options
    return lf.analyze("f1:f30", responses, **options)


@pytest.mark.parametrize("convention", ["standard", "statgraphics"])
def test_the_reference_analysis(reference, convention):
    case = reference.case("analysis_tecator")
    table = reference.table("tecator.csv").query("set != 'M'")
    ten, seven = (
        lf.analyze("x001:x100", NAMES, c, "test", "set == 'C'", data=table, convention=convention)
        for c in (10, 7)
    )
    prefix = "statgraphics_" if convention == "statgraphics" else ""
    anova = {key: ten.anova.xs(key, level="source") for key in ("Model", "Residual", "Total")}
    by_component = {
        name: values.to_numpy().reshape(3, 10).T for name, values in ten.by_component.items()
    }
    saved, training = seven.results(), table.index[table["set"] == "C"]
    found = {
        **{f"anova10_ss_{key.lower()}": rows["ss"] for key, rows in anova.items()},
        "anova10_f": anova["Model"]["f"],
        "y_percent": by_component["y_percent"],
        "r2_percent": by_component["r2_percent"],
        "x_percent": ten.comparison["x_percent"],
        f"{prefix}mean_square_press": by_component["mean_square_press"],
        f"{prefix}prediction_r2_percent": by_component["prediction_r2_percent"],
        "coef_standardized": seven.standardized_coefficients[1:],
        "coef": seven.coefficients[1:],
        "intercept": seven.coefficients.loc["Constant"],
        "residual": saved["y_residuals"].loc[training],
        "leverage": saved["leverages"],
        "standardized_residual": saved["standardized_y_residuals"],
        "x_distance": saved["x_distance"],
        "y_distance": saved["y_distance"],
    }
    if prefix:
        signs = np.sign((seven.weights.to_numpy() * case["statgraphics_x_weights"]).sum(axis=0))
        found["statgraphics_x_weights"] = seven.weights * signs
        found["statgraphics_y_loadings"] = seven.y_loadings * signs
    for key, values in found.items():
        assert_close(np.asarray(values), case[key], 2e-10, key)
    assert_allclose(anova["Model"]["p"], case["anova10_p"], rtol=1e-8)
    assert (
        ten.suggested_components
        == np.mean(case[f"{prefix}prediction_r2_percent"], axis=1).argmax() + 1
    )


@pytest.mark.parametrize("convention", ["standard", "statgraphics"])
def test_every_table_of_the_procedure(sheet, convention):
    analysis = analyze_sheet(sheet, validation="test", convention=convention)
    X, Y = sheet.loc[:, "f1":"f30"], np.log10(sheet[["tryptophan", "tyrosine"]]).to_numpy()
    Z = scipy.stats.zscore(X[:18].to_numpy(), ddof=1)
    F = scipy.stats.zscore(Y[:18], ddof=1)
    saved = analysis.results()
    W, Q, P, T = (
        saved[key].to_numpy() for key in ("weights", "y_loadings", "x_loadings", "scores")
    )
    assert len(saved) == 12
    assert analysis.counts == {"training": 18, "test": 12, "no_response": 2, "dropped": 1}

    # The equations of the manual: T = X W, beta = W Q, X = T P + F, Y = T Q + E.
    assert_allclose(Z @ W, T, atol=1e-10)
    assert_allclose(analysis.standardized_coefficients, np.vstack([[0, 0], W @ Q.T]), atol=1e-10)
    assert_allclose(saved["x_residuals"], Z - T @ P.T, atol=1e-10)
    assert_allclose(saved["x_distance"].iloc[:, 0], ((Z - T @ P.T) ** 2).sum(axis=1))
    assert_allclose(saved["y_distance"].iloc[:, 0], ((F - T @ Q.T) ** 2).sum(axis=1))
    equation = analysis.coefficients.to_numpy()
    predicted = equation[0] + X[:32].to_numpy() @ equation[1:]
    assert_allclose(saved["predicted"], predicted)
    assert_allclose(saved["y_residuals"], Y[:32] - predicted, atol=1e-12)
    assert_allclose(saved["press_residuals"][18:30], (Y[:32] - predicted)[18:30], atol=1e-12)
    assert list(saved["predicted"].index) == list(range(101, 133))

    residuals, leverage = (Y[:32] - predicted)[:18], np.diag(T @ np.linalg.pinv(T))
    mse = (residuals**2).sum(axis=0) / 13
    assert_allclose(saved["leverages"]["leverage"], leverage)
    assert_allclose(
        saved["standardized_y_residuals"], residuals / np.sqrt(np.outer(1 - leverage, mse))
    )
    assert list(analysis.high_leverages.index) == [103]
    anova = analysis.anova.loc["log10(tyrosine)"]
    assert list(anova["df"]) == [4, 13, 17]
    assert anova.loc["Residual", "ms"] == pytest.approx(mse[1])
    assert anova["ss"].iloc[:2].sum() == pytest.approx(anova.loc["Total", "ss"])
    assert anova.loc["Model", "p"] == pytest.approx(
        scipy.stats.f.sf(anova["ms"].iloc[0] / mse[1], 4, 13)
    )

    summary = analysis.summary()
    for phrase in (
        "2 responses, 30 X variables, 4 components",
        "a test set of 12 rows",
        "18 complete rows",
        "1 dropped for a missing X value (133)",
        "Analysis of variance",
        "Mean square PRESS",
        "Cumulative % of X",
        "Prediction is best with",
    ):
        assert phrase in " ".join(summary.split())


def test_row_filters(sheet):
    sheet.loc[110, "tyrosine"] *= 30
    analysis = analyze_sheet(sheet, n_components=2)
    labels = {
        rows: list(analysis.predictions(1, rows).index)
        for rows in ("unusual", "training", "test", "missing")
    }
    assert labels == {
        "unusual": [110],
        "training": list(range(101, 119)),
        "test": list(range(119, 131)),
        "missing": [131, 132],
    }
    both = analysis.predictions("log10(tyrosine)", ["unusual", "missing"])
    assert list(both["set"]) == ["training", "missing", "missing"]
    assert both["predicted"].notna().all()


@pytest.mark.parametrize(
    ("validation", "count"), [("loo", 18), (lf.EveryKth(4), 4), (lf.Blocks(5), 18), (3, 18)]
)
def test_validation_methods(sheet, validation, count):
    analysis = analyze_sheet(sheet, validation=validation)
    X, Y = sheet.loc[:118, "f1":"f30"], np.log10(sheet.loc[:118, ["tryptophan", "tyrosine"]])
    cv = lf.cross_validate(lf.PLS(4), X, Y, validation)
    table = analysis.by_component.loc["log10(tyrosine)"]
    assert_allclose(table["mean_square_press"], cv.press[:, 1] / count)
    assert_allclose(table["prediction_r2_percent"], 100 * (1 - cv.press[:, 1] / cv.press0[1]))
    assert_allclose(
        analysis.results("press_residuals")["press_residuals"][:18], Y - cv.predictions[-1]
    )


def test_without_validation(sheet, tmp_path):
    analysis = analyze_sheet(sheet, validation="none", n_components=17, permutations=0)
    assert analysis.suggested_components is None
    assert analysis.anova["p"].isna().all()
    assert "not tested against chance" in analysis.to_html(tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    "select",
    [
        slice(18),
        range(101, 119),
        np.arange(33) < 18,
        [1] * 18 + [0] * 15,
        "not last(15)",
        "rank<=17 & batch<>'z'",
        "0 <= rank^1 < 18",
        "rank in (0, 1) or `rank` - 2 * 9 < 0",
    ],
    ids=str,
)
def test_ways_to_select(sheet, select):
    analysis = analyze_sheet(sheet.assign(rank=range(33)), select=select)
    assert list(analysis.leverages.index) == list(range(101, 119))


def test_ways_to_give_the_data(sheet):
    sheet = sheet[:30]
    X, y = sheet.loc[:, "f1":"f30"], sheet["tyrosine"]
    expected = lf.PLS(3).fit(X, y).coef_
    for arguments, data in [
        ((X.to_numpy(), y.to_numpy()), None),
        ((X, y[::-1]), None),
        ((X.assign(tyrosine=y), "tyrosine"), None),
        ((list(X.columns), "tyrosine"), pl.DataFrame(sheet.to_dict("list"))),
        ((["f1 + 0", "f2:f30"], ["tyrosine"]), sheet),
        (("1100:1158", "y (%)"), X.set_axis(range(1100, 1160, 2), axis=1).assign(**{"y (%)": y})),
    ]:
        analysis = lf.analyze(*arguments, 3, data=data)
        assert_allclose(analysis.coefficients.iloc[1:, 0], expected)
    assert analysis.options.axis[-1] == 1158


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ("tyrosin", "did you mean 'tyrosine'"),
        ("log10(tyrosine - tyrosine)", "infinite or undefined in rows 101, 102"),
        ("batch", "must hold numbers"),
        ("9 ** 9 ** 9 * tyrosine", "infinite"),
        ("batch * 1000000000", "could not convert"),
        *(
            (text, "valid expression")
            for text in (
                "tyrosine.sum()",
                "open('x')",
                "tyrosine[0]",
                "[x for x in f1]",
                "log(f1, f2)",
                "f1 +",
            )
        ),
    ],
)
def test_bad_expressions(sheet, response, message):
    with pytest.raises(ValueError, match=message):
        lf.analyze("f1:f30", response, data=sheet)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"select": "batch == 'z'"}, "0 are selected"),
        ({"select": [1, 2, 3]}, "are not rows of the data"),
        ({"select": None, "validation": "test"}, "needs complete rows"),
        ({"validation": "all"}, "validation must be"),
        ({"convention": "r"}, "convention must be"),
        ({"axis": [1, 2]}, "axis must be 30"),
        ({"data": None}, "need a data frame"),
    ],
)
def test_bad_options(sheet, options, message):
    with pytest.raises(ValueError, match=message):
        analyze_sheet(sheet, **options)


def test_the_permutation_test_holds_its_level_where_the_f_test_does_not():
    rng, rejected = np.random.default_rng(0), []
    for seed in range(400):
        analysis = lf.analyze(
            rng.normal(size=(24, 150)), rng.normal(size=24), 3, "none", permutations=39, seed=seed
        )
        rejected.append(
            [analysis.model_test["p"].iloc[0] <= 0.05, analysis.anova["p"].iloc[0] <= 0.05]
        )
    by_permutation, by_f = np.mean(rejected, axis=0)
    assert 0.02 < by_permutation < 0.08
    assert by_f == 1


@pytest.mark.parametrize("spread", [0, 0.1])
def test_the_permutation_test_respects_groups(spread):
    rng, sample, rejected = np.random.default_rng(0), np.repeat(np.arange(12), [2, 3] * 6), []
    for seed in range(200):
        X = rng.normal(size=(12, 40))[sample] + rng.normal(0, 0.01, (30, 40))
        y = rng.normal(size=12)[sample] + rng.normal(0, spread, 30)
        analysis = lf.analyze(X, y, 3, groups=sample, permutations=19, seed=seed)
        rejected.append(analysis.model_test["p"].iloc[0] <= 0.05)
    assert 0.01 < np.mean(rejected) < 0.1


@pytest.mark.parametrize("scale", [True, False])
def test_the_verdict_rests_on_the_permutation_test(threads, scale):
    X, Y = spectra(60, 400)
    Y = pd.DataFrame({"real": Y[:, 0], "noise": np.random.default_rng(1).normal(size=60)})
    analysis = lf.analyze(X, Y, 12, scale=scale)
    assert analysis.model_test.loc["real", "p"] == 1 / 200
    assert "X predicts real better than chance" in analysis.summary()
    assert "no evidence that X predicts noise" in analysis.summary()
    threads(1)
    assert lf.analyze(X, Y, 12, scale=scale).model_test.equals(analysis.model_test)


def test_saved_results(sheet, tmp_path):
    analysis = analyze_sheet(sheet.rename(columns={"f2": "=f2"}))
    expected = analysis.results()
    paths = analysis.save_results(tmp_path / "out")
    (book,) = analysis.save_results(tmp_path / "out.xlsx")
    for path, (name, table) in zip(paths, expected.items(), strict=True):
        assert_allclose(pd.read_csv(path, index_col=0), table, rtol=1e-12)
        assert_allclose(
            pd.read_excel(book, name, index_col=0, engine="openpyxl"), table, rtol=1e-12
        )
    cell = openpyxl.load_workbook(book)["weights"]["A3"]
    assert (cell.value, cell.data_type) == ("=f2", "s")


PLOTS = [
    "spectra",
    "model_comparison",
    "coefficients",
    "y_loadings",
    "scores",
    "weights",
    "observed_vs_predicted",
    "residuals",
    "leverage",
    "x_distance",
    "y_distance",
    "vip",
]


@pytest.mark.parametrize("name", PLOTS)
def test_each_plot_draws_on_the_axes_given(sheet, name):
    ax = Figure().add_subplot()
    assert getattr(analyze_sheet(sheet).plot, name)(ax=ax) is ax
    assert ax.has_data()
    assert ax.get_xlabel()
    ax.figure.draw_without_rendering()


def test_what_the_plots_show(sheet):
    analysis = analyze_sheet(sheet, axis=np.linspace(2000, 1000, 30))
    ax = analysis.plot.coefficients(Figure().add_subplot(), first_x=3, last_x=9, first_y=2)
    assert_allclose(ax.lines[0].get_xdata(), analysis.options.axis[2:9])
    assert_allclose(ax.lines[0].get_ydata(), analysis.standardized_coefficients.iloc[3:10, 1])
    assert ax.xaxis_inverted()
    assert [text.get_text() for text in analysis.plot.leverage(Figure().add_subplot()).texts] == [
        "103"
    ]
    for plot, count in ((analysis.plot.scores, 18), (analysis.plot.weights, 32)):
        ax = plot(Figure().add_subplot(projection="3d"), (1, 2, 4))
        assert sum(len(line.get_data_3d()[2]) for line in ax.lines) == count
    with pytest.raises(ValueError, match="from 1 to 4"):
        analysis.plot.scores(components=(1, 5))
    with pytest.raises(ValueError, match="within 1 to 30"):
        analysis.plot.coefficients(last_x=31)


def test_a_response_named_like_a_statistic_is_shown_as_it_is(sheet):
    analysis = lf.analyze("f1:f3", "p", data=sheet.assign(p=-100 * sheet["f1"] + sheet["f9"]))
    (table,) = (t for t in analysis.report().sections[-1].items if "original units" in t.title)
    assert float(table.cells().rows[1][1]) == pytest.approx(
        analysis.coefficients.iloc[1, 0], rel=1e-5
    )


def test_batches_of_unequal_size_can_be_tested_and_too_few_cannot():
    X, Y = spectra(36, 20)
    assert (
        lf.analyze(X, Y, 8, groups=np.repeat(range(8), range(1, 9))).model_test["p"].iloc[0] < 0.01
    )
    assert "cannot be tested" in lf.analyze(X, Y, 8, permutations=10).summary()


def test_terms_never_change_the_model_silently(sheet):
    numeric = sheet.drop(columns=["batch", "tryptophan"])
    for arguments, options, message in [
        (("f1:tyrosine", "log(tyrosine)"), {"data": sheet}, "both a response and a predictor"),
        ((numeric, "tyrosine"), {"select": "f1 > 0"}, "may or may not be a predictor"),
        (("f1:f9", "tyrosine"), {"data": sheet, "select": "f1"}, "must be a condition"),
        (("f1:f9", "tyrosine"), {"data": sheet, "select": "f1 != '1'"}, "numbers with text"),
    ]:
        with pytest.raises(ValueError, match=message):
            lf.analyze(*arguments, **options)


def test_conditions_on_missing_values_and_dates(sheet):
    sheet = sheet.assign(q=np.nan, day=pd.date_range("2020-01-01", periods=33))
    for select in ("first(18) OR q > 1", "day < '2020-01-19'", "NOT (last(15) and f1 == f1)"):
        assert analyze_sheet(sheet, select=select).counts["training"] == 18
