"""The arguments and results of a call, which may hold tensors inside any plain object."""

import copy
from collections.abc import Callable
from typing import Any

import torch


def _members(value: Any) -> Any:
    """None for what is shared and not looked into: tensors, modules, functions and numbers."""
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, dict):
        return value.values()
    is_shared = torch.is_tensor(value) or callable(value) or type(value) is type(torch)
    return None if is_shared or not hasattr(value, "__dict__") else vars(value).values()


def tensors_in(value: Any) -> list[Any]:
    found, seen, waiting = [], set(), [value]
    while waiting:
        if id(each := waiting.pop()) not in seen:
            seen.add(id(each))
            found += [each] if torch.is_tensor(each) else []
            waiting.extend(reversed(list(_members(each) or ())))
    return found


def snapshot(value: Any, of_tensor: Callable[[Any], Any] = lambda tensor: tensor) -> Any:
    """A copy that later changes to the original do not reach. Its tensors are not copied."""
    return _copied(value, of_tensor, {})


def _copied(value: Any, of_tensor: Callable[[Any], Any], copies: dict[int, Any]) -> Any:
    if torch.is_tensor(value):
        return of_tensor(value)
    if id(value) in copies or _members(value) is None:
        return copies.get(id(value), value)
    if isinstance(value, tuple):
        members = [_copied(each, of_tensor, copies) for each in value]
        return type(value)(*members) if hasattr(value, "_fields") else type(value)(members)
    try:
        twin = copies[id(value)] = copy.copy(value)
    except TypeError:
        return value  # a handle, such as a process group
    if isinstance(value, list):
        twin[:] = [_copied(each, of_tensor, copies) for each in value]
    elif twin is not value:
        places = twin if isinstance(value, dict) else vars(twin)
        for key in list(places):
            places[key] = _copied(places[key], of_tensor, copies)
    return twin
