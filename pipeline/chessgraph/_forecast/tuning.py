"""Fit the features' settings by backtests within the games given."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import pandas as pd

from chessgraph._errors import ConvergenceError, TooLittleHistoryError
from chessgraph._features.fairness import fairness_goodness
from chessgraph._features.pagerank import pagerank
from chessgraph._features.settings import Settings
from chessgraph._features.strength import ferreira_strength
from chessgraph._forecast.classifiers import Classifier
from chessgraph._forecast.metrics import log_losses
from chessgraph._forecast.training import Sides, Window, time_windows
from chessgraph._games.league import Floats, League
from chessgraph._progress import Advance, task

_LADDERS = {
    "alpha": (0.5, 1, 2, 3, 4, 6, 8, 12, 16, 32),
    "beta": (0.1, 0.2, 0.3, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7),
    "gamma": (0, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64),
    "eps": (0, 0.05, 0.1, 0.2, 0.4),
    "tau": (3, 6, 12, 25, 50, 100, 200, 400, 1600),
}

_WINDOWS = 3
_PASSES = 2
_ROUGH_TOLERANCE = 1e-4

_LEAST_GAIN = 1.0
"""A setting only moves if the log loss, summed over the scored games, falls by more than this."""


@dataclass(frozen=True)
class _Search:
    """Some `settings`, and the only `features` that they change, as `compute` returns them."""

    settings: tuple[str, ...]
    features: tuple[str, ...]
    compute: Callable[[League, Settings], tuple[Floats, ...]]


_SEARCHES = (
    _Search(("alpha", "gamma", "beta"), ("strength",), lambda *on: ferreira_strength(*on)[:1]),
    _Search(("eps",), ("goodness", "fairness"), lambda *on: fairness_goodness(*on)[1::-1]),
    _Search(("tau",), ("timedPagerank",), lambda *on: pagerank(*on, timed=True)[:1]),
)


def tune(league: League, settings: Settings) -> Settings:
    """`settings`, with the alpha, beta, gamma, eps and tau that best forecast later games."""
    windows = time_windows(league)[-_WINDOWS:]
    if not windows:
        raise TooLittleHistoryError(
            "Tuning scores later games from earlier ones, and too few of these games are "
            "certainly later than others. Load games from a longer period, or leave out --tune."
        )
    tuned = replace(settings, tolerance=max(settings.tolerance, _ROUGH_TOLERANCE))
    with task("Tuning", unit="trials") as advance:
        for search in _SEARCHES:
            loss = cache(partial(_backtest, search, windows, advance))
            for name in search.settings * _PASSES:
                tuned = _descend(loss, tuned, name)
    return replace(tuned, tolerance=settings.tolerance)


def _descend(loss: Callable[[Settings], float], start: Settings, name: str) -> Settings:
    """Walk one setting up its ladder, or else down, for as long as the loss falls."""
    value, ladder = getattr(start, name), _LADDERS[name]
    best = start
    for rungs in ([r for r in ladder if r > value], [r for r in ladder[::-1] if r < value]):
        for rung in rungs:
            change: dict[str, Any] = {name: float(rung)}
            trial = replace(start, **change)
            if not loss(trial) < loss(best):
                break
            best = trial
        if loss(best) < loss(start) - _LEAST_GAIN:
            return best
    return start


def _backtest(
    search: _Search, windows: list[Window], advance: Advance, settings: Settings
) -> float:
    """The summed log loss of a logistic regression on the games after each window's features."""
    advance()
    parts = []
    for window in windows:
        try:
            columns = search.compute(window.known, settings)
        except ConvergenceError:
            return math.inf
        table = pd.DataFrame(dict(zip(search.features, columns, strict=True)))
        parts.append(Sides.look_up(table, window.known, window.unseen, settings))
    later = Sides.join(parts)
    return float(log_losses(later.score, Classifier(search.features).chances(later, later)).sum())
