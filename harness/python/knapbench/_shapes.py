"""Traced values at the sizes of the batch that is being compiled, or at those of `at_sizes`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import torch

from . import _internals

CUDA_BLOCK_BYTES = 512  # the caching allocator rounds every request up to this
COLLECTIVES = "_c10d_functional"  # their namespace
UNKNOWN_SIZE = 4096  # PyTorch's own guess for a size that depends on the data

# The value of each symbol, and of each expression that has been asked for.
_sizes: ContextVar[dict[Any, Any] | None] = ContextVar("sizes", default=None)


@contextmanager
def at_sizes(sizes: dict[Any, int]) -> Iterator[None]:
    """`sizes` has a value for each of a dynamic graph's symbols."""
    token = _sizes.set(dict(sizes))
    try:
        yield
    finally:
        _sizes.reset(token)


class Layout(NamedTuple):
    """A tensor without its contents."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: Any
    device: Any

    @property
    def nbytes(self) -> int:
        return int(math.prod(self.shape) * self.dtype.itemsize)

    def empty(self, device: Any = None) -> Any:
        return torch.empty_strided(
            self.shape, self.strides, dtype=self.dtype, device=device or self.device
        )


def is_tensor(value: Any) -> bool:
    return isinstance(value, torch.Tensor)


def is_symbol(value: Any) -> bool:
    return isinstance(value, torch.SymInt | torch.SymFloat | torch.SymBool)


def concrete(value: Any) -> Any:
    """A number for a symbol and a `Layout` for a tensor. It adds no guard to the compiled code."""
    if is_tensor(value):
        shape, strides = (tuple(map(concrete, each)) for each in (value.shape, value.stride()))
        return Layout(shape, strides, value.dtype, value.device)
    if is_symbol(value):
        known = _sizes.get()
        if known and (expression := value.node.expr) not in known:
            known[expression] = expression.xreplace(known)
        if known and not getattr(known[expression], "free_symbols", None):
            return value.node.pytype(known[expression])
        return UNKNOWN_SIZE if value.node.hint is None else value.node.pytype(value.node.hint)
    return value


def allocated_bytes(tensor: Any) -> int:
    size: int = concrete(tensor.untyped_storage().nbytes())
    return size + -size % CUDA_BLOCK_BYTES if tensor.device.type == "cuda" else size


def moved_bytes(tensor: Any) -> int:
    """What one pass over it reads or writes. A broadcast tensor is smaller than its shape."""
    return int(min(concrete(tensor.numel()) * tensor.element_size(), allocated_bytes(tensor)))


def leaves(value: Any) -> list[Any]:
    if isinstance(value, tuple | list) and not isinstance(value, Layout):
        return [leaf for member in value for leaf in leaves(member)]
    return [value]


def frozen(arguments: Any) -> Any:
    """An operation's arguments as a key: concrete, and with tuples for lists and dictionaries."""
    if isinstance(arguments, dict):
        return frozen(list(arguments.items()))
    if isinstance(arguments, tuple | list):
        return tuple(map(frozen, arguments))
    return concrete(arguments)


def thawed(arguments: Any, make: Any) -> Any:
    """The inverse, with `make(layout)` for each tensor."""
    if isinstance(arguments, Layout):
        return make(arguments)
    if isinstance(arguments, tuple):
        return [thawed(member, make) for member in arguments]
    return arguments


class Call(NamedTuple):
    """One run of an operation, by what decides its memory and work."""

    operation: Any
    arguments: Any
    keywords: Any
    results: tuple[Layout, ...]

    @property
    def device(self) -> Any:
        return self.results[0].device

    @staticmethod
    def of(operation: Any, arguments: Any, keywords: Any, result: Any) -> "Call":
        results = frozen(list(filter(is_tensor, leaves(result))))
        return Call(operation, frozen(arguments), frozen(keywords), results)

    @staticmethod
    def of_node(node: Any) -> "Call":
        arguments, keywords = torch.fx.map_arg((node.args, node.kwargs), value_of)
        return Call.of(node.target, arguments, keywords, value_of(node))


def value_of(node: Any) -> Any:
    return node.meta.get("val")


def is_opaque(node: Any) -> bool:
    """A custom operator, or one that calls other code. It may allocate, or draw random numbers."""
    namespace = getattr(node.target, "namespace", "aten")
    is_known = namespace in ("aten", "prims", COLLECTIVES)
    return _internals.is_higher_order(node.target) or not is_known
