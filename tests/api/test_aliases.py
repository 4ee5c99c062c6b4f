import pandas as pd
import pytest

import chessgraph
from chessgraph import InputError
from tests.graph import snapshot
from tests.samples import pgn, table

GAMES = (
    pgn("Oakley, Marta", "Elm"),
    pgn("Oakley,M", "Elm"),
    pgn("Ash", "Oakley,M", BlackFideId=9),
    pgn("Oakley, Marta", "Ash", "0-1", Round=2),
)


def aliases(*rows):
    return table(*rows, columns="alias name")


def players(dataset):
    games = chessgraph.games(dataset=dataset)
    return sorted({*games["white"], *games["black"]})


def test_suggest_apply_and_undo_restore_everything(dataset, load):
    load(*GAMES)
    chessgraph.rate(dataset=dataset)
    before, keys = snapshot(dataset), set(chessgraph.games(dataset=dataset)["key"])
    merged = chessgraph.apply_aliases(chessgraph.suggest_aliases(dataset=dataset), dataset=dataset)
    assert merged[["alias", "name", "games"]].to_numpy().tolist() == [
        ["Oakley,M", "Oakley, Marta", 2]
    ]
    marta = chessgraph.players(dataset=dataset).set_index("id").loc["oakley,marta"]
    assert (marta["games"], marta["fideId"]) == (3, "9")
    assert set(chessgraph.games(dataset=dataset)["key"]) < keys
    assert load(*GAMES).added == 0

    assert chessgraph.undo_aliases(dataset=dataset)["games"].tolist() == [2]
    chessgraph.players(dataset=dataset)
    assert snapshot(dataset) == before
    with pytest.raises(InputError, match="none to undo"):
        chessgraph.undo_aliases(dataset=dataset)


def test_later_loads_honour_merges_and_undo_parts_their_games_too(dataset, load):
    load(GAMES[0])
    chessgraph.apply_aliases(aliases(("Oakley,M", "Oakley, Marta")), dataset=dataset)
    chessgraph.apply_aliases(aliases(("Oakley, Marta", "Birch, Marta")), dataset=dataset)
    assert load(pgn("OAKLEY, m", "Yew"), GAMES[1]).added == 1
    assert players(dataset) == ["Birch, Marta", "Elm", "Yew"]
    chessgraph.undo_aliases(dataset=dataset)
    assert players(dataset) == ["Elm", "Oakley, Marta", "Yew"]
    chessgraph.undo_aliases(dataset=dataset)
    assert players(dataset) == ["Elm", "Oakley, Marta", "Oakley,M", "Yew"]


def test_aliases_given_to_a_load_merge_old_and_new_games(dataset, load, write):
    load(GAMES[1], GAMES[2])
    file = write("from;to\r\nOakley,M;Oakley, Marta\r\n")
    result = load(GAMES[0], GAMES[3], aliases=file)
    assert (result.added, result.duplicates, result.players, result.games) == (1, 1, 3, 3)
    assert players(dataset) == ["Ash", "Elm", "Oakley, Marta"]
    assert chessgraph.apply_aliases(file, dataset=dataset).empty


def test_unloading_the_kept_copy_brings_back_its_repeat(dataset, load):
    first = load(GAMES[0])
    load(GAMES[1])
    chessgraph.apply_aliases(aliases(("Oakley,M", "Oakley, Marta")), dataset=dataset)
    assert chessgraph.unload(first.load, dataset=dataset) == 0
    assert chessgraph.games(dataset=dataset)[["white", "load"]].to_numpy().tolist() == [
        ["Oakley, Marta", 2]
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("Oakley,M", "Oakley, Marta"), ("Ash", "Oakley,M")], "played each other"),
        ([("Elm", "Somebody"), ("Oakley, Marta", "Somebody")], "played each other"),
        ([("Yew", "Oakley,M")], "row 1.*different FIDE ids"),
        ([("Oakley,M", "Oakley, Marta"), ("Ash", "")], "row 2: a row needs"),
    ],
)
def test_a_bad_row_merges_nothing(dataset, load, rows, message):
    load(*GAMES, pgn("Yew", "Fir", WhiteFideId=3))
    before = snapshot(dataset)
    with pytest.raises(InputError, match=message):
        chessgraph.apply_aliases(aliases(*rows), dataset=dataset)
    assert snapshot(dataset) == before


@pytest.mark.parametrize("heading", ["alias,name\n", ""])
def test_commas_without_quotes_are_refused(dataset, load, write, heading):
    load(*GAMES)
    with pytest.raises(InputError, match="quotes"):
        chessgraph.apply_aliases(write(heading, "Oakley,M,Oakley, Marta\n"), dataset=dataset)


def test_an_alias_is_not_handed_on_with_the_player_who_has_it(dataset, load):
    load(pgn("Oak", "Elm"), pgn("Oak, Ed", "Ash"), pgn("Oak, Em", "Yew"))
    chessgraph.apply_aliases(aliases(("Oak", "Oak, Ed")), dataset=dataset)
    with pytest.raises(InputError, match="already merged into 'Oak, Ed'"):
        chessgraph.apply_aliases(aliases(("Oak", "Oak, Em")), dataset=dataset)


@pytest.mark.parametrize("gone", [1, 2, 3])
def test_a_game_under_three_spellings_is_in_play_once_a_player(dataset, load, gone):
    names = ["Oak, Al", "Oak,A", "Oak A."]
    for name in (*names, "Yew"):
        load(pgn(name, "Elm"))
    chessgraph.apply_aliases(aliases((names[2], names[1])), dataset=dataset)
    between = snapshot(dataset)
    chessgraph.apply_aliases(aliases((names[1], names[0])), dataset=dataset)
    chessgraph.undo_aliases(dataset=dataset)
    assert snapshot(dataset) == between
    chessgraph.apply_aliases(aliases((names[1], names[0])), dataset=dataset)
    assert [chessgraph.unload(number, dataset=dataset) for number in (gone, 4)] == [0, 1]
    chessgraph.undo_aliases(dataset=dataset)
    assert chessgraph.stats(dataset=dataset).games == (1 if gone == 1 else 2)
    chessgraph.undo_aliases(dataset=dataset)
    assert sorted(chessgraph.games(dataset=dataset)["white"]) == sorted(
        {*names} - {names[gone - 1]}
    )


def test_a_merge_keeps_rows_that_were_counted_as_separate_games(dataset, load):
    header, row, other = "white,black,score,month\n", "Oak,Elm,1,5\n", "O.,Elm,1,5\n"
    load(header, row, other)
    load(header, row * 2)
    load(header, other, "O.,Elm,0,6\n")
    chessgraph.apply_aliases(aliases(("O.", "Oak")), dataset=dataset)
    assert chessgraph.games(dataset=dataset)["white"].tolist() == ["Oak"] * 3


def test_a_fide_id_told_of_an_alias_leaves_with_it(dataset, load):
    load(GAMES[0], GAMES[1])
    chessgraph.apply_aliases(aliases(("Oakley,M", "Oakley, Marta")), dataset=dataset)
    load(GAMES[2])
    chessgraph.undo_aliases(dataset=dataset)
    games = chessgraph.games(dataset=dataset)
    assert games["white_fide_id"].fillna("").tolist() == ["", "9", ""]


def test_an_anchor_follows_a_merge_and_labels_are_no_row(dataset):
    chessgraph.load(
        table((0, 7, 1, 1), (1, 7, 1, 2), (12, 7, 0, 3), (13, 7, 1, 4)), dataset=dataset
    )
    chessgraph.rate(dataset=dataset, backend="numpy", anchors={"12": 2000})
    merged = chessgraph.apply_aliases(pd.DataFrame([(12.0, 13.0)]), dataset=dataset)
    assert merged[["alias", "name"]].to_numpy().tolist() == [["12", "13"]]
    assert chessgraph.players(dataset=dataset).set_index("id")["rating"]["13"] == 2000
    with pytest.raises(InputError, match="No player is called '3'"):
        chessgraph.player("3", dataset=dataset)
