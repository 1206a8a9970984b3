"""Plans one joint graph for the room that it has, at the sizes that the plan is to hold for."""

import logging
import statistics
from typing import Any, NamedTuple

from .. import _planner
from .._joint_graph import JointGraph
from .._planner import LEAST_PEAK, Plan
from .._shapes import Call, at_sizes
from .._step_graph import StepGraph
from . import loss_parts, report
from .room import GraphPlan, Room

log = logging.getLogger("knapbench")

LOSS_SHARE = 1 / 16  # of the room, set aside for a part of the logits
ONE_LAYER = 1.6  # its activations' peak grows by at most this factor if it saves nothing
MOST_ROWS = 1024  # in one part; more are no faster


class Offer(NamedTuple):
    sizes: dict[Any, int]  # of a dynamic graph's symbols
    room: Room | None  # None for the least peak


class Choice(NamedTuple):
    offer: Offer
    nodes: list[Any]  # to save
    gradient_copy_bytes: int
    usual_bytes: int  # of an activation


def _set_rows(node: Any, size: float) -> None:
    rows = int(size // loss_parts.row_bytes(Call.of_node(node)))
    rows -= rows % loss_parts.LEAST_ROWS
    node.update_arg(loss_parts.ROWS_ARGUMENT, min(max(rows, loss_parts.LEAST_ROWS), MOST_ROWS))


def _plan(data: dict[str, Any], limit: int, rest: int) -> Plan:
    """What the rest of the step holds between the passes is one more operation's scratch memory."""
    between = {"name": "rest", "scratch": max(rest, 0)}
    return _planner.plan({**data, "backward": [between, *data["backward"]]}, limit)


def _search(data: dict[str, Any], room: Room | None, *, is_alone: bool) -> Plan:
    if room:
        return _plan(data, max(room.peak, 0), room.peak - room.saved)
    least = _planner.plan(data, LEAST_PEAK)
    if is_alone:
        return least
    # The least peak may save much, which adds to the peak of all that follows. A single layer may be
    # called many times, and saves nothing.
    sizes = [size for each in data["forward"] + data["backward"] for size in each.get("writes", ())]
    results, bare = sum(sizes[number] for number in data["results"]), _planner.saving_nothing(data)
    if bare.peak - results <= ONE_LAYER * (least.peak - results):
        return bare
    # Any other saves as little as it would beside a second graph like it.
    saved = _plan(data, LEAST_PEAK, least.peak).peak - least.peak
    return _plan(data, LEAST_PEAK, least.peak - saved)


def _try(
    joint: JointGraph, room: Room | None, *, fused: bool, is_alone: bool
) -> tuple[StepGraph, Plan] | None:
    losses = joint.graph.find_nodes(op="call_function", target=loss_parts.OPERATION)
    for share in (LOSS_SHARE, 0) if room and losses else (0,):
        for node in losses:
            _set_rows(node, share * room.peak if room else 0)
        step = StepGraph(joint, fused=fused)
        plan = _search(step.data, room, is_alone=is_alone)
        if not room or plan.peak <= room.peak:
            break
    else:
        return None
    held = _planner.levels(step.data, plan.saved)
    names = [operation["name"] for operation in step.data["forward"]]
    for node in (node for node in losses if node.name in names):
        at = names.index(node.name)
        free = (room.peak if room else plan.peak) - held[at]
        # Half, as Inductor may hold more there.
        _set_rows(node, step.data["forward"][at]["scratch"] + free / 2)
    return (StepGraph(joint, fused=fused) if losses else step), plan


def choose(joint: JointGraph, offers: list[Offer], record: GraphPlan, *, fused: bool) -> Choice:
    """Takes the first offer that has a plan, and notes its figures in `record`."""
    joint.allow_replays()
    for offer in offers:
        with at_sizes(offer.sizes):
            if found := _try(joint, offer.room, fused=fused, is_alone=record.is_whole_step):
                break
    assert found is not None  # the last offer has no limit
    step, plan = found
    data = step.data
    held = _planner.levels(data, plan.saved)
    sizes = [size for each in data["forward"] for size in each.get("writes", ())]
    everything = tuple(range(len(sizes)))
    record.is_planned, record.is_lean, record.peak = True, offer.room is None, max(held)
    record.at_peak = report.by_module(step, plan.saved, held.index(record.peak))
    record.between_passes = report.between_passes(step, plan.saved)
    record.saved = sum(record.between_passes.values())
    record.unsaved = max(sum(report.between_passes(step, everything).values()) - record.saved, 0)
    record.outputs = step.output_bytes
    log.info("a graph peaks at %d bytes, with %.1f%% more work", record.peak, 100 * plan.extra_work)
    usual = statistics.median_high(sizes or [0])
    return Choice(offer, step.nodes_to_save(plan.saved), step.gradient_copy_bytes, usual)
