"""Score the models on games that they have not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from chessgraph._errors import InputError, TooLittleHistoryError
from chessgraph._features.settings import Settings
from chessgraph._forecast import tuning
from chessgraph._forecast.metrics import METRICS, measure
from chessgraph._forecast.models import find_model
from chessgraph._forecast.names import MODELS
from chessgraph._forecast.outcomes import OUTCOMES
from chessgraph._forecast.splits import FEWEST, SCORED_SHARE, choose_split
from chessgraph._forecast.training import Sides, Training
from chessgraph._games.league import NEWCOMER, League, Mask
from chessgraph._games.timeline import When, describe_end
from chessgraph._progress import task


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """How well each model forecast the scored games.

    Attributes:
        protocol: `time` scores later games. `paper` scores a random tenth, and is `leaky`.
        train_until: The last month or day learned from; None under `paper`.
        test_until: The last month or day scored; None under `paper`.
        train_games: The number of games learned from.
        test_games: The number of games scored.
        models: `log_loss`, `accuracy`, `weighted_f1` and `kaggle_score`, indexed by the model's
            name, best log loss first. A figure that a model cannot give is NaN.
        confusion: For each model, 3 by 3 counts of games. Rows are actual outcomes and columns
            predicted ones, both in the order White, draw, Black.
        forecasts: For each model, `p_white`, `p_draw`, `p_black` and White's `expected_score`,
            with a row for each of `games`.
        games: The scored games: `white_id`, `black_id`, `month` and White's `score`.
    """

    protocol: Literal["time", "paper"]
    train_until: str | None
    test_until: str | None
    train_games: int
    test_games: int
    models: pd.DataFrame
    confusion: dict[str, pd.DataFrame] = field(repr=False)
    forecasts: dict[str, pd.DataFrame] = field(repr=False)
    games: pd.DataFrame = field(repr=False)

    @property
    def leaky(self) -> bool:
        """Whether the features saw the scored games, which makes every figure too good."""
        return self.protocol == "paper"

    def to_dict(self) -> dict[str, Any]:
        """All but `forecasts` and `games`, ready for JSON: a missing figure is None."""
        return {
            "protocol": self.protocol,
            "leaky": self.leaky,
            "train_until": self.train_until,
            "test_until": self.test_until,
            "train_games": self.train_games,
            "test_games": self.test_games,
            "models": {
                name: {
                    **{key: None if math.isnan(value) else value for key, value in row.items()},
                    "confusion": self.confusion[str(name)].to_numpy().tolist(),
                }
                for name, row in self.models.to_dict("index").items()
            },
        }


def evaluate(
    league: League,
    settings: Settings,
    *,
    train_until: When | None = None,
    test_until: When | None = None,
    protocol: Literal["time", "paper"] = "time",
    models: Sequence[str] | None = None,
    tune: bool = False,
    seed: int = 0,
) -> Evaluation:
    """Learn from the games up to `train_until`, and score those from there to `test_until`.

    By default every model is scored, on about the last tenth of the games. `tune` first fits the
    settings to the training games. Raises `TooLittleHistoryError` if the games cannot be split.
    """
    names = [models] if isinstance(models, str) else MODELS if models is None else models
    chosen = {name: find_model(name) for name in names}
    _check_request(league, protocol, bool(chosen), (train_until, test_until) != (None, None), seed)

    if protocol == "time":
        split = choose_split(league, train_until, test_until)
        train, test = split.earlier(league), split.later(league)
        known, pairings = _as_known_then(league.take(train), league.take(test))
        training = Training(known, tuning.tune(known, settings) if tune else settings, seed)
        last_learned = describe_end(split.cut, dated=league.dated)
        last_scored = describe_end(float(pairings.end.max()), dated=league.dated)
    else:
        test = _random_tenth(len(league), seed)
        train, pairings, last_learned, last_scored = ~test, league.take(test), None, None
        settings = tuning.tune(league, settings) if tune else settings
        training = _LeakyTraining(league, settings, seed, fitted_to=train)

    forecasts = {}
    with task("Evaluating", total=len(chosen), unit="models") as advance:
        for name, model in chosen.items():
            forecasts[name] = model(training, pairings)
            advance(note=name)
    games = _describe_games(league, test)
    table, confusion = _compare(games, forecasts)
    return Evaluation(
        protocol=protocol,
        train_until=last_learned,
        test_until=last_scored,
        train_games=int(train.sum()),
        test_games=len(games),
        models=table,
        confusion=confusion,
        forecasts={name: forecasts[name] for name in confusion},
        games=games,
    )


def _check_request(league: League, protocol: str, models: bool, times: bool, seed: int) -> None:
    if protocol not in ("time", "paper"):
        raise InputError(f"There is no protocol {protocol!r}. Choose time or paper.")
    if not models:
        raise InputError(f"No model was named. Choose from {', '.join(MODELS)}.")
    if protocol == "paper" and times:
        raise InputError(
            "The paper protocol splits the games at random, not by time. "
            "Leave out --train-until and --test-until."
        )
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    if not len(league):
        raise TooLittleHistoryError("There are no games to evaluate on. Load some first.")


def _as_known_then(earlier: League, later: League) -> tuple[League, League]:
    """Both parts without the later results, and without the players who had not yet played."""
    played = earlier.games_played() > 0
    number = np.where(played, np.cumsum(played) - 1, NEWCOMER)

    def renumber(games: League) -> League:
        white, black = number[games.white], number[games.black]
        return replace(games, players=games.players[played], white=white, black=black)

    return renumber(earlier), replace(renumber(later), score=np.full(len(later), np.nan))


@dataclass(frozen=True, eq=False, kw_only=True)
class _LeakyTraining(Training):
    """The report's way: features from every game, and classifiers `fitted_to` some of the same."""

    fitted_to: Mask

    @cached_property
    def examples(self) -> Sides:
        return self.sides(self.league.take(self.fitted_to))


def _random_tenth(games: int, seed: int) -> Mask:
    if games < sum(FEWEST):
        raise TooLittleHistoryError(
            f"It takes {sum(FEWEST)} games to evaluate, and there are {games}. Load more games."
        )
    return np.random.default_rng(seed).permutation(games) < max(
        int(games * SCORED_SHARE), FEWEST[1]
    )


def _describe_games(league: League, which: Mask) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "white_id": league.players[league.white[which]],
            "black_id": league.players[league.black[which]],
            "month": pd.array(np.floor(league.start[which]), dtype="Int64"),
            "score": league.score[which],
        }
    )


def _compare(
    games: pd.DataFrame, forecasts: dict[str, pd.DataFrame]
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """The table of metrics and the confusion matrices, both with the best model first."""
    measured = {name: measure(games, forecast) for name, forecast in forecasts.items()}
    table = pd.DataFrame(
        [metrics for metrics, _ in measured.values()], pd.Index(measured, name="model"), METRICS
    ).sort_values(["log_loss", "kaggle_score"], kind="stable")
    axes = pd.Index(OUTCOMES, name="actual"), pd.Index(OUTCOMES, name="predicted")
    return table, {name: pd.DataFrame(measured[name][1], *axes) for name in table.index}
