"""What a plan for PyTorch's joint forward and backward graph must save, and what it weighs.

A plan is a list of forward nodes to save. The backward pass recomputes whatever else it needs, so
a walk up from the gradients that stops at saved nodes meets just the nodes that run there. A node
is pinned if it must not be among them: it is random, or tagged MUST_SAVE.
"""

import itertools
import operator
from collections.abc import Callable, Container, Iterable
from functools import cached_property
from typing import Any

from torch.utils.checkpoint import CheckpointPolicy

from . import _internals, _random
from ._internals import size_of


class JointGraph:
    def __init__(self, graph: Any, node_info: Any, choose: Callable[..., list[Any]]) -> None:
        """`choose` is PyTorch's own `choose_saved_values_set`."""
        self.graph, self.node_info, self._choose = graph, node_info, choose
        self.inputs = set(node_info.inputs)
        self.replayed: list[Any] = []
        # In a torch.utils.checkpoint region, PyTorch replays the generator's state itself.
        self._random = {
            node
            for node in graph.nodes
            if _random.is_random(node) and not _internals.must_recompute(node)
        }

    def allow_replays(self) -> None:
        """Unpins the draws that can be replayed. The caller has to replay those in `replayed`."""
        draws = filter(self.node_info.is_required_fw, self._random)
        self.replayed = list(filter(_random.can_be_replayed, draws))
        self._random.difference_update(self.replayed)

    def tag_random_nodes(self) -> None:
        """Lets PyTorch's cuts plan around them, and keeps them out of the knapsack."""
        for node in filter(self.node_info.is_required_fw, self._random):
            node.meta["recompute"] = CheckpointPolicy.MUST_SAVE

    def pytorchs_plan(self, budget: float) -> list[Any]:
        return self._choose(self.graph, self.node_info, budget)

    @cached_property
    def full_plan(self) -> list[Any]:
        return self.pytorchs_plan(1)

    def made_safe(self, plan: Iterable[Any]) -> list[Any]:
        """The plan, with each pinned output that it would have recomputed.

        Tags are not enough: PyTorch ignores them at budget 0, and 2.10 can return a tagged tuple.
        """
        kept = [node for node in plan if not _is_tuple(node) and node not in self._drawn_late]
        stops = self.inputs | self._pinned
        missing = (self._needed({*kept, *stops}) & stops).difference(kept)
        return kept + [node for node in self.graph.nodes if node in missing]

    def passes(self) -> tuple[list[Any], list[Any]]:
        """The operations that run in the forward pass, or only if the backward pass asks for them,
        and those that run in the backward pass. Both are in order."""
        calls = [node for node in self.graph.nodes if node.op == "call_function"]
        early = itertools.takewhile(
            lambda node: node in self._forward or node not in self.node_info.required_bw_nodes,
            calls,
        )
        forward = self._forward | (set(early) - self._drawn_late)
        return [n for n in calls if n in forward], [n for n in calls if n not in forward]

    def can_run_in_forward(self, node: Any) -> bool:
        return node not in self.node_info.required_bw_nodes and node not in self._drawn_late

    def read_in_backward(self, saved: set[Any]) -> list[Any]:
        read = saved & self._needed(saved)
        return [node for node in self.graph.nodes if node in read]

    def recomputed(self, plan: Iterable[Any]) -> set[Any]:
        saved = set(plan)
        return set(filter(self.node_info.is_required_fw, self._needed(saved) - saved))

    def activations(self, plan: Iterable[Any]) -> set[Any]:
        """The nodes that own the memory which the plan keeps alive, apart from the inputs'.

        A view keeps the whole of its base, and PyTorch drops a saved node that nothing reads.
        """
        read = self.read_in_backward(set(plan))
        owners = {self._owners[node] for node in read if node in self._owners}
        return {node for node in owners if node.op == "call_function"}

    def bytes_saved(self, plan: Iterable[Any]) -> int:
        return sum(map(size_of, self.activations(plan)))

    def is_input_or_its_view(self, node: Any) -> bool:
        return self._owners.get(node, node) in self.inputs

    def is_pinned(self, node: Any) -> bool:
        """As in PyTorch's cut, a tag on a view or on a tuple's member counts for nothing."""
        while node.target is operator.getitem:
            node = node.args[0]
        if node in self._random:
            return node in self._forward
        return (
            node.meta.get("recompute") == CheckpointPolicy.MUST_SAVE
            and self.node_info.is_required_fw(node)
            and not _internals.operation_types().is_view(node)
        )

    def _needed(self, saved: Container[Any]) -> set[Any]:
        roots = (node for node in self.node_info.required_bw_nodes if node.op != "output")
        return _reach(roots, lambda node: () if node in saved else node.all_input_nodes)

    @cached_property
    def _pinned(self) -> set[Any]:
        return {node for node in self.graph.nodes if self.is_pinned(node) and not _is_tuple(node)}

    @cached_property
    def _forward(self) -> set[Any]:
        """A draw that only the gradients use could run in either pass. It stays where budget 1
        has it, since the order of the draws decides their numbers."""
        required = set(self.node_info.required_fw_nodes)
        if self._random <= required:
            return required
        return required | _reach(self.full_plan, lambda node: node.all_input_nodes)

    @cached_property
    def _drawn_late(self) -> set[Any]:
        """What follows from a draw of the backward pass, and so cannot be saved."""
        return _reach(self._random - self._forward, lambda node: node.users)

    @cached_property
    def _owners(self) -> dict[Any, Any]:
        """For each tensor's node, the first node with the same storage."""
        first: dict[int, Any] = {}
        return {
            node: first.setdefault(_internals.storage_key(node) or id(node), node)
            for node in self.graph.nodes
            if hasattr(node.meta.get("val"), "numel")
        }


def _is_tuple(node: Any) -> bool:
    return isinstance(node.meta.get("val"), tuple | list)


def _reach(roots: Iterable[Any], neighbours: Callable[[Any], Iterable[Any]]) -> set[Any]:
    reached, waiting = set(), list(roots)
    while waiting:
        node = waiting.pop()
        if node not in reached:
            reached.add(node)
            waiting.extend(neighbours(node))
    return reached
