import json
import shlex
import shutil
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from latentfit.cli import main


def _run(line, status=0):
    done = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert done.exit_code in (status if isinstance(status, tuple) else [status]), done.output
    is_json = "--json" in line and done.stdout
    # Strict JSON has no NaN.
    parsed = json.loads(done.stdout, parse_constant=pytest.fail) if is_json else None
    return SimpleNamespace(out=done.stdout, err=done.stderr, json=parsed)


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        _run("demo files .")
        _run("fit spectra.csv --reference lab.csv --y fat --no-report")
    return folder


@pytest.fixture
def run(demo_folder, tmp_path, monkeypatch):
    """Runs a command line, in a folder with the demo's files and fat.lfm, and checks its status."""
    shutil.copytree(demo_folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return _run
