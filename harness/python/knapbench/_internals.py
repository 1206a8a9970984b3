"""Every use of PyTorch's private names. A new version of PyTorch should need changes only here.

Six functions are replaced, each only while a block of ours is open, as no public hook does their
work. See the `replace_` functions.
"""

import contextlib
import inspect
import os
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, wraps
from typing import Any

import torch
from torch._dynamo import config as dynamo_config
from torch._dynamo import eval_frame, guards, source
from torch._dynamo.backends import common as backends
from torch._functorch import config as autograd_config
from torch._functorch import partitioners
from torch._inductor import config as inductor_config
from torch._inductor import custom_graph_pass, fx_utils
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

OLDEST_TESTED, NEWEST_TESTED = (2, 10), (2, 16)
Function = Callable[..., Any]


def check_version(name: str) -> None:
    version = tuple(map(int, torch.__version__.split(".")[:2]))
    tested = " to ".join(f"{major}.{minor}" for major, minor in (OLDEST_TESTED, NEWEST_TESTED))
    message = f"knapbench.{name} is tested with PyTorch {tested}, and this is {torch.__version__}."
    if version < OLDEST_TESTED and name == "fit":
        raise RuntimeError(message)
    if not OLDEST_TESTED <= version <= NEWEST_TESTED:
        warnings.warn(message, stacklevel=3)


# What is replaced.


class Replacement:
    """While any thread is inside it, `owner.name` is `make(original)`."""

    def __init__(self, owner: Any, name: str, make: Callable[[Function], Function]) -> None:
        self._owner, self._name, self._make = owner, name, cache(make)
        self._lock = threading.Lock()
        self._users = 0
        self._original: Function | None = None

    def is_still_needed(self) -> bool:
        return False

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._original is None:
                self._original = getattr(self._owner, self._name)
                setattr(self._owner, self._name, self._make(self._original))

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0 and not self.is_still_needed():
                setattr(self._owner, self._name, self._original)
                self._original = None


def _calling(ours: Function) -> Callable[[Function], Function]:
    """`ours` gets the original as its first argument."""

    def make(original: Function) -> Function:
        @wraps(original)
        def replacement(*arguments: Any, **keywords: Any) -> Any:
            return ours(original, *arguments, **keywords)

        return uncompiled_frame(replacement)

    return make


def replace_choice_of_saved(ours: Function, is_still_needed: Callable[[], bool]) -> Replacement:
    """The solver's hook cannot do this: many plans are made without asking a solver."""
    replacement = Replacement(partitioners, "choose_saved_values_set", _calling(ours))
    vars(replacement)["is_still_needed"] = is_still_needed
    return replacement


KNAPSACK_CALLER = "_optimize_runtime_with_given_memory"


def replace_knapsack_caller(ours: Function) -> Replacement:
    """The solver's hook would take the configured solver's place."""
    return Replacement(partitioners, KNAPSACK_CALLER, _calling(ours))


def replace_graph_compiler(ours: Function) -> Replacement:
    """Every backend that differentiates a graph goes through this, with its own compilers."""
    return Replacement(backends, "aot_module_simplified", _calling(ours))


def replace_module_call(make: Callable[[Function], Function]) -> Replacement:
    """A hook on all modules cannot run one again, and makes torch.compile warn."""
    return Replacement(torch.nn.Module, "__call__", make)


def replace_backward(ours: Function) -> Replacement:
    """Behind `backward` and `grad`. The engine's own callbacks cannot stop a profiler."""
    return Replacement(torch.autograd, "_engine_run_backward", _calling(ours))


def replace_profiler_start(ours: Function) -> Replacement:
    """A thread can have one profiler, and starting a second corrupts both."""
    return Replacement(torch.autograd.profiler, "_prepare_profiler", _calling(ours))


# Settings.


def configured_solver() -> Any:
    return autograd_config.activation_memory_budget_solver


def using_solver(solver: Any) -> Any:
    if hasattr(custom_graph_pass, "CustomKnapsackSolver"):
        custom_graph_pass.CustomKnapsackSolver.register(type(solver))
    return autograd_config.patch(activation_memory_budget_solver=solver)


def estimator_name() -> str:
    estimator = autograd_config.activation_memory_budget_runtime_estimator
    return estimator if isinstance(estimator, str) else type(estimator).__name__


def without_autograd_cache() -> Any:
    """A graph from that cache is not partitioned."""
    return autograd_config.patch(enable_autograd_cache=False, enable_remote_autograd_cache=False)


@contextlib.contextmanager
def compiling_as_planned() -> Iterator[None]:
    """The backward pass compiles at once, and so under these settings too. It then cannot know
    whether it may overwrite what was saved. Inductor would keep a dead buffer until a kernel wants
    one of its size, however late that is."""
    with (
        without_autograd_cache(),
        autograd_config.patch(force_non_lazy_backward_lowering=True, donated_buffer=False),
        inductor_config.patch(allow_buffer_reuse=False),
    ):
        yield


def fusing_siblings_from(shared_bytes: int) -> Any:
    """Inductor joins kernels that both read one tensor, such as a table of positions. That would
    pull one layer's recomputation into the next one's backward pass."""
    least = max(shared_bytes, inductor_config.score_fusion_memory_threshold)
    return inductor_config.patch(score_fusion_memory_threshold=least)


@contextlib.contextmanager
def keeping_compiled_versions() -> Iterator[None]:
    """Leaves the user's own recompilations their number, and tries the oldest version first, so
    that a block which runs again meets the code that it first ran."""
    set_recent_first = torch._C._dynamo.eval_frame._set_lru_cache
    was_recent_first = set_recent_first(False)
    try:
        with dynamo_config.patch(recompile_limit=2 * dynamo_config.recompile_limit):
            yield
    finally:
        set_recent_first(was_recent_first is not False)


# Dynamo.


def uncompiled_frame(function: Function) -> Function:
    """Dynamo does not start a graph at it. It still traces through it, and compiles what it calls."""
    eval_frame.skip_code(function.__code__)
    return function


def uncompiled(function: Function) -> Function:
    """Nor does it compile what this calls."""
    wrapped: Function = torch.compiler.disable(function)
    return wrapped


def is_tracing() -> bool:
    return torch._guards.TracingContext.try_get() is not None


def is_transforming() -> bool:
    """Under torch.func or torch.jit.trace, which cannot follow a checkpoint."""
    return bool(torch._C._are_functorch_transforms_active() or torch.jit.is_tracing())


def is_inside_inductor() -> bool:
    """Backends that run eager kernels call the same partitioner, with the same arguments."""
    frames = traceback.walk_stack(None)
    return any(
        frame.f_globals.get("__name__") == "torch._inductor.compile_fx" for frame, _ in frames
    )


def recompile_unless(holds: Callable[[], bool], reason: str) -> None:
    """Of the frame that is being compiled."""

    def add(builder: Any, guard: Any) -> None:
        builder.add_python_lambda_leaf_guard_to_root(["holds()"], [reason], {"holds": holds})

    guards.install_guard(source.GlobalStateSource().make_guard(add))


def is_nested_region(node: Any) -> bool:
    return node.target is torch.ops.higher_order.invoke_subgraph


# Operations and their values.


def is_plain_operation(target: Any) -> bool:
    return isinstance(target, torch._ops.OpOverload)


def is_higher_order(target: Any) -> bool:
    return isinstance(target, torch._ops.HigherOrderOperator)


def schema_of(target: Any) -> Any:
    return getattr(target, "_schema", None)


def storage_key(node: Any) -> int | None:
    key: int | None = fx_utils.get_node_storage(node)
    return key


def has_fake_tensors() -> bool:
    return torch._guards.active_fake_mode() is not None


def version_of(tensor: Any) -> int:
    """It grows with each change in place."""
    return 0 if tensor.is_inference() else int(tensor._version)


def parameter_table(module: Any) -> Any:
    return module._parameters


def buffer_table(module: Any) -> Any:
    return module._buffers


def is_wrapper(tensor: Any) -> bool:
    return hasattr(tensor, "__tensor_flatten__")


def inner_tensors(tensor: Any) -> list[Any]:
    """Those that hold its memory: itself, unless it is a DTensor or another wrapper."""
    if not is_wrapper(tensor):
        return [tensor]
    members = (getattr(tensor, name) for name in tensor.__tensor_flatten__()[0])
    return [inner for each in members if torch.is_tensor(each) for inner in inner_tensors(each)]


def is_compiled_node(node: Any) -> bool:
    """Of autograd's graph."""
    return bool(node.name() == "CompiledFunctionBackward")


def has_saved_tensor_hooks() -> bool:
    return torch._C._autograd._top_saved_tensors_default_hooks(True) is not None


def has_rebuilt_buckets(ddp: Any) -> bool:
    return bool(ddp._has_rebuilt_buckets)


def allows_uneven_inputs(ddp: Any) -> bool:
    return bool(ddp._join_config.enable)


@contextlib.contextmanager
def on_tensors_without_memory(fake_mode: Any, observe: Function) -> Iterator[None]:
    """`observe(operation, arguments, keywords, result)` sees each operation."""

    class Observer(TorchDispatchMode):  # type: ignore[misc]
        supports_higher_order_operators = True

        def __torch_dispatch__(
            self, operation: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            if is_higher_order(operation) and operation.__name__.endswith("_rng_state"):
                with self:
                    return _draw(operation.__name__, args, kwargs or {})
            result = operation(*args, **(kwargs or {}))
            observe(operation, args, kwargs or {}, result)
            return result

    with _disable_current_modes(), torch.no_grad(), fake_mode, Observer():
        yield


def _draw(name: str, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    """What the operators that save and restore a generator's state allocate."""
    if name == "run_with_rng_state":
        return arguments[1](*arguments[2:], **keywords)
    result = arguments[0](*arguments[1:], **{k: v for k, v in keywords.items() if k != "rng_state"})
    if name != "run_and_save_rng_state":
        return result
    return torch.empty(GENERATOR_STATE_BYTES, dtype=torch.uint8), result


GENERATOR_STATE_BYTES = 5056  # a CPU's; a GPU's is smaller


def new_fake_mode() -> Any:
    return FakeTensorMode(allow_non_fake_inputs=True)


# The partitioner.

must_recompute: Callable[[Any], bool] = partitioners.must_recompute
operation_types: Callable[[], Any] = cache(partitioners.get_default_op_list)


def size_of(node: Any) -> int:
    return int(partitioners._size_of(node))


def runtimes(nodes: Sequence[Any]) -> list[float]:
    """The runtimes that PyTorch's own solvers would get, which it does not pass to a custom one.

    They are taken from its own call: estimating again takes far longer than the solve, and a
    profiling estimator would give other figures the second time.
    """
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != KNAPSACK_CALLER:
        frame = frame.f_back
    if frame and frame.f_locals.get("all_recomputable_banned_nodes") is nodes:
        return list(frame.f_locals["runtimes"])
    return estimate_runtimes(nodes)


def estimate_runtimes(nodes: Sequence[Any]) -> list[float]:
    # Solvers run under no_dispatch(), where the FLOP counter sees nothing and every estimate is 1.
    exclude, keys = torch._C._SetExcludeDispatchKeyGuard, torch._C.DispatchKey
    with exclude(keys.Python, False), exclude(keys.PythonTLSSnapshot, False):
        return [partitioners.estimate_runtime(node) for node in nodes]


def minimum_cut(graph: Any, node_info: Any, recomputed: Sequence[Any]) -> tuple[list[Any], Any]:
    """The cut that PyTorch makes after its knapsack: the nodes saved, and those it had to keep."""
    options = partitioners.MinCutOptions(
        ban_if_used_far_apart=False,
        ban_if_long_fusible_chains=False,
        ban_if_materialized_backward=False,
        ban_if_not_in_allowlist=False,
        ban_if_reduction=autograd_config.ban_recompute_reductions,
    )
    saved, banned = partitioners.solve_min_cut(graph, node_info, options, set(recomputed))
    return saved, banned


def replay_draws(draws: Iterable[Any], forward: Any, backward: Any) -> tuple[Any, Any]:
    """Makes those of the joint graph's `draws` that are in both passes give the same numbers."""
    first, again = ({node.name for node in each.graph.nodes} for each in (forward, backward))
    twice = [node for node in draws if node.name in first & again]
    if not twice:
        return forward, backward
    joint = twice[0].graph
    for node in joint.nodes:
        node.meta.pop("recompute", None)
    for node in twice:
        node.meta["recompute"] = torch.utils.checkpoint.CheckpointPolicy.PREFER_RECOMPUTE
    sizes = sum(map(partitioners.is_sym_node, backward.graph.find_nodes(op="placeholder")))
    both: tuple[Any, Any] = partitioners.functionalize_rng_ops(
        joint.owning_module, forward, backward, sizes
    )
    return both


# The allocators' events. The newer profiler writes to standard error each time that it starts.


def is_profiling() -> bool:
    return bool(torch.autograd._profiler_enabled())


def start_allocation_events() -> None:
    _use_up_first_complaint()
    _start_profiler()


def stop_allocation_events(device_type: str) -> list[tuple[float, int]]:
    """The time of each, in microseconds of `time.time()`, and its bytes; negative for a release."""
    torch.autograd._enable_record_function(True)
    events = (event for thread in torch.autograd._disable_profiler_legacy() for event in thread)
    size = getattr(torch.autograd.ProfilerEvent, f"{device_type}_memory_usage")
    changes = [(event.start_us(), change) for event in events if (change := size(event))]
    changes.sort(key=lambda each: each[0])
    return changes


def _start_profiler() -> None:
    kind = torch._C._profiler.ProfilerState.CPU
    experimental = torch._C._profiler._ExperimentalConfig()
    torch.autograd._enable_profiler_legacy(
        torch.autograd.ProfilerConfig(kind, False, True, False, False, False, experimental)
    )
    torch.autograd._enable_record_function(False)  # of operations, which would be most of the cost


@cache
def _use_up_first_complaint() -> None:
    """The profiler logs the first of each 1,000 releases of a block that is older than it."""
    older = [torch.empty(1, device="cpu") for _ in range(16)]
    standard_error = os.dup(2)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        _start_profiler()
        older.clear()
        stop_allocation_events("cpu")
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
