"""Checks Python's arguments and has libknap make them whole."""

import math
from collections.abc import Sequence
from numbers import Integral

from . import _library
from ._library import EXACT, INT64_MAX, PYTORCH_SCALE, Problem


def in_bytes(sizes: list[int], runtimes: Sequence[float], capacity: int) -> Problem:
    return Problem(sizes, _library.make_values(numbers("runtime", runtimes)), capacity)


def numbers(name: str, given: Sequence[float]) -> list[float]:
    """Finite Python numbers. Whole ones become int, as FLOP counts exceed 2^53."""
    plain = [int(each) if isinstance(each, int | Integral) else float(each) for each in given]
    for index, each in enumerate(plain):
        if not math.isfinite(each):
            raise ValueError(f"{name}[{index}] is {each}, but must be finite")
    return [int(each) if each % 1 == 0 and abs(each) <= INT64_MAX else each for each in plain]


def make(
    memory: Sequence[float], runtimes: Sequence[float], max_memory: float, *, exact: bool = False
) -> Problem:
    if len(memory) != len(runtimes):
        raise ValueError(f"there are {len(memory)} sizes but {len(runtimes)} runtimes")
    if not 0 <= max_memory < math.inf:
        raise ValueError(f"max_memory is {max_memory}, but must be finite and at least 0")
    sizes = numbers("memory", memory)
    for index, size in enumerate(sizes):
        if size < 0:
            raise ValueError(f"memory[{index}] is {size}, but must be at least 0")
    (budget,) = numbers("max_memory", [max_memory])
    weights, capacity = _library.make_weights(sizes, budget, EXACT if exact else PYTORCH_SCALE)
    return in_bytes(weights, runtimes, capacity)
