"""One table, saved in every everyday way."""

import contextlib
import itertools
import re
import warnings

import latentfit as lf
import numpy as np
import openpyxl
import pandas as pd
import pytest
from latentfit.io import ReadError, ReadWarning, _bulk, _text, read, read_chunks, read_table
from latentfit.io._sheet import Selection

AXIS = np.arange(1100.0, 1124, 2)
X = np.random.default_rng(0).normal(0.5, 0.4, (7, len(AXIS))).round(5)
IDS = [f"{i:03}" for i in (7, 8, 12, 13, 20, 31, 45)]
PROTEIN = [9.5, 10.25, 11.0, 12.125, 8.75, 9.0, 13.5]
HEADER = ["ID", "Year", "protein", *AXIS.astype(int).tolist()]
ROWS = [HEADER, *([i, 2021, y, *x] for i, y, x in zip(IDS, PROTEIN, X.tolist(), strict=True))]
TURNED = list(zip(*ROWS, strict=True))


def text(rows=ROWS, sep=",", cell=str):
    return "".join(sep.join(map(cell, row)) + "\n" for row in rows)


def labelled(form):
    return text([HEADER[:3] + [form.format(x) for x in HEADER[3:]], *ROWS[1:]])


def check(data):
    order = np.argsort(data.axis)
    np.testing.assert_array_equal(data.axis[order], AXIS)
    np.testing.assert_array_equal(data.X[:, order], X)
    assert data.X.flags.c_contiguous
    assert data.ids == IDS
    assert data.meta.to_dict("list") == {"Year": [2021] * 7, "protein": PROTEIN}


@pytest.fixture(params=["small", "large", "large without pyarrow"])
def size(request, monkeypatch):
    """Sends a small file down the route of large ones, too."""
    monkeypatch.setattr(_bulk, "HAS_ARROW", request.param == "large")
    if request.param != "small":
        monkeypatch.setattr(_text, "BULK_BYTES", 0)
        monkeypatch.setattr(_text, "BATCH_CHARACTERS", 200)


WAYS = {
    "clean": lambda t: t,
    "semicolons": lambda t: t.replace(",", ";"),
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "tabs": lambda t: t.replace(",", "\t"),
    "tabs and decimal commas": lambda t: t.replace(",", "\t").replace(".", ","),
    "bars": lambda t: t.replace(",", "|"),
    "spaces": lambda t: t.replace(",", "   "),
    "padded": lambda t: t.replace(",", " , "),
    "quoted": lambda t: re.sub(r"[^,\n]+", r'"\g<0>"', t),
    "first cell quoted": lambda t: re.sub(r"(?m)^[^,\n]+", r'"\g<0>"', t),
    "quoted decimal commas": lambda t: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', t),
    "CRLF": lambda t: t.replace("\n", "\r\n"),
    "CR": lambda t: t.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "trailing separators": lambda t: t.replace("\n", ",,\n"),
    "trailing separators in the body": lambda t: t.replace("\n", ",\n").replace(",\n", "\n", 1),
    "empty first column": lambda t: re.sub(r"(?m)^(?=.)", ",", t),
    "empty rows": lambda t: "\n" + t.replace("\n", "\n,,,\n \n"),
    "title": lambda t: "Barley, harvest 2021\n\n" + t,
    "details": lambda t: "Operator:,Kim\nScans,32\nSaved,2021-08-30 10:00\n" + t,
    "comments": lambda t: "# made by a script\n# 1 2 3\n" + t,
    "sep line": lambda t: "sep=;\n" + t.replace(",", ";"),
    "typographic minus": lambda t: t.replace("-", "\u2212"),
    "exponents": lambda t: re.sub(r"\d+\.\d+", lambda m: f"{float(m[0]):.6E}", t),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("rows", [ROWS, TURNED], ids=["rows", "columns"])
def test_ways_of_saving(save, size, way, rows):
    check(read(save(WAYS[way](text(rows)))))


@pytest.mark.parametrize(
    "form", ["{} nm", "{}nm", "X{}", "band{}", "{}.0", "NIR.{}.nm", "{} cm-1", "Abs_{}", "{} (nm)"]
)
def test_forms_of_header(save, form):
    check(read(save(labelled(form))))
    check(
        read(
            save(list(zip(*(line.split(",") for line in labelled(form).splitlines()), strict=True)))
        )
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(save, size, encoding):
    check(read(save("K\u00f6rner\n" + text(sep="\t"), encoding=encoding)))


def test_a_code_page_is_never_guessed(save):
    path = save(text().replace("007,", "Pr\u00f8ve,"), encoding="cp1252")
    with pytest.warns(ReadWarning, match=r"'Pr\\xf8ve' has bytes .* encoding='cp1252'"):
        np.testing.assert_array_equal(read(path).X, X)
    assert read(path, encoding="cp1252").ids[0] == "Pr\u00f8ve"


def test_columns_in_other_places(save, size):
    check(read(save([row[:3] + row[:2:-1] for row in ROWS])))
    check(read(save([row[3:] + row[:3] for row in ROWS])))
    check(read(save([row[:2] + row[3:] + row[2:3] for row in ROWS])))
    check(read(save(TURNED[:1] + TURNED[3:] + TURNED[1:3])))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_workbooks(tmp_path):
    path = tmp_path / "book.XLSX"
    notes, lab = [["Measured in 2021"], ["by Kim"]], [["ID", "oil"], *([i, 1.5] for i in IDS)]
    check(read(workbook(path, a=TURNED)))
    check(read(workbook(path, a=[["Title"], [], *([None, *row] for row in ROWS)])))
    check(read(workbook(path, a=[[str(c).replace(".", ",") for c in row] for row in ROWS])))
    check(read(workbook(path, notes=notes, lab=lab, scans=ROWS)))
    assert read(path, reference=path).meta["oil"].tolist() == [1.5] * 7
    with pytest.raises(ReadError, match=r"several sheets hold tables: 'a', 'b'; .* sheet="):
        read(workbook(path, a=ROWS[:3], b=ROWS))
    check(read(path, sheet="B"))


def test_a_stray_cell_far_out_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = 1, 2
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(ReadError, match="reaches to cell XFD1000000"):
        read(tmp_path / "far.xlsx")


def test_parquet(tmp_path):
    frame = pd.DataFrame(ROWS[1:], columns=list(map(str, HEADER)))
    for saved in (frame, frame.set_index("ID"), frame.set_index("ID").rename_axis(None)):
        saved.to_parquet(tmp_path / "a.parquet")
        check(read(tmp_path / "a.parquet"))
    pd.DataFrame({"nm": AXIS, **dict(zip(IDS, X, strict=True))}).to_parquet(tmp_path / "a.parquet")
    np.testing.assert_array_equal(read(tmp_path / "a.parquet").X, X)


def test_the_model_is_that_of_the_clean_file(save):
    clean, other = read(save(ROWS)), read(save(WAYS["decimal commas"](text(TURNED))))
    fits = [lf.PLS(3).fit(data.X, data.values("protein")) for data in (clean, other)]
    np.testing.assert_array_equal(fits[0].coef_, fits[1].coef_)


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


@pytest.mark.parametrize("cell", ["<0.1", "#DIV/0!", "1_0", "1.2.3", "0.5 0.6", "True", "1e"])
def test_a_bad_cell_is_named(save, size, cell):
    spoil = lambda rows: text(rows).replace(str(X[4, 2]), cell)  # noqa: E731
    with pytest.raises(ReadError, match=re.escape(f"row 6, column 6 (1104) holds {cell!r}")):
        read(save(spoil(ROWS)))
    with pytest.raises(ReadError, match=re.escape(f"row 6, column 6 (020) holds {cell!r}")):
        read(save(spoil(TURNED)))
    with pytest.warns(ReadWarning, match="1 of the values are missing .* '020' at 1104"):
        assert np.isnan(read(save(spoil(ROWS)), missing=cell).X[4, 2])


def test_text_among_reference_values_is_named_and_never_a_number(save):
    path = save(text().replace(",8.75,", ",<0.1,"))
    with pytest.warns(ReadWarning, match=r"row 6, column 3 \(protein\) holds '<0.1'"):
        data = read(path)
    with pytest.raises(ValueError, match=r"data.csv: row 6, column 3 \(protein\) holds '<0.1'"):
        data.values("protein")
    assert np.isnan(read(path, missing=["<0.1", 9]).values("protein")).sum() == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        (text(ROWS[:1]), "nothing follows row 1"),
        (text()[:-30], "row 8 has 12 cells, but the table has 15"),
        (text().replace("013,", "013,b,"), "row 5 has 16 cells"),
        (text().replace(".", ","), "a decimal comma, without quotes"),
        (text([*ROWS[:3], [*ROWS[3], 1], ROWS[4][:-1], *ROWS[5:]]), "row 4 has 16 cells"),
        (text().replace("013,", '"013,'), "quotation mark in row 5 is never closed"),
        (text(sep=";").replace(str(X[4, 2]), "1,234"), "holds '1,234', but .* decimal="),
        (text() + text([[*HEADER[:3], *AXIS + 1]]), "row 9 starts a second table"),
        (
            text([["ID", *range(1, 13)], ["nm", *AXIS], *([k, *x] for k, x in enumerate(X))]),
            "header=2",
        ),
        ("id;1100;1102\na;1,234;2,345\n", "'1,234' may be a decimal mark .* decimal=','"),
        (text([["id", "wavelength", "y"], *([i, x, 0.5] for i in "abc" for x in AXIS)]), "pivot"),
        (text(TURNED).replace("1106", "11o6"), "row 7, column 1 holds '11o6'"),
        ("just\nsome words\n", "no columns of numbers"),
        ("\1\2\3\4\0\0\0\7" * 9, "it is not text"),
    ],
    ids=range(15),
)
def test_refusals(save, size, content, message):
    with pytest.raises(ReadError, match=f"data.csv: .*{message}"):
        read(save(content))


def test_grouped_thousands(save, size):
    expected = [[1234.5, 2345.0], [987.25, 1234567.0]]
    for content in (
        "id;1100;1102\na;1.234,5;2.345\nb;987,25;1.234.567\n",
        "id;1100;1102\na;1\u00a0234,5;2 345\nb;987,25;1 234 567\n",
        'id,1100,1102\na,"1,234.5","2,345"\nb,987.25,"1,234,567"\n',
    ):
        assert read(save(content)).X.tolist() == expected
    assert read(save("id;1100;1102\na;1,234;2,345\n"), decimal=",").X.tolist() == [[1.234, 2.345]]


@pytest.mark.parametrize("last", [["Total", "", 1, *X.sum(0)], ["End of export"], HEADER])
def test_rows_that_are_not_samples_are_left_out_and_reported(save, size, last):
    with pytest.warns(ReadWarning, match="left out .* row 9"):
        check(read(save([*ROWS, last])))


def test_doubtful_headers_are_reported(save):
    with pytest.warns(ReadWarning, match=r"column 6 \(11O4\) lies among the channels"):
        read(save(text().replace("1104", "11O4")))
    with pytest.warns(ReadWarning, match=r"column 4 \(#REF!\) lies among the channels"):
        read(save(text().replace("1100", "#REF!")))
    path = save(text().replace("protein", "2021"))
    with pytest.warns(ReadWarning, match="out of order where 1100 follows 2021"):
        read(path)
    np.testing.assert_array_equal(read(path, meta="2021").X, X)


def test_names_stay_as_written(save, size):
    names = ["=1+1", "NA", "1e3", 'a, "b"\nc', "1.10", '5" pipe', "12345678901234567890"]
    quoted = ['"a, ""b""\nc"' if "\n" in name else name for name in names]
    rows = [HEADER, *([name, *row[1:]] for name, row in zip(quoted, ROWS[1:], strict=True))]
    assert read(save(rows)).ids == names


def test_damage_never_crashes_and_all_routes_agree(save, monkeypatch):
    rng = np.random.default_rng(2)
    monkeypatch.setattr(_text, "BATCH_CHARACTERS", 300)
    pieces = [*',;\t"\n .-e0\0#', "", "nan", "inf", "1e999", ",,", "nm"]
    agreed = 0
    for _ in range(300):
        content = text([ROWS, TURNED, X][rng.integers(3)], sep=",;\t"[rng.integers(3)])
        for at in rng.integers(len(content), size=rng.integers(1, 4)):
            content = (
                content[:at] + pieces[rng.integers(len(pieces))] + content[at + rng.integers(3) :]
            )
        path, results = save(content), []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ReadWarning)
            for limit, arrow in [(0, True), (0, False), (10**9, False)]:
                monkeypatch.setattr(_bulk, "HAS_ARROW", arrow)
                monkeypatch.setattr(_text, "BULK_BYTES", limit)
                try:
                    data = read(path)
                    results.append((data.X.tobytes(), data.ids, data.notes))
                except ReadError as error:
                    results.append(str(error))
            with contextlib.suppress(ReadError):
                read_table(path)
        assert results[0] == results[1] == results[2], repr(content)
        agreed += isinstance(results[0], tuple)
    assert agreed > 30


@pytest.mark.parametrize("arrow", [True, False])
@pytest.mark.parametrize(
    "way", ["clean", "decimal commas", "first cell quoted", "trailing separators"]
)
def test_regular_lines_are_converted_in_bulk(monkeypatch, way, arrow):
    monkeypatch.setattr(_bulk, "_with_numpy" if arrow else "_with_arrow", None)
    monkeypatch.setattr(_bulk, "HAS_ARROW", arrow)
    lines = _text.Lines(range(2, 9), WAYS[way](text(ROWS[1:])).splitlines(keepends=True))
    marks = ";," if way == "decimal commas" else ",."
    block = _bulk.bulk_block(lines, *marks, Selection(1, 15, list(range(3, 15)), [0]))
    assert (block.values.tolist(), block.others) == (X.tolist(), [IDS])


def test_chunks_add_up_to_the_whole(save, monkeypatch):
    monkeypatch.setattr(_text, "BULK_BYTES", 0)
    monkeypatch.setattr(_text, "BATCH_CHARACTERS", 200)
    chunks = list(read_chunks(save([row[1:] for row in ROWS]), chunk_values=24))
    assert len(chunks) > 2
    assert [i for chunk in chunks for i in chunk.ids] == list("1234567")
    np.testing.assert_array_equal(np.vstack([chunk.X for chunk in chunks]), X)


def test_a_small_csv_needs_numpy_alone(save, python):
    script = "import sys; from latentfit.io import read; read(sys.argv[1]).values('protein')\n"
    script += "print({'pandas', 'scipy', 'pyarrow'} & set(sys.modules))"
    assert python("-c", script, str(save(ROWS))).stdout.strip() == "set()"


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("width", [2, 3])
def test_plain_tables(save, way, width):
    rows = [[row[0], row[2], row[1]][:width] for row in ROWS]
    frame = read_table(save(WAYS[way](text(rows))))
    expected = {"ID": IDS, "protein": PROTEIN, "Year": [2021] * 7}
    assert frame.to_dict("list") == dict(list(expected.items())[:width])


def test_a_survey(save):
    path = save("Survey 2024\n\nq1;q2;town\n1;-99;Le Mans\n5;2,5;\n3;4;Oslo\nMean;3;\n")
    with pytest.warns(ReadWarning, match=r"row 7 \('Mean'\)"):
        frame = read_table(path, missing=-99)
    assert frame["q1"].tolist() == [1, 5, 3]
    np.testing.assert_array_equal(frame["q2"], [np.nan, 2.5, 4])
    assert frame["town"].isna().tolist() == [False, True, False]
    with pytest.raises(ReadError, match="header=False"):
        read_table(save("1,2\n3,4\n"))
    assert read_table(save("1,2\n3,4\n"), header=False).shape == (2, 2)
    with pytest.raises(ReadError, match="row 2 has 3 cells"):
        read_table(save("id,fat\na,9,5\nb,8,5\n"))


def test_wrong_options(save):
    for options in (
        {"layout": "wide"},
        {"decimal": ";"},
        {"header": 0},
        {"sep": "::"},
        {"encoding": "x"},
    ):
        with pytest.raises(ValueError, match=next(iter(options))):
            read(save(ROWS), **options)
    with pytest.raises(TypeError, match="unknown option 'skiprows'; the options are layout"):
        read(save(ROWS), skiprows=1)
