import pytest
from latentfit.io import _bulk, _text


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


@pytest.fixture(params=["small", "large", "large without pyarrow"])
def size(request, monkeypatch):
    """Sends a small file down the route of large ones, too."""
    monkeypatch.setattr(_bulk, "HAS_ARROW", request.param == "large")
    if request.param != "small":
        monkeypatch.setattr(_text, "BULK_BYTES", 0)
        monkeypatch.setattr(_text, "BATCH_CHARACTERS", 200)
