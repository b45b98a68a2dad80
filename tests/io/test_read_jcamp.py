"""The JCAMP-DX decoder, against an encoder written for the purpose."""

import itertools
import warnings

import numpy as np
import pytest
from latentfit.io import ReadError, ReadWarning, read


def letter(value, positive, negative):
    digits = str(abs(value))
    return (positive if value >= 0 else negative)[int(digits[0])] + digits[1:]


def squeezed(value):
    return letter(value, "@ABCDEFGHI", "@abcdefghi")


def encode(y, form, per_line):
    """Lines of an (X++(Y..Y)) table whose abscissa counts from 100."""
    lines = []
    for start in range(0, len(y), per_line):
        values = y[start : start + per_line + form.startswith("dif")]
        if form in ("plain", "packed"):
            items = [f" {v}" if form == "plain" else f"{v:+}" for v in values]
        elif form.startswith("dif"):
            steps = [
                letter(b - a, "%JKLMNOPQR", "%jklmnopqr") for a, b in itertools.pairwise(values)
            ]
            items = [squeezed(values[0]), *steps]
        else:
            items = list(map(squeezed, values))
        if form.endswith("dup"):
            runs = [(item, len(list(run))) for item, run in itertools.groupby(items)]
            items = [item + (letter(n, " STUVWXYZs", "") if n > 1 else "") for item, n in runs]
        lines.append(f"{100 + start}{''.join(items)}")
    if form.startswith("dif") and len(values) > 1:
        lines.append(f"{99 + len(y)}{squeezed(y[-1])}")
    return "\n".join(lines)


def block(table, count, title="t", records=""):
    return (
        f"##TITLE={title}\n##JCAMP-DX=4.24 $$ a comment\n##FIRSTX=100\n##LASTX={99 + count}\n"
        f"##NPOINTS={count}\n{records}##XYDATA=(X++(Y..Y))\n{table}\n##END=\n"
    )


def draw(rng):
    steps = rng.integers(-3, 4, 12) * 10 ** rng.integers(0, 5, 12) + rng.integers(0, 2, 12)
    return np.repeat(steps, rng.integers(1, 14, 12)).cumsum()[: rng.integers(1, 90)].tolist()


@pytest.mark.parametrize("form", ["plain", "packed", "sqz", "sqzdup", "dif", "difdup"])
def test_every_form_round_trips(save, form):
    rng = np.random.default_rng(0)
    for _ in range(100):
        y = draw(rng)
        data = read(save(block(encode(y, form, rng.integers(1, 30)), len(y)), "a.jdx"))
        assert data.X.tolist() == [y]
        np.testing.assert_allclose(data.axis, 100 + np.arange(len(y)))


@pytest.mark.parametrize(
    ("table", "y"),
    [
        ("100 1 2 3 3 2 1 0 -1 -2 -3", [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]),
        ("100AJT%jX\n109c", [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]),
        ("100 1.5E+01,2e-1 3E2", [15, 0.2, 300]),
        ("100E5e5", [55, -55]),
        ("100AJ\n101BU", [1, 2, 2, 2]),
    ],
)
def test_known_lines(save, table, y):
    assert read(save(block(table, len(y)), "a.txt")).X.tolist() == [y]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (block("100AJJ\n102DJ", 4), "line 8 is damaged: its check value is 4, but .* ends at 3"),
        (block("100AJJ\n102D", 3), "check value is 4"),
        (block("100ABC\n106DEF\n103GHI", 9), "starts at x = 106 where 103 was due"),
        (block("100ABC", 4), "declares 4 points, but holds 3"),
        (block("100ABC", 2), "runs past"),
        (block("100As99999999999", 4), "repeats past"),
        (block("100JAB", 3), "no value before"),
        (block("100A!B", 3), "'!' is not a number"),
        (block("100A", 10**7), "NPOINTS= is 1e.07"),
        (block("100AB", 2).replace("##END=", ""), "##END= is missing"),
        (block("100AB", 2).replace("##FIRSTX=100", ""), "##FIRSTX= is missing"),
        (block("100AB", 2).replace("XYDATA", "PEAK TABLE"), "holds no spectrum"),
    ],
    ids=range(12),
)
def test_damage_is_named(save, content, message):
    with pytest.raises(ReadError, match=message):
        read(save(content, "a.jdx"))


def test_factors_gaps_and_the_first_value(save):
    with pytest.warns(ReadWarning, match="missing"):
        data = read(save(block("50 4 ? 8", 3, records="##x_factor=2\n##Y Factor=0.5\n"), "a.dx"))
    np.testing.assert_array_equal(data.X, [[2, np.nan, 4]])
    with pytest.warns(ReadWarning, match="FIRSTY= is 0.4, but the first value is 4"):
        read(save(block("100 4 8", 2, records="##FIRSTY=0.4\n"), "a.dx"))


def test_pairs_blocks_and_pages(save):
    pairs = "##TITLE=a\n##YFACTOR=2\n##XYPOINTS=(XY..XY)\n1,5; 2,6\n4,7\n##END=\n"
    data = read(save(pairs, "a.jdx"))
    assert (data.axis.tolist(), data.X.tolist()) == ([1, 2, 4], [[10, 12, 14]])
    linked = f"##TITLE=all\n##BLOCKS=2\n{block('100AB', 2, 'p')}{block('100CD', 2, 'q')}##END=\n"
    data = read(save(linked, "a.jdx"))
    assert (data.ids, data.X.tolist()) == (["p", "q"], [[1, 2], [3, 4]])
    paged = "##TITLE=a\n##NTUPLES=IR\n##SYMBOL=X,Y,N\n##VAR_DIM=2,2,2\n##FIRST=10,1,1\n"
    paged += "##LAST=11,2,2\n##FACTOR=1,0.5,1\n"
    for page, line in enumerate(["10BD", "10FH"]):
        paged += f"##PAGE=N={page}\n##DATA TABLE=(X++(Y..Y)), XYDATA\n{line}\n"
    data = read(save(paged + "##END NTUPLES=IR\n##END=\n", "a.jdx"))
    assert (data.ids, data.X.tolist()) == (["a#1", "a#2"], [[1, 2], [3, 4]])


def test_fuzzing_gives_a_spectrum_or_a_read_error(save):
    rng = np.random.default_rng(1)
    pieces = [*"@AIaiEe%JRjrSZs?+-., \n#=$0919\0\u0663\u00b2", "", "9" * 400, "E+999", "##END=\n"]
    refused = 0
    for _ in range(1500):
        y = draw(rng)
        form = ["plain", "sqzdup", "difdup"][rng.integers(3)]
        content = block(encode(y, form, 9), len(y), records="##YFACTOR=1.0\n##FIRSTY=1\n")
        for at in rng.integers(len(content), size=rng.integers(1, 4)):
            content = (
                content[:at] + pieces[rng.integers(len(pieces))] + content[at + rng.integers(3) :]
            )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ReadWarning)
            try:
                data = read(save(content, "a.jdx"))
            except ReadError:
                refused += 1
            else:
                assert data.X.shape == (1, len(data.axis))
                assert not np.isinf(data.X).any()
    assert 500 < refused < 1500


def test_no_changed_character_passes_the_check_values(save):
    rng = np.random.default_rng(2)
    for _ in range(500):
        y = draw(rng)
        table = encode([0, 1, *y], "difdup", 9)
        at = rng.integers(len(table))
        table = table[:at] + rng.choice(list("%JKRjkr0129TU")) + table[at + 1 :]
        try:
            found = read(save(block(table, len(y) + 2), "a.jdx")).X[0]
        except ReadError:
            continue
        assert found.tolist() == [0, 1, *y], table
