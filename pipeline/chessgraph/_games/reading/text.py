"""From bytes in any of the usual encodings to UTF-8 with plain line ends."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from chessgraph._games.reading.batches import LARGEST_RECORD, too_large
from chessgraph._games.reading.sources import Source
from chessgraph._progress import log

BLOCK = 1 << 21

_WIDE_START = re.compile(rb"\xff\xfe[\t-~]\x00|\xfe\xff\x00[\t-~]")
# Where a file of another encoding is glued to one in UTF-16.
_WIDE_END = re.compile(
    rb'(?:\xef\xbb\xbf)?[\r\n]{0,8}\[[A-Za-z]{3,20} "|\xef\xbb\xbf[ -~]{6}|' + _WIDE_START.pattern
)
_LOOKAHEAD = 40
_NOT_WESTERN = re.compile(rb"[\xa1-\xff]{4}")
_WINDOWS_1252 = "".join(bytes([i]).decode("cp1252", "ignore") or chr(i) for i in range(256))


class Block(NamedTuple):
    """Whole lines of UTF-8, and the number of the first."""

    data: bytes
    line: int


def blocks(source: Source) -> Iterator[Block]:
    """The source's text. Each line is UTF-8 if it can be, and Windows-1252 otherwise."""
    line, warned = 1, False
    for data in _whole_lines(_narrow(source)):
        if _longest_line(data) > LARGEST_RECORD:
            raise too_large(source.name, line)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not data.isascii():
            data = data.replace(codecs.BOM_UTF8, b"")
            if not _is_utf8(data):
                warned = warned or _warn_if_foreign(source.name, data)
                data = b"\n".join(map(_recode, data.split(b"\n")))
        yield Block(data, line)
        line += count_lines(data)


def count_lines(data: bytes | memoryview) -> int:
    """The number of line ends."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))


def wide_encoding(head: bytes) -> str | None:
    """The kind of UTF-16 that a file starts in, by its mark or by its zero bytes."""
    if head.startswith(codecs.BOM_UTF16_LE) or re.match(rb"(?:[\t-~]\x00){4}", head):
        return "utf-16-le"
    if head.startswith(codecs.BOM_UTF16_BE) or re.match(rb"(?:\x00[\t-~]){4}", head):
        return "utf-16-be"
    return None


def _narrow(source: Source) -> Iterator[bytes]:
    """The source's bytes, with any stretches of UTF-16 turned into UTF-8."""
    decoder, rest, more = _decoder(source.head), b"", True
    while more:
        block = source.read(BLOCK)
        data, more = rest + block, bool(block)
        start, end = 0, max(0, len(data) - _LOOKAHEAD) if more else len(data)
        while start < end:
            stop = _switch(data, start, end, wide=decoder is not None)
            piece = data[start : end if stop is None else stop]
            yield decoder.decode(piece).encode() if decoder else piece
            if stop is None:
                start = end
                break
            mark = _WIDE_START.match(data, stop)
            decoder = _decoder(mark[0]) if mark else None
            start = stop + 2 if mark else stop
        rest = data[start:]


def _switch(data: bytes, start: int, end: int, *, wide: bool) -> int | None:
    """Where the next file of another encoding starts, if before `end`."""
    if not wide and data.find(b"\x00", start) < 0:
        return None
    found = (_WIDE_END if wide else _WIDE_START).search(data, start)
    return found.start() if found and found.start() < end else None


def _decoder(head: bytes) -> codecs.IncrementalDecoder | None:
    encoding = wide_encoding(head)
    return codecs.getincrementaldecoder(encoding)("replace") if encoding else None


def _whole_lines(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The same bytes in blocks that end with a line, unless the line is too long."""
    held: list[bytes] = []
    size = 0
    for piece in pieces:
        size += len(piece)
        if size < BLOCK:
            held.append(piece)
            continue
        # A last carriage return may have its line feed in the next piece.
        cut = max(piece.rfind(b"\n"), piece.rfind(b"\r", 0, -1)) + 1
        if cut or size > LARGEST_RECORD:
            cut = cut or len(piece)
            yield b"".join([*held, memoryview(piece)[:cut]])
            held, size = [], len(piece) - cut
        held.append(piece[cut:])
    if size:
        yield b"".join(held)


def _longest_line(data: bytes) -> int:
    """The length of the longest line, or 0 if none can be too long."""
    if len(data) <= LARGEST_RECORD:
        return 0
    ends = np.flatnonzero(np.isin(np.frombuffer(data, np.uint8), (10, 13)))
    return int(np.diff(ends, prepend=0, append=len(data)).max())


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _recode(line: bytes) -> bytes:
    if line.isascii() or _is_utf8(line):
        return line
    return codecs.charmap_decode(line, "strict", _WINDOWS_1252)[0].encode()  # type: ignore[arg-type]


def _warn_if_foreign(name: str, data: bytes) -> bool:
    lines = (line for line in data.split(b"\n") if not line.isascii() and not _is_utf8(line))
    foreign = any(_NOT_WESTERN.search(line) for line in lines)
    if foreign:
        log.warning(
            f"{name} is not UTF-8 and does not look like Windows-1252, as which it is read. "
            "If its names come out garbled, save it as UTF-8."
        )
    return foreign
