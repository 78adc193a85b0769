import pytest

from aspectra.themes import open_themes


@pytest.fixture(scope="session")
def finder():
    return open_themes()
