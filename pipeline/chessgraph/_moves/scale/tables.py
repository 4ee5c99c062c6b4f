"""Ratings and screenings of the players of some sides (see `sides.py`), as users get them."""

import pandas as pd

from chessgraph._moves.scale import rating, screening
from chessgraph._moves.scale.scale import PARTS, Scale
from chessgraph._moves.sides import by_side, play_rates, play_terms, players_of
from chessgraph._moves.turns import Turns

_GAME = ["key", "opponent", "opponent_id", "colour", "date", "event", "round"]


def rate_players(
    scale: Scale, turns: Turns, sides: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The players, best first, and the `turns`, `match_rate` and `loss` of each side."""
    sums = by_side(rating.rating_terms(scale, turns).join(play_terms(turns)), turns, sides)
    totals = sums.groupby(sides["id"]).sum()
    table = players_of(sides, sums).join([rating.rate(scale, totals), play_rates(totals)])
    other_speed = (sides["speed"] != scale.speed) & (sums["turns"] > 0)
    table["note"] = _first_of(
        table.index,
        {
            "no moves": ~sides["has_moves"].groupby(sides["id"]).any(),
            "no moves that count": table["turns"] == 0,
            "too few moves": table["rating"].isna(),
            f"not all at the scale's speed ({scale.speed})": other_speed.groupby(sides["id"]).any(),
            "beyond the scale's range": ~table["rating"].between(scale.low, scale.high),
        },
    )
    return _best_first(table, "rating"), sums[["turns"]].join(play_rates(sums))


def obstacles(scale: Scale, sides: pd.DataFrame) -> dict[str, pd.Series]:
    """Why a side cannot be screened, in order. `sides` has the `rating` to screen by."""
    span = f"{scale.low:.0f} to {scale.high:.0f}"
    return {
        "no moves": ~sides["has_moves"],
        "unrated": sides["rating"].isna(),
        f"outside the scale's speed ({scale.speed})": sides["speed"] != scale.speed,
        f"outside the scale's range ({span})": ~sides["rating"].between(scale.low, scale.high),
    }


def screenable(scale: Scale, sides: pd.DataFrame) -> pd.DataFrame:
    return sides[~pd.DataFrame(obstacles(scale, sides)).any(axis=1)]


def screen_players(scale: Scale, turns: Turns, sides: pd.DataFrame) -> pd.DataFrame:
    """The players, highest z first. `turns` are those of the `screenable` sides."""
    ratings = sides["rating"].reindex(turns.side).to_numpy()
    terms = screening.screening_terms(scale, turns, ratings).assign(rating=ratings)
    sums = by_side(terms, turns, sides)
    totals = sums.groupby(sides["id"]).sum()
    table = players_of(sides, sums)
    table["games_left_out"] = sides.groupby("id").size() - table["games"]
    used = totals["rating"] / totals["turns"].where(totals["turns"] > 0)
    table["rating_used"] = used.fillna(sides["rating"].groupby(sides["id"]).mean())
    table = table.join(_figures(scale, totals))
    table["screened"] = table["z"].count()
    table["chance"] = screening.chance_among(table["z"])
    table["reason"] = _reasons(scale, sides, table)
    games = sides[_GAME].join([sums["turns"], _figures(scale, sums)])[sums["turns"] > 0]
    rows = games.astype(object).where(games.notna(), None).groupby(sides["id"])
    by_player = {player: own.to_dict("records") for player, own in rows}
    table["by_game"] = pd.Series({one: by_player.get(one, []) for one in table.index}, dtype=object)
    return _best_first(table, "z")


def _figures(scale: Scale, sums: pd.DataFrame) -> pd.DataFrame:
    totals = sums[[f"{kind}_{part}" for part in PARTS for kind in ("actual", "projected")]]
    rates = totals.div(sums["turns"].where(sums["turns"] > 0), axis=0)
    return screening.z_scores(scale, sums).join(rates)


def _reasons(scale: Scale, sides: pd.DataFrame, table: pd.DataFrame) -> pd.Series:
    """The obstacle that stopped the last of a player's games."""
    stopped = pd.Series(False, sides.index)
    causes = {}
    for reason, blocked in obstacles(scale, sides).items():
        stopped |= blocked
        causes[reason] = stopped.groupby(sides["id"]).all()
    causes["no moves that count"] = table["turns"] == 0
    causes["too few moves"] = table["z"].isna()
    return _first_of(table.index, causes)


def _first_of(index: pd.Index, cases: dict[str, pd.Series]) -> pd.Series:
    texts = pd.Series(None, index, dtype="str")
    for text, applies in reversed(cases.items()):
        texts[applies] = text
    return texts


def _best_first(table: pd.DataFrame, by: str) -> pd.DataFrame:
    return table.sort_values([by, "player", "id"], ascending=[False, True, True], ignore_index=True)
