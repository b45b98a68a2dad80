import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import latentfit as lf
import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT.parent / "shared" / "reference"


@pytest.fixture(scope="session")
def reference():
    """Results from established tools. They are not ours to ship, so a bare clone skips them."""
    if not REFERENCE.is_dir():
        absent = pytest.fail if os.environ.get("LATENTFIT_REQUIRE_REFERENCE") else pytest.skip
        absent("the reference results are not in ../shared/reference")
    folder = REFERENCE / "regression"
    return SimpleNamespace(
        root=REFERENCE,
        case=lambda name: json.loads((folder / "expected" / f"{name}.json").read_text()),
        table=lambda name: pd.read_csv(folder / "data" / name),
    )


@pytest.fixture(scope="session")
def tecator():
    data = lf.datasets.tecator()
    Y = np.array(data.meta[["water", "fat", "protein"]], order="C")
    for array in (data.X, Y):
        array.setflags(write=False)
    return SimpleNamespace(X=data.X, Y=Y, fat=Y[:, 1], meta=data.meta)


@pytest.fixture
def threads():
    """Sets the thread count, and restores the default afterwards."""
    yield lf.set_num_threads
    lf.set_num_threads(None)


@pytest.fixture
def python():
    """Runs a fresh interpreter, which can import the tests' helpers."""

    def run(*arguments, check=True, **environment):
        path = filter(None, [str(ROOT / "tests"), os.environ.get("PYTHONPATH")])
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(path)} | environment
        command = [sys.executable, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    return run
