"""Puts our solvers, and our checks of each plan, inside PyTorch's partitioner."""

import hashlib
import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any

from . import _library, _partitioner, _problem
from ._byte_budget import ByteBudget
from ._joint_graph import JointGraph

log = logging.getLogger("knapbench")
# That of the graph being planned, which PyTorch has no way to pass to the solver.
byte_budget: ContextVar[ByteBudget] = ContextVar("byte_budget")
# Each is shown every graph before it is planned.
observers: list[Callable[[JointGraph], None]] = []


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
        return f"{self}:{_partitioner.estimator_name()}"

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
        runtimes = _partitioner.runtimes(all_recomputable_banned_nodes)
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
    from torch._functorch import config

    solver = config.activation_memory_budget_solver
    return solver if isinstance(solver, Hook) else None


def checked_plan(
    choose: Callable[..., list[Any]], joint_graph: Any, node_info: Any, memory_budget: float = 1
) -> list[Any]:
    """Stands in for `choose`, which is PyTorch's."""
    joint = JointGraph(joint_graph, node_info, choose)
    for observe in observers:
        observe(joint)
    if hook := current_hook():
        return hook.plan(joint, memory_budget)
    # `capture` alone records the knapsack as PyTorch poses it, random items and all.
    return joint.made_safe(joint.pytorchs_plan(memory_budget))


class CheckedPlans:
    """While any thread is inside it, PyTorch's plans pass through `checked_plan`.

    The solver's hook cannot do that work: many plans are made without asking a solver.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._original: Callable[..., list[Any]] | None = None

    def __enter__(self) -> None:
        from torch._functorch import partitioners

        with self._lock:
            self._users += 1
            if self._original is None:
                self._original = original = partitioners.choose_saved_values_set
                partitioners.choose_saved_values_set = partial(checked_plan, original)

    def __exit__(self, *exception: object) -> None:
        from torch._functorch import partitioners

        with self._lock:
            self._users -= 1
            # Closing out of order leaves a hook set, and its cache key promises checked plans.
            if self._users == 0 and not current_hook():
                partitioners.choose_saved_values_set, self._original = self._original, None


checked_plans = CheckedPlans()
# Without `with`, nothing else holds a block, and the garbage collector would undo part of it.
_open_blocks: set[ExitStack] = set()


def install(hook: Hook) -> ExitStack:
    from torch._functorch import config
    from torch._inductor import custom_graph_pass

    if hasattr(custom_graph_pass, "CustomKnapsackSolver"):
        custom_graph_pass.CustomKnapsackSolver.register(Hook)
    restore = ExitStack()
    _open_blocks.add(restore)
    restore.callback(_open_blocks.discard, restore)
    restore.enter_context(checked_plans)
    restore.enter_context(config.patch(activation_memory_budget_solver=hook))
    return restore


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
    return install(
        Hook(":".join(["knapbench", solver, "bytes" if exact else "units", code_digest()]))
    )
