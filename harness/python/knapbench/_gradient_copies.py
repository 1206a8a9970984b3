"""What autograd adds to a step's memory as it stores the gradients, after the backward pass.

It keeps a gradient as it is, unless the strides are not the parameter's or another parameter is
still to get the same tensor. Then it makes a copy. The copies come one at a time, in no known
order, and a storage is freed only once all the gradients on it have been copied. So the bound is

    the sum over the storages of what may be outstanding, plus the largest single step past that
"""

from collections import defaultdict
from typing import Any

from ._shapes import allocated_bytes, concrete, value_of
from ._storages import Storage, Storages


def _order(tensor: Any) -> list[int]:
    shape, strides, *_ = concrete(tensor)
    return [step for size, step in zip(shape, strides, strict=True) if size > 1]


def _copy_sizes(pairs: list[tuple[Any, Any]]) -> list[int]:
    """Of the gradients on one storage, each with its parameter."""
    sizes, kept = [], set()
    for gradient, parameter in pairs:
        view = concrete(gradient), concrete(gradient.storage_offset())
        if view in kept or _order(gradient) != _order(parameter):
            sizes.append(concrete(parameter.numel()) * parameter.element_size())
        else:
            kept.add(view)
    return sizes


def most_bytes(gradients: list[tuple[Any, Any]], storages: Storages, held: set[Storage]) -> int:
    """`gradients` pairs each gradient's node with its parameter's. `held` outlives the copies."""
    sharing = defaultdict(list)
    for gradient, parameter in gradients:
        sharing[storages.of(gradient)[0]].append((value_of(gradient), value_of(parameter)))
    outstanding = largest_step = 0
    for storage, pairs in sharing.items():
        if sizes := _copy_sizes(pairs):
            is_freed = len(sizes) == len(pairs) and storage not in held
            last_step = min(*sizes, allocated_bytes(storage.tensor)) if is_freed else 0
            outstanding += sum(sizes) - last_step
            largest_step = max(largest_step, last_step)
    return outstanding + largest_step
