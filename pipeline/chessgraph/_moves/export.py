"""An analysis as a table, a row for each move of each turn."""

import numpy as np
import pandas as pd

from chessgraph._moves.analysis import Analysis
from chessgraph._moves.search import UNSEARCHED
from chessgraph._moves.tabulate import full_values


def values_table(analysis: Analysis) -> pd.DataFrame:
    """`centipawns` is what the models see; `depth_N` is the engine's own word, if it gave one."""
    depth = analysis.settings.depth
    turns = [turn for turn in analysis.turns if turn.fen in analysis.valuations]
    moves: list[str] = []
    blocks = []
    for turn in turns:
        valuation = analysis.valuations[turn.fen]
        order, centipawns = full_values(valuation)
        block = np.full((len(order), 2 + depth), UNSEARCHED, dtype=np.int16)
        block[:, 0], block[:, 1] = np.arange(1, len(order) + 1), centipawns.clip(-30_000)
        block[:, 2 : 2 + len(valuation.centipawns)] = valuation.centipawns[:, order].T
        blocks.append(block)
        moves.extend(valuation.moves[place] for place in order)
    each = pd.DataFrame(
        {
            "key": analysis.games["key"].to_numpy()[[turn.game for turn in turns]],
            "ply": [turn.ply for turn in turns],
            "fen": [turn.fen for turn in turns],
            "played": [turn.played for turn in turns],
            "engine": analysis.engine_name,
        }
    )
    table = each.loc[each.index.repeat([len(block) for block in blocks])].reset_index(drop=True)
    table["move"] = pd.array(moves, dtype="str")
    numbers = np.concatenate([np.empty((0, 2 + depth), dtype=np.int16), *blocks])
    names = ["rank", "centipawns", *(f"depth_{d}" for d in range(1, depth + 1))]
    for name, column in zip(names, numbers.T, strict=True):
        table[name] = pd.arrays.IntegerArray(column.copy(), column == UNSEARCHED)
    return table
