"""The thread pool, fork, Ctrl-C and the progress bar."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import latentfit as lf
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from synthetic import spectra

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and terminals")

# Far more work than any test waits for.
ENDLESS = """
import os, signal, sys, threading, time, numpy as np, latentfit as lf
X = np.random.default_rng(0).random((4000, 4001))
def endless():
    lf.cross_validate(lf.PLS(25), X, X[:, 0])
"""


def test_eight_python_threads_at_once():
    problems = [spectra(600, 400, seed=seed) for seed in range(8)]

    def work(problem):
        return lf.PLS(8).fit(*problem).coef_, lf.cross_validate(lf.PLS(8), *problem, 10).press

    expected = list(map(work, problems))
    with ThreadPoolExecutor(8) as pool:
        for found, wanted in zip(pool.map(work, problems * 4), expected * 4, strict=True):
            assert_array_equal(found[0], wanted[0])
            assert_array_equal(found[1], wanted[1])


@posix
def test_a_forked_child_fits_while_its_parent_is_busy(python):
    script = """
lf.set_num_threads(3)
fit = lambda: lf.PLS(5).fit(X[:900], X[:900, 0]).coef_
expected = fit()
threading.Thread(target=endless, daemon=True).start()
for _ in range(5):
    if os.fork() == 0:
        signal.alarm(120)
        os._exit(0 if np.array_equal(fit(), expected) else 1)
    assert os.wait()[1] == 0
"""
    python("-c", ENDLESS + script)


@posix
@pytest.mark.parametrize("count", [1, 3])
def test_ctrl_c_stops_long_work_and_the_engine_lives_on(python, count):
    # The timer runs only because the GIL is released.
    script = f"""
lf.set_num_threads({count})
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
signal.alarm(60)
try:
    endless()
except KeyboardInterrupt:
    print("stopped", lf.PLS(2).fit(X, X[:, 0]).n_components_)
"""
    done = python("-c", ENDLESS + script)
    assert (done.stdout, done.stderr) == ("stopped 2\n", "")


@posix
def test_a_progress_bar_shows_on_a_terminal(python):
    script = """
reader, terminal = os.openpty()
import fcntl, struct, termios
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
sys.stderr = open(terminal, "w")
threading.Thread(target=endless, daemon=True).start()
signal.alarm(60)
shown = b""
while b"%|" not in shown:
    shown += os.read(reader, 1000)
print(shown, flush=True)
os._exit(0)
"""
    assert "cross-" in python("-c", ENDLESS + script).stdout


@pytest.mark.parametrize("imports", ["threadpoolctl, latentfit", "latentfit, threadpoolctl"])
def test_threadpoolctl_sets_the_count(python, imports):
    script = f"""
import {imports}
latentfit.set_num_threads(3)
with threadpoolctl.threadpool_limits(1):
    print(latentfit.get_num_threads())
print(latentfit.get_num_threads())
"""
    assert python("-c", script).stdout.split() == ["1", "3"]


def test_the_default_count(python):
    show = "import latentfit as lf; print(lf.get_num_threads())"
    assert python("-c", show, OMP_NUM_THREADS="1").stdout == "1\n"
    if sys.platform == "linux":
        pin = "import os; os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}); "
        assert python("-c", pin + show, OMP_NUM_THREADS="8").stdout == "1\n"


@pytest.mark.parametrize("count", [0, -1, 1.5, 10**12, np.nan])
def test_a_bad_count_is_refused(count):
    with pytest.raises(ValueError, match="thread count"):
        lf.set_num_threads(count)
