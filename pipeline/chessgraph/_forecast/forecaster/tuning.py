"""Choose the priors that best forecast the later games of backtests."""

import math
from dataclasses import dataclass, replace
from typing import Self

from chessgraph._forecast.forecaster.inputs import core_inputs, without_tags
from chessgraph._forecast.forecaster.layer import Layer
from chessgraph._forecast.forecaster.strengths import Priors, Strengths
from chessgraph._forecast.forecaster.traits import core_traits
from chessgraph._forecast.metrics import log_losses
from chessgraph._games.league import League
from chessgraph._progress import Advance, ignore

_TUNED = (
    *(("strength", name) for name in ("trust", "pull", "drift", "spread")),
    *(("drawing", name) for name in ("spread", "pull", "drift")),
)
_FACTORS = (3.0, 1.7)
_MOST_MOVES = 4

_LEEWAY = math.log(2.5)
"""The standard deviation of a setting's logarithm about its default: few games move it little."""

_LEAST_GAIN = 0.2


@dataclass(frozen=True, eq=False)
class Backtest:
    """A fit, and games that it has not seen."""

    fit: Strengths
    unseen: League

    def moved(self, priors: Priors, walk: str) -> Self:
        """Near enough the fit under `priors`, which differ a little in one `walk`."""
        fit = replace(self.fit, priors=priors)
        return replace(
            self, fit=(fit.step_strength if walk == "strength" else fit.step_drawing)()[0]
        )

    def loss(self) -> float:
        """The summed log loss of the strengths alone, on the games of known players."""
        traits = core_traits(self.fit, self.fit.curvature().own_variance)
        played = traits.players["games"] > 0
        games = without_tags(
            self.unseen.take(played[self.unseen.white] & played[self.unseen.black])
        )
        return float(log_losses(games.score, Layer().chances(core_inputs(traits, games))).sum())


def tune(backtests: list[Backtest], advance: Advance = ignore) -> list[Backtest]:
    """The backtests under the best priors, found by scaling one setting at a time."""
    tagged = any(len(test.fit.design.strength.tagged) for test in backtests)
    for factor in _FACTORS:
        best = _loss(backtests)
        for walk, name in _TUNED[0 if tagged else 1 :]:
            for scale in (factor, 1 / factor):
                start = backtests
                for _ in range(_MOST_MOVES):
                    priors = _scaled(backtests[0].fit.priors, walk, name, scale)
                    trial = [test.moved(priors, walk) for test in backtests]
                    advance()
                    if not (loss := _loss(trial)) < best - _LEAST_GAIN:
                        break
                    best, backtests = loss, trial
                if backtests is not start:
                    break
        backtests = [replace(test, fit=test.fit.refit(test.fit.priors)) for test in backtests]
    return backtests


def _scaled(priors: Priors, walk: str, name: str, scale: float) -> Priors:
    prior = getattr(priors, walk)
    return replace(priors, **{walk: replace(prior, **{name: getattr(prior, name) * scale})})


def _loss(backtests: list[Backtest]) -> float:
    priors, usual = backtests[0].fit.priors, Priors()
    strayed = [
        math.log(getattr(getattr(priors, walk), name) / getattr(getattr(usual, walk), name))
        for walk, name in _TUNED
    ]
    return sum(test.loss() for test in backtests) + sum((x / _LEEWAY) ** 2 for x in strayed) / 2
