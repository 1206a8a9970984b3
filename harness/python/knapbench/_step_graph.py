"""PyTorch's joint graph as the planner's graph of a step, and a plan as PyTorch's nodes to save.

docs/training.md has the format, and solvers/graph/knap_graph.h how a step runs under a plan.
"""

import operator
from collections.abc import Iterable
from typing import Any

import torch

from . import _gradient_copies, _internals, _random, _scratch, _work
from ._fusion import Fusion
from ._joint_graph import JointGraph
from ._shapes import (
    Call,
    allocated_bytes,
    is_opaque,
    is_symbol,
    is_tensor,
    leaves,
    value_of,
)
from ._storages import Storage, Storages, is_mutation

FORMAT = {"format": "knapbench-graph", "version": 1}
# In training, its results do not depend on the running statistics that it reads.
BATCH_NORM = "aten._native_batch_norm_legit_functional.default"


class StepGraph:
    def __init__(self, joint: JointGraph, *, fused: bool, with_scratch: bool = True) -> None:
        self._joint, self._with_scratch = joint, with_scratch
        self._storages = Storages(joint.graph)
        self._output = joint.graph.output_node()
        forward, backward = joint.passes()
        self._forward = set(forward)
        self._fusion = Fusion(self._storages, self._forward.__contains__) if fused else None
        self._pinned = self._find_pinned(forward)
        self._numbers: dict[Storage, int] = {}
        self._inlined: dict[Storage, list[Any]] = {}  # the nodes that are read in its place
        tangents = [
            node for node in joint.graph.find_nodes(op="placeholder") if node not in joint.inputs
        ]
        self.data: dict[str, Any] = {
            **FORMAT,
            "forward": self._describe(forward),
            "backward": [self._tangents(tangents), *self._describe(backward)],
        }
        self.gradient_copy_bytes = self._gradient_copy_bytes()
        self.data["backward"].append({"name": "accumulate", "scratch": self.gradient_copy_bytes})
        if states := _generator_state_bytes(forward, joint.replayed):
            for operation in self.data["forward"] + self.data["backward"]:
                operation["scratch"] = operation.get("scratch", 0) + states
        results = self._numbered([*self._output.all_input_nodes, *tangents])
        must_save = self._numbered(self._pinned) - results
        self.nodes = {node.name: node for node in (*forward, *backward)}
        returned = {s for node in self._output.all_input_nodes for s in self._storages.of(node)}
        outputs = (each.tensor for each in returned if each.writer in self._forward)
        self.output_bytes = sum(map(allocated_bytes, outputs))
        self.data["results"] = sorted(results)
        self.data["must_save"] = sorted(must_save)
        self.data["must_recompute"] = sorted(self._checkpointed(forward) - results - must_save)

    def nodes_to_save(self, saved: Iterable[int]) -> list[Any]:
        """Sizes and other values that take no memory are saved, never computed again."""
        held = {*saved, *self.data["results"], *self.data["must_save"]}
        stops = {
            node
            for node in self._joint.graph.nodes
            if node in self._forward
            and (
                self._numbers.get(self._storages.owned_by(node)) in held  # type: ignore[arg-type]
                or (node in self._pinned and is_tensor(value_of(node)))
            )
            or (_is_size(node) and self._joint.can_run_in_forward(node))
        }
        return self._joint.made_safe(self._joint.read_in_backward(stops | self._joint.inputs))

    def _describe(self, nodes: list[Any]) -> list[dict[str, Any]]:
        return list(filter(None, map(self._operation, nodes)))

    def _operation(self, node: Any) -> dict[str, Any] | None:
        inputs = self._read_from_memory(node)
        reads = list(dict.fromkeys(s for each in inputs for s in self._storages.of(each)))
        reads = [storage for storage in reads if storage in self._numbers]
        written = self._storages.written_by(node)
        if not written and not is_mutation(node):
            # Even a view has its storage recomputed, which may be some operations before its reader.
            is_early = (
                not self._fusion
                and node not in self._forward
                and self._storages.is_view(node)
                and any(each in self._forward for each in inputs)
            )
            return self._entry(node.name, 0, 0, reads, []) if is_early and reads else None
        if self._fusion and node not in self._pinned and self._fusion.is_inlined(node, reads):
            self._inlined.update(dict.fromkeys(written, inputs))
            return None
        is_probed = self._with_scratch and not (self._fusion and self._fusion.is_generated(node))
        scratch = _scratch.scratch_bytes(Call.of_node(node)) if is_probed else 0
        return self._entry(node.name, _work.work(node, inputs), scratch, reads, written)

    def _read_from_memory(self, node: Any) -> list[Any]:
        inputs = []
        for each in node.all_input_nodes:
            inlined = [self._inlined[s] for s in self._storages.of(each) if s in self._inlined]
            inputs.extend(inlined[0] if inlined else [each])
        return list(dict.fromkeys(inputs))

    def _entry(
        self, name: str, cost: int, scratch: int, reads: list[Storage], written: list[Storage]
    ) -> dict[str, Any]:
        for storage in written:
            self._numbers[storage] = len(self._numbers)
        entry = {
            "cost": cost,
            "scratch": scratch,
            "reads": [self._numbers[storage] for storage in reads],
            "writes": [allocated_bytes(storage.tensor) for storage in written],
        }
        return {"name": name, **{key: value for key, value in entry.items() if value}}

    def _tangents(self, nodes: list[Any]) -> dict[str, Any]:
        """The gradients of the outputs, which autograd holds throughout the backward pass."""
        written = [storage for node in nodes for storage in self._storages.written_by(node)]
        return self._entry("tangents", 0, 0, [], written)

    def _numbered(self, nodes: Iterable[Any]) -> set[int]:
        storages = (storage for node in nodes for storage in self._storages.of(node))
        return {self._numbers[storage] for storage in storages if storage in self._numbers}

    def _described_outputs(self, relation: str) -> list[tuple[Any, Any]]:
        """Each output that PyTorch describes by this relation to an input, with that input."""
        inputs = {_unwrapped(node.meta.get("desc")): node for node in self._joint.inputs}
        described = map(_unwrapped, leaves(self._output.meta["desc"]))
        pairs = zip(leaves(self._output.args), described, strict=True)
        keys = ((node, (getattr(whole, relation, ...), path)) for node, (whole, path) in pairs)
        tensors = ((node, key) for node, key in keys if node and is_tensor(value_of(node)))
        return [(node, inputs[key]) for node, key in tensors if key in inputs]

    def _gradient_copy_bytes(self) -> int:
        gradients = self._described_outputs("grad_of")
        others = set(self._output.all_input_nodes) - {gradient for gradient, _ in gradients}
        others |= set(self._joint.graph.find_nodes(op="placeholder"))
        held = {storage for node in others for storage in self._storages.of(node)}
        return _gradient_copies.most_bytes(gradients, self._storages, held)

    def _find_pinned(self, forward: list[Any]) -> set[Any]:
        """Those that would give other results, or have their effects twice, if they ran again."""
        changed_after = [source for _, source in self._described_outputs("mutated_input")]
        changed_within = [node.args[0] for node in forward if is_mutation(node)]
        after, within = (
            {storage for node in nodes for storage in self._storages.of(node)}
            for nodes in (changed_after, changed_within)
        )

        def is_unknown(node: Any) -> bool:
            while node.target is operator.getitem:
                node = node.args[0]
            return is_opaque(node) and not _internals.must_recompute(node)

        def is_pinned(node: Any) -> bool:
            changed = after if str(node.target) == BATCH_NORM else after | within
            reads = (s for each in node.all_input_nodes for s in self._storages.of(each))
            return (
                self._joint.is_pinned(node)
                or str(node.target) == "with_effects"
                or is_unknown(node)
                or (not self._storages.is_view(node) and not changed.isdisjoint(reads))
            )

        return set(filter(is_pinned, forward))

    def _checkpointed(self, forward: list[Any]) -> set[int]:
        """Written inside torch.utils.checkpoint, and with no view outside it."""
        inside = set(filter(_internals.must_recompute, forward))
        outside = [
            node
            for node in forward
            if node not in inside
            and self._joint.node_info.is_required_fw(node)
            and not self._storages.owned_by(node)
            and self._storages.is_view(node)
        ]
        writers = [node for node in inside if self._storages.written_by(node)]
        return self._numbered(writers) - self._numbered(outside)


def _unwrapped(description: Any) -> tuple[Any, tuple[str, ...]]:
    """A tensor inside a DTensor or another wrapper is described as an attribute of the whole."""
    path: tuple[str, ...] = ()
    while type(description).__name__.startswith("SubclassGetAttr"):
        description, path = description.base, (description.attr, *path)
    return description, path


def _generator_state_bytes(forward: list[Any], replayed: list[Any]) -> int:
    """The generator's state is saved for each draw that may run again, and once more to replay it."""
    draws = sum(_random.is_random(node) and _internals.must_recompute(node) for node in forward)
    draws += len(replayed)
    return draws and (draws + 1) * _internals.GENERATOR_STATE_BYTES


def _is_size(node: Any) -> bool:
    return is_symbol(value_of(node)) and not isinstance(
        value_of(node), torch.SymFloat | torch.SymBool
    )
