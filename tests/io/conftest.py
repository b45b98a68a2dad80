import pytest
from latentfit.io import _sheet, _text


@pytest.fixture
def save(tmp_path):
    """Writes text, or rows of cells, to a file and returns its path."""

    def write(content, name="data.csv", sep=",", encoding="utf-8"):
        if not isinstance(content, str):
            content = "".join(sep.join(map(str, row)) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding))
        return path

    return write


@pytest.fixture(params=["one batch", "many batches", "row by row"])
def size(request, monkeypatch):
    """Sends a file down each route."""
    if request.param == "many batches":
        monkeypatch.setattr(_text, "BATCH_CHARACTERS", 200)
    if request.param == "row by row":
        monkeypatch.setattr(_text.TextSheet, "blocks", _sheet.Sheet.blocks)
