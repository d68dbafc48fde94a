import pytest

from csdt_lib.tables import files, reading
from csdt_lib.tables.formats import unpacking


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def small_pieces(monkeypatch):
    """Treat a small file as a large one: in many pieces and batches, and by the fast read."""
    monkeypatch.setattr(unpacking, "CHUNK_BYTES", 256)
    monkeypatch.setattr(files, "LARGE_BYTES", 256)
    monkeypatch.setattr(reading, "BLOCK_ROWS", 20)
