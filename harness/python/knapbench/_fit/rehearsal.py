"""The peak of a step as Inductor will run it, found without running it.

Inductor fuses and reorders kernels in ways that no simple model follows. So the Python code that
calls its kernels is run on tensors that have no memory, with kernels that do nothing. Every
allocation and release is then the one that the real step makes.
"""

import ast
import weakref
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import torch

from .. import _internals, _scratch
from .._shapes import Call, allocated_bytes, concrete, is_tensor, leaves


class Pass(NamedTuple):
    code: Any  # what Inductor made of it
    inputs: list[Any]  # as traced


class _Nothing:
    """Stands for a kernel, for its launcher, and for a check of a real tensor."""

    def __call__(self, *arguments: Any, **keywords: Any) -> None:
        pass

    run = __call__


def _without_kernels(code: Any) -> Callable[[list[Any]], Any]:
    def allocator(device: str) -> Any:
        return lambda shape, strides, dtype: torch.empty_strided(
            shape, strides, dtype=dtype, device=device
        )

    def builds_kernel(statement: ast.stmt) -> bool:
        return any(getattr(each, "id", None) == "async_compile" for each in ast.walk(statement))

    names: dict[str, Any] = {"__name__": "rehearsal"}
    tree = ast.parse(code.source_code)
    for statement in filter(builds_kernel, tree.body):
        names.update({target.id: _Nothing() for target in getattr(statement, "targets", ())})
    tree.body = [statement for statement in tree.body if not builds_kernel(statement)]
    exec(compile(tree, "<Inductor's code>", "exec"), names)  # noqa: S102 - as Inductor itself has
    names.update({name: _Nothing() for name in names if name.startswith("assert_")})
    names.update(
        code.constants or {},
        empty_strided_cpu=allocator("cpu"),
        empty_strided_cuda=allocator("cuda"),
        copy_if_misaligned=lambda tensor: tensor,
        reinterpret_tensor=lambda tensor, shape, strides, offset=0: tensor.as_strided(
            shape, strides, tensor.storage_offset() + offset
        ),
    )
    call: Callable[[list[Any]], Any] = names["call"]
    return call


class _Ledger:
    """The bytes that are held, and the most that were during each distinct call."""

    def __init__(self) -> None:
        self.held = 0
        self.most_during: dict[Call, int] = {}
        self._seen: weakref.WeakSet[Any] = weakref.WeakSet()

    def note(self, values: Iterable[Any], *, counted: bool) -> None:
        for tensor in filter(is_tensor, values):
            storage = tensor.untyped_storage()
            if storage not in self._seen:
                self._seen.add(storage)
                size = allocated_bytes(tensor) if counted else 0
                self._add(size)
                weakref.finalize(storage, self._add, -size)

    def _add(self, size: int) -> None:
        self.held += size

    def observe(self, operation: Any, arguments: Any, keywords: Any, result: Any) -> None:
        self.note(leaves(arguments), counted=False)  # what is new here was there before
        self.note(leaves(result), counted=True)
        call = Call.of(operation, arguments, keywords, result)
        self.most_during[call] = max(self.most_during.get(call, 0), self.held)


def _stand_in(traced: Any) -> Any:
    return traced.empty() if hasattr(traced, "strides") else traced


def peak_and_saved(
    forward: Pass, backward: Pass, output_count: int, last_scratch: int
) -> tuple[int, int]:
    """The second is what is held between the passes."""
    ledger, fake_mode = _Ledger(), _internals.new_fake_mode()
    run_forward, run_backward = _without_kernels(forward.code), _without_kernels(backward.code)
    first, second = (list(map(concrete, each.inputs)) for each in (forward, backward))
    with _internals.on_tensors_without_memory(fake_mode, lambda *_: None):
        inputs = list(map(_stand_in, first))
    ledger.note(inputs, counted=False)
    with _internals.on_tensors_without_memory(fake_mode, ledger.observe):
        returned = list(run_forward(inputs.copy()))
        outputs = returned[:output_count]
        saved = list(filter(is_tensor, reversed(returned[output_count:])))
        del returned
        between = ledger.held
        # The gradients of the outputs come last, and autograd holds them throughout.
        arguments = []
        for traced in second:
            is_saved = hasattr(traced, "strides") and saved
            arguments.append(saved.pop() if is_saved else _stand_in(traced))
            outputs += [] if is_saved else arguments[-1:]
        outputs.append(run_backward(arguments))
    peaks = [held + _scratch.scratch_bytes(call) for call, held in ledger.most_during.items()]
    return max([*peaks, ledger.held + last_scratch]), between
