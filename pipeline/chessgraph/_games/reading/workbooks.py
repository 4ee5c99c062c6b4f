"""The sheets of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from chessgraph._errors import InputError
from chessgraph._games.reading.batches import NoGamesError
from chessgraph._games.reading.delimited import Row
from chessgraph._games.reading.frames import cell_text
from chessgraph._games.reading.sources import Source, damaged

OLD_EXCEL = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

# A sheet is held whole, as a full rectangle of cells.
_LARGEST_UNPACKED = 10**9
_MOST_CELLS = 50_000_000
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]*\d*:?([A-Z]{1,3})(\d{1,8})"')


def sheets(source: Source) -> Iterator[tuple[str, Iterator[Row]]]:
    """Each sheet's name for messages, and its rows that are not empty."""
    from python_calamine import CalamineWorkbook

    with source.seekable() as file, _errors(source):
        if source.workbook:
            _check_size(source.name, file)
        book = CalamineWorkbook.from_filelike(file)
    with book:
        for title in book.sheet_names:
            with _errors(source):
                sheet = book.get_sheet_by_name(title)
            name = source.name if len(book.sheet_names) == 1 else f"{source.name}/{title}"
            yield name, _rows(source, sheet)


def _rows(source: Source, sheet: Any) -> Iterator[Row]:
    with _errors(source):
        for line, values in enumerate(sheet.iter_rows() if sheet.start else (), 1):
            cells = [cell_text(value) for value in values]
            if "".join(cells).strip():
                yield line, cells


def _check_size(name: str, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file) as archive:
        too_large = sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED
        for member in archive.namelist():
            if member.startswith("xl/worksheets/") and not too_large:
                with archive.open(member) as sheet:
                    too_large = _cells(sheet.read(4096)) > _MOST_CELLS
    if too_large:
        raise InputError(
            f"{name} is too large a workbook: over {_LARGEST_UNPACKED // 10**9} GB unpacked, or "
            f"{_MOST_CELLS:,} cells up to a sheet's last. Save the games as CSV."
        )
    file.seek(0)


def _cells(head: bytes) -> int:
    last = _DIMENSION.search(head)
    if last is None:
        return 0
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last[1])))
    return int(columns * int(last[2]))


@contextmanager
def _errors(source: Source) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # The library's panics are not even an `Exception`.
        if source.workbook:
            raise damaged(source.name, error) from error
        raise NoGamesError(
            f"{source.name} is no workbook that can be read ({error}). If it holds games, "
            "save them as CSV, or as .xlsx without a password."
        ) from error
