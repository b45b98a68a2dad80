"""Leaks, huge arrays, exhausted memory and failed saves. Each runs in a process of its own."""

import os
import signal
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and sets limits")

SETUP = """
import errno, gc, os, pathlib, resource, signal, sys
import latentfit as lf, numpy as np, pytest
data = lf.datasets.tecator()
X, fat = data.X, data.meta["fat"].to_numpy()
cal = lf.calibrate(X, fat, preprocess=[lf.SNV(), lf.SavitzkyGolay(9)])

def held(kind="RssAnon"):
    gc.collect()
    return 1024 * int(pathlib.Path("/proc/self/status").read_text().split(kind + ":")[1].split()[0])
"""

LEAKS = """
import pickle
pls, row, path = lf.PLS(10).fit(X, fat), X[0], os.path.join(sys.argv[1], "fat.lfm")
cal.save(path)
saved = pickle.dumps(pls)

def refused():
    for call in (lambda: lf.load(b"rubbish"), lambda: pls.predict(X[:, 1:])):
        with pytest.raises(ValueError):
            call()

for name, count, call in [
    ("predict_one", 1_000_000, lambda: pls.predict_one(row)),
    ("predict", 1_000_000, lambda: cal.predict(row)),
    ("assess", 50_000, lambda: cal.assess(row)),
    ("load", 10_000, lambda: lf.load(path)),
    ("unpickle", 10_000, lambda: pickle.loads(saved)),
    ("refusals", 10_000, refused),
    ("cross_validate", 1_000, lambda: lf.cross_validate(pls, X, fat, 5)),
]:
    for _ in range(count // 10):
        call()
    before, references = held(), (sys.getrefcount(row), sys.getrefcount(X))
    for _ in range(count):
        call()
    # The smallest block that can leak takes 16 bytes.
    growth = held() - before
    assert growth < 8 * count + 64_000, (name, growth)
    assert (sys.getrefcount(row), sys.getrefcount(X)) == references, name
"""


def test_a_million_predictions_and_ten_thousand_loads_leak_nothing(python, tmp_path):
    python("-c", SETUP + LEAKS, tmp_path)


# Pages that are never written take no memory. The rows that matter lie on both sides of byte 2^31,
# and the oracle stands a weight in for all the rows of zeros.
HUGE = """
from oracle import nipals
n, p, order = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
assert n * p > 2**31
rng = np.random.default_rng(0)
rows, columns = (np.r_[0:10, size - 10 : size] for size in (n, p))
small, y = rng.integers(0, 256, (20, 20)), np.zeros(n)
big = np.zeros((n, p), np.uint8, order)
big[np.ix_(rows, columns)], y[rows] = small, rng.normal(size=20)
pls = lf.PLS(3, scale=False).fit(big, y)
small, weights = np.vstack([small, np.zeros(20)]), np.r_[np.ones(20), n - 20]
expected = nipals(small, np.r_[y[rows], 0], 3, False, weights).predict(small)[-1].ravel()
np.testing.assert_allclose(pls.predict(big)[np.r_[rows, n // 2]], expected.astype(float), atol=1e-9)
"""


@pytest.mark.stress
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(2**22 + 5, 512), (520, 2**22 + 5)], ids=["tall", "wide"])
def test_an_array_of_more_than_two_billion_cells(python, shape, order):
    python("-c", SETUP + HUGE, *map(str, shape), order)


TOO_LARGE = """
def refused(call):
    with pytest.raises(MemoryError, match="not enough memory for another"):
        call()

def rows(count):
    return np.broadcast_to(X[0], (int(count), 100))

pls = lf.PLS(10).fit(X, fat)
expected = pls.predict(X)
refused(lambda: pls.predict(rows(1e13)))
refused(lambda: cal.assess(rows(1e13)))

# Linux would grant this, which is a little less than all that the machine has.
total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
if "SwapTotal: 0 kB" in " ".join(pathlib.Path("/proc/meminfo").read_text().split()):
    pathlib.Path("/proc/self/oom_score_adj").write_text("1000")
    refused(lambda: cal.transform(rows((total - 1e7) / cal.transform(X[0]).nbytes)))

resource.setrlimit(resource.RLIMIT_AS, (held("VmSize") + 300_000_000,) * 2)
refused(lambda: cal.transform(rows(1e6)))
np.testing.assert_array_equal(pls.predict(X), expected)
"""


def test_a_request_too_large_for_memory_is_an_error(python):
    python("-c", SETUP + TOO_LARGE)


# A limit on the size of files makes a write fail halfway, as a full disk does. If its signal is not
# ignored, it kills the process there.
SAVES = """
folder, analysis = pathlib.Path(sys.argv[1]), lf.analyze(X, fat)
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
saves = {"a.lfm": cal.save, "a.c": cal.export, "a.onnx": cal.export, "a.html": cal.to_html}
saves["a.xlsx"] = analysis.save_results
saves["a.csv"] = lambda path: analysis.save_results(path, "predicted")
for name in sys.argv[3:]:
    saves[name](folder / name)
    assert (folder / name).stat().st_size > 1000
    (folder / name).write_text("earlier")
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
for name in sys.argv[3:]:
    with pytest.raises(OSError, match="File too large"):
        saves[name](folder / name)
"""


def test_a_save_that_runs_out_of_room_leaves_the_earlier_file(python, tmp_path):
    names = ["a.c", "a.csv", "a.html", "a.lfm", "a.onnx", "a.xlsx"]
    python("-Bc", SETUP + SAVES, tmp_path, "SIG_IGN", *names)
    assert sorted(os.listdir(tmp_path)) == names
    assert {(tmp_path / name).read_text() for name in names} == {"earlier"}


@pytest.mark.parametrize("name", ["a.lfm", "a.c"])
def test_a_save_that_is_killed_leaves_the_earlier_file(python, tmp_path, name):
    done = python("-Bc", SETUP + SAVES, tmp_path, "SIG_DFL", name, check=False)
    assert done.returncode == -signal.SIGXFSZ, done.stderr
    assert (tmp_path / name).read_text() == "earlier"
    assert [draft.stat().st_size for draft in tmp_path.glob(".*.part")] == [1000]
