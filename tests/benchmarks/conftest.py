"""The large simulated leagues, loaded and rated once for all benchmarks."""

import pytest

from tests.benchmarks.measuring import measure
from tests.samples import write_league


@pytest.fixture(scope="session", autouse=True)
def java_as_users_run_it():
    with pytest.MonkeyPatch.context() as environment:
        environment.delenv("JAVA_TOOL_OPTIONS")
        yield


@pytest.fixture(scope="session")
def scaling(neo4j, tmp_path_factory):
    """By number of games: what `load`, and `rate` with features only, took as commands."""
    folder = tmp_path_factory.mktemp("leagues")
    runs = {}
    # The first, small league only warms the server up.
    for games in (20_000, 100_000, 1_000_000):
        file = write_league(folder / f"{games}.pgn", games, games * 7 // 100)
        runs[games] = {
            "load": measure("load", file, "--dataset", games),
            "rate": measure("rate", "--features-only", "--dataset", games),
        }
        file.unlink()
    return runs


@pytest.fixture(scope="session")
def million_rated(scaling):
    """What the first `top` took, which fits the forecaster and finds the communities."""
    return measure("top", "--dataset", 1_000_000)


@pytest.fixture(scope="session")
def million(million_rated):
    """The name of a rated dataset of 1,000,000 games."""
    return str(1_000_000)
