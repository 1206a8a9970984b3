"""The memory that an operation takes only while it runs, such as a convolution's reordered copies.

No formula covers every kernel, library and number of threads. So each distinct call is run on
zeroes, under the allocator's eye. That needs no more memory than the step itself will. A call that
is not safe to try is taken to need as much again as it writes.
"""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import torch

from . import _internals, _measure
from ._shapes import COLLECTIVES, Call, Layout, leaves, thawed

log = logging.getLogger("knapbench")

# By operation, for our own.
formulas: dict[Any, Callable[[Call], int]] = {}
# Whole numbers can be sizes, addresses or a library's workspace, and zeroes there end the process.
# In these operations they are indices or masks.
TAKE_ZEROES = (
    "_index_put",
    "_to_copy",
    "_unsafe_index",
    "adaptive_max_pool",
    "any",
    "arg",
    "cat",
    "constant_pad_nd",
    "cumsum",
    "embedding",
    "empty",
    "full",
    "gather",
    "index",
    "max_pool",
    "native_dropout",
    "new_",
    "nll_loss",
    "ones",
    "scatter",
    "slice",
    "sum",
    "zeros",
    "bernoulli",
)
# These take only real numbers, and still cannot run on zeroes or without their forward pass.
NEED_REAL_DATA = ("multinomial", "mkldnn_rnn", "_cudnn_rnn", "embedding_bag")


def scratch_bytes(call: Call) -> int:
    """0 for a custom operation, of which nothing is known."""
    operation = call.operation
    if operation in formulas:
        return formulas[operation](call)
    if not _internals.is_plain_operation(operation) or operation.is_view or not call.results:
        return 0
    if operation.namespace == COLLECTIVES and "wait" not in operation.__name__:
        return sum(each.nbytes for each in _layouts(call.arguments))  # gloo copies them
    if operation.namespace not in ("aten", "prims", "mkldnn") or call.device.type == "meta":
        return 0
    scratch = _probe(call, torch.get_num_threads()) if _is_safe(call) else None
    return sum(each.nbytes for each in call.results) if scratch is None else scratch


def _layouts(arguments: Any) -> list[Layout]:
    return [each for each in leaves(arguments) if isinstance(each, Layout)]


def _is_safe(call: Call) -> bool:
    name = call.operation.__name__
    tensors = _layouts((call.arguments, call.keywords))
    return not name.startswith(NEED_REAL_DATA) and (
        all(each.dtype.is_floating_point or each.dtype.is_complex for each in tensors)
        or torch.Tag.pointwise in call.operation.tags
        or call.operation.namespace == "prims"
        or name.startswith(TAKE_ZEROES)
    )


def _zeroes(layout: Layout) -> Any:
    tensor = layout.empty()
    tensor.untyped_storage().fill_(0)
    return tensor


@cache
def _probe(call: Call, threads: int) -> int | None:
    def measure() -> int:
        torch.set_num_threads(threads)
        arguments, keywords = thawed((call.arguments, call.keywords), _zeroes)

        def run() -> Any:
            return call.operation(*arguments, **dict(keywords))

        if call.device.type == "cuda":
            run()  # the first run may search for an algorithm, in a far larger workspace
        allocations = _measure.allocations_of(run, call.device)
        return allocations.peak - allocations.left

    try:
        # A new thread has none of the compiler's modes, nor the user's autocast or profiler.
        with (
            torch.random.fork_rng([call.device] if call.device.type == "cuda" else []),
            ThreadPoolExecutor(1) as thread,
        ):
            return thread.submit(measure).result()
    except (RuntimeError, IndexError, ValueError) as error:
        log.debug("%s does not run on zeroes: %s", call.operation, error)
        return None
