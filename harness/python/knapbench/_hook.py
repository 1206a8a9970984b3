"""Puts our solvers, and our checks of each plan, inside PyTorch's partitioner."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from . import _internals, _library, _problem
from ._byte_budget import ByteBudget
from ._joint_graph import JointGraph

log = logging.getLogger("knapbench")
# That of the graph being planned, which PyTorch has no way to pass to the solver.
byte_budget: ContextVar[ByteBudget] = ContextVar("byte_budget")
# Each is shown every graph before it is planned, or with its plan.
observers: list[Callable[[JointGraph], None]] = []
plan_observers: list[Callable[[JointGraph, list[Any]], None]] = []


# Where it is set, it takes the place of the solver's plan.
planner: ContextVar[Callable[[JointGraph], list[Any]] | None] = ContextVar("planner", default=None)


@cache
def code_digest() -> str:
    digest = hashlib.sha256(_library.PATH.read_bytes())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


class Hook(str):
    """A callable "knapbench:SOLVER:UNIT:DIGEST". The digest covers all of our code.

    The text keys the compile cache: PyTorch 2.14 asks for `uuid`, and 2.10 pickles its settings.
    Under TORCH_TRACE 2.10 also writes them as JSON, which fails on any callable but a string.
    """

    __slots__ = ()

    def uuid(self) -> str:
        """2.14 leaves a built-in estimator out of the key, and adds a custom one's own `uuid`."""
        return f"{self}:{_internals.estimator_name()}"

    @property
    def solver(self) -> str:
        return self.split(":")[1]

    @property
    def exact(self) -> bool:
        return self.split(":")[2] == "bytes"

    def __call__(
        self,
        memory: list[float],
        joint_graph: Any,
        max_memory: float,
        node_info: Any,
        all_recomputable_banned_nodes: list[Any],
    ) -> tuple[list[int], list[int]]:
        runtimes = _internals.runtimes(all_recomputable_banned_nodes)
        if self.exact:
            budget = byte_budget.get()
            return budget.solve(all_recomputable_banned_nodes, runtimes, budget.room_at(max_memory))
        problem = _problem.make(memory, runtimes, max_memory)
        saved, recomputed = _library.choose(self.solver, problem)
        log.info(_library.summary(self.solver, problem, saved, "units"))
        return saved, recomputed

    def plan(self, joint: JointGraph, memory_budget: float) -> list[Any]:
        """PyTorch's plan, made safe for random operations and, if exact, to fit."""
        joint.tag_random_nodes()
        if not (self.exact and 0 <= memory_budget < 1):
            return joint.made_safe(joint.pytorchs_plan(memory_budget))
        budget = ByteBudget(joint, self.solver, memory_budget)
        token = byte_budget.set(budget)
        try:
            return budget.enforce(joint.made_safe(joint.pytorchs_plan(memory_budget)))
        finally:
            byte_budget.reset(token)


def current_hook() -> Hook | None:
    solver = _internals.configured_solver()
    return solver if isinstance(solver, Hook) else None


def checked_plan(
    choose: Callable[..., list[Any]], joint_graph: Any, node_info: Any, memory_budget: float = 1
) -> list[Any]:
    """Stands in for `choose`, which is PyTorch's."""
    joint = JointGraph(joint_graph, node_info, choose)
    for observe in observers:
        observe(joint)
    plan = _plan(joint, memory_budget)
    for observe_plan in plan_observers:
        observe_plan(joint, plan)
    return plan


def _plan(joint: JointGraph, memory_budget: float) -> list[Any]:
    if plan := planner.get():
        return plan(joint)
    if hook := current_hook():
        return hook.plan(joint, memory_budget)
    # `capture` alone records the knapsack as PyTorch poses it, random items and all.
    return joint.made_safe(joint.pytorchs_plan(memory_budget))


# Closing out of order leaves a hook set, and its cache key promises checked plans.
checked_plans = _internals.replace_choice_of_saved(checked_plan, lambda: bool(current_hook()))
_open_blocks: set[ExitStack] = set()


def hold_open(block: ExitStack) -> None:
    """Without `with`, nothing else holds a block, and the garbage collector would undo part of it."""
    _open_blocks.add(block)
    block.callback(_open_blocks.discard, block)


def use_solver(solver: str = "core", *, exact: bool | None = None) -> ExitStack:
    """Makes torch.compile choose the activations to save with one of libknap's solvers.

    No random operation is recomputed with new numbers, at any budget. With `exact`, sizes are
    real bytes and not rounded shares, and a graph either keeps to the budget or warns with what
    it saves. That is the default, except for the table solvers.

    It takes effect at once. Leaving a `with` block on the result, or calling its `close`, puts
    everything back.
    """
    rounds = _library.needs_rounding(solver)  # a mistyped name fails here, not inside a compile
    exact = not rounds if exact is None else exact
    _internals.check_version("use_solver")
    hook = Hook(":".join(["knapbench", solver, "bytes" if exact else "units", code_digest()]))
    block = ExitStack()
    hold_open(block)
    block.enter_context(checked_plans)
    block.enter_context(_internals.using_solver(hook))
    return block
