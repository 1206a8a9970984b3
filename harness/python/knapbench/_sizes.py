"""Sizes of memory as people write them. They read as they do on knapbench's command line."""

import re
from fractions import Fraction
from numbers import Real

UNITS = {"": 1, "b": 1}
for power, letter in enumerate("kmgt", 1):
    UNITS |= {f"{letter}b": 1000**power, f"{letter}ib": 1024**power, letter: 1024**power}


def parse_bytes(size: float | str) -> int:
    """Rounded down."""
    if isinstance(size, Real) and not isinstance(size, bool) and 0 <= float(size) < float("inf"):
        return int(size)
    pattern = r"\s*(\d+\.?\d*(?:e\d\d?)?) ?([a-z]*)\s*"
    match = re.fullmatch(pattern, size.lower()) if isinstance(size, str) else None
    if not match or match[2] not in UNITS:
        raise ValueError(f"{size!r} is not a size such as 4096, '512MB' or '6GiB'")
    return int(Fraction(match[1]) * UNITS[match[2]])


def format_size(size: int) -> str:
    unit = next((each for each in ("GiB", "MiB", "KiB") if size >= UNITS[each.lower()]), None)
    return f"{size / UNITS[unit.lower()]:.4g} {unit}" if unit else f"{size} bytes"


def format_bytes(size: int) -> str:
    return f"{size} bytes" + (f" ({format_size(size)})" if size >= UNITS["mib"] else "")
