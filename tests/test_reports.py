"""The renderers, on a report whose names are as awkward as names get."""

import base64
import re
import xml.etree.ElementTree as ET

import numpy as np
import openpyxl
import pandas as pd
import pytest
from latentfit import reports
from latentfit.plots import style

NAMES = ["=1+1", "<script>alert(1)</script>", "$x^$", "-2+3", "<r><b></r>", "a\x1b[2Jb"]
FRAME = pd.DataFrame(
    {"=SUM(A1)": [1.5, np.nan, -2e-7, 123456.7, 0, 1], "p": 1e-9, "text": NAMES},
    index=pd.Index(NAMES, name="@id"),
)


class Awkward(reports.Reportable):
    def report(self):
        figure = reports.Figure(
            NAMES[1], lambda ax: ax.set_xlabel(style.literal("".join(NAMES), 99))
        )
        sections = [
            reports.Section(
                NAMES[1], [NAMES[1], reports.Table(NAMES[1], FRAME, NAMES[1], {}, ["p"]), figure]
            ),
            reports.Section("More", [reports.Table("Long", FRAME, max_rows=2)], detail=True),
        ]
        return reports.Report(NAMES[1], NAMES[1], NAMES, sections)


def test_every_output_shows_the_same_cells(tmp_path):
    page = Awkward().to_html(tmp_path / "report.html").read_text("utf-8")
    summary = Awkward().summary()
    for shown in (page, summary, summary._repr_html_()):
        assert all(cell in shown for cell in ("1.500", "-2.000e-07", "123457", "0.0001"))
    assert "The first 2 of 6 rows" in page
    assert "Long" not in summary
    assert "\x1b" not in summary


def test_names_stay_text_in_html(tmp_path):
    page = Awkward().to_html(tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page + Awkward()._repr_html_()
    assert "&lt;script&gt;" in page
    (image,) = re.findall(r'src="([^"]*)"', page)
    picture = ET.fromstring(base64.b64decode(image.removeprefix("data:image/svg+xml;base64,")))
    assert "<script>alert(1)</script>$x^$" in "".join(picture.itertext())


def test_names_stay_text_in_spreadsheets(tmp_path):
    reports.save_tables(tmp_path / "t.xlsx", {"one": FRAME})
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx")["one"]
    assert not [cell for row in sheet.rows for cell in row if cell.data_type == "f"]
    assert [cell.value for cell in sheet[2]] == ["=1+1", 1.5, 1e-9, "=1+1"]
    reports.save_tables(tmp_path / "t.csv", {"one": FRAME})
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert lines[:2] == ["'@id,'=SUM(A1),p,text", "'=1+1,1.5,1e-09,'=1+1"]
    assert lines[4].startswith("'-2+3,")


def test_where_tables_go(tmp_path):
    tables = {"a": FRAME, "b": FRAME}
    assert [p.name for p in reports.save_tables(tmp_path / "r.csv", tables)] == [
        "r_a.csv",
        "r_b.csv",
    ]
    assert reports.save_tables(tmp_path / "out", tables)[1] == tmp_path / "out" / "b.csv"
    with pytest.raises(ValueError, match="name a"):
        reports.save_tables(tmp_path / "r.xls", tables)
    with pytest.raises(FileNotFoundError, match="does not exist"):
        reports.save_tables(tmp_path / "no" / "r.csv", tables)
    with pytest.raises(ValueError, match="does not fit an xlsx sheet"):
        reports.save_tables(tmp_path / "r.xlsx", {"wide": pd.DataFrame(np.zeros((1, 20000)))})


def test_a_failed_write_keeps_the_earlier_file(tmp_path):
    class Broken(reports.Reportable):
        def report(self):
            raise KeyboardInterrupt

    (tmp_path / "report.html").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        Broken().to_html(tmp_path / "report.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
