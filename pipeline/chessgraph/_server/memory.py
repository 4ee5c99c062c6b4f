"""How much memory the server gets. Every figure is in bytes."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from chessgraph._errors import InputError

MB = 2**20
GB = 2**30
SMALLEST_HEAP = 256 * MB

# By controller: where it is mounted, and its files for the limit and the use.
_CGROUPS = {
    "": ("sys/fs/cgroup", "memory.max", "memory.current"),
    "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes"),
}


@dataclass(frozen=True)
class Memory:
    heap: int
    page_cache: int


def plan_memory(available: int) -> Memory:
    """Half of what is available as heap and a sixth as page cache, leaving the rest to Python."""
    heap = _named_heap() or min(max(available // 2, SMALLEST_HEAP), 4 * GB)
    page_cache = min(max(available // 6, 32 * MB), 2 * GB)
    return Memory(heap // MB * MB, page_cache // MB * MB)


def available_memory(root: Path = Path("/")) -> int:
    """What the machine has free, or less inside a container with a limit."""
    return min([psutil.virtual_memory().available, *_room_in_cgroups(root)])


def _named_heap() -> int | None:
    text = os.environ.get("CHESSGRAPH_HEAP", "").strip()
    if not text:
        return None
    size = re.fullmatch(r"(\d{1,7}(?:\.\d+)?) ?([mg])(?:i?b)?", text.lower())
    heap = int(float(size[1]) * (GB if size[2] == "g" else MB)) if size else 0
    if heap < SMALLEST_HEAP:
        raise InputError(
            f"CHESSGRAPH_HEAP is {text!r}. Give a size of 256m or more, such as 800m or 6g."
        )
    return heap


def _room_in_cgroups(root: Path) -> Iterator[int]:
    """The room under the limit of our control group, and of each group above it."""
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for _, controller, name in (line.split(":", 2) for line in lines):
        if controller not in _CGROUPS:
            continue
        mount, limit, use = _CGROUPS[controller]
        group = Path(name.lstrip("/"))
        for folder in (root / mount / level for level in (group, *group.parents)):
            with suppress(OSError, ValueError):  # No such group, or a limit of "max".
                room = int((folder / limit).read_text()) - int((folder / use).read_text())
                yield room + _reclaimable(folder)


def _reclaimable(group: Path) -> int:
    """Cached files count as used, but give way."""
    counts = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
    kinds = ("active_file", "inactive_file")
    return sum(int(counts.get(f"total_{kind}", counts.get(kind, "0"))) for kind in kinds)
