"""Valuing many positions on this machine: a thread and an engine for each core."""

import os
import queue
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import chess

from chessgraph._moves.engine import Engine, EngineError
from chessgraph._moves.search import Valuation, value_position
from chessgraph._moves.settings import MoveSettings

_ATTEMPTS = 3


@dataclass(frozen=True)
class Job:
    """The engine's program and name, and how many seconds of silence mean that it hangs."""

    program: str
    engine_name: str
    settings: MoveSettings
    patience: float


@dataclass(frozen=True)
class Outcome:
    """A position's valuation, or None if the engine failed every time, and each failure."""

    fen: str
    valuation: Valuation | None
    failures: tuple[str, ...]


class Analyst:
    """An engine that is started when needed, and again whenever it crashes or hangs."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._engine: Engine | None = None
        self._dismissed = threading.Event()

    def value(self, fen: str) -> Outcome:
        """An engine that fails on `fen` and on the starting position too is itself at fault."""
        outcome = self._attempt(fen, _ATTEMPTS)
        if outcome.valuation is None and self._attempt(chess.STARTING_FEN, 1).failures:
            raise EngineError(
                f"{self._job.engine_name} fails on every position ({outcome.failures[-1]}). What "
                "was analysed is kept. Check the engine, or name another with --engine."
            )
        return outcome

    def _attempt(self, fen: str, times: int) -> Outcome:
        failures: list[str] = []
        while len(failures) < times and not self._dismissed.is_set():
            try:
                self._engine = self._engine or Engine(self._job.program, self._job.patience)
                if self._dismissed.is_set():
                    break
                valuation = value_position(self._engine, fen, self._job.settings)
                return Outcome(fen, valuation, tuple(failures))
            except EngineError as error:
                failures.append(str(error))
                self.close()
        return Outcome(fen, None, tuple(failures))

    def dismiss(self) -> None:
        """Break off the search, from another thread, and start no more."""
        self._dismissed.set()
        if engine := self._engine:
            engine.kill()

    def close(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            engine.close()


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def value_locally(job: Job, fens: Sequence[str], workers: int) -> Generator[Outcome]:
    """Outcomes as they come. Closing the generator ends every engine."""
    analysts = [Analyst(job) for _ in range(min(workers, len(fens)))]
    waiting: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    for fen in [*fens, *[None] * len(analysts)]:
        waiting.put(fen)
    done: queue.SimpleQueue[Outcome | Exception] = queue.SimpleQueue()
    over = threading.Event()

    def work(analyst: Analyst) -> None:
        try:
            while not over.is_set() and (fen := waiting.get()):
                done.put(analyst.value(fen))
        except Exception as error:
            done.put(error)
        finally:
            analyst.close()

    with ThreadPoolExecutor(max(len(analysts), 1)) as pool:
        try:
            for analyst in analysts:
                pool.submit(work, analyst)
            for _ in fens:
                if isinstance(outcome := done.get(), Exception):
                    raise outcome
                yield outcome
        finally:
            over.set()
            for analyst in analysts:
                analyst.dismiss()
