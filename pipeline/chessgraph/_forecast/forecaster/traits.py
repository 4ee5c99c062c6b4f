"""What is known of each player after the last game: all that a forecast needs."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import logit

from chessgraph._forecast.forecaster.careers import Careers
from chessgraph._forecast.forecaster.strengths import Strengths
from chessgraph._forecast.outcomes import base_rates
from chessgraph._games.league import Floats

_FORM_SPEED = 4.0
_FEWEST_DEBUTS = 20
_ONE_DAY = 1 / 30


@dataclass(frozen=True, eq=False)
class Traits:
    """`players` has arrays with an entry a player, and a last one that `NEWCOMER` finds.

    Attributes:
        edge: White's edge, in units of `z`.
        draws: The constant in `t`.
        drift: The standard deviation of a month's change of strength.
        points: The Elo points in a unit of `z`.
        zero_tag: The tag that a strength of 0 stands for; NaN if no game has a tag.
        usual_draws: The log-odds of a draw in the latest tenth of the games.
        now: The moment of the last games.
        horizon: The months that the latest tenth of the games took.
    """

    players: dict[str, Floats]
    edge: float
    draws: float
    drift: float
    points: float
    zero_tag: float
    usual_draws: float
    now: float
    horizon: float


def core_traits(fit: Strengths, variance: Floats) -> Traits:
    """The traits that one fit gives, with the `variance` of each spell's strength.

    A player without games is taken for one of those who made their debut lately.
    """
    design, prior = fit.design, fit.priors.strength
    careers = design.careers
    strength, drawing = design.strength.values(fit.strength), design.drawing.values(fit.drawing)
    fresh = _fresh_games(careers)
    mean = partial(np.average, weights=fresh)
    now = float(careers.moment.max())
    late = careers.moment[careers.white] >= careers.tenth_latest
    players = {
        "strength": careers.latest(strength, mean(strength)),
        "variance": careers.latest(variance, mean((strength - mean(strength)) ** 2 + variance)),
        "drawing": careers.latest(drawing, mean(drawing)),
        "games": careers.sum_by_player(careers.games),
        "last": careers.latest(careers.moment - now, np.nan),
    }
    return Traits(
        players,
        edge=float(fit.strength[-3]),
        draws=float(fit.drawing[-3]),
        drift=prior.drift,
        points=design.points,
        zero_tag=design.mean_tag + design.points * float(fit.strength[-1]),
        usual_draws=float(logit(base_rates(careers.league.score[late])[1])),
        now=now,
        horizon=max(now - careers.tenth_latest, _ONE_DAY),
    )


def all_traits(fit: Strengths, features: pd.DataFrame) -> Traits:
    """Add what the layer reads: form, activity, opposition and the graph's `features`."""
    core = core_traits(fit, fit.curvature().own_variance)
    careers, walks = fit.design.careers, fit.design.strength
    strength, played = walks.values(fit.strength), core.players["games"] > 0
    prior = replace(fit.priors.strength, drift=fit.priors.strength.drift * _FORM_SPEED)
    quick = replace(fit, priors=replace(fit.priors, strength=prior)).step_strength()[0]

    # Age is the share of all games that came later, so it means the same over days or centuries.
    order = np.argsort(careers.moment, kind="stable")
    passed = np.cumsum(careers.games[order]) / careers.games.sum()
    age = 1 - passed[np.searchsorted(careers.moment[order], careers.moment, "right") - 1]
    recent = 0.5 ** (age / 0.15)
    recent_games = careers.sum_by_player(recent * careers.games)
    met = careers.sum_by_spell(strength[careers.black], strength[careers.white])
    above = careers.sum_by_player(recent * (met - careers.games * strength))
    tagged = walks.tagged
    last_tag = np.full(len(played), np.nan)
    last_tag[careers.player[tagged]] = fit.design.tags[tagged] - fit.strength[-1]

    def centred(values: Floats) -> Floats:
        """Less the mean of those who play now; 0 for a player without games."""
        values = np.where(played, np.resize(values, len(played)), 0.0)
        return np.where(played, values - np.average(values, weights=recent_games), 0.0)

    def column(name: str) -> Floats:
        return features[name].to_numpy(dtype=float)

    added = {
        "form": careers.latest(walks.values(quick.strength) - strength),
        "tag": last_tag,
        "experience": centred(np.log1p(core.players["games"])),
        "activity": centred(np.log1p(recent_games)),
        "seniority": centred(careers.latest(age[np.searchsorted(careers.player, careers.player)])),
        "absence": centred(np.sqrt(careers.latest(age))),
        "opposition": centred(above / (recent_games + 2)),
        "level": centred(core.players["strength"]),
        "fairness": centred(10 * column("fairness")),
        "goodness": centred(4 * column("goodness")),
        "ferreira": centred(logit(np.clip(column("strength"), 1e-6, 1 - 1e-6))),
        "pagerank": centred(np.log(column("timedPagerank"))),
    }
    return replace(core, players=core.players | added)


def _fresh_games(careers: Careers) -> Floats:
    """The games of each spell, if its player is among the latest to make a debut; else 0."""
    debuts = careers.moment[careers.first]
    since = min(careers.tenth_latest, np.sort(debuts)[-_FEWEST_DEBUTS:][0])
    return careers.games * np.isin(careers.player, careers.player[careers.first[debuts >= since]])
