"""libknap's planner, through ctypes. The declarations mirror knap_graph.h."""

import ctypes
from ctypes import POINTER, c_int, c_int64, c_size_t, c_uint64, c_void_p
from typing import Any, NamedTuple

from . import _library

LEAST_PEAK = -1
OVER_LIMIT = 6
RULES = {"results": 1, "must_save": 2, "must_recompute": 3}


class COperation(ctypes.Structure):
    _fields_ = (
        ("cost", c_int64),
        ("scratch", c_int64),
        ("read_count", c_size_t),
        ("reads", POINTER(c_size_t)),
    )


class CStorage(ctypes.Structure):
    _fields_ = (("bytes", c_int64), ("writer", c_size_t), ("rule", c_int))


class CGraph(ctypes.Structure):
    _fields_ = (
        ("operation_count", c_size_t),
        ("forward_count", c_size_t),
        ("operations", POINTER(COperation)),
        ("storage_count", c_size_t),
        ("storages", POINTER(CStorage)),
    )


class CResult(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("peak", c_int64),
        ("added_cost", c_int64),
        ("proven", c_int),
        ("work", c_uint64),
        ("peak_bytes", c_size_t),
    )


class Plan(NamedTuple):
    saved: tuple[int, ...]  # storages
    peak: int
    extra_work: float  # as a share of a step that recomputes nothing


_plan = _library.declare(
    "knap_graph_plan", c_int, POINTER(CGraph), c_int64, c_void_p, c_void_p, POINTER(CResult)
)
_simulate = _library.declare(
    "knap_graph_simulate", c_int, POINTER(CGraph), c_void_p, c_void_p, c_void_p, POINTER(CResult)
)


def _c_graph(graph: dict[str, Any]) -> CGraph:
    listed = graph["forward"] + graph["backward"]
    operations = (COperation * len(listed))()
    written = [
        CStorage(size, at) for at, each in enumerate(listed) for size in each.get("writes", ())
    ]
    storages = (CStorage * len(written))(*written)
    for index, each in enumerate(listed):
        reads = each.get("reads", ())
        c_reads = (c_size_t * len(reads))(*reads)
        operations[index] = COperation(
            each.get("cost", 0), each.get("scratch", 0), len(reads), c_reads
        )
    for key, rule in RULES.items():
        for number in graph[key]:
            storages[number].rule = rule
    return CGraph(len(listed), len(graph["forward"]), operations, len(written), storages)


def _simulated(graph: dict[str, Any], saved: tuple[int, ...]) -> tuple[Plan, list[int]]:
    c_graph = _c_graph(graph)
    c_saved = (ctypes.c_ubyte * c_graph.storage_count)()
    for number in saved:
        c_saved[number] = 1
    held, result = (c_int64 * c_graph.operation_count)(), CResult(ctypes.sizeof(CResult))
    if (status := _simulate(c_graph, c_saved, None, held, result)) != _library.OK:
        raise RuntimeError(f"the planner cannot follow its plan: {_library.status_name(status)}")
    return _as_plan(graph, saved, result), list(held)


def _as_plan(graph: dict[str, Any], saved: tuple[int, ...], result: CResult) -> Plan:
    total = sum(each.get("cost", 0) for each in graph["forward"] + graph["backward"])
    return Plan(saved, result.peak, result.added_cost / max(total, 1))


def levels(graph: dict[str, Any], saved: tuple[int, ...]) -> list[int]:
    """The most bytes held during each operation."""
    return _simulated(graph, saved)[1]


def saving_nothing(graph: dict[str, Any]) -> Plan:
    return _simulated(graph, ())[0]


def plan(graph: dict[str, Any], limit: int) -> Plan:
    """Where no plan is found that fits, the one with the least peak."""
    c_graph = _c_graph(graph)
    saved = (ctypes.c_ubyte * c_graph.storage_count)()
    result = CResult(ctypes.sizeof(CResult))
    status = _plan(c_graph, min(limit, _library.INT64_MAX), None, saved, result)
    if status not in (_library.OK, OVER_LIMIT):
        raise RuntimeError(f"the planner gave no plan: {_library.status_name(status)}")
    return _as_plan(graph, tuple(number for number, kept in enumerate(saved) if kept), result)
