"""Games as sides: a row for each player of each game, numbered like `Turns.side`."""

import numpy as np
import pandas as pd

from chessgraph._moves.checks import quantity
from chessgraph._moves.turns import Turns

USUAL_SPEED = "classical"
"""What a game is taken for when its record does not tell."""


def sides_of(games: pd.DataFrame) -> pd.DataFrame:
    """The sides that are wanted, with `player`, `id`, `opponent`, `colour` and the rating `tag`."""
    halves = []
    for colour, other in (("white", "black"), ("black", "white")):
        half = games[["key", "date", "event", "round"]].assign(
            player=games[colour],
            id=games[f"{colour}_id"],
            opponent=games[other],
            opponent_id=games[f"{other}_id"],
            colour=colour,
            speed=games["speed"].fillna(USUAL_SPEED),
            has_moves=games["moves"].notna(),
            tag=games[f"{colour}Elo"].to_numpy(dtype=float, na_value=np.nan),
        )
        half.index = pd.Index(2 * np.arange(len(games)) + (colour == "white"))
        halves.append(half[games[f"{colour}_wanted"].to_numpy()])
    return pd.concat(halves).sort_index()


def only(games: pd.DataFrame, sides: pd.DataFrame) -> pd.DataFrame:
    """The same games, with no side wanted but these."""
    black = 2 * np.arange(len(games))
    return games.assign(
        black_wanted=np.isin(black, sides.index), white_wanted=np.isin(black + 1, sides.index)
    )


def by_side(terms: pd.DataFrame, turns: Turns, sides: pd.DataFrame) -> pd.DataFrame:
    """Each side's sum of some figures of its turns."""
    return terms.groupby(turns.side).sum().reindex(sides.index, fill_value=0)


def play_terms(turns: Turns) -> pd.DataFrame:
    """Whether each turn matched the engine's first move, and the pawns that it lost."""
    tests = {"match_rate": "move_match", "loss": "avg_difference"}
    return pd.DataFrame({name: turns.of_played(quantity(t, turns)) for name, t in tests.items()})


def play_rates(sums: pd.DataFrame) -> pd.DataFrame:
    return sums[["match_rate", "loss"]].div(sums["turns"].where(sums["turns"] > 0), axis=0)


def players_of(sides: pd.DataFrame, sums: pd.DataFrame) -> pd.DataFrame:
    """`player`, `id`, and the `games` and `turns` that counted, indexed by id."""
    counts = pd.DataFrame({"games": sums["turns"] > 0, "turns": sums["turns"]})
    names = sides.groupby(sides["id"].rename(None))[["player", "id"]].first()
    return names.join(counts.groupby(sides["id"].rename(None)).sum())
