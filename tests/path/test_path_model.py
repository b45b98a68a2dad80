"""The model description, from values and from text."""

import doctest

import pytest
from latentfit import path as lp

PLAIN = lp.Model(
    {"A": ["a1", "a2"], "B": ["b.1", "b_2"], "C": ["c1"]}, [("A", "C"), ("B", "C")], {"B": "B"}
)


@pytest.mark.parametrize(
    "text",
    [
        "A =~ a1 + a2\nB <~ b.1 + b_2\nC =~ c1\nC ~ A + B",
        "A=~a1+a2;B<~b.1+b_2;C=~c1;C~A+B;",
        "\ufeff # blocks\r\n A = ~ a1 + ! first\r\n\ta2\r\n\r\nB <~ b.1\n + b_2\n"
        "C =~\nc1\nC ~ A\nC ~ B",
        "C \u223c A + B + A\nA =~ a1\nA =~\u00a0a2\nB <~ `b.1` + b_2\nC =~ c1",
    ],
)
def test_text_as_people_type_it(text):
    assert lp.Model(text) == PLAIN


def test_text_survives_a_round_trip_and_takes_columns_in_regressions():
    model = lp.Model(
        "Brand image =~ `q1 (a+b)` + Größe + q-2\nLoyal + `age #` ~ Brand image\nLoyal <~ 1100"
    )
    assert model.blocks == {
        "Brand image": ("q1 (a+b)", "Größe", "q-2"),
        "Loyal": ("1100",),
        "age #": ("age #",),
    }
    assert lp.Model(str(model)) == model


def test_modes_and_directions():
    model = lp.Model(str(PLAIN), modes={"A": "new mode A", "B": "PLScore(1)", "C": lp.PLScow})
    assert model.modes == {"A": "newA", "B": lp.PLScore(1), "C": lp.PLScow("cv")}
    assert model.formative == ("B",)
    assert lp.PLScore(1) != lp.PLScow(1)
    assert lp.Model(PLAIN.blocks, [(["A", "B"], "C")], formative=["B"]) == PLAIN
    assert lp.Model(PLAIN.blocks, PLAIN.paths, {"A": lp.PLScore(2)}).formative == ("A",)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("A ~~ B", "line 3.*covariances"),
        ("ab := a*b", "every indirect effect is reported"),
        ("A =~ NA*a3", "fixed values and labels"),
        ("B ~ A + A:C", "interactions"),
        ("B ~ 1", "no intercepts"),
        ("A =~ a3, a4", "with \\+, not with commas"),
        ("A -> B", "outcome first"),
        ("A ~= a3", "'~=' is not an operator"),
        ("A = a3", "'=' is not an operator"),
        ("a3 a4", "no operator"),
        ("A =~ a3 +\nB ~ A", "stray \\+"),
        ("A =~ a3 + + a4", "single \\+"),
        ("B ~", "each side needs"),
        ("A <~ a3", "both =~ and <~"),
        ("A + B =~ a3", "one construct at a time"),
        ("A =~ `a3", "backtick"),
        ("model <- 'B ~ A'", "without quotes"),
        ("A =~ a1", "'A' lists 'a1' twice"),
        ("B ~ A; A ~ B", "cycle, . -> . -> ."),
        ("B ~ B + A", "cycle, B -> B"),
        ("B ~ A; Image =~ c1", "no path leads to or from 'Image'"),
        ("B ~ A + image; Image =~ c1", "did you mean 'Image'"),
    ],
)
def test_bad_text_names_its_cause(line, cause):
    with pytest.raises(ValueError, match=cause):
        lp.Model(f"A =~ a1 + a2\nB =~ b1\n{line}")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("# nothing",), "no statements"),
        (({"A": ["a"]},), "2 to 200 constructs"),
        (({"A": [], "B": ["b"]},), "'A' has no indicators"),
        (({"A": [[1.0, 2.0]], "B": ["b"]},), "data goes to fit"),
        ((PLAIN.blocks, [("A", "D")]), "'D', in paths, is not a construct"),
        ((PLAIN.blocks, ["AC"]), "pair"),
        ((PLAIN.blocks, PLAIN.paths, {"a": "B"}), "'a', in modes.*did you mean 'A'"),
        ((PLAIN.blocks, PLAIN.paths, "C"), "the mode of 'A'"),
    ],
)
def test_bad_values_name_their_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        lp.Model(*arguments)


def test_the_example_in_the_docstring():
    results = doctest.testmod(lp.model)
    assert results.attempted > results.failed == 0
