"""How one position is valued: a glance at every move, then a full search for the best.

The engine itself picks the deep moves. Asked for its best `DEEP_MOVES` lines at full depth, it
tries every legal move, and spends on the others only what it takes to show them worse. So a move
that looks bad at a glance is not missed, and the move played has no say in the choice.
"""

from dataclasses import dataclass
from typing import Self

import chess
import numpy as np
from numpy.typing import NDArray

from chessgraph._moves.engine import MATE, Engine, EngineError, Lines
from chessgraph._moves.settings import MoveSettings

METHOD = 1
"""Goes up whenever a change here would change a value. Caches and scales record it."""

GLANCE_DEPTH = 4
DEEP_MOVES = 15
UNSEARCHED = -32768
_LOPSIDED_MARGIN = 1.0
_ALL_MOVES = 256


@dataclass(frozen=True, eq=False)
class Valuation:
    """`centipawns[d - 1, j]` is what `moves[j]` is worth at depth `d`, or `UNSEARCHED`.

    Moves stand in the engine's order, those searched deepest first.
    """

    moves: tuple[str, ...]
    centipawns: NDArray[np.int16]

    @classmethod
    def of(cls, lines: Lines, depth: int) -> Self:
        """An engine that skips a depth, or stops early at a mate, keeps its last values."""
        if not lines:
            raise EngineError("it valued no move")
        rows = [
            lines[max((d for d in lines if d <= wanted), default=min(lines))]
            for wanted in range(1, depth + 1)
        ]
        moves = tuple(dict.fromkeys(move for row in reversed(rows) for move in row))
        table = [[row.get(move, UNSEARCHED) for move in moves] for row in rows]
        return cls(moves, np.array(table, dtype=np.int16))

    def suffices(self, settings: MoveSettings) -> bool:
        """Whether it is at full depth, or too lopsided at a glance to be worth searching."""
        return len(self.centipawns) >= settings.depth or self._plainly_lopsided(settings)

    def best(self, settings: MoveSettings) -> int:
        """The position's value, the same whether or not wider settings once searched it further."""
        rows = GLANCE_DEPTH if self._plainly_lopsided(settings) else None
        return int(self.centipawns[:rows][-1].max())

    def _plainly_lopsided(self, settings: MoveSettings) -> bool:
        pawns = abs(int(self.centipawns[:GLANCE_DEPTH][-1].max())) / 100
        return pawns > settings.lopsided + _LOPSIDED_MARGIN


def value_position(engine: Engine, fen: str, settings: MoveSettings) -> Valuation:
    """The same for one engine, position and depth, whatever the engine searched before."""
    depth = settings.depth
    engine.forget(megabytes=2 ** min(max(depth - 8, 0), 8))
    if engine.max_lines == 1:
        return Valuation.of(_move_by_move(engine, fen, depth), depth)
    shallow = min(GLANCE_DEPTH, depth)
    lines = engine.search(fen, shallow, _ALL_MOVES)
    glance = Valuation.of(lines, shallow)
    if glance.suffices(settings):
        return glance
    deep = engine.search(fen, depth, DEEP_MOVES)
    return Valuation.of(lines | {d: row for d, row in deep.items() if d > shallow}, depth)


def _move_by_move(engine: Engine, fen: str, depth: int) -> Lines:
    """For an engine that shows one line only: search the position after each move."""
    board = chess.Board(fen)
    values = {}
    for move in board.legal_moves:
        board.push(move)
        if any(board.legal_moves):
            replies = Valuation.of(engine.search(board.fen(), max(depth - 1, 1), 1), depth)
            best = -replies.centipawns.max(axis=1)
            values[move.uci()] = [int(best[max(d - 1, 0)]) for d in range(depth)]
        else:
            values[move.uci()] = [MATE - 1 if board.is_check() else 0] * depth
        board.pop()
    order = sorted(values, key=lambda move: -values[move][-1])
    return {d + 1: {move: values[move][d] for move in order} for d in range(depth)}
