from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture
def shared_data():
    """The path of a public data set kept beside the checkout; skips the test if it is absent."""

    def locate(name):
        if not (SHARED_DATA / name).exists():
            pytest.skip(f"needs ../shared/data/{name}")
        return SHARED_DATA / name

    return locate
