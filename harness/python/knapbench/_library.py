"""libknap, through ctypes. The declarations mirror knap.h."""

import ctypes
import itertools
import math
from array import array
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from importlib import resources
from typing import Any, NamedTuple

from . import _memory

PATH = resources.files("knapbench") / "libknap.so"
OK = 0
OUT_OF_MEMORY = 1
TIMEOUT = 2
FAULT_BUDGET = c_size_t(-1).value
PYTORCH_SCALE = 10_000
EXACT = 0
INT64_MAX = 2**63 - 1
TOTAL_TOO_LARGE = "the sizes or the runtimes add up past 1e308"


class Problem(NamedTuple):
    weights: list[int]
    values: list[int]
    capacity: int


class CNumbers(ctypes.Structure):
    _fields_ = (("count", c_size_t), ("real", POINTER(c_double)), ("whole", POINTER(c_int64)))


class CBudget(ctypes.Structure):
    _fields_ = (("real", c_double), ("whole", c_int64))


class CScale(ctypes.Structure):
    _fields_ = (("real", c_double), ("whole", c_int64), ("rounded", c_int))


class CProblem(ctypes.Structure):
    _fields_ = (
        ("count", c_size_t),
        ("weights", c_void_p),
        ("values", c_void_p),
        ("capacity", c_int64),
    )


class COptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("allocator", c_void_p),
        ("memory_limit", c_size_t),
        ("time_limit", c_double),
        ("threads", c_int),
        ("max_isa", c_int),
    )


_knap = ctypes.CDLL(str(PATH))


def declare(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(_knap, name)
    function.restype, function.argtypes = result, arguments
    return function


def _declare_knapsack_functions() -> None:
    problem, options = POINTER(CProblem), POINTER(COptions)
    numbers, scale, fault = POINTER(CNumbers), POINTER(CScale), POINTER(c_size_t)
    declare("knap_solver_at", c_void_p, c_size_t)
    declare("knap_find_solver", c_void_p, c_char_p)
    declare("knap_solver_name", c_char_p, c_void_p)
    declare("knap_status_name", c_char_p, c_int)
    declare("knap_solve", c_int, c_void_p, problem, options, c_void_p, c_void_p)
    declare("knap_make_weights", c_int, numbers, CBudget, c_double, c_void_p, scale, fault)
    declare("knap_make_values", c_int, numbers, c_void_p, POINTER(c_int), fault)
    declare("knap_capacity_at", c_int64, scale, CBudget)


_declare_knapsack_functions()


def status_name(status: int) -> str:
    return str(_knap.knap_status_name(status).decode())


def _c_numbers(given: list[float], *, may_be_whole: bool) -> CNumbers:
    is_whole = may_be_whole and all(isinstance(each, int) and each <= INT64_MAX for each in given)
    whole = (c_int64 * len(given))(*map(int, given)) if is_whole else None
    return CNumbers(len(given), (c_double * len(given))(*given), whole)


def make_weights(sizes: list[float], budget: float, factor: int) -> tuple[list[int], int]:
    """The weights and the capacity. A size past 64 bits is no error: it is never saved."""
    c_sizes = _c_numbers(sizes, may_be_whole=budget <= INT64_MAX)
    c_budget = CBudget(budget, budget if isinstance(budget, int) and budget <= INT64_MAX else 0)
    weights, scale, fault = (c_int64 * len(sizes))(), CScale(), c_size_t()
    status = _knap.knap_make_weights(c_sizes, c_budget, factor, weights, scale, fault)
    if status != OK and fault.value == FAULT_BUDGET:
        raise ValueError(f"max_memory is {budget}, which does not fit 64 bits at scale {factor}")
    if status != OK and fault.value >= len(sizes):
        raise ValueError(TOTAL_TOO_LARGE)
    return list(weights), _knap.knap_capacity_at(scale, c_budget)


def make_values(runtimes: list[float]) -> list[int]:
    """Whole runtimes whose total exceeds 64 bits are scaled as real ones are."""
    gains, values = [max(each, 0) for each in runtimes], (c_int64 * len(runtimes))()
    for each in (_c_numbers(gains, may_be_whole=whole) for whole in (True, False)):
        if _knap.knap_make_values(each, values, c_int(), None) == OK:
            return list(values)
    raise ValueError(TOTAL_TOO_LARGE)


def share_of(share: float, total: int) -> int:
    """floor(share x total), for a share from 0 to 1. In doubles, 0.29 x 100 would give 28."""
    if total < 0:
        return math.floor(share * total)
    return int(_knap.knap_capacity_at(CScale(total, total), CBudget(share)))


def find_solver(name: str) -> int:
    solver: int | None = _knap.knap_find_solver(name.encode())
    if solver is None:
        solvers = itertools.takewhile(bool, map(_knap.knap_solver_at, itertools.count()))
        names = ", ".join(_knap.knap_solver_name(each).decode() for each in solvers)
        raise ValueError(f"there is no solver named {name!r}; choose from {names}")
    return solver


def needs_rounding(solver: str) -> bool:
    """A table has a cell for each unit of the budget, and bytes would be too many."""
    return find_solver(solver) in map(find_solver, ("dp", "hirschberg", "hirschberg-simd"))


def choose(
    solver: str, problem: Problem, memory_limit: int | None = None, time_limit: float | None = None
) -> tuple[list[int], list[int]]:
    """The indices of the items to save and of the rest, both rising."""
    weights, values = array("q", problem.weights), array("q", problem.values)
    count = len(weights)
    chosen = (ctypes.c_ubyte * count)()
    memory_limit = memory_limit or _memory.default_limit()
    status = _knap.knap_solve(
        find_solver(solver),
        CProblem(count, weights.buffer_info()[0], values.buffer_info()[0], problem.capacity),
        COptions(ctypes.sizeof(COptions), memory_limit=memory_limit, time_limit=time_limit or 0),
        chosen,
        None,
    )
    if status == OUT_OF_MEMORY:
        advice = "" if solver == "core" else "; the cost of core does not follow the capacity"
        raise MemoryError(
            f"{solver} ran out of memory on {count} items at capacity {problem.capacity}{advice}"
        )
    if status == TIMEOUT:
        raise TimeoutError(f"{solver} did not finish {count} items in {time_limit} s")
    if status != OK:
        raise RuntimeError(f"{solver} gave no answer: {status_name(status)}")
    saved = [index for index, kept in enumerate(chosen) if kept]
    return saved, [index for index, kept in enumerate(chosen) if not kept]


def summary(solver: str, problem: Problem, saved: list[int], unit: str) -> str:
    weight = sum(problem.weights[index] for index in saved)
    return (
        f"{solver} saves {len(saved)} of {len(problem.weights)} activations, "
        f"in {weight} of {problem.capacity} {unit}"
    )
