"""A second exact method for Jooken's instances, which shares nothing with `core`. It needs SciPy.

Apart from the tiny ones, the items lie in G groups whose sizes halve. With U = capacity / 2^G and
one excess E for all of them, such an item has

    weight = U * units + E + a,    value = U * units + E + b

where units is a power of two, and the rests a and b are small. So the sets of m such items with u
units in all share the base U * u + E * m, and the best of them solves an integer program in small
numbers alone, which floating point does not spoil:

    the most of sum(b),  with  sum(units) = u,  m large items,  and  sum(a) <= capacity - base

HiGHS solves those programs, for the pair (u, m) of the highest bound first. The method is right for
any weights, but only those of this shape keep the numbers small and the pairs few.
"""

from __future__ import annotations

import heapq
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import Any

from scipy.optimize import Bounds, LinearConstraint, milp

SCALE = 10000  # knapbench gives a Python solver the weights divided by this
GROUP_GAP = 1000  # weights further apart than this are in different groups
INFEASIBLE = 2
ROUNDING = 0.01  # more than HiGHS's error in a relaxation


class Stage(IntEnum):
    """What a pair's bound comes from."""

    SOLVED = 0
    RELAXED = 1
    COUNTED = 2


def units_of(weights: list[int]) -> list[int]:
    """0 for the tiny items, and 1, 2, 4, ... for each heavier group."""
    units = {0: 0}
    for lighter, weight in pairwise(sorted({0, *weights})):
        same_group = weight - lighter <= GROUP_GAP
        units[weight] = units[lighter] if same_group else max(2 * units[lighter], 1)
    return [units[weight] for weight in weights]


class Split:
    """A problem as bases and rests."""

    def __init__(self, weights: list[int], values: list[int], capacity: int) -> None:
        self.capacity = capacity
        self.units = units_of(weights)
        self.large = [min(units, 1) for units in self.units]
        self.unit = max(capacity >> max(self.units).bit_length(), 1)
        self.excess = min(
            (w - self.unit * u for w, u in zip(weights, self.units, strict=True) if u), default=0
        )
        bases = [self.base(u, m) for u, m in zip(self.units, self.large, strict=True)]
        self.weight_rests = [w - base for w, base in zip(weights, bases, strict=True)]
        self.value_rests = [v - base for v, base in zip(values, bases, strict=True)]
        rests = list(zip(self.value_rests, self.large, strict=True))
        tiny_value = sum(max(b, 0) for b, large in rests if not large)
        best_first = sorted((b for b, large in rests if large), reverse=True)
        self.most_rests = list(accumulate(best_first, initial=tiny_value))
        self.least_units = list(accumulate(sorted(filter(None, self.units)), initial=0))

    def base(self, units: int, count: int) -> int:
        return self.unit * units + self.excess * count

    def most_units(self, count: int) -> int:
        heaviest = self.least_units[-1] - self.least_units[-1 - count]
        return min((self.capacity - self.base(0, count)) // self.unit, heaviest)

    def program(self, units: int, count: int, *, whole: bool) -> Any:
        """SciPy's result, or None if no set has these units and this count."""
        room = self.capacity - self.base(units, count)
        result = milp(
            [-b for b in self.value_rests],
            constraints=LinearConstraint(
                [self.units, self.large, self.weight_rests], [units, count, 0], [units, count, room]
            ),
            integrality=int(whole),
            bounds=Bounds(0, 1),
            options={"mip_rel_gap": 0},
        )
        if not result.success and result.status != INFEASIBLE:
            raise RuntimeError(f"HiGHS failed: {result.message}")
        return result if result.success else None


def best_set(split: Split) -> list[int]:
    queue: list[tuple[int, Stage, int, int, list[int]]] = []

    def add_pair(units: int, count: int) -> None:
        if units >= split.least_units[count]:
            bound = split.base(units, count) + split.most_rests[count]
            heapq.heappush(queue, (-bound, Stage.COUNTED, units, count, []))

    for count in range(len(split.most_rests)):
        add_pair(split.most_units(count), count)
    while True:
        _, stage, units, count, saved = heapq.heappop(queue)
        if stage == Stage.SOLVED:
            return saved
        if stage == Stage.COUNTED:
            add_pair(units - 1, count)
        if result := split.program(units, count, whole=stage == Stage.RELAXED):
            bound = split.base(units, count) + int((ROUNDING - result.fun) // 1)
            saved = [index for index, share in enumerate(result.x) if round(share)]
            heapq.heappush(queue, (-bound, Stage(stage - 1), units, count, saved))


def solve(
    memory: list[float], runtimes: list[int], max_memory: float
) -> tuple[int, list[int], list[int]]:
    weights = [round(size * SCALE) for size in memory]
    saved = best_set(Split(weights, runtimes, round(max_memory * SCALE)))
    return sum(runtimes[i] for i in saved), saved, sorted({*range(len(memory))} - {*saved})


solve.precision = 0  # type: ignore[attr-defined]
