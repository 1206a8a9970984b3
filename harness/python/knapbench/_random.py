"""Finds the operations of a graph that draw random numbers."""

import operator
from typing import Any

import torch

from . import _internals


def is_random(node: Any) -> bool:
    """Whether running the node twice can give two results, going by PyTorch's tag.

    A higher-order operation, such as `torch.cond`, is random if what it runs is.
    """
    if node.op != "call_function":
        return False
    if _is_seeded(node.target):
        return not _has_dropout_off(node)
    return any(map(_is_seeded, node.args)) or any(map(_is_random_subgraph, node.all_input_nodes))


def can_be_replayed(node: Any) -> bool:
    """It draws from the default generator, whose state can be put back for it."""
    is_plain = _is_seeded(node.target) and node.target.namespace == "aten"
    return is_plain and node.kwargs.get("generator") is None


def _is_seeded(operation: Any) -> bool:
    is_plain = _internals.is_plain_operation(operation)
    return is_plain and torch.Tag.nondeterministic_seeded in operation.tags


def _has_dropout_off(node: Any) -> bool:
    """Fused attention carries the tag even when it draws nothing, and is too large to pin."""
    for index, argument in enumerate(_internals.schema_of(node.target).arguments):
        if argument.name == "dropout_p":
            given = node.args[index : index + 1]
            rate = given[0] if given else node.kwargs.get(argument.name, argument.default_value)
            return isinstance(rate, int | float) and rate == 0
    return False


def _is_random_subgraph(node: Any) -> bool:
    if node.op != "get_attr":
        return False
    held = operator.attrgetter(node.target)(node.graph.owning_module)
    return isinstance(held, torch.fx.GraphModule) and any(map(is_random, held.graph.nodes))
