"""Saves the knapsacks, or the whole training graphs, that torch.compile meets."""

import itertools
import json
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import torch

from . import _hook, _internals, _problem, _random
from ._joint_graph import JointGraph
from ._step_graph import StepGraph

NOTHING_CAPTURED = (
    "knapbench.capture met no knapsack. Call the compiled model inside the block, with gradients "
    "on and torch._functorch.config.activation_memory_budget low enough (above 0; try 0.1). If it "
    "was compiled before, call torch.compiler.reset() first."
)
NO_GRAPH_CAPTURED = (
    "knapbench.capture met no graph. Call the compiled model inside the block, with gradients on. "
    "If it was compiled before, call torch.compiler.reset() first."
)


def sizes_in_bytes(memory: list[float], nodes: list[Any]) -> tuple[list[int], int]:
    """Each node's bytes, and the bytes that a budget of 1 stands for (0 if no node has any)."""
    sizes = list(map(_internals.size_of, nodes))
    # Each share is bytes / total to a few parts in 1e16, so the whole total comes back exactly.
    size, share = max(zip(sizes, memory, strict=True), default=(0, 0.0))
    return sizes, round(size / share) if size else 0


def describe(
    memory: list[float], runtimes: list[float], max_memory: float, nodes: list[Any]
) -> dict[str, Any]:
    sizes, total = sizes_in_bytes(memory, nodes)
    return {
        "source": f"torch {torch.__version__}, runtime estimator {_internals.estimator_name()}",
        "max_memory": float(max_memory),
        "memory": memory,
        "runtime": _problem.numbers("runtime", runtimes),
        "names": [node.name for node in nodes],
        "random": [index for index, node in enumerate(nodes) if _random.is_random(node)],
        **({"bytes": sizes, "total_bytes": total} if total else {}),
    }


def save(instance: dict[str, Any], folder: Path, name: str) -> Path:
    """Takes the first free number, so that no run or rank overwrites another's file."""
    numbers = itertools.count(1)
    while True:
        path = folder / f"{name}-{next(numbers)}.json"
        text = json.dumps({"name": path.stem, **instance})
        text = (
            text.replace('{"name": "', '\n{"name": "').replace(" \n", "\n").lstrip()
        )  # a line for each operation
        with suppress(FileExistsError), ExitStack() as undo:
            with path.open("x", encoding="utf-8") as file:
                undo.callback(path.unlink)  # a full disk or Ctrl-C leaves no part of it
                print(text, file=file)
            undo.pop_all()
            return path


def saving_knapsacks(keep: Callable[[dict[str, Any]], None]) -> Any:
    def record(
        dispatch: Callable[..., Any],
        joint_graph: Any,
        memory: list[float],
        runtimes: list[float],
        max_memory: float,
        node_info: Any,
        nodes: list[Any],
    ) -> Any:
        keep(describe(memory, runtimes, max_memory, nodes))
        return dispatch(joint_graph, memory, runtimes, max_memory, node_info, nodes)

    return _internals.replace_knapsack_caller(record)


@contextmanager
def saving_graphs(keep: Callable[[dict[str, Any]], None], fused: bool | None) -> Iterator[None]:
    # Running an operation to see its scratch memory needs real tensors of its size.
    has_weights = not _internals.has_fake_tensors()

    def record(joint: JointGraph) -> None:
        is_fused = _internals.is_inside_inductor() if fused is None else fused
        step = StepGraph(joint, fused=is_fused, with_scratch=has_weights)
        kernels = "fused kernels" if is_fused else "eager kernels"
        scratch = "" if has_weights else ", without scratch memory"
        keep({"source": f"torch {torch.__version__}, {kernels}{scratch}", **step.data})

    _hook.observers.append(record)
    try:
        yield
    finally:
        _hook.observers.remove(record)


@contextmanager
def capture(
    folder: str | os.PathLike[str],
    name: str | None = None,
    *,
    graphs: bool = False,
    fused: bool | None = None,
) -> Iterator[list[Path]]:
    """Writes each knapsack met inside the block to FOLDER/NAME-1.json, NAME-2.json and so on.

    With `graphs`, it writes each joint forward and backward graph instead. `fused` says whether
    they leave out what Inductor would fuse away; by default they do if Inductor is the backend.
    NAME is by default "knapsack" or "graph".

    Yields the list of files, which grows as they are written. The configured solver still
    chooses, but no random operation is recomputed. PyTorch's autograd cache is off inside the
    block, since a hit skips the partitioner.
    """
    _internals.check_version("capture")
    destination = Path(folder).absolute()
    destination.mkdir(parents=True, exist_ok=True)
    stem = name if name is not None else "graph" if graphs else "knapsack"
    paths: list[Path] = []

    def keep(content: dict[str, Any]) -> None:
        paths.append(save(content, destination, stem))

    with (
        _hook.checked_plans,
        _internals.without_autograd_cache(),
        saving_graphs(keep, fused) if graphs else saving_knapsacks(keep),
    ):
        yield paths
    if not paths:
        warnings.warn(NO_GRAPH_CAPTURED if graphs else NOTHING_CAPTURED, stacklevel=3)
