"""Python, the C library and the exports give the same values."""

import ctypes
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import latentfit as lf
import numpy as np
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

EXAMPLES = Path(__file__).parents[1] / "examples" / "embedding"
AXIS = np.linspace(850, 1048, 100)
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
LINEAR = [lf.Ranges([(860, 930), (950, 1040)]), lf.SavitzkyGolay(7, deriv=1), lf.Detrend()]
RECIPES = [
    [],
    LINEAR,
    [*LINEAR, lf.SNV(), lf.GapSegment(1, 2, 2)],
    [
        lf.Absorbance(percent=True),
        lf.Resample(np.geomspace(851, 1048, 70)),
        lf.SavitzkyGolay(9),
        lf.EMSC(),
        lf.Normalize("l1"),
    ],
    [lf.Normalize(), lf.MSC(), lf.Normalize("max")],
]

needs_compiler = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="needs cc on Linux"
)


def run(*command, text=None):
    done = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_text(rows):
    return "\n".join(" ".join(map(repr, row)) for row in rows.tolist())


@pytest.fixture(params=RECIPES, ids=lambda steps: f"{len(steps)} steps")
def cal(request, tecator):
    responses = pd.DataFrame(tecator.Y[:, :2], columns=["=water", "fat */ ??/\n#error"])
    made = lf.calibrate(tecator.X[:170], responses[:170], AXIS, request.param, 9)
    return made.corrected(tecator.X[170:], responses[170:], slope=True)


def test_onnx(cal, tecator, tmp_path):
    session = onnxruntime.InferenceSession(cal.export(tmp_path / "model.onnx"))
    assert_allclose(
        session.run(["values"], {"spectra": tecator.X})[0], cal.predict(tecator.X), rtol=1e-9
    )


@needs_compiler
def test_c_source(cal, tecator, tmp_path):
    source = cal.export(tmp_path / "2 meats.c")
    run("cc", "-std=c99", *STRICT, "-DMODEL_2_MEATS_REAL=float", "-fsyntax-only", source)
    run("cc", "-std=c99", *STRICT, "-shared", "-fPIC", source, "-o", tmp_path / "model.so", "-lm")
    predict = ctypes.CDLL(str(tmp_path / "model.so")).model_2_meats_predict
    work, values = np.empty(200), np.empty(2)
    for row in tecator.X[::20]:
        assert predict(row.ctypes, work.ctypes, values.ctypes) == 0
        assert_allclose(values, cal.predict(row)[0], rtol=1e-9)
    assert predict(np.full(100, np.nan).ctypes, work.ctypes, values.ctypes) == 1


@needs_compiler
@pytest.mark.parametrize(
    "steps", [[lf.MSC(), lf.GapSegment()], [lf.SavitzkyGolay(), lf.EMSC(3), lf.SNV()]], ids=str
)
def test_exports_give_no_value_for_a_flat_spectrum(tecator, tmp_path, steps):
    cal, flat, value = (
        lf.calibrate(tecator.X, tecator.fat, AXIS, steps),
        np.full((1, 100), 3.1),
        np.empty(1),
    )
    run("cc", "-shared", "-fPIC", cal.export(tmp_path / "m.c"), "-o", tmp_path / "m.so", "-lm")
    assert (
        ctypes.CDLL(str(tmp_path / "m.so")).m_predict(
            flat.ctypes, np.empty(200).ctypes, value.ctypes
        )
        == 1
    )
    graph = onnxruntime.InferenceSession(cal.export(tmp_path / "m.onnx"))
    assert np.isnan(
        [cal.predict(flat).item(), value[0], graph.run(None, {"spectra": flat})[0].item()]
    ).all()


@needs_compiler
def test_a_transferred_classifier_runs_from_c(tecator, tmp_path):
    library = lf.get_library_dir()
    flags = [f"-I{lf.get_include()}", f"-L{library}", f"-Wl,-rpath,{library}", "-llatentfit"]
    run("cc", "-std=c99", *STRICT, EXAMPLES / "predict.c", "-o", tmp_path / "classify", *flags)
    kinds, other = (
        np.where(tecator.fat > 20, "fatty", "lean"),
        0.1 + tecator.X * np.linspace(1, 1.1, 100),
    )
    model = (
        lf.PLSDA(scale=False, preprocess=[lf.SNV(), lf.SelectVIP()])
        .fit(tecator.X, kinds)
        .classifier_
    )
    for method in ("ds", "pds"):
        moved = model.transfer(tecator.X[:30], other[:30], method).calibration
        moved.save(tmp_path / "kinds.lfm")
        rows = np.vstack([other, other[0, ::-1]])
        printed = np.loadtxt(
            io.StringIO(run(tmp_path / "classify", tmp_path / "kinds.lfm", text=as_text(rows))),
            dtype=str,
        )
        result = moved.assess(rows)
        assert_array_equal(printed[:, [0, -1]].T, [result.status, result.label])
        assert_array_equal(printed[:, 3:-1].astype(float), result.probabilities)
        assert printed[-1, 0] == "outlier"
        assert np.mean(printed[:-1, -1] == kinds) > 0.85


def test_the_equation(tecator, tmp_path):
    cal = lf.calibrate(tecator.X, tecator.meta["fat"], AXIS, LINEAR)
    table = pd.read_csv(cal.export(tmp_path / "equation.csv"), index_col=0)
    assert list(table.index[:2]) == ["Constant", "850.0"]
    assert_allclose(
        table["fat"].iloc[0] + tecator.X @ table["fat"].iloc[1:], cal.predict(tecator.X)
    )


@pytest.mark.parametrize(
    ("step", "suffix"), [(lf.SNV(), "csv"), (lf.AsLS(), "onnx"), (lf.AsLS(), "c")], ids=str
)
def test_a_step_that_cannot_be_exported_is_refused_by_name(tecator, tmp_path, step, suffix):
    with pytest.raises(ValueError, match=rf"{type(step).__name__}\(.*cannot be exported"):
        lf.calibrate(tecator.X, tecator.fat, preprocess=step).export(tmp_path / f"model.{suffix}")
    assert not list(tmp_path.iterdir())


@needs_compiler
def test_the_examples_against_the_installed_library(tecator, tmp_path):
    library = lf.get_library_dir()
    flags = [
        *STRICT,
        f"-I{lf.get_include()}",
        f"-L{library}",
        f"-Wl,-rpath,{library}",
        "-llatentfit",
    ]
    run("cc", "-std=c99", EXAMPLES / "predict.c", "-o", tmp_path / "predict", *flags)
    run("c++", "-std=c++11", EXAMPLES / "recalibrate.cpp", "-o", tmp_path / "recalibrate", *flags)

    run(
        tmp_path / "recalibrate",
        100,
        tmp_path / "field.lfm",
        text=as_text(np.column_stack([tecator.fat, tecator.X])),
    )
    from_c = lf.load(tmp_path / "field.lfm")
    cal = lf.calibrate(tecator.X, tecator.fat, preprocess=[lf.SNV(), lf.SavitzkyGolay(15, deriv=1)])
    assert_array_equal(from_c.predict(tecator.X), cal.predict(tecator.X))
    assert from_c.limits == cal.limits
    assert "fat is calibrated" in from_c.summary()

    cal.save(tmp_path / "model.lfm")
    rows = np.vstack([tecator.X, np.zeros(100), tecator.X[0, ::-1]])
    printed = np.loadtxt(
        io.StringIO(run(tmp_path / "predict", tmp_path / "model.lfm", text=as_text(rows))),
        dtype=str,
    )
    result = cal.assess(rows)
    assert [word.replace("-", " ") for word in printed[:, 0]] == list(result.status)
    assert_array_equal(
        printed[:, 1:].astype(float).T,
        [result.t2, result.q, result.value, result.lower, result.upper],
    )


@needs_compiler
def test_only_the_interface_is_exported():
    symbols = run(
        "nm", "-D", "--defined-only", "-j", os.path.join(lf.get_library_dir(), "liblatentfit.so")
    ).split()
    assert "lf_assess" in symbols
    assert all(name.startswith("lf_") for name in symbols)
