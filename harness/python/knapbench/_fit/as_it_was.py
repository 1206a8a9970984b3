"""Lets a block run a second time as it ran the first, and leave no trace.

torch.utils.checkpoint puts back only PyTorch's default generators. Between the passes a loop may also
change an input in place, add to a cache, switch an adapter or call `eval`, and the block itself
updates its buffers.
"""

import random
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from .. import _internals
from .values import snapshot, tensors_in

MOST_COPIED_BYTES = 1 << 16  # of a buffer; larger ones are masks and tables, which do not change
CHANGED = (
    "knapbench.fit cannot run the block {name} again, since a tensor of shape {shape} that it read "
    "has been changed in place. Replace that tensor, and do not overwrite it."
)


class InputCopies:
    """One copy of a tensor serves all the blocks that read it unchanged."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, int, Any]] = {}

    def of(self, tensor: Any) -> Any:
        original, version, copy = self._known.get(id(tensor), (None, 0, None))
        is_same = original and original() is tensor and version == _internals.version_of(tensor)
        if is_same and (found := copy()) is not None:
            return found
        made = tensor.detach().clone().requires_grad_(tensor.requires_grad)
        version = _internals.version_of(tensor)
        self._known[id(tensor)] = weakref.ref(tensor), version, weakref.ref(made)
        return made


def _generators(modules: list[Any]) -> list[tuple[Callable[[], Any], Callable[[Any], Any]]]:
    """How to get and set each one's state."""
    own = [v for each in modules for v in vars(each).values() if isinstance(v, torch.Generator)]
    numpy = [sys.modules["numpy.random"]] if "numpy.random" in sys.modules else []
    pairs = [(each.get_state, each.set_state) for each in own + numpy]
    return [*pairs, (random.getstate, random.setstate)]


class _State:
    """A block's attributes, tensors and generators at one moment."""

    def __init__(self, modules: list[Any], *, is_sharded: bool) -> None:
        self._generators = [(put, get()) for get, put in _generators(modules)]
        # FSDP changes its modules between the passes, and must find them as it left them.
        plain = [] if is_sharded else modules
        owners = list(map(_internals.parameter_table, plain))
        tables = (*map(_internals.buffer_table, modules), *map(vars, plain), *owners)
        self._tables: list[tuple[Any, dict[str, Any]]] = [(each, dict(each)) for each in tables]
        leaves = (each for table in owners for each in table.values() if each is not None)
        self._trained = [(each, each.requires_grad) for each in leaves if each.is_leaf]

    def replace_tensors(self, replace: Callable[[Any], Any]) -> None:
        for _, entries in self._tables:
            entries.update({k: replace(v) for k, v in entries.items() if torch.is_tensor(v)})

    def put_back(self, of_tensor: Callable[[Any], Any] = lambda tensor: tensor) -> None:
        for put, state in self._generators:
            put(state)
        for table, entries in self._tables:
            for key, value in entries.items():
                table[key] = of_tensor(value) if torch.is_tensor(value) else value
        for parameter, is_trained in self._trained:
            parameter.requires_grad_(is_trained)


class FirstRun:
    """Made just before a block runs."""

    def __init__(self, block: Any, given: Any, copies: InputCopies) -> None:
        self._modules = list(block.modules())
        self._is_sharded = any(map(_internals.is_wrapper, block.parameters())) or any(
            type(each).__module__.startswith("torch.distributed.fsdp") for each in self._modules
        )
        inputs, buffers = tensors_in(given), list(block.buffers())
        self.devices = {each.device for each in inputs}
        activations = inputs[:1] + [each for each in inputs if each.grad_fn is not None]
        small = [each for each in buffers if each.nbytes <= MOST_COPIED_BYTES]
        made = {id(each): copies.of(each) for each in activations}
        made |= {id(each): each.detach().clone() for each in small if not each.requires_grad}
        self._given = snapshot(given, lambda each: made.get(id(each), each))
        self._state = _State(self._modules, is_sharded=self._is_sharded)
        self._state.replace_tensors(lambda each: made.get(id(each), each))
        self._overwritten = {id(made[id(each)]) for each in small if id(each) in made}
        versions = [(each, _internals.version_of(each)) for each in inputs + buffers]
        self._shared = [(each, version) for each, version in versions if id(each) not in made]
        self._copied = [(each, at, id(made[id(each)])) for each, at in versions if id(each) in made]

    def end(self) -> None:
        """Lets go of the inputs, of which it has copies."""
        changed = (copy for each, at, copy in self._copied if _internals.version_of(each) != at)
        self._overwritten.update(changed)
        self._copied = []

    def _expendable(self, tensor: Any) -> Any:
        return tensor.clone() if id(tensor) in self._overwritten else tensor

    @contextmanager
    def again(self, name: str) -> Iterator[Any]:
        """Gives the arguments."""
        for tensor, version in self._shared:
            if _internals.version_of(tensor) != version:
                raise RuntimeError(CHANGED.format(name=name, shape=list(tensor.shape)))
        now = _State(self._modules, is_sharded=self._is_sharded)
        self._state.put_back(self._expendable)
        try:
            yield snapshot(self._given, self._expendable)
        finally:
            now.put_back()
