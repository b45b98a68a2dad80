import os
import pickle
import struct
import zlib
from pathlib import Path

import latentfit as lf
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

FIXTURES = Path(__file__).parent / "fixtures"
GOOD = (FIXTURES / "format1.lfm").read_bytes()


def sealed(body):
    """The bytes with the right size and checksum, by the documented layout."""
    body = body[:12] + struct.pack("<Q", len(body) + 4) + body[20:]
    return body + struct.pack("<I", zlib.crc32(body))


def test_a_file_of_format_1_opens_whole(tecator):
    cal = lf.load(FIXTURES / "format1.lfm")
    result, expected = (
        cal.assess(tecator.X[::20, ::2]),
        np.loadtxt(FIXTURES / "format1_results.txt"),
    )
    found = [result.value, result.lower, result.upper, result.t2, result.q, result.neighbor]
    assert_allclose(np.column_stack(found), expected, rtol=1e-7, atol=1e-12)
    assert (cal.response_names, cal.units) == (["water", "fat"], ["%", "%"])
    assert len({step.partition("(")[0] for step in cal.preprocessing}) == 12
    assert cal.excluded.loc[3, "reason"] == "an example"
    assert "Corrected for slope and bias" in cal.summary()


def test_a_classifier_of_format_1_opens_whole(tecator):
    model = lf.load(FIXTURES / "format1_classifier.lfm")
    result = model.assess(tecator.X[::20, ::2])
    found = np.column_stack([result.probabilities, result.t2, result.q, result.outlier])
    assert_allclose(
        found, np.loadtxt(FIXTURES / "format1_classifier_results.txt"), rtol=1e-7, atol=1e-12
    )
    assert model.classes == ["fatty", "lean"]
    assert model.confusion.to_numpy().sum() == 40
    assert model.preprocessing[0].startswith("DirectStandardization")


def test_saving_and_pickling_change_nothing(tecator, tmp_path):
    cal = lf.calibrate(tecator.X, tecator.fat, preprocess=lf.MSC(), metadata={"instrument": "µ-1"})
    cal.save(tmp_path / "mödel.lfm")
    data = (tmp_path / "mödel.lfm").read_bytes()
    assert sealed(data[:-4]) == data
    for copy in (lf.load(tmp_path / "mödel.lfm"), lf.load(data), pickle.loads(pickle.dumps(cal))):
        assert copy.assess(tecator.X).to_frame().equals(cal.assess(tecator.X).to_frame())
        assert_array_equal(copy.predict(tecator.X), cal.predict(tecator.X))
        assert (copy.metadata, copy.limits) == (cal.metadata, cal.limits)


def changed(name, offset, value):
    at = GOOD.index(name) + len(name) + 17 + 8 * offset
    return sealed(GOOD[:at] + struct.pack("<d", value) + GOOD[at + 8 : -4])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"id,fat\n1,2\n", "not a latentfit model"),
        (GOOD.replace(b"\r\n", b"\n"), "not a latentfit model"),
        (GOOD[:10], "truncated"),
        (GOOD[:-100], "truncated"),
        (GOOD + b"\n", "damaged"),
        (GOOD[:500] + b"\xff" + GOOD[501:], "checksum"),
        (GOOD[:8] + struct.pack("<I", 2) + GOOD[12:], "format 2.*upgrade"),
        (sealed(GOOD[:-30]), "runs past its end"),
        (changed(b"model.y_loadings", 0, 5.0), "check spectrum 0 gives"),
        (changed(b"step.0", 0, 77.0), "no preprocessing step of kind 77"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_cause(data, message, tmp_path):
    (tmp_path / "model.lfm").write_bytes(data)
    with pytest.raises(ValueError, match=f"model.lfm: .*{message}"):
        lf.load(tmp_path / "model.lfm")


def test_missing_and_oversized_files(tmp_path):
    with pytest.raises(FileNotFoundError):
        lf.load(tmp_path / "model.lfm")
    with open(tmp_path / "model.lfm", "wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(ValueError, match="larger than 1 GiB"):
        lf.load(tmp_path / "model.lfm")


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_full_disk_leaves_the_earlier_file(python, tmp_path):
    (tmp_path / "model.lfm").write_text("earlier")
    script = f"""
import resource, latentfit as lf
cal = lf.load({str(FIXTURES / "format1.lfm")!r})
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
cal.save({str(tmp_path / "model.lfm")!r})
"""
    assert "OSError" in python("-c", script, check=False).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_loading_and_assessing_import_numpy_alone(python):
    script = f"""
import sys, latentfit as lf
lf.load({str(FIXTURES / "format1.lfm")!r}).assess([1.0] * 50).status
print({{"pandas", "scipy"}} & set(sys.modules))
"""
    assert python("-c", script).stdout == "set()\n"
