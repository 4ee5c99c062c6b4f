"""The key of a game. It comes from the record alone, so no merge or later load changes it."""

from hashlib import blake2b

import pandas as pd

from chessgraph._games.identity import mentions
from chessgraph._games.names import name_key

_CHUNK = 100_000


def game_keys(games: pd.DataFrame) -> pd.Series:
    """Twenty hex digits a record, from the site's id or else from players, date, round, result
    and moves. Identical rows of a table without moves are told apart by their count in the file.

    Stored graphs hold these keys, so what goes into them must never change.
    """
    codes, people = mentions(games)
    who = pd.array(
        [f"#{fide_id}" if fide_id else name_key(name or "") for name, fide_id, _ in people], "str"
    )
    moveless = games["movesHash"].isna()
    text = pd.Series(who[codes[0]], games.index)
    for part in (
        pd.Series(who[codes[1]], games.index),
        games["date"].fillna(games["month"].astype("str")),
        games["round"],
        (2 * games["score"]).astype("int8").astype("str"),
        games["movesHash"].fillna(games["time"]),
    ):
        text = text + "\n" + part.fillna("")
    text = text.where(games["siteId"].isna(), "site " + games["siteId"])

    counted = games["tabular"] & moveless & games["siteId"].isna()
    if counted.any():
        earlier = text[counted].groupby([games["file"][counted], text[counted]]).cumcount()
        again = earlier.index[earlier > 0]
        text[again] = text[again] + "\n" + earlier[again].astype("str")
    keys = [_digests(text.iloc[first : first + _CHUNK]) for first in range(0, len(text), _CHUNK)]
    return games["key"].fillna(pd.concat(keys)) if keys else games["key"]


def _digests(texts: pd.Series) -> pd.Series:
    digests = [blake2b(text.encode(), digest_size=10).hexdigest() for text in texts.tolist()]
    return pd.Series(digests, texts.index, dtype="str")
