import pytest

from tests.moves.stockfish import stockfish


@pytest.fixture(scope="session")
def engine():
    return stockfish()


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home of the test's own, so that nothing has been analysed yet."""
    monkeypatch.setenv("CHESSGRAPH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
