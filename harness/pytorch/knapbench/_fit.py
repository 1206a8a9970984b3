"""Makes torch.compile plan a training step for a limit on its peak memory."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from . import _hook, _plan_record, _planner, _rehearsal, _step_check
from ._checked_search import CheckedSearch
from ._joint_graph import JointGraph
from ._planner import LEAST_PEAK, Plan
from ._shapes import concrete, depends_on_data, is_opaque, is_symbol, is_tensor, leaves, value_of
from ._sizes import format_bytes, parse_bytes
from ._step_graph import StepGraph

log = logging.getLogger("knapbench")

TESTED_VERSIONS = ("2.10", "2.14")
UNTESTED = (
    "knapbench.fit is tested with PyTorch {tested}, and this is {version}. Check the step's peak "
    "with knapbench.measure_step."
)
UNREHEARSED = (
    "knapbench.fit could not follow Inductor's code for this graph ({error}). The limit holds for a "
    "model of the step, and Inductor may pass it. Check the peak with knapbench.measure_step."
)
UNCHECKED_DEVICE = (
    "knapbench.fit is checked only on CPUs. On {device} it does not count how the allocator rounds "
    "its blocks, or libraries' workspaces. Check the peak with knapbench.measure_step."
)

# How the graph that is being partitioned for Inductor is to be planned.
_inductor_choice: ContextVar[Callable[[JointGraph], list[Any]] | None] = ContextVar(
    "inductor_choice", default=None
)


class PeakLimitError(RuntimeError):
    """No plan was found that fits. `least_peak` is a limit that will be met."""

    def __init__(self, limit: int, least_peak: int) -> None:
        super().__init__(limit, least_peak)
        self.limit, self.least_peak = limit, least_peak

    def __str__(self) -> str:
        return (
            f"knapbench.fit found no plan with a peak of at most {format_bytes(self.limit)}. "
            f"The least peak that it found is {format_bytes(self.least_peak)}."
        )


class _RehearsalError(Exception):
    pass


def _accept(hook: "PeakHook", plan: Plan, peak: int) -> None:
    if hook.limit != LEAST_PEAK and peak > hook.limit:
        raise PeakLimitError(hook.limit, peak)
    _plan_record.current().key = str(hook)
    log.info(
        "the step peaks at %s, with %.1f%% more work", format_bytes(peak), 100 * plan.extra_work
    )


def _step_graph(joint: JointGraph, *, fused: bool) -> StepGraph:
    record = _plan_record.current()
    devices = set()
    for node in joint.graph.nodes:
        values = leaves(value_of(node))
        devices |= {value.device.type for value in filter(is_tensor, values)}
        if node.op == "call_function" and (is_opaque(node) or any(map(depends_on_data, values))):
            record.unseen.add(str(node.target))
        if node in joint.inputs and is_tensor(values[0]) and any(map(is_symbol, values[0].shape)):
            record.open_shapes.append(concrete(values[0]).shape)
    for device in sorted(devices - {"cpu", "meta"}):
        record.caveats.append(UNCHECKED_DEVICE.format(device=device))
    return StepGraph(joint, fused=fused)


class PeakHook(_hook.Hook):
    """ "knapbench:fit:LIMIT:THREADS:DIGEST". PyTorch's knapsack is not reached, so it is not called.

    Only Inductor has a public hook, and its setting is what keys the other backends' cache.
    """

    __slots__ = ()

    @property
    def limit(self) -> int:
        return int(self.split(":")[2])

    def plan(self, joint: JointGraph, memory_budget: float) -> list[Any]:
        if choice := _inductor_choice.get():
            return choice(joint)
        step = _step_graph(joint, fused=False)
        plan = _planner.plan(step.data, self.limit)
        _accept(self, plan, plan.peak)
        return step.nodes_to_save(plan.saved)


class InductorPartitioner(str):
    """Inductor's `custom_partitioner_fn`. It is its hook's text, for the reasons that Hook gives."""

    __slots__ = ()

    def uuid(self) -> str:
        return str(self)

    def __call__(self, joint_module: Any, inputs: Any, **keywords: Any) -> Any:
        from torch._functorch import partitioners

        def partition(choice: Callable[[JointGraph], list[Any]]) -> Any:
            token = _inductor_choice.set(choice)
            try:
                return partitioners.min_cut_rematerialization_partition(
                    joint_module, inputs, **keywords
                )
            finally:
                _inductor_choice.reset(token)

        steps: list[StepGraph] = []

        def describe(joint: JointGraph) -> list[Any]:
            steps.append(_step_graph(joint, fused=True))
            return steps[0].nodes_to_save(())

        def partition_by(plan: Plan) -> Any:
            names = {node.name for node in steps[0].nodes_to_save(plan.saved)}
            return partition(lambda joint: [n for n in joint.graph.nodes if n.name in names])

        def peak_of(plan: Plan) -> int:
            forward, backward = partition_by(plan)
            try:
                peak = _rehearsal.peak_under_inductor(
                    forward, backward, keywords["num_fwd_outputs"], steps[0].gradient_copy_bytes
                )
            except Exception as error:
                raise _RehearsalError(type(error).__name__) from error
            log.debug("a plan for %d bytes takes %d under Inductor", plan.peak, peak)
            return peak

        hook = _hook.current_hook()
        modules = partition(describe)
        if not steps or not isinstance(hook, PeakHook):
            return modules  # nothing has a gradient, or use_solver is in force inside the block
        search = CheckedSearch(lambda target: _planner.plan(steps[0].data, target), peak_of)
        try:
            plan, peak = search.run(hook.limit)
        except _RehearsalError as error:
            log.debug("the rehearsal failed", exc_info=True)
            _plan_record.current().caveats.append(UNREHEARSED.format(error=error))
            plan = _planner.plan(steps[0].data, hook.limit)
            peak = plan.peak
        _accept(hook, plan, peak)
        return partition_by(plan)


@contextmanager
def _unwrapped_errors() -> Iterator[None]:
    """torch.compile wraps what a backend raises."""
    try:
        yield
    except RuntimeError as error:
        inner = getattr(error, "inner_exception", None)
        if isinstance(inner, PeakLimitError):
            raise inner from None
        raise


def _limit_of(peak: float | str) -> int:
    if peak == "min":
        return LEAST_PEAK
    with suppress(ValueError):
        # 1.0 is PyTorch's whole budget, and not one byte.
        if (limit := parse_bytes(peak)) > (0 if isinstance(peak, int) else 1):
            return limit
    raise ValueError(
        f"{peak!r} is not a size such as 4096 or '6GiB', nor 'min'; knapbench.fit takes no shares"
    )


def fit(peak: float | str) -> ExitStack:
    """Makes torch.compile recompute as little as it can, with the step's peak at most `peak`.

    `peak` is bytes, a size such as "6GiB", or "min" for the least that can be found. It bounds what
    the compiled forward and backward passes hold at once, above what was allocated before the step:
    activations, temporaries and gradients. If no plan fits, the `with` block raises PeakLimitError;
    inside the block, it is the `inner_exception` of torch.compile's own error.

    It takes effect at once. Leaving a `with` block on the result, or calling its `close`, puts
    everything back. torch.compile compiles at the first call, so run the steps before that.
    """
    import torch
    from torch._dynamo import config as dynamo_config
    from torch._inductor import config as inductor_config
    from torch._inductor import custom_graph_pass

    limit = _limit_of(peak)
    if ".".join(torch.__version__.split(".")[:2]) not in TESTED_VERSIONS:
        tested = " and ".join(TESTED_VERSIONS)
        message = UNTESTED.format(tested=tested, version=torch.__version__)
        if not hasattr(custom_graph_pass, "CustomPartitionerFn"):
            raise RuntimeError(message.split(". ")[0] + ", which has no CustomPartitionerFn.")
        warnings.warn(message, stacklevel=2)
    if not isinstance(inductor_config.custom_partitioner_fn, InductorPartitioner | None):
        raise TypeError("knapbench.fit would replace torch._inductor.config.custom_partitioner_fn")
    custom_graph_pass.CustomPartitionerFn.register(InductorPartitioner)
    # The scratch memory of a CPU's kernels grows with the threads.
    hook = PeakHook(f"knapbench:fit:{limit}:{torch.get_num_threads()}:{_hook.code_digest()}")
    restore = _hook.install(hook)
    restore.enter_context(inductor_config.patch(custom_partitioner_fn=InductorPartitioner(hook)))
    # Inductor would keep a dead buffer until a kernel wants one of its size, however late that is.
    restore.enter_context(inductor_config.patch(allow_buffer_reuse=False))
    restore.enter_context(dynamo_config.patch(suppress_errors=False))
    restore.enter_context(_plan_record.recording())
    restore.enter_context(_step_check.checked_steps(hook))
    restore.enter_context(_unwrapped_errors())
    return restore
