import pytest


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    """Writes text or bytes to a file, exactly as given."""
    folder = tmp_path_factory.mktemp("private-folder")

    def write(content, name="data.csv"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
