"""Where the samples, the channels and the header of a table are."""

import itertools

import numpy as np
import pandas as pd
import pytest
from latentfit.io import ReadError, ReadWarning, read, read_table
from sample_table import AXIS, HEADER, IDS, PROTEIN, ROWS, WAYS, X, check, text

ID_STYLES = {
    "count": lambda n: list(range(1, n + 1)),
    "serial": lambda n: list(range(2001, 2001 + n)),
    "tens": lambda n: list(range(10, 10 * n + 1, 10)),
    "gaps": lambda n: [3 + k + 7 * (k // 2) for k in range(n)],
    "replicates": lambda n: [k // 2 + 1 for k in range(n)],
    "names": lambda n: [f"S{k + 1}" for k in range(n)],
    "words": lambda n: [f"{chr(97 + k % 26)}{chr(97 + k // 26)}e" for k in range(n)],
}
AXES = {
    "even": np.arange(1100, 1160, 2),
    "1 nm": np.arange(400, 430),
    "falling": (1e7 / np.arange(1000, 1300, 10)).round(2),
    "microns": np.arange(110, 140) / 100,
    "filters": np.array([1445, 1680, 1940, 2100, 2180, 2310]),
}


@pytest.mark.parametrize("turned", [False, True])
def test_a_layout_is_right_or_is_asked_for(save, turned):
    asked = []
    for style, kind, corner, count, extra in itertools.product(
        ID_STYLES, AXES, ["ID", "", "Wavelength"], [4, 40], [0, 1]
    ):
        ids, axis = ID_STYLES[style](count), AXES[kind]
        values = np.random.default_rng(1).random((count, len(axis) + extra)).round(4)
        rows = [
            [corner, *["fat"][:extra], *axis],
            *([i, *v] for i, v in zip(ids, values, strict=True)),
        ]
        path = save(list(zip(*rows, strict=True)) if turned else rows)
        case = (style, kind, corner, count, extra)
        try:
            data = read(path)
        except ReadError as error:
            asked.append((*case, str(error)))
            data = read(path, layout="columns" if turned else "rows")
        assert np.array_equal(data.X, values[:, extra:]), case
        assert np.array_equal(data.axis, axis), case
        assert data.ids == list(map(str, ids)), case
    assert all("layout='rows' or layout='columns'" in case[-1] for case in asked)
    plain = ("count", "replicates", "names", "words")
    assert [case for case in asked if case[0] in plain and case[1] not in ("filters", "1 nm")] == []


@pytest.mark.parametrize(
    "top", ["", "x,y\n", "Wavelength (nm),Absorbance\n", "Scan of 3 May\nGain,2\nTime,100\n"]
)
@pytest.mark.parametrize("way", ["clean", "spaces", "decimal commas", "tabs"])
def test_two_columns(save, top, way):
    data = read(save(WAYS[way](top + text(zip(AXIS, X[0], strict=True))), "wheat 1.txt"))
    assert (data.ids, data.X.tolist(), data.axis.tolist()) == (
        ["wheat 1"],
        [list(X[0])],
        list(AXIS),
    )


def test_an_axis_before_each_spectrum(save):
    rows = [
        ["a", "", "b", ""],
        ["Wavelength (nm)", "Abs"] * 2,
        *zip(AXIS, X[0], AXIS, X[1], strict=True),
    ]
    data = read(save(rows))
    assert (data.ids, data.X.tolist(), data.unit) == (["a", "b"], X[:2].tolist(), "nm")
    with pytest.raises(ReadError, match="column 3 is a second axis"):
        read(save([*rows[:2], *zip(AXIS, X[0], AXIS + 1, X[1], strict=True)]))


def test_the_axis_in_another_column(save):
    for rows in (
        [["a", "b", "nm"], *zip(X[0], X[1], AXIS, strict=True)],
        [["Pixel", "Wavelength", "a", "b"], *zip(range(12), AXIS, X[0], X[1], strict=True)],
        [["nm", "a", "b"], ["-", "AU", "AU"], *zip(AXIS, X[0], X[1], strict=True)],
    ):
        data = read(save(rows))
        assert (data.ids, data.X.tolist(), data.columns) == (["a", "b"], X[:2].tolist(), {})
    with pytest.warns(ReadWarning, match="left out as text: column 4"):
        data = read(save([["nm", "a", "b", "note"], *zip(AXIS, *X[:2], "x" * 12, strict=True)]))
    assert data.X.tolist() == X[:2].tolist()
    laser = read(
        save([[*row[:3], 785 if k else "Wavelength", *row[3:]] for k, row in enumerate(ROWS)])
    )
    assert (laser.X.tolist(), laser.meta["Wavelength"][0]) == (X.tolist(), 785)


def test_samples_in_columns_with_no_axis(save):
    data = read(save("var,a,b\nacid,1,2\nsugar,4,5\n"), layout="columns")
    assert (data.ids, data.channels) == (["a", "b"], ["acid", "sugar"])
    assert data.X.tolist() == [[1, 4], [2, 5]]
    assert read(save(X.T), layout="columns").X.tolist() == X.tolist()
    assert read(save(X[:1].T)).X.tolist() == X[:1].tolist()


def test_an_instrument_export_with_several_signals(save):
    top = [["Method:", "x"], ["Coefficients:", 1.5, 3.5], ["Wavelength (nm)", "Dark", "Absorbance"]]
    path = save([*top, *zip(AXIS, X[0], X[1], strict=True)])
    assert read(path).ids == ["Dark", "Absorbance"]
    data = read(path, variable="absorbance")
    assert (data.ids, data.X.tolist()) == (["data"], X[1:2].tolist())


def test_a_rising_first_column_is_not_taken_for_an_axis(save):
    with pytest.raises(ReadError, match="layout="):
        read(save("dose,a,b\n0.5,1,2\n1.0,2,3\n1.5,4,4\n2.0,1,1\n"))


def test_a_gap_in_a_narrow_table_loses_no_rows(save):
    with pytest.warns(ReadWarning, match="row 2, column 2"):
        frame = read_table(save("Code,Fat\nA,n.d.\n\nB,n.d.\nC,1.5\nD,2\n"))
    assert frame["Code"].tolist() == list("ABCD")


def test_three_decimals_between_semicolons_are_read_and_reported(save):
    with pytest.warns(ReadWarning, match="'9,986' was read with ',' as the decimal mark"):
        assert read_table(save("id;fat\na;9,986\n"))["fat"][0] == 9.986


def test_a_row_of_units_is_not_a_sample(save):
    rows = [HEADER, ["", "-", "% d.m.", *["AU"] * 12], *ROWS[1:]]
    check(read(save(rows)))
    assert read_table(save([row[:3] for row in rows]))["protein"].tolist() == PROTEIN


def test_tables_without_an_axis(save):
    counted = read(save([HEADER[:3] + [f"x{j + 1:03}" for j in range(12)], *ROWS[1:]]))
    assert (counted.axis, counted.channels[0], counted.X.tolist()) == (None, "x001", X.tolist())
    path = save("name,quality,acid,sugar\nred,5,0.7,1.9\nwhite,6,0.3,2.6\n")
    data = read(path, meta="Quality")
    assert (data.channels, data.values("quality").tolist()) == (["acid", "sugar"], [5, 6])
    assert read(path, channels=["sugar", "acid"]).X.tolist() == [[1.9, 0.7], [2.6, 0.3]]
    assert read(save(ROWS), channels="1102:1106").axis.tolist() == [1102, 1104, 1106]
    with pytest.raises(ReadError, match="no column 'protien'"):
        read(save(ROWS), meta="protien")


def test_tables_without_a_header(save, size):
    for rows in (X, X[:1], [[i, *x] for i, x in zip(IDS, X, strict=True)]):
        data = read(save(rows))
        assert (data.axis, data.X.tolist()) == (None, X[: len(rows)].tolist())
    for rows in ([AXIS, *X], np.transpose([AXIS, *X])):
        data = read(save(rows))
        assert (data.axis.tolist(), data.X.tolist()) == (AXIS.tolist(), X.tolist())


def test_what_pandas_numpy_and_r_write(save, tmp_path):
    path = tmp_path / "a.txt"
    pd.DataFrame(X).to_csv(path)
    assert (read(path).axis, read(path).X.tolist()) == (None, X.tolist())
    np.savetxt(path, X, header=" ".join(map(str, AXIS)))
    assert (read(path).axis.tolist(), read(path).X.tolist()) == (AXIS.tolist(), X.tolist())
    check(read(save([HEADER[1:], *ROWS[1:]], sep="\t")))
