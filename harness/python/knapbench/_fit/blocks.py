"""Finds a model's repeated blocks, and checkpoints one where no compiled graph holds it."""

import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils.checkpoint import checkpoint

from .as_it_was import FirstRun
from .step import Part, Step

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


def recomputed(call: Callable[..., Any], block: Any, given: Any, step: Step, part: Part) -> Any:
    """`call(block, *arguments, **keywords)`, where `given` holds those two."""
    first, waiting, alive = FirstRun(block, given, step.input_copies), [given], weakref.ref(step)

    def run(*_: Any) -> Any:
        if waiting:
            arguments, keywords = waiting.pop()
            return call(block, *arguments, **keywords)
        watched = alive()
        start = watched.mark(part, is_backward=True) if watched else 0
        try:
            with first.again(part.name) as (arguments, keywords):
                return call(block, *arguments, **keywords)
        finally:
            part.replay = (start, watched.mark(part, is_backward=True)) if watched else None

    # From its arguments, checkpoint learns whose generators to put back.
    devices = [torch.empty(0, device=device) for device in first.devices]
    result = checkpoint(run, *devices, use_reentrant=False)
    first.end()
    return result
