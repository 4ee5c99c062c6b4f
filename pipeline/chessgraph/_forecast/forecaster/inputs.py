"""From the traits of two players to the inputs of the layer.

A forecast answers two questions, each as log-odds. The *lead*: if the game is decisive, does
White win it? And is it drawn?
"""

from dataclasses import dataclass, replace

import numpy as np

from chessgraph._forecast.forecaster.traits import Traits
from chessgraph._games.league import NEWCOMER, Floats, League, Mask

Columns = dict[str, Floats]

CAUSES = {
    "colour": ("edge",),
    "rating": ("strength", "doubt", "stranger", "high_level", "gulf", "fading"),
    "form": ("form",),
    "experience": ("new", "experience", "activity", "seniority", "absence", "ageing", "maturing"),
    "opponents": ("opposition", "fairness", "goodness", "ferreira", "pagerank"),
    "tags": ("tag", "tag_gap", "tag_change", "tagged", "old_tag", "tags_alone", "late_tag"),
    "schedule": ("field", "doubtful_field", "rounds"),
}
"""The inputs of the lead, by the word that a forecast is explained in."""

GIVEN = ("edge", "strength", "tag", "drawing", "closeness")
"""The inputs whose plain sum is the forecast of the strengths alone."""

_COMPARED = (
    *("form", "experience", "activity", "seniority", "absence"),
    *("opposition", "fairness", "goodness", "ferreira", "pagerank"),
)
_SUMMED = ("level", "experience", "activity", "seniority", "absence", "fairness", "opposition")

_TAG_ERROR = 50.0
"""How many Elo points a fresh tag is taken to be off, until the layer learns better."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """The inputs of both questions, and the variance of `z`, with an entry a pairing."""

    lead: Columns
    draw: Columns
    variance: Floats


def has_tags(games: League) -> Mask:
    """Whether either side of each game has a rating tag."""
    return np.isfinite(games.white_elo) | np.isfinite(games.black_elo)


def without_tags(games: League) -> League:
    missing = np.full(len(games), np.nan)
    return replace(games, white_elo=missing, black_elo=missing)


def _ahead(traits: Traits, pairings: League) -> Floats:
    """The months from the last known games to each pairing; 0 if it has no later date."""
    return np.fmax((pairings.start + pairings.end) / 2 - traits.now, 0)


def _variance(traits: Traits, pairings: League) -> Floats:
    """The variance of each side's strength, with its drift from its last games to the pairing."""
    sides = np.stack([pairings.white, pairings.black])
    months = np.nan_to_num(_ahead(traits, pairings) - traits.players["last"][sides])
    return np.asarray(traits.players["variance"][sides] + traits.drift**2 * months)


def core_inputs(traits: Traits, pairings: League) -> Inputs:
    """The `GIVEN` inputs but `closeness`, which follows from the lead."""
    sides = np.stack([pairings.white, pairings.black])
    variance = _variance(traits, pairings)
    surprise = _tag_surprise(traits, pairings)
    noise = (_TAG_ERROR / traits.points) ** 2
    # The tags behind a strength share their errors, so a fresh one gets at least half the say.
    gain = np.where(np.isnan(surprise), 0, (variance + noise) / (variance + 2 * noise))
    left = np.where(np.isnan(surprise), variance, 1 / (1 / variance + 1 / noise)).sum(axis=0)
    # The log-odds of a decisive game are 2z. Doubt flattens them (MacKay, 1992).
    slope = 2 / np.sqrt(1 + np.pi * left / 2)
    lead = {
        "edge": slope * traits.edge,
        "strength": slope * _less(traits.players["strength"][sides]),
        "tag": slope * _less(gain * np.nan_to_num(surprise)),
    }
    draw = {"drawing": traits.draws + traits.players["drawing"][sides].sum(axis=0)}
    return Inputs(lead, draw, left)


def all_inputs(traits: Traits, pairings: League, *, schedule_known: bool) -> Inputs:
    """Every input. Only with `schedule_known` does a row depend on the others."""
    core = core_inputs(traits, pairings)
    sides = np.stack([pairings.white, pairings.black])
    of = {name: values[sides] for name, values in traits.players.items()}
    new = (of["games"] == 0).astype(np.float64)
    strength, level = core.lead["strength"], of["level"].mean(axis=0)
    given = strength + core.lead["tag"]
    surprise = _tag_surprise(traits, pairings)
    tagged = np.isfinite(surprise).astype(np.float64)
    ahead = _ahead(traits, pairings)
    far = ahead / (ahead + traits.horizon)
    lead = core.lead | {name: _less(of[name]) for name in _COMPARED}
    lead |= {
        "doubt": given * np.sqrt(core.variance),
        "stranger": strength * (new * (1 - tagged)).max(axis=0),
        "high_level": given * np.tanh(level),
        "gulf": given * np.tanh(np.abs(given) / 4),
        "new": _less(new),
        "fading": strength * far,
        "ageing": _less(of["seniority"]) * far,
        "maturing": _less(of["experience"]) * far,
        "tags_alone": np.nan_to_num(_less(surprise + of["strength"])),
        "late_tag": core.lead["tag"] * far,
        "old_tag": _less(np.nan_to_num(of["tag"] - of["strength"])),
        "tag_gap": _less(np.nan_to_num(surprise)),
        "tag_change": _less(np.nan_to_num(surprise + of["strength"] - of["tag"])),
        "tagged": _less(tagged),
    }
    usual = traits.usual_draws + 1 - core.draw["drawing"]
    draw = core.draw | {name: of[name].sum(axis=0) for name in _SUMMED}
    draw |= {
        "constant": np.ones(len(pairings)),
        "new": new.sum(axis=0),
        "usual": usual,
        "usual_later": usual * far,
        "usual_new": usual * new.mean(axis=0),
        "new_later": new.sum(axis=0) * far,
        "later": far,
        "doubt": np.sqrt(core.variance),
        "keener": np.abs(_less(of["drawing"])),
        "tag_gap": np.nan_to_num(surprise).sum(axis=0),
    }
    if schedule_known:
        lead |= _schedule(traits, pairings)
    return Inputs(lead, draw, core.variance)


def with_lead(draw: Columns, lead: Floats) -> Columns:
    """Add the inputs of the draw that depend on the lead."""
    return draw | {"closeness": -np.logaddexp(lead / 2, -lead / 2), "favourite": np.tanh(lead)}


def _tag_surprise(traits: Traits, pairings: League) -> Floats:
    """How far each side's tag is above its strength, in units of `z`; NaN without a tag.

    If no known game had a tag, only the difference of two tags means anything.
    """
    tags = np.stack([pairings.white_elo, pairings.black_elo]) / traits.points
    surprise = tags - traits.players["strength"][np.stack([pairings.white, pairings.black])]
    zero = surprise.mean(axis=0) if np.isnan(traits.zero_tag) else traits.zero_tag / traits.points
    return np.asarray(surprise - zero)


def _schedule(traits: Traits, pairings: League) -> Columns:
    """How strong each side's opponents in all the pairings are, and how many."""
    sides = np.stack([pairings.white, pairings.black])
    strength = traits.players["strength"][sides] + np.nan_to_num(_tag_surprise(traits, pairings))
    # Newcomers cannot be told apart, so each has only the one game.
    who = np.where(sides != NEWCOMER, sides, -1 - np.arange(sides.size).reshape(2, -1))
    who = np.unique(who, return_inverse=True)[1].reshape(sides.shape)
    rounds = np.bincount(who.ravel())[who]
    field = np.bincount(who.ravel(), (strength[::-1] - strength).ravel())[who] / (rounds + 2)
    return {
        "field": _less(field),
        "doubtful_field": _less(field * np.sqrt(_variance(traits, pairings))),
        "rounds": _less(np.log(rounds)),
    }


def _less(sides: Floats) -> Floats:
    """White's less Black's."""
    return np.asarray(sides[0] - sides[1])
