"""Writing what users asked for: whole or not at all, and with their text kept as text."""

import json
import os
import secrets
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from chessgraph._errors import ChessgraphError, InputError
from chessgraph._games.reading.formulas import guard_formulas

TABLE_SUFFIXES = (".csv", ".parquet")

_ROWS_AT_ONCE = 50_000


def check_target(path: Path, suffixes: Collection[str], inputs: Iterable[Path] = ()) -> Path:
    """Refuse, before any work is done, a file that we could not write, or that is among the
    `inputs`. Its folder is made.
    """
    if any(path.resolve() == read.resolve() for read in inputs):
        raise InputError(f"{path} is being read, and would be overwritten. Name another file.")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot tell a format from {path}. End it in {' or '.join(suffixes)}.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    make_folder(path.parent)
    return path


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Name another with --out."
        ) from error
    if not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write in the folder {folder}. Name another with --out.")
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft beside `path`, which takes its place once it is whole."""
    draft = path.with_name(f".{secrets.token_hex(4)}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise ChessgraphError(
            f"Cannot write {path}: {error.strerror or error}. Check that the disk has room, and "
            "that no other program has the file open."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def write_text(parts: Iterable[str], path: Path, encoding: str = "utf-8") -> None:
    with replacing(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
        file.writelines(parts)


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Parquet, or CSV that a spreadsheet opens rightly: marked as UTF-8, with formulas defused."""
    if path.suffix.lower() == ".parquet":
        with replacing(path) as draft:
            table.to_parquet(draft, index=False)
    else:
        write_text(csv_parts(table), path, "utf-8" if _is_ascii(table) else "utf-8-sig")


def csv_parts(table: pd.DataFrame) -> Iterator[str]:
    for first in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        rows = guard_formulas(table.iloc[first : first + _ROWS_AT_ONCE])
        yield rows.to_csv(index=False, header=first == 0, lineterminator="\r\n")


def _is_ascii(table: pd.DataFrame) -> bool:
    """Plain ASCII needs no byte order mark, which trips simple scripts."""
    texts = table.select_dtypes(["str", "object"])
    return all(column.dropna().astype("str").str.isascii().all() for _, column in texts.items())


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows, ready for JSON: what is missing is None."""
    rows: list[dict[str, Any]] = json.loads(table.to_json(orient="records", double_precision=15))
    return rows
