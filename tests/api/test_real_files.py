"""The small cases and the real files that lie beside the checkout, against their right results."""

import csv

import pytest

import chessgraph
from tests.data import shared_file


def test_every_case(dataset):
    expected = shared_file("cases/expected.csv")
    with expected.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert rows
    for row in rows:
        name, path = f"{dataset}-{row['file']}", expected.with_name(row["file"])
        if row["games"] == "error":
            with pytest.raises(chessgraph.InputError):
                chessgraph.load(path, dataset=name)
            continue
        chessgraph.load(path, dataset=name)
        found = chessgraph.stats(dataset=name)
        wanted = int(row["games"]), int(row["players"]), pytest.approx(float(row["white_points"]))
        assert (found.games, found.players, found.white_score * found.games) == wanted, row


@pytest.mark.parametrize(
    ("name", "games", "players"),
    [
        ("tournaments/London1883.pgn", 255, 14),
        ("tournaments/NewYork1924.pgn", 110, 11),
        ("formats/lichess-games.csv", 1997, 1841),
        ("formats/lichess-eval-clock.pgn", 500, 988),
        ("formats/lichess-dump.pgn", 255, None),
        ("formats/engine-match.pgn", 30, 6),
        ("formats/swiss-284-players.trf", 970, None),
        ("formats/lichess-swiss.trf", 56, None),
    ],
)
def test_a_real_file(dataset, name, games, players):
    first, again = (chessgraph.load(shared_file(f"data/{name}"), dataset=dataset) for _ in range(2))
    assert first.read == first.added + first.duplicates + sum(first.skipped.values())
    assert (first.added, again.added) == (games, 0)
    assert players in (None, first.players)
