"""From the engine's valuations to `Turns`."""

from collections import Counter

import chess
import numpy as np
from numpy.typing import NDArray

from chessgraph._moves.analysis import Analysis
from chessgraph._moves.replay import Turn
from chessgraph._moves.search import GLANCE_DEPTH, UNSEARCHED, Valuation
from chessgraph._moves.turns import Floats, Ints, Turns, scaled

LOOKS = ("depth_1", "depth_4", "capture", "recapture", "retreat")
"""The root of a move's scaled loss at two shallow depths, and three things plain to the eye."""

_MATING = 20_000
_EMPTY_SQUARES = str.maketrans({"/": "", **{str(n): "." * n for n in range(1, 9)}})


def full_values(valuation: Valuation) -> tuple[Ints, Ints]:
    """The moves' places in `valuation`, best first, and their values in centipawns.

    The engine has shown that the moves outside its deep lines are no better than the last of
    them. They keep their order at a glance, and follow on from that last line in the steps by
    which the glance's values fall from the same rank, so that no gap or heap marks the join.
    """
    table = valuation.centipawns.astype(np.int64)
    glance, final = table[:GLANCE_DEPTH][-1], table[-1]
    deep = np.flatnonzero(final != UNSEARCHED)
    deep = deep[np.argsort(-final[deep], kind="stable")]
    rest = np.flatnonzero((final == UNSEARCHED) & (glance != UNSEARCHED))
    if not len(rest):
        return deep, final[deep]
    rest = rest[np.argsort(-glance[rest], kind="stable")]
    falling = -np.sort(-glance[glance != UNSEARCHED])
    steps = falling[-len(rest) :] - falling[max(len(falling) - len(rest) - 1, 0)]
    return np.concatenate([deep, rest]), np.concatenate([final[deep], final[deep[-1]] + steps])


def tabulate(analysis: Analysis) -> tuple[Turns, list[Turn], Counter[str]]:
    """The turns that count, as arrays and as a list, and the account of the whole analysis.

    A played move that is not listed counts as the last that is. Leaving its turn out would
    select by the move played, and flatter the player.
    """
    settings, counts = analysis.settings, analysis.counts.copy()
    shape = len(analysis.turns), settings.max_moves
    values = np.full(shape, np.nan)
    looks = np.zeros((*shape, len(LOOKS)), dtype=np.float32)
    kept: list[Turn] = []
    played = []
    for turn in analysis.turns:
        if (valuation := analysis.valuations.get(turn.fen)) is None:
            counts["failed"] += 1
            continue
        if (edge := abs(valuation.best(settings))) > 100 * settings.lopsided:
            counts["mates" if edge > _MATING else "lopsided"] += 1
            continue
        order, centipawns = (each[: settings.max_moves] for each in full_values(valuation))
        moves = [valuation.moves[place] for place in order]
        values[len(kept), : len(moves)] = centipawns
        looks[len(kept), : len(moves), :2] = _shallow(valuation, order, settings.max_loss)
        looks[len(kept), : len(moves), 2:] = _plain(turn, moves)
        counts["unlisted"] += turn.played not in moves
        played.append(moves.index(turn.played) if turn.played in moves else len(moves) - 1)
        kept.append(turn)
    values = values[: len(kept)]
    game = np.array([turn.game for turn in kept], dtype=np.int64)
    white = np.array([turn.white for turn in kept], dtype=bool)
    score = analysis.games["score"].to_numpy(dtype=float)[game]
    turns = Turns(
        best=values[:, 0] / 100,
        loss=np.minimum(np.nan_to_num(values[:, :1] - values) / 100, settings.max_loss),
        listed=~np.isnan(values),
        looks=looks[: len(kept)],
        played=np.array(played, dtype=np.int64),
        game=game,
        white=white,
        score=np.where(white, score, 1 - score),
    )
    return turns, kept, counts


def _shallow(valuation: Valuation, order: Ints, max_loss: float) -> Floats:
    rows = [0, min(GLANCE_DEPTH, len(valuation.centipawns)) - 1]
    pawns = valuation.centipawns[rows][:, order] / 100
    best = np.clip(pawns.max(axis=1, keepdims=True), -max_loss, max_loss)
    return np.sqrt(scaled(best) - scaled(np.clip(pawns, best - max_loss, best))).T


def _plain(turn: Turn, moves: list[str]) -> NDArray[np.bool_]:
    # FEN starts from the eighth rank; square ^ 56 mirrors the ranks.
    board = turn.fen.partition(" ")[0].translate(_EMPTY_SQUARES)
    occupied = np.frombuffer(board.encode(), dtype=np.uint8) != ord(".")
    text = np.frombuffer("".join(move[:4] for move in moves).encode(), dtype=np.uint8)
    _, from_rank, to_file, to_rank = text.astype(np.int64).reshape(-1, 4).T
    target = 8 * (to_rank - ord("1")) + to_file - ord("a")
    forward = (to_rank - from_rank) * (1 if turn.white == chess.WHITE else -1)
    return np.stack([occupied[target ^ 56], target == turn.last_square, forward < 0], axis=1)
