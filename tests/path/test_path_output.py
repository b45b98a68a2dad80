"""The report, the diagram, DOT and the demo."""

import base64
import itertools
import re
import xml.etree.ElementTree as ET

import matplotlib
import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from latentfit import path as lp
from latentfit.cli import demo_path
from matplotlib.patches import Ellipse, Rectangle
from path_cases import close, load, random_case, wide_case

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot

    matplotlib.pyplot.close("all")


def check_diagram(fit):
    """No label meets another, and no arrow passes through a construct or an indicator."""
    fit.bootstrap(200)
    ax = fit.plot.diagram()
    ax.figure.canvas.draw()
    labels = [(text.get_text(), text.get_window_extent().padded(-1)) for text in ax.texts]
    assert [
        (a, b) for (a, one), (b, two) in itertools.combinations(labels, 2) if one.overlaps(two)
    ] == []
    assert all(ax.figure.bbox.contains(*corner) for _, box in labels for corner in box.corners())
    shown = {text.rstrip("*").replace("\u2212", "-") for text, _ in labels}
    assert shown >= {*fit.model_.blocks, *fit.weights_.index.get_level_values(1)}
    assert shown >= {f"{b:.3f}" for b in fit.path_coefficients_}
    points = ax.transData.transform(np.vstack([line.get_xydata()[1:-1] for line in ax.lines]))
    for shape in ax.patches:
        assert not (
            isinstance(shape, (Ellipse, Rectangle))
            and shape.contains_points(points, radius=-1).any()
        )


@pytest.mark.parametrize("name", ["plspm_mobi_A_path", "plspm_corprep_mixed_path"])
def test_the_diagrams_of_real_models_are_legible(reference, name):
    case = load(reference, name)
    check_diagram(lp.PLSPM(case.model, **case.options).fit(case.frame))


@pytest.mark.parametrize("seed", range(3))
def test_the_diagrams_of_random_models_are_legible(seed):
    frame, model = random_case(seed, n=200)
    check_diagram(lp.PLSPM(model).fit(frame))


def test_names_stay_text_everywhere(tmp_path):
    frame, _ = lp.simulated_survey(80)
    odd = ["<script>x</script>", '$\\b$ "q" &amp;', "=1+1"]
    frame = frame.rename(columns=dict(zip(["value1", "value2", "loyal1"], odd, strict=True)))
    fit = lp.GSCA(lp.Model({odd[0]: odd[:2], odd[1]: [odd[2], "loyal2"]}, [odd[:2]])).fit(frame)
    fit.bootstrap(50)
    page = fit.to_html(tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;x" in page
    svg = ET.fromstring(base64.b64decode(re.search(r'base64,([^"]+)', page)[1]))
    assert set(odd) <= {element.text for element in svg.iter()}

    dot = fit.to_dot(tmp_path / "model.dot")
    assert (tmp_path / "model.dot").read_text("utf-8") == dot
    assert r'label="$\\b$ \"q\" &amp;amp;"' in dot
    assert f'c0 -> c1 [label="{fit.path_coefficients_.iloc[0]:.3f}' in dot

    book = openpyxl.load_workbook(*fit.save_results(tmp_path / "results.xlsx"))
    assert book.sheetnames == list(fit.tables())
    cell = book["indicators"]["B4"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    close(book["paths"]["C2"].value, fit.path_coefficients_.iloc[0], 1e-14)


def test_the_summary_tells_what_was_found():
    frame, model = lp.simulated_survey()
    fit = lp.PLSPM(model.with_modes({"Quality": lp.PLScore("cv")})).fit(frame)
    assert "call bootstrap() first" in fit.summary()
    fit.bootstrap(500)
    fit.cross_validate()
    text = " ".join(fit.summary().split())
    assert "excludes zero for 7 of 8 paths; not for Value -> Loyalty" in text
    assert "beats the mean for 14 of 14 indicators" in text
    assert "Quality: PLScore(1) by cross-validation" in text
    assert "The usual checks hold" in text
    assert (
        "reverse scoring for Value: value2"
        in lp.PLSPM(model).fit(frame.assign(value2=8 - frame["value2"])).report().findings[2]
    )
    assert "<table>" in fit._repr_html_()
    assert len(fit.plot.estimates("htmt").get_yticklabels()) == 10


def test_the_report_of_wide_blocks_without_paths(tmp_path):
    blocks, _ = wide_case()
    fit = lp.RGCCA(lp.Model(list(blocks)), n_components=2).fit(blocks)
    fit.bootstrap(20)
    assert "Weights of B0" in fit.to_html(tmp_path / "wide.html").read_text("utf-8")
    assert "260 indicators" in fit.to_dot()
    assert fit.to_dot().count("dir=none") == 3
    assert fit.tables()["component_weights"].shape == (353, 2)


def test_the_demo_says_that_its_survey_is_simulated(tmp_path):
    done = CliRunner().invoke(demo_path.path, ["--report", str(tmp_path / "demo.html")])
    assert done.exit_code == 0, done.output
    assert done.output.startswith("Simulated data")
    assert "5000 resamples (seed 0), 0 failed" in done.output
    assert "simulated survey</h1>" in (tmp_path / "demo.html").read_text("utf-8")


def test_the_findings_name_the_known_faults_of_mobi(reference):
    case = load(reference, "plspm_mobi_A_path")
    findings = "\n".join(lp.PLSPM(case.model).fit(case.frame).report().findings)
    assert "The loading is below 0.4 for Loyalty: CUSL2 (0.202)" in findings
    assert "alpha is below 0.7 for Expectation (0.452), Loyalty (0.472)" in findings
    assert "(Fornell-Larcker) for Image (-0.057), Quality (-0.035)" in findings
