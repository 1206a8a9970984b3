"""Runs a real training step for knapbench, with one way of choosing what it saves.

Usage: python step_solver.py dp|hirschberg|core|checkpoint|fit

One solve is one step. Loading compiles it, and measures its peak and its gradients.
"""

from __future__ import annotations

import importlib
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from solver_protocol import Message, Session, Skipped, answer_requests, start

REMEDY = "`make -f Makefile.repro training` sets up a Python with all that this needs"
PYTORCH_SOLVERS = {"dp": "dp", "hirschberg": "dp_knapsack_sliding_hirschberg"}
STRATEGIES = (*PYTORCH_SOLVERS, "core", "checkpoint", "fit")
MOST_GRADIENT_ERROR = 1e-3  # float32's rounding, in another order, gives about 1e-6
PAIRS = 10


def require(*modules: str) -> None:
    for name in modules:
        try:
            importlib.import_module(name)
        except (ImportError, OSError) as error:
            raise Skipped(f"{sys.executable} cannot import {name} ({error}): {REMEDY}") from error


@contextmanager
def counting_extra_work(counted: Message) -> Iterator[None]:
    """The same count for every strategy, of the last plan that PyTorch is given."""
    from knapbench import _joint_graph, _storages, _work
    from torch._functorch import config, partitioners

    choose = partitioners.choose_saved_values_set

    def count(graph: Any, node_info: Any, memory_budget: float = 1) -> Any:
        plan = choose(graph, node_info, memory_budget)
        storages = _storages.Storages(graph)
        work = {
            node: _work.work(node, node.all_input_nodes)
            for node in graph.nodes
            if node.op == "call_function" and storages.written_by(node)
        }
        recomputed = _joint_graph.JointGraph(graph, node_info, choose).recomputed(plan)
        counted["extra_work"] = sum(work.get(node, 0) for node in recomputed) / sum(work.values())
        return plan

    # A step from the cache would not be partitioned, and so not counted.
    with (
        config.patch(enable_autograd_cache=False),
        mock.patch.object(partitioners, "choose_saved_values_set", count),
    ):
        yield


def gradients(model: Any) -> Any:
    import torch

    return torch.cat([parameter.grad.flatten() for parameter in model.parameters()])


def compiled_apart(model: Any, backend: str) -> Any:
    """PyTorch keeps what it compiles with the function's code, so each step gets a copy of that."""
    import torch

    def loss(*batch: Any) -> Any:
        return model(*batch)

    loss.__code__ = loss.__code__.replace()
    return torch.compile(loss, backend=backend, fullgraph=True)


class Step:
    """A model's compiled step."""

    def __init__(self, problem: Message, strategy: str, limit: int | str = "min") -> None:
        import knapbench
        import step_models

        self.strategy, self.setting, self.limit = strategy, problem["setting"], limit
        settings = step_models.Settings(checkpointed=strategy == "checkpoint")
        self.model, self.batch = step_models.build(problem["model"], settings)
        self.model(*self.batch).backward()
        expected = gradients(self.model)

        self.facts: Message = {}
        self.compiled = compiled_apart(self.model, problem["backend"])
        with self.in_force(), counting_extra_work(self.facts):
            self.facts["compile_seconds"] = self.seconds()
            self.facts["step_peak"] = knapbench.measure_step(self.model, self.run, 1).peak
        error = (gradients(self.model) - expected).norm() / expected.norm()
        self.facts["gradient_error"] = float(error)
        if not error <= MOST_GRADIENT_ERROR:
            raise ValueError(
                f"the gradients differ from eager mode's by {error:.2g} of their length"
            )

    def in_force(self) -> ExitStack:
        """The settings of its strategy."""
        import knapbench
        from torch._functorch import config

        if self.strategy == "fit":
            return knapbench.fit(self.limit)
        settings = ExitStack()
        if self.strategy != "checkpoint":
            settings.enter_context(config.patch(activation_memory_budget=float(self.setting)))
            settings.enter_context(
                knapbench.use_solver(self.strategy, exact=False)  # the problem that PyTorch's get
                if self.strategy == "core"
                else config.patch(activation_memory_budget_solver=PYTORCH_SOLVERS[self.strategy])
            )
        return settings

    def run(self) -> None:
        self.compiled(*self.batch).backward()

    def seconds(self) -> float:
        self.model.zero_grad(set_to_none=True)
        started = time.perf_counter()
        self.run()
        return time.perf_counter() - started

    def timed(self) -> float:
        with self.in_force():
            return self.seconds()


def time_ratios(ours: Step, theirs: Step) -> list[float]:
    """Of steps that run back to back, so that the machine's drift cancels. They lead in turn."""
    orders = [(ours, theirs), (theirs, ours)] * (PAIRS // 2)
    pairs = [{step: step.timed() for step in order} for order in orders]
    return [seconds[ours] / seconds[theirs] for seconds in pairs]


def check_setting(strategy: str, setting: str) -> None:
    own = {"checkpoint": ["layers"], "fit": ["layers", "min"]}.get(strategy, [])
    if setting not in own and (strategy == "checkpoint" or setting in ("layers", "min")):
        raise Skipped(f"step:{strategy} has no budget '{setting}'")


class StepSession(Session):
    def __init__(self, strategy: str) -> None:
        self.strategy = strategy
        self.step: Step | None = None

    def pytorch(self) -> Any:
        return sys.modules.get("torch") if "knapbench" in sys.modules else None

    def load(self, problem: Message) -> Message:
        threads = max(problem.get("threads", 1), 1)
        start(lambda: require("torch", "knapbench", "step_models"), threads)
        import knapbench
        import step_models
        import torch

        torch.set_num_threads(threads)
        if problem["model"] not in step_models.MODELS:
            raise ValueError(f"no model {problem['model']!r}; there are {list(step_models.MODELS)}")
        require(*["transformers"] * problem["model"].startswith("hf-"))
        setting = problem["setting"]
        check_setting(self.strategy, setting)
        reply: Message = {"version": torch.__version__, "threads": threads}
        package = Path(knapbench.__file__).parent
        reply["files"] = [step_models.__file__, *map(str, sorted(package.glob("*.[ps][yo]")))]
        torch.compiler.reset()
        if self.strategy == "fit" and setting != "min":
            rival = Step(problem, "checkpoint" if setting == "layers" else "dp")
            reply["step_limit"] = rival.facts["step_peak"]
            self.step = Step(problem, self.strategy, reply["step_limit"])
            reply["time_ratios"] = time_ratios(self.step, rival)
        else:
            self.step = Step(problem, self.strategy)
        return reply | self.step.facts

    def solve(self) -> Message:
        if self.step is None:
            raise ValueError("no problem is loaded")
        return {"saved": [], "seconds": self.step.timed()}


def main() -> None:
    if len(sys.argv) != 2 or sys.argv[1] not in STRATEGIES:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    # The package's sources beside this file have no libknap, so the installed one must come first.
    sys.path.append(sys.path.pop(0))
    answer_requests(StepSession(sys.argv[1]))


if __name__ == "__main__":
    main()
