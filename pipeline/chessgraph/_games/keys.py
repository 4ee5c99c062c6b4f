"""The key of a game. It comes from the record alone, so no merge or later load changes it."""

from hashlib import blake2b

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chessgraph._games.identity import Mentions
from chessgraph._games.names import name_key

_CHUNK = 100_000
_TEXT = pa.large_string()


def game_keys(games: pd.DataFrame, named: Mentions) -> pd.Series:
    """Twenty hex digits a record, from the site's id or else from players, date, round, result
    and moves. Identical rows of a table without moves are told apart by their count in the file.

    Stored graphs hold these keys, so what goes into them must never change.
    """
    who = [f"#{fide_id}" if fide_id else name_key(name or "") for name, fide_id, _ in named.people]
    parts = (
        *named.spread(who),
        games["date"].fillna(_text(games["month"])),
        games["round"],
        _text((2 * games["score"]).astype("int8")),
        games["movesHash"].fillna(games["time"]),
    )
    arrays = (pa.array(part, _TEXT) for part in parts)
    joined = pc.binary_join_element_wise(*arrays, pa.scalar("\n", _TEXT), null_handling="replace")
    text = pd.Series(joined, dtype="str")
    if games["siteId"].notna().any():
        text = ("site " + games["siteId"]).fillna(text)

    counted = games["tabular"] & games["movesHash"].isna() & games["siteId"].isna()
    if counted.any():
        earlier = text[counted].groupby([games["file"][counted], text[counted]]).cumcount()
        again = earlier.index[earlier > 0]
        text[again] = text[again] + "\n" + earlier[again].astype("str")
    keys = [_digests(text.iloc[first : first + _CHUNK]) for first in range(0, len(text), _CHUNK)]
    return games["key"].fillna(pd.concat(keys)) if keys else games["key"]


def _text(numbers: pd.Series) -> pd.Series:
    return pd.Series(pa.array(numbers).cast(_TEXT), dtype="str")


def _digests(texts: pd.Series) -> pd.Series:
    encoded = pa.array(texts).cast(pa.large_binary()).to_numpy(zero_copy_only=False)
    digests = [blake2b(text, digest_size=10).hexdigest() for text in encoded]
    return pd.Series(pa.array(digests, _TEXT), texts.index, dtype="str")
