"""Holds what a graph really saves to floor(budget x total bytes), for `exact=True`.

The knapsack does not have the last word: pinned nodes are saved beside its items, and a minimum
cut then picks the tensors. So the knapsack gets the budget less the leanest plan's bytes. While
the cut that follows is over, it is solved again with less. It is tried with more if the cut leaves
room, as when one saved sum stands for both a chosen item and a pinned node.
"""

import logging
import warnings
from functools import cached_property
from typing import Any

from . import _internals, _library, _problem
from ._internals import size_of
from ._joint_graph import JointGraph

log = logging.getLogger("knapbench")

REFILLS = 3  # each costs a minimum cut, and gains less than the last

OVER = (
    "knapbench cannot meet activation_memory_budget={share}: the graph saves {saved} bytes of "
    "activations, and the budget is {capacity}. The outputs of random operations, of collectives "
    "and of nodes tagged MUST_SAVE cannot be recomputed."
)
IGNORED = (
    "activation_memory_budget={share} has no effect on a graph that saves {saved} bytes of "
    "activations: PyTorch ignores the budget when a graph's inputs weigh as much as all it saves."
)
DYNAMIC = (
    "knapbench checked activation_memory_budget={share} only at the sizes being compiled, where "
    "the graph saves {saved} bytes. It has dynamic shapes, so other sizes reuse the plan and may "
    "exceed the budget. torch.compile(dynamic=False) plans for each size."
)


class ByteBudget:
    def __init__(self, joint: JointGraph, solver: str, share: float) -> None:
        self._joint, self._solver, self._share = joint, solver, share
        # PyTorch's meaning of a budget of 1.
        self._total = sum(map(size_of, joint.full_plan)) - sum(map(size_of, joint.inputs))
        self._capacity = _library.share_of(share, max(self._total, 0))
        self._knapsack: tuple[list[Any], list[float]] | None = None
        self._room = self._chosen_bytes = 0
        self._outcome = "no knapsack is needed"

    def room_at(self, share: float) -> int:
        """The bytes that a budget leaves beside the leanest plan."""
        return _library.share_of(share, self._total) - self._joint.bytes_saved(self._leanest_plan)

    def solve(
        self, items: list[Any], runtimes: list[float], room: int
    ) -> tuple[list[int], list[int]]:
        problem = _problem.in_bytes([size_of(node) for node in items], runtimes, max(room, 0))
        saved, recomputed = _library.choose(self._solver, problem)
        self._knapsack, self._room = (items, runtimes), problem.capacity
        self._chosen_bytes = sum(problem.weights[index] for index in saved)
        self._outcome = _library.summary(self._solver, problem, saved, "bytes")
        return saved, recomputed

    def enforce(self, plan: list[Any]) -> list[Any]:
        """The plan if it fits, else one that does, else the leanest, with a warning."""
        ignored = self._share > 0 and self._total <= 0
        if self._excess(plan) <= 0:
            plan = self._fuller_plan(plan)
        elif not ignored:
            plan = self._smaller_plan(plan)
        saved = self._joint.bytes_saved(plan)
        figures = {"share": self._share, "saved": saved, "capacity": self._capacity}
        if saved > self._capacity:
            warnings.warn((IGNORED if ignored else OVER).format(**figures), stacklevel=1)
        else:
            log.info("%s; the graph saves %d of %d bytes", self._outcome, saved, self._capacity)
        if any(map(_has_dynamic_size, self._joint.activations(plan))):
            warnings.warn(DYNAMIC.format(**figures), stacklevel=1)
        return plan

    def _excess(self, plan: list[Any]) -> int:
        return self._joint.bytes_saved(plan) - self._capacity

    def _fuller_plan(self, plan: list[Any]) -> list[Any]:
        for _ in range(REFILLS):
            room = min(self._chosen_bytes - self._excess(plan), self._capacity)
            if self._knapsack is None or room <= self._room:
                break
            outcome = self._outcome
            fuller = self._cut(*self._knapsack, room=room)
            if self._excess(fuller) > 0:
                self._outcome = outcome
                break
            plan = fuller
        return plan

    def _smaller_plan(self, plan: list[Any]) -> list[Any]:
        if self._share == 0 or self._excess(self._leanest_plan) > 0:
            return min(plan, self._leanest_plan, key=self._joint.bytes_saved)
        if self._knapsack is None:
            # PyTorch stopped short of it: its sum takes off inputs that the plan does not save.
            runtimes = _internals.estimate_runtimes(self._items)
            plan = self._cut(self._items, runtimes, self.room_at(self._share))
        # Each cut is slow, so the step doubles.
        step = 1
        while self._knapsack and self._chosen_bytes and (excess := self._excess(plan)) > 0:
            plan = self._cut(*self._knapsack, room=self._chosen_bytes - step * excess)
            step *= 2
        if self._excess(plan) <= 0:
            return plan
        self._outcome = "all that can be is recomputed"
        return self._leanest_plan

    def _cut(self, items: list[Any], runtimes: list[float], room: int) -> list[Any]:
        _, recomputed = self.solve(items, runtimes, room)
        return self._plan_recomputing([items[index] for index in recomputed])

    def _plan_recomputing(self, items: list[Any]) -> list[Any]:
        plan, _ = _internals.minimum_cut(self._joint.graph, self._joint.node_info, items)
        return self._joint.made_safe(plan)

    @cached_property
    def _items(self) -> list[Any]:
        """The nodes that a cut recomputes only if the knapsack says so."""
        joint = self._joint
        _, banned = _internals.minimum_cut(joint.graph, joint.node_info, [])
        return [
            node
            for node in banned
            if not joint.is_pinned(node) and not joint.is_input_or_its_view(node)
        ]

    @cached_property
    def _leanest_plan(self) -> list[Any]:
        """The pinned outputs alone, unless a cut finds smaller tensors after them."""
        pinned = self._joint.made_safe(self._joint.node_info.inputs)
        if self._joint.bytes_saved(pinned) == 0:
            return pinned
        return min(self._plan_recomputing(self._items), pinned, key=self._joint.bytes_saved)


def _has_dynamic_size(node: Any) -> bool:
    return not isinstance(node.meta["val"].numel(), int)
