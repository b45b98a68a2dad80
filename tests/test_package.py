"""The package as a whole: imports, the command and the manual."""

import doctest
import re
from pathlib import Path

import latentfit as lf
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_fitting_and_predicting_import_numpy_alone(python):
    script = """
import sys, numpy as np
before = set(sys.modules)
import latentfit as lf
X = np.arange(12.0).reshape(4, 3) ** 2
lf.PLS(1).fit(X, X[:, 0]).predict(X)
lf.cross_validate(lf.PLS(1), X, X[:, 0]).select()
loaded = {name.split(".")[0] for name in set(sys.modules) - before}
print(*loaded - sys.stdlib_module_names - {"numpy"})
"""
    assert python("-c", script).stdout.split() == ["latentfit"]


def test_an_unknown_instruction_set_is_refused(python):
    done = python("-c", "import latentfit", check=False, LATENTFIT_ISA="mmx")
    assert "LATENTFIT_ISA is 'mmx', but this CPU and build offer only" in done.stderr


def test_the_demo(python, tmp_path):
    shown = python("-m", "latentfit", "demo", "--report", tmp_path / "demo.html").stdout
    assert "X predicts fat better than chance" in (tmp_path / "demo.html").read_text("utf-8")
    rows = re.findall(r"^(water|fat|protein) +\d+ +\S+ +\S+ +\S+ +(\S+)$", shown, re.MULTILINE)
    assert [name for name, r2 in rows if float(r2) > 0.9] == ["water", "fat", "protein"]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_the_examples_in_the_manual_run(page, tmp_path, monkeypatch, threads):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        exec(block, namespace)
    assert "lf" in namespace


def test_the_reference_is_current(python):
    written = python(ROOT / "docs" / "make_api.py", PYTHONUTF8="1").stdout
    assert written == (ROOT / "docs" / "api.md").read_text("utf-8"), "run docs/make_api.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text("utf-8")
    for name, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


LAYERS = [
    {"cli"},
    {"io"},
    {"calibration", "analysis", "composites", "inference", "path"},
    {"reports", "plots"},
]


def test_no_import_points_upward():
    depth = {name: number for number, layer in enumerate(LAYERS) for name in layer}
    package = ROOT / "python" / "latentfit"
    for file in package.rglob("*.py"):
        parts = file.relative_to(package).parts
        if parts[0] not in ("__init__.py", "__main__.py"):
            pattern = rf"^\s*from {re.escape('.' * len(parts))}(\w+)"
            for name in re.findall(pattern, file.read_text("utf-8"), re.MULTILINE):
                assert depth.get(name, 9) >= depth.get(parts[0], 9), (file, name)


def test_the_examples_in_docstrings():
    results = doctest.testmod(lf.pls)
    assert results.attempted > results.failed == 0
