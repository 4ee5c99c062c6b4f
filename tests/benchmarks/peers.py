"""Published rating packages, each as a function from a league to its players' last ratings.

Ratings are in Elo points, with 0 for a player without games. The default settings had the least
log loss among those tried on Kaggle's months 76-85, from months 1-75: before all scored months.
"""

import math
from statistics import NormalDist

import kickscore
import numpy as np
import trueskillthroughtime as ttt
import whr

ELO_PER_PROBIT = 1.6 * 400 / math.log(10)


def in_order(league):
    """(month, white, black, score) of each game, oldest first."""
    games = league.take(np.argsort(league.start, kind="stable"))
    columns = games.start.astype(int), games.white.astype(str), games.black.astype(str), games.score
    return list(zip(*(column.tolist() for column in columns), strict=True))


def by_number(league, ratings):
    return np.array([ratings.get(str(player), 0.0) for player in range(league.size)])


def whole_history(league, w2=300.0, virtual_games=8, rounds=50):
    mean = league.score.mean()
    edge = 400 * math.log10(mean / (1 - mean))
    base = whr.Base(w2=w2, virtual_games=virtual_games)
    for month, white, black, score in in_order(league):
        base.create_game(black, white, {1: "W", 0.5: "D", 0: "B"}[score], month, -edge)
    base.iterate(rounds)
    return by_number(league, {name: days[-1][1] for name, days in base.get_ordered_ratings()})


def kick(league, prior=0.08, drift=0.003, margin=0.6):
    model = kickscore.TernaryModel(margin=margin)
    model.add_item("white pieces", kickscore.kernel.Constant(0.1))
    for month, white, black, score in in_order(league):
        for player in white, black:
            if player not in model.item:
                model.add_item(player, kickscore.kernel.Wiener(drift, t0=month, var_t0=prior))
        sides = [white, "white pieces"], [black]
        model.observe(*(sides if score else sides[::-1]), t=month, tie=score == 0.5)
    assert model.fit(tol=0.01), "kickscore did not converge"
    now = np.array([league.end.max()])
    ratings = {name: item.predict(now)[0][0] for name, item in model.item.items()}
    return ELO_PER_PROBIT * by_number(league, ratings)


def through_time(league, sigma=0.4, gamma=0.08, margin=0.6, rounds=3):
    games = in_order(league)
    history = ttt.History(
        [[[white], [black]] for _, white, black, _ in games],
        [[score, 1 - score] for *_, score in games],
        [month for month, *_ in games],
        sigma=sigma,
        gamma=gamma,
        p_draw=2 * NormalDist().cdf(margin) - 1,
    )
    history.convergence(epsilon=0.01, iterations=rounds, verbose=False)
    ratings = {name: curve[-1][1].mu for name, curve in history.learning_curves().items()}
    return ELO_PER_PROBIT / math.sqrt(2) * by_number(league, ratings)


PEERS = {"whr": whole_history, "kickscore": kick, "trueskillthroughtime": through_time}
