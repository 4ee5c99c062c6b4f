"""A simulated league of 1,000,000 games and 70,000 players, through the command line."""

from tests.benchmarks.measuring import measure
from tests.graph import cypher
from tests.samples import write_league

MOST_MEGABYTES = 2000


def test_load_and_rate_grow_linearly(scaling):
    print()
    per_game = {}
    for games in (100_000, 1_000_000):
        load, rate = scaling[games]["load"], scaling[games]["rate"]
        per_game[games] = (load.seconds + rate.seconds) / games
        print(f"{games:>9,} games: load {load}, features {rate}, {rate.answer['rounds']}")
        assert load.answer["added"] == games
        assert max(load.megabytes, rate.megabytes) < MOST_MEGABYTES
    ratio = per_game[1_000_000] / per_game[100_000]
    (heap,) = cypher(
        "CALL dbms.queryJmx('java.lang:type=Memory') YIELD attributes "
        "RETURN attributes.HeapMemoryUsage.value.properties.max AS most"
    )
    print(
        f"time a game: {ratio:.2f} times that at 100,000; heap limit {heap['most'] / 2**30:.1f} GB"
    )
    assert ratio <= 1.5
    assert heap["most"] <= 4 * 2**30


def test_the_other_commands_finish(million, million_rated, tmp_path):
    runs = {
        "top, which fits the ratings": million_rated,
        "top again": measure("top", "--dataset", million),
        "stats": measure("stats", "--dataset", million),
        "evaluate": measure("evaluate", "--dataset", million),
        "report": measure("report", "--out", tmp_path, "--dataset", million),
        "export games": measure(
            "export", "games", "--out", tmp_path / "g.csv", "--dataset", million
        ),
    }
    (tmp_path / "g.csv").unlink()
    print("", *(f"{name:28} {run}" for name, run in runs.items()), sep="\n")
    assert runs["stats"].answer["games"] == runs["export games"].answer["rows"] == 1_000_000
    assert million_rated.megabytes < MOST_MEGABYTES


def test_a_month_costs_about_as_much_as_that_month(million, tmp_path):
    """Another seed gives other games among the same players."""
    month = write_league(tmp_path / "month.pgn", 1_000_000, 70_000, 1, slice(-20_000, None))
    measure("load", month, "--dataset", "warm-up")
    alone = measure("load", month, "--dataset", "month")
    added = measure("load", month, "--dataset", million)
    rate = measure("rate", "--features-only", "--dataset", million)
    print(f"\n20,000 games: into an empty dataset {alone}, into the million {added}")
    print(f"features from the stored values {rate}, {rate.answer['rounds']}")
    measure("unload", added.answer["load"], "--dataset", million)
    assert added.answer["added"] > 19_000
    assert added.seconds < 3 * alone.seconds
