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
        ("B ~ A + A:C", "'C', in the interaction 'A:C', is not a construct"),
        ("B ~ A + A:c; A ~ c", "needs its main effects: add the path from 'c' to 'B'"),
        ("B ~ A + c + A:c:c", "interaction of two"),
        ("B ~ A + c + A*c", "write an interaction as A:c"),
        ("B ~ A + c + A:c + c:A", "the same interaction"),
        ("A =~ a3:a5", "there are no ranges"),
        ("B ~ b*A; b > 0.2", "gives a path its sign"),
        ("B ~ b*A; bb > 0", "'bb', in a constraint, is not the label"),
        ("B ~ b*A; b > 0; b < 0", "contradict"),
        ("B ~ b*A + b*c; b == 0.2; B ~ 0.3*c", "contradict"),
        ("B ~ b*A; b == -0.2; b > 0", "fixed at -0.2, but has the other sign"),
        ("B ~ A; ordinal: a11", "'a11' is called ordinal.*did you mean 'a1'"),
        ("B ~ A; ordinal: a1; nominal: a1", "both ordinal and nominal"),
        ("H =~ A; B ~ H", "needs two or more"),
        ("H =~ A + B; y ~ H + A", "'A' has a path.*higher_order='repeated'"),
        ("H =~ A + B; G =~ A + B; G ~ H", "part of both"),
        ("H =~ A + G; G =~ B + H", "lower-order construct of itself"),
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


def test_text_and_values_say_the_same_of_every_extension():
    text = lp.Model("""
        A =~ a1 + a2;  B =~ b1 + b2;  H <~ A + B;  Y =~ y1 + y2
        Y ~ 0.25*H + b*m + c*H:m
        z ~ b*Y + d*m + NA*H + e*x
        c < 0;  d == e;  d >= 0
        ordinal: a1 + Y;  nominal: x
    """)
    values = lp.Model(
        text.blocks,
        [(["H", "m", "H:m"], "Y"), (["Y", "m", "H", "x"], "z")],
        {"H": "B"},
        fixed={("H", "Y"): 0.25},
        equal=[[("m", "Y"), ("Y", "z")], [("x", "z"), ("m", "z")]],
        signs={("H:m", "Y"): -1, ("x", "z"): 1},
        ordinal=["a1", "Y"],
        nominal="x",
    )
    assert text == values == lp.Model(str(text)) == text.replace()
    assert (text.lower_order, text.terms) == ({"H": ("A", "B")}, {"H:m": ("H", "m")})
    assert text.with_modes("newA").signs == {("H:m", "Y"): -1, ("m", "z"): 1, ("x", "z"): 1}
    assert text != text.replace(higher_order="repeated")
