import csv
from xml.etree import ElementTree

import pandas as pd
import pytest

import chessgraph
from tests.samples import pgn

NAMES = ["=HYPERLINK(1)", "'@x", "-1", "NA", "007", "<b>&Zoë</b>"]
GAMES = (
    *(pgn(name, "Elm", Event="+cmd", WhiteElo=2000) for name in NAMES),
    pgn("Oak", "Elm", WhiteFideId=1, Date="1883.??.??"),
    pgn("Oak", "Elm", WhiteFideId=2, Date=None, moves=""),
    pgn("Oak", "Elm", Site="https://lichess.org/abcdefgh", TimeControl="60+0"),
)


@pytest.mark.parametrize("name", ["games.csv", "games.parquet"])
def test_an_export_loads_back_to_the_same_games(dataset, load, tmp_path, name):
    load(*GAMES)
    load("white,black,result,date\n", "Ash,Elm,1-0,2020-01\n" * 2)
    assert chessgraph.export("games", tmp_path / name, dataset=dataset) == len(GAMES) + 2
    assert chessgraph.load(tmp_path / name, dataset=dataset).added == 0
    chessgraph.load(tmp_path / name, dataset=f"{dataset}-copy")
    copy, original = (
        chessgraph.games(dataset=one).drop(columns="load") for one in (f"{dataset}-copy", dataset)
    )
    pd.testing.assert_frame_equal(copy, original)
    assert chessgraph.load(tmp_path / "file1.txt", dataset=f"{dataset}-copy").added == 0


def test_names_stay_text_in_a_spreadsheet_and_in_graphml(dataset, load, tmp_path):
    load(*GAMES)
    chessgraph.export("players", tmp_path / "players.csv", dataset=dataset)
    with (tmp_path / "players.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {"'=HYPERLINK(1)", "'-1", "<b>&Zoë</b>"} <= {row["name"] for row in rows}
    assert not any(row[key].startswith(("=", "-", "@")) for row in rows for key in ("id", "name"))
    assert all(row["rating"] and row["strength"] and row["community"] for row in rows)

    chessgraph.export("graph", tmp_path / "graph.graphml", dataset=dataset)
    root = ElementTree.parse(tmp_path / "graph.graphml")
    nodes = {
        n.get("id"): n.find("{*}data[@key='node-name']").text for n in root.iterfind(".//{*}node")
    }
    edges = [(nodes[e.get("source")], nodes[e.get("target")]) for e in root.iterfind(".//{*}edge")]
    assert edges == [(name, "Elm") for name in [*NAMES, "Oak", "Oak", "Oak"]]


def test_an_unknown_extension_is_refused_before_any_work(tmp_path):
    with pytest.raises(chessgraph.InputError, match=r"\.csv or \.parquet"):
        chessgraph.export("games", tmp_path / "games.doc")
    assert list(tmp_path.iterdir()) == []
