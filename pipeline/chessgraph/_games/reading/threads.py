"""Work on all cores, with results in order and little held at a time."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 16


def in_order(work: Callable[[Item], Result], items: Iterator[Item]) -> Generator[Result]:
    """`work` of each item. A single item starts no thread."""
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = min(cores or 1, _MOST_THREADS)
    pool = ThreadPoolExecutor(threads, "chessgraph-reading")
    running: deque[Future[Result]] = deque()
    try:
        for item in chain(first, items):
            running.append(pool.submit(work, item))
            if len(running) > threads + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
