"""Runs a model's repeated blocks again in the backward pass, where no compiled graph holds them.

That is torch.utils.checkpoint, with one addition: the second run must neither see nor repeat what
the first one changed. So it gets the arguments as they were, a cache of keys and values for one,
and copies of any input or buffer that the block overwrites.
"""

import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from torch.utils.checkpoint import checkpoint

from .step import Part, Step
from .values import snapshot, tensors_in

CONTAINERS = (torch.nn.ModuleList, torch.nn.Sequential, torch.nn.ModuleDict)


def blocks_of(module: Any) -> Iterator[Any]:
    """The outermost modules that have parts of their own, and stand in a list with their like."""
    children = list(module.children())
    kinds = Counter(map(type, children))
    for child in children:
        members = list(child.children())
        is_repeated = isinstance(module, CONTAINERS) and kinds[type(child)] > 1 and bool(members)
        inner = list(blocks_of(child))
        # A list of stages is no list of blocks.
        is_stage = isinstance(child, CONTAINERS) and len(inner) >= len(members) - 1 and bool(inner)
        yield from [child] if is_repeated and not is_stage else inner


class Overwritten(NamedTuple):
    buffers: frozenset[str]
    first_input: bool


# By block and whether it is training, from its first run.
_overwritten: weakref.WeakKeyDictionary[Any, dict[bool, Overwritten]] = weakref.WeakKeyDictionary()


def _differ(before: Any, now: Any) -> bool:
    return before.shape != now.shape or not torch.equal(before, now)


def recomputed(call: Callable[..., Any], block: Any, given: Any, step: Step, part: Part) -> Any:
    """`call(block, *arguments, **keywords)`, where `given` holds those two."""
    known = _overwritten.setdefault(block, {}).get(block.training)
    tensors = tensors_in(given)
    first = tensors[0] if tensors and (not known or known.first_input) else None
    before = {"input": None if first is None else first.detach().clone()}
    buffers = {
        name: buffer.detach().clone()
        for name, buffer in block.named_buffers()
        if not known or name in known.buffers
    }
    waiting, kept = [given], snapshot(given)
    alive = weakref.ref(step)

    def as_it_was(tensor: Any) -> Any:
        if tensor is not first or before["input"] is None:
            return tensor
        return before["input"].detach().requires_grad_(tensor.requires_grad).clone()

    def run(*_: Any) -> Any:
        if waiting:
            arguments, keywords = waiting.pop()
            return call(block, *arguments, **keywords)
        arguments, keywords = snapshot(kept, as_it_was)
        watched = alive()
        start = watched.mark(part, is_backward=True) if watched else 0
        try:
            if buffers:
                copies = {name: buffer.clone() for name, buffer in buffers.items()}
                return torch.func.functional_call(block, copies, tuple(arguments), keywords)
            return call(block, *arguments, **keywords)
        finally:
            part.replay = (start, watched.mark(part, is_backward=True)) if watched else None

    # From its arguments, checkpoint learns whose generators to put back.
    devices = [torch.empty(0, device=device) for device in {each.device for each in tensors}]
    result = checkpoint(run, *devices, use_reentrant=False)
    if not known:
        now = dict(block.named_buffers())
        changed = frozenset(name for name in buffers if _differ(buffers[name], now[name]))
        known = Overwritten(changed, first is not None and _differ(before["input"], first))
        _overwritten[block][block.training] = known
        for name in buffers.keys() - changed:
            del buffers[name]
        before["input"] = before["input"] if known.first_input else None
    return result
