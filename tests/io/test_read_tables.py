"""One table, saved in every everyday way."""

import contextlib
import re
import warnings

import latentfit as lf
import numpy as np
import openpyxl
import pandas as pd
import pytest
from latentfit.io import ReadError, ReadWarning, _sheet, _text, read, read_chunks, read_table
from sample_table import AXIS, HEADER, IDS, PROTEIN, ROWS, TURNED, WAYS, X, check, labelled, text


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["Pr\u00f8ve", "\u00b5", "20\u00b0C", "\u00c4\u00d6\u2013\u20ac"])
def test_names_survive_each_encoding(save, size, encoding, name):
    assert read(save(text().replace("007,", f"{name},"), encoding=encoding)).ids[0] == name


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("at", [2**12 - 1, 2**12, 2**12 + 2**17 - 1, 300_000])
def test_the_only_accent_may_be_anywhere(save, encoding, at):
    start = "id,note,400,402,404\n" + "a,b,1,2,3\n" * (at // 10 - 5)
    name = "x" * (at - len(start)) + "\u00e4"
    assert read(save(f"{start}{name},b,1,2,3\n", encoding=encoding)).ids[-1] == name


def test_other_code_pages_are_named(save):
    path = save(text().replace("007,", "\u0411\u0435\u043b,"), encoding="cp1251")
    assert read(path).layout.startswith("windows-1252 text")
    assert read(path, encoding="cp1251").ids[0] == "\u0411\u0435\u043b"
    with pytest.warns(ReadWarning, match=r"has bytes that are not utf-8 text"):
        np.testing.assert_array_equal(read(path, encoding="utf-8").X, X)


def test_columns_in_other_places(save, size):
    check(read(save([row[:3] + row[:2:-1] for row in ROWS])))
    check(read(save([row[3:] + row[:3] for row in ROWS])))
    check(read(save([row[:2] + row[3:] + row[2:3] for row in ROWS])))
    check(read(save(TURNED[:1] + TURNED[3:] + TURNED[1:3])))


def test_a_column_of_remarks_beside_samples_in_columns(save):
    rows = [[*row, "Remarks" if i == 0 else "checked"] for i, row in enumerate(TURNED)]
    rows[0][1:-1] = [f"wheat {name}" for name in IDS]
    with pytest.warns(ReadWarning, match="left out as text: column 9"):
        data = read(save(rows))
    assert (data.X.tolist(), data.values("protein").tolist()) == (X.tolist(), PROTEIN)


def test_the_axis_may_be_the_last_column(save):
    rows = [["ID", *(f"wheat {name}" for name in IDS)], *TURNED[1:]]
    data = read(save([[*row[1:], row[0]] for row in rows]))
    assert (data.X.tolist(), data.values("protein").tolist()) == (X.tolist(), PROTEIN)


def test_a_damaged_channel_name_is_noted_whatever_else_is_in_meta(save):
    path = save(text().replace("1100", "#REF!", 1))
    with pytest.warns(ReadWarning, match="column 4 .* lies among the channels"):
        read(path, meta=["protein"])
    assert read(path, meta=["#REF!"]).axis[0] == 1102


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
        ("id\t1100\t1102\na\t1,234\t2,345\n", "'1,234' may be a decimal mark .* decimal=','"),
        (text([["id", "wavelength", "y"], *([i, x, 0.5] for i in "abc" for x in AXIS)]), "pivot"),
        (text(TURNED).replace("1106", "11o6"), "row 7, column 1 holds '11o6'"),
        ("#\n", "nothing follows row 1"),
        ("just\nsome words\n", "no columns of numbers"),
        ("\1\2\3\4\0\0\0\7" * 9, "it is not text"),
    ],
    ids=range(16),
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
    agreed, routes = 0, [_text.TextSheet.blocks, _sheet.Sheet.blocks]
    for _ in range(300):
        content = text([ROWS, TURNED, X][rng.integers(3)], sep=",;\t"[rng.integers(3)])
        for at in rng.integers(len(content), size=rng.integers(1, 4)):
            content = (
                content[:at] + pieces[rng.integers(len(pieces))] + content[at + rng.integers(3) :]
            )
        path, results = save(content), []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ReadWarning)
            for blocks in routes:
                monkeypatch.setattr(_text.TextSheet, "blocks", blocks)
                try:
                    data = read(path)
                    results.append((data.X.tobytes(), data.ids, data.notes))
                except ReadError as error:
                    results.append(str(error))
            with contextlib.suppress(ReadError):
                read_table(path)
        assert results[0] == results[1], repr(content)
        agreed += isinstance(results[0], tuple)
    assert agreed > 30


@pytest.mark.parametrize(
    "way", ["clean", "decimal commas", "quoted", "trailing separators", "CRLF", "CR", "exponents"]
)
def test_regular_lines_are_converted_in_bulk(save, monkeypatch, way):
    monkeypatch.setattr(_text.TextSheet, "block", None)
    check(read(save(WAYS[way](text()))))


def test_numbers_are_rounded_as_python_rounds_them(save, monkeypatch):
    monkeypatch.setattr(_text.TextSheet, "block", None)
    rng = np.random.default_rng(3)
    values = rng.normal(size=6000) * 10.0 ** rng.integers(-12, 12, 6000)
    cells = [f"{v:.{rng.integers(24)}{'feg'[rng.integers(3)]}}" for v in values]
    cells[:4] = ["9007199254740993", "1e23", "5e-324", "1.7976931348623157e308"]
    cells[4:8] = ["-0.0", ".5", "5.", "+1E+2"]
    rows = [["s", *cells[i : i + 12]] for i in range(0, len(cells), 12)]
    data = read(save([["id", *AXIS], *rows]))
    assert data.X.tobytes() == np.array(list(map(float, cells))).tobytes()


def test_chunks_add_up_to_the_whole(save, monkeypatch):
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
