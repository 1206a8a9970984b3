"""How much memory a solver may take without getting the process killed."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

MEMBERSHIP = Path("/proc/self/cgroup")
MOUNT = Path("/sys/fs/cgroup")


class Layout(NamedTuple):
    """What one version of control groups calls its files, and the page cache in memory.stat."""

    folder: str
    limit: str
    usage: str
    page_cache: tuple[str, str]


V1 = Layout(
    "memory",
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    ("total_active_file", "total_inactive_file"),
)
V2 = Layout("", "memory.max", "memory.current", ("active_file", "inactive_file"))


def default_limit() -> int:
    """Half of the machine, or of what its control groups have left; the rest is the model's.

    The kernel grants a larger table, and kills the process when it is filled.
    """
    room = _machine()
    for group, layout in _limited_groups():
        room = min(room, _limit(group, layout) - _in_use(group, layout))
    return max(room // 2, 1)  # libknap takes 0 for no limit


def _machine() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


@cache
def _limited_groups() -> list[tuple[Path, Layout]]:
    """Found once, since the search takes longer than a small solve."""
    return [each for each in _groups() if _limit(*each) < _machine()]


def _limit(group: Path, layout: Layout) -> int:
    text = _read(group / layout.limit)
    return int(text) if text.isdigit() else _machine()


def _groups() -> Iterator[tuple[Path, Layout]]:
    """Ours and all above it. A container sees its own group at the mount's root."""
    for line in _read(MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            layout = V1 if controllers else V2
            own = Path(path.lstrip("/"))
            yield from ((MOUNT / layout.folder / each, layout) for each in (own, *own.parents))


def _in_use(group: Path, layout: Layout) -> int:
    """Without the page cache, which a data set fills and the kernel drops before it kills."""
    counters = dict(line.split() for line in _read(group / "memory.stat").splitlines())
    page_cache = sum(int(counters.get(name, 0)) for name in layout.page_cache)
    return max(int(_read(group / layout.usage) or 0) - page_cache, 0)


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""
