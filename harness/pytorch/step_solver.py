"""Runs a real training step for knapbench, with one way of choosing what it saves.

Usage: python step_solver.py dp|hirschberg|core|checkpoint|fit

One solve is one step. Loading compiles it, and measures its peak and its gradients.
"""

from __future__ import annotations

import importlib
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from solver_protocol import Message, Session, Skipped, answer_requests, start

REMEDY = "`make -f Makefile.repro training` sets up a Python with all that this needs"
PYTORCH_SOLVERS = {"dp": "dp", "hirschberg": "dp_knapsack_sliding_hirschberg"}
STRATEGIES = (*PYTORCH_SOLVERS, "core", "checkpoint", "fit")
MOST_GRADIENT_ERROR = 1e-3  # float32's rounding, in another order, gives about 1e-6
PAIRS = 10
MULTIPLES = {"layers": 1, "twice": 2}  # of the peak with a checkpoint around each layer
UNCOMPILED = "none"  # as a backend


def require(*modules: str) -> None:
    for name in modules:
        try:
            importlib.import_module(name)
        except (ImportError, OSError) as error:
            raise Skipped(f"{sys.executable} cannot import {name} ({error}): {REMEDY}") from error


@contextmanager
def counting_extra_work(counted: Message) -> Iterator[None]:
    """The same count for every strategy, where the step is a single graph."""
    from knapbench import _hook, _internals, _storages, _work

    def count(joint: Any, plan: list[Any]) -> None:
        storages = _storages.Storages(joint.graph)
        work = {
            node: _work.work(node, node.all_input_nodes)
            for node in joint.graph.nodes
            if node.op == "call_function" and storages.written_by(node)
        }
        again = sum(work.get(node, 0) for node in joint.recomputed(plan))
        shares[sum(work.values())] = again / sum(work.values())

    shares: dict[int, float] = {}  # by a graph's work, as Inductor's may be planned twice
    _hook.plan_observers.append(count)
    with _hook.checked_plans, _internals.without_autograd_cache():
        yield
    _hook.plan_observers.remove(count)
    counted.update({"extra_work": shares.popitem()[1]} if len(shares) == 1 else {})


def gradients(model: Any) -> Any:
    import torch

    return torch.cat([parameter.grad.flatten() for parameter in model.parameters()])


def compiled_apart(model: Any, backend: str) -> Any:
    """PyTorch keeps what it compiles with the function's code, so each step gets a copy of that."""
    import torch

    def call(*batch: Any) -> Any:
        return model(*batch)

    call.__code__ = call.__code__.replace()
    compiled = torch.nn.ModuleList([model])
    compiled.forward = call if backend == UNCOMPILED else torch.compile(call, backend=backend)
    return compiled


def prepare_compiler(backend: str) -> None:
    """Pays what only a process's first graph pays."""
    import torch
    from torch._inductor import config

    config.fallback_random = True  # eager mode's dropout, so that the gradients can be compared
    layers = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.GELU())
    compiled_apart(layers, backend)(torch.ones(8, 8)).sum().backward()


class Step:
    """A model's compiled step."""

    def __init__(self, problem: Message, strategy: str, limit: int | str = "min") -> None:
        import knapbench
        import step_models
        from torch._inductor.utils import fresh_cache

        self.setting, self.strategy, self.limit = problem["setting"], strategy, limit
        settings = step_models.Settings(checkpointed=strategy == "checkpoint")
        self.model, self.batch = step_models.build(problem["model"], settings)
        self.compiled = self.model
        self.run()
        expected = gradients(self.model)

        self.facts: Message = {}
        self.compiled = compiled_apart(self.model, problem["backend"])
        # A block stays open, since `fit` learns from step to step.
        self.block = self.in_force()
        with fresh_cache(), counting_extra_work(self.facts):
            self.facts["compile_seconds"] = self.seconds()
            self.facts["step_peak"] = knapbench.measure_step(self.model, self.run, 2).peak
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
        import torch

        torch.manual_seed(1)
        loss = self.compiled(*self.batch)
        loss = getattr(loss, "loss", loss)
        loss.backward()

    def seconds(self) -> float:
        self.model.zero_grad(set_to_none=True)
        started = time.perf_counter()
        self.run()
        return time.perf_counter() - started


def time_ratios(ours: Step, theirs: Step) -> list[float]:
    """Of steps that run back to back, so that the machine's drift cancels. They lead in turn.

    Each has a thread of its own, so that theirs runs outside the block of `fit`.
    """
    with ThreadPoolExecutor(1) as outside:

        def timed(step: Step) -> float:
            return step.seconds() if step is ours else outside.submit(step.seconds).result()

        timed(theirs)
        orders = [(ours, theirs), (theirs, ours)] * (PAIRS // 2)
        pairs = [{step: timed(step) for step in order} for order in orders]
    return [seconds[ours] / seconds[theirs] for seconds in pairs]


def check_setting(strategy: str, setting: str) -> None:
    own = {"checkpoint": ["layers"], "fit": [*MULTIPLES, "min"]}.get(strategy, [])
    if setting not in own and (strategy == "checkpoint" or setting in (*MULTIPLES, "min")):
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
        reply["files"] = [step_models.__file__, *map(str, sorted(package.rglob("*.[ps][yo]")))]
        if self.step:
            self.step.block.close()
        torch.compiler.reset()
        prepare_compiler(problem["backend"])
        if self.strategy == "fit" and setting != "min":
            rival = Step(problem, "checkpoint" if setting in MULTIPLES else "dp")
            rival.block.close()
            reply["step_limit"] = rival.facts["step_peak"] * MULTIPLES.get(setting, 1)
            self.step = Step(problem, self.strategy, reply["step_limit"])
            reply["time_ratios"] = time_ratios(self.step, rival)
        else:
            self.step = Step(problem, self.strategy)
        return reply | self.step.facts

    def solve(self) -> Message:
        if self.step is None:
            raise ValueError("no problem is loaded")
        return {"saved": [], "seconds": self.step.seconds()}


def main() -> None:
    if len(sys.argv) != 2 or sys.argv[1] not in STRATEGIES:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    answer_requests(StepSession(sys.argv[1]))


if __name__ == "__main__":
    main()
