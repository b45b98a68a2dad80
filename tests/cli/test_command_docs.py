"""The manual's shell examples, in order. A `text` block holds lines of the last one's output."""

import re
from pathlib import Path

import pytest
from latentfit.reports import html

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/commands.md"])
def test_the_shell_examples_run(run, tmp_path, monkeypatch, page):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir("empty")
    # Drawing takes most of the time, and other tests cover it.
    monkeypatch.setattr(html, "_figure", lambda figure: "")
    outputs = []
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S):
        lines = block.replace("\\\n", "").splitlines()
        if kind == "toml":
            Path(lines[0].removeprefix("# ")).write_text(block)
        elif kind == "text":
            assert all(line in outputs[-1] for line in lines), outputs[-1]
        elif kind == "sh":
            pattern = r"(?:\.venv/bin/)?latentfit (.*)"
            for found in filter(None, (re.fullmatch(pattern, line) for line in lines)):
                outputs.append(run(found[1], (0, 3)).out)
    assert len(outputs) >= 3
