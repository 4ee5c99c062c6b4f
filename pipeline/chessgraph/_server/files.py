"""The folders of the private server, and safe ways to change the files in them."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

from chessgraph._progress import log


def home_folder() -> Path:
    named = os.environ.get("CHESSGRAPH_HOME")
    return Path(named) if named else platformdirs.user_data_path("chessgraph", appauthor=False)


def cache_folder() -> Path:
    """Where the jars and a fetched Java lie, shared by all homes."""
    named = os.environ.get("CHESSGRAPH_CACHE")
    folder = Path(named) if named else platformdirs.user_cache_path("chessgraph", appauthor=False)
    return folder.expanduser().resolve()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file, readable by the user alone, that becomes `path` only once it is whole on disk."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        if partial.exists():
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


@contextmanager
def exclusively(lock_file: Path, rival: str) -> Iterator[None]:
    """Hold a lock that the system frees if we die. `rival` says what its holder may be doing."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        log.info("Waiting for another command that is %s.", rival)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
