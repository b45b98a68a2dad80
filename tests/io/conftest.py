import pytest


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
