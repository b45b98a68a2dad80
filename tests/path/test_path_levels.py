"""Levels of categorical indicators: their order in model text, and codes among them."""

import numpy as np
import pandas as pd
import pytest
from latentfit import FitWarning
from latentfit import path as lp
from path_cases import close

STUDY = lp.simulated_study(200).replace(-99, 4)
TEXT = "S =~ satisfied1 + satisfied2; L =~ loyal1 + loyal2; L ~ S + usage\n"


@pytest.mark.parametrize(
    ("written", "levels"),
    [
        ("rarely < once a month < `daily, or more`", ("rarely", "once a month", "daily, or more")),
        ("3 < 1.5 < -1", (3, 1.5, -1)),
        ("0 < 1-2 < `3+`", ("0", "1-2", "3+")),
    ],
)
def test_model_text_gives_the_order_of_levels(written, levels):
    model = lp.Model(f"{TEXT}ordinal: usage + S = {written}")
    assert model.ordinal == {"usage": levels, "S": levels}
    assert lp.Model(str(model)) == model


@pytest.mark.parametrize("written", ["a", "a, b", "a > b", "a < b <", "a < a", "a < b + c", ""])
def test_a_bad_order_is_refused(written):
    with pytest.raises(ValueError, match="the levels"):
        lp.Model(f"{TEXT}ordinal: usage = {written}")


@pytest.mark.parametrize(
    "column",
    [
        STUDY["usage"].mask(STUDY.index < 9, "-99"),
        pd.Categorical(STUDY["costs1"].mask(STUDY.index < 9, -99), ordered=True),
    ],
)
def test_a_code_among_levels_must_be_declared(column):
    model, data = f"{TEXT}nominal: usage", STUDY.assign(usage=column)
    with pytest.raises(ValueError, match="'usage' holds -99"):
        lp.PLSPM(model).fit(data)
    expected = lp.PLSPM(model).fit(data[9:]).path_coefficients_
    for code in (-99, -99.0):
        found = lp.PLSPM(model, missing="listwise", missing_code=code).fit(data)
        close(found.path_coefficients_, expected)
    assert lp.PLSPM(model, missing_code=[]).fit(data).n_samples_ == 200


@pytest.mark.parametrize("scale", ["", "nominal: g"])
def test_simple_slopes_are_at_the_levels_of_a_binary_moderator(scale):
    rng = np.random.default_rng(0)
    x, e, g = *rng.normal(size=(2, 2000)), rng.random(2000) < 0.1
    data = pd.DataFrame({"x": x, "y": np.where(g, -x, x) + e, "g": g + 1})
    data["g"] = data["g"].map({1: "most", 2: "some"}) if scale else data["g"]
    fit = lp.PLSPM(f"y ~ x + g + x:g; {scale}").fit(data)
    expected = [np.polyfit(fit.scores_["x"][own], fit.scores_["y"][own], 1)[0] for own in (~g, g)]
    slopes = fit.simple_slopes()
    # Scores have divisor n - 1, and products n.
    np.testing.assert_allclose(slopes["estimate"], expected, rtol=1 / 2000)
    first, second = ["most", "some"] if scale else ["1", "2"]
    assert slopes["level"].tolist() == [first, second]
    fit.bootstrap(20)
    assert f"{slopes['estimate'].iloc[1]:.3f} for {second}" in fit.summary()
    assert fit.plot.slopes().lines[0].get_label().startswith(f"{first}: slope")
    assert len(fit.simple_slopes([-1, 0, 1])) == 3


def test_a_fixed_path_that_predicts_worse_than_none_is_noted():
    with pytest.warns(FitWarning, match="R2 of 'L' is negative"):
        fit = lp.PLSPM("S =~ satisfied1 + satisfied2; L =~ loyal1 + loyal2; L ~ 3*S").fit(STUDY)
    close(fit.r2_["L"], 1 - np.var(fit.scores_["L"] - 3 * fit.scores_["S"], ddof=1))
