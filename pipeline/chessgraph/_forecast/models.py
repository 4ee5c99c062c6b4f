"""Every model, by name. To add one, give it a line here and its name in `names.MODELS`."""

from collections.abc import Callable

import pandas as pd

from chessgraph._errors import InputError
from chessgraph._forecast.classifiers import NETWORK, Classifier
from chessgraph._forecast.forecaster.model import fit_forecaster
from chessgraph._forecast.names import MODELS
from chessgraph._forecast.rating_systems import Elo, Glicko, RatingModel
from chessgraph._forecast.rules import RankRule, fairness_product, same_for_all
from chessgraph._forecast.tags import from_tags
from chessgraph._forecast.training import Training
from chessgraph._games.league import League

Model = Callable[[Training, League], pd.DataFrame]
"""Learns from the training, and forecasts the pairings in a frame made by `outcomes`."""

_COMBINED = ("strength", "fairness", "goodness", "timedPagerank")


def _forecaster(training: Training, pairings: League) -> pd.DataFrame:
    fitted = fit_forecaster(
        training.league, training.settings, seed=training.seed, features=training.stored
    )
    return fitted.predict(pairings, schedule_known=training.schedule_known)


_BY_NAME: dict[str, Model] = {
    "base-rates": same_for_all,
    "elo": RatingModel(Elo()),
    "glicko": RatingModel(Glicko()),
    "rating-tags": from_tags,
    "fairness-product": fairness_product,
    "fairness-goodness": Classifier(("goodness", "fairness")),
    "strength": Classifier(("strength",)),
    "strength-network": Classifier(("strength",), NETWORK),
    "pagerank-rule": RankRule("pagerank"),
    "timed-pagerank-rule": RankRule("timedPagerank"),
    "combined": Classifier(_COMBINED),
    "combined-network": Classifier(_COMBINED, NETWORK),
    "forecaster": _forecaster,
}


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise InputError(f"There is no model {name!r}. Choose from {', '.join(MODELS)}.")
    return _BY_NAME[name]
