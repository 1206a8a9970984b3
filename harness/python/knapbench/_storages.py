"""Which blocks of memory the nodes of a joint graph stand for."""

import operator
from typing import Any, NamedTuple

from . import _internals
from ._shapes import is_tensor, leaves, value_of

SPARSE = (
    "knapbench cannot count the memory of a sparse tensor, and this graph has one, {name}. If it is "
    "the gradient of an Embedding, make that with sparse=False."
)


class Storage(NamedTuple):
    writer: Any  # a node
    position: int  # among its results

    @property
    def tensor(self) -> Any:
        return leaves(value_of(self.writer))[self.position]


class Storages:
    def __init__(self, graph: Any) -> None:
        self._of: dict[Any, list[Storage | None]] = {}  # one for each of a node's results
        for node in graph.nodes:
            self._of[node] = self._find(node)

    def of(self, node: Any) -> list[Storage]:
        return list(dict.fromkeys(filter(None, self._of[node])))

    def written_by(self, node: Any) -> list[Storage]:
        return [storage for storage in self.of(node) if storage.writer is node]

    def is_view(self, node: Any) -> bool:
        """It only names memory that another node wrote."""
        return bool(self.of(node)) and not self.written_by(node) and not is_mutation(node)

    def owned_by(self, node: Any) -> Storage | None:
        """The storage for which it is the node to save: its writer, or a member of its tuple."""
        writer = node
        while writer.target is operator.getitem:
            writer = writer.args[0]
        storage = self._of[node][0] if is_tensor(value_of(node)) else None
        return storage if storage and storage.writer is writer else None

    def _find(self, node: Any) -> list[Storage | None]:
        results = leaves(value_of(node))
        if any(is_tensor(each) and str(each.layout) != "torch.strided" for each in results):
            raise NotImplementedError(SPARSE.format(name=node.name))
        if node.target is operator.getitem and isinstance(
            whole := value_of(node.args[0]), tuple | list
        ):
            first = len(leaves(whole[: node.args[1]]))
            return self._of[node.args[0]][first : first + len(results)]
        return [
            self._shared(node, result) or Storage(node, position) if is_tensor(result) else None
            for position, result in enumerate(results)
        ]

    def _shared(self, node: Any, result: Any) -> Storage | None:
        """A pass that rewrites the graph may leave a view's traced value on a stale storage, and
        `_unsafe_view` does not declare itself. So both the schema and the values are asked."""
        if (
            getattr(node.target, "is_view", False)
            or str(node.target) == "aten._unsafe_view.default"
        ):
            return self._of[node.all_input_nodes[0]][0]
        for source in node.all_input_nodes:
            value = value_of(source)
            if is_tensor(value) and value.untyped_storage() is result.untyped_storage():
                return self._of[source][0]
        return None


def is_mutation(node: Any) -> bool:
    schema = _internals.schema_of(node.target)
    return schema is not None and bool(schema.is_mutable)
