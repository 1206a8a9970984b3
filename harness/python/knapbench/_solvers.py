"""Solvers with the arguments and the result of PyTorch's own."""

import math
from collections.abc import Sequence

from . import _library, _problem

Plan = tuple[float, list[int], list[int]]


def solve(
    memory: Sequence[float],
    runtimes: Sequence[float],
    max_memory: float,
    *,
    solver: str = "core",
    exact: bool | None = None,
    memory_limit: int | None = None,
    time_limit: float | None = None,
) -> Plan:
    """Returns (runtime saved, saved indices, recomputed indices), with the indices rising.

    With `exact`, the plan never exceeds `max_memory`. Without it, sizes are rounded to 1/10,000 as
    in PyTorch, which is the default only for the table solvers.

    Raises ValueError for bad input, MemoryError past `memory_limit` bytes (by default half of
    the machine's, or of what its control group has left), and TimeoutError past `time_limit`
    seconds.
    """
    exact = not _library.needs_rounding(solver) if exact is None else exact
    problem = _problem.make(memory, runtimes, max_memory, exact=exact)
    saved, recomputed = _library.choose(solver, problem, memory_limit, time_limit)
    return math.fsum(runtimes[index] for index in saved), saved, recomputed


def dp_knapsack(memory: Sequence[float], runtime: Sequence[float], max_memory: float) -> Plan:
    """PyTorch's float32 table in C: the same lists, in the same order."""
    total, saved, recomputed = solve(memory, runtime, max_memory, solver="dp")
    return total, saved, recomputed[::-1]


def dp_knapsack_sliding_hirschberg(
    memory: Sequence[float], runtime: Sequence[float], max_memory: float
) -> Plan:
    """Hirschberg's method on integer rows: optimal, and within the rounded budget."""
    total, saved, recomputed = solve(memory, runtime, max_memory, solver="hirschberg-simd")
    return total, saved, recomputed[::-1]


def greedy_knapsack(memory: Sequence[float], runtimes: Sequence[float], max_memory: float) -> Plan:
    """Takes items by runtime per size while they fit, and lists them in that order."""

    def density(index: int) -> float:
        return runtimes[index] / memory[index] if memory[index] else math.inf

    total, saved, recomputed = solve(memory, runtimes, max_memory, solver="greedy", exact=True)
    return (
        total,
        sorted(saved, key=density, reverse=True),
        sorted(recomputed, key=density, reverse=True),
    )


def ilp_knapsack(memory: Sequence[float], runtimes: Sequence[float], max_memory: float) -> Plan:
    """The optimum without rounding. `core` finds it, so no MIP solver is needed."""
    return solve(memory, runtimes, max_memory, exact=True)
