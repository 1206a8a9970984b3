"""Which results Inductor never writes to memory, because it computes them inside their readers.

Such a node is left out of the step's graph, and its readers read its inputs. That takes away the
choice of saving it, so it is done only where saving the inputs is as good: they are no larger, or
it has a single reader.
"""

from collections.abc import Callable, Iterator
from typing import Any

from . import _internals
from ._shapes import allocated_bytes, concrete, is_tensor, value_of
from ._storages import Storage, Storages

# Inputs may be this much larger, which allows for a row's mean or scale beside the row.
LARGER_INPUTS = 1.25
MOST_READS = 8  # Inductor writes a result out before one kernel reads more than about this many


class Fusion:
    def __init__(self, storages: Storages, is_forward: Callable[[Any], bool]) -> None:
        self._storages, self._is_forward = storages, is_forward
        self._operations = _internals.operation_types()

    def is_generated(self, node: Any) -> bool:
        """Inductor writes its kernel itself, and calls no library."""
        return node.op == "call_function" and (
            self._operations.is_fusible(node) or str(node.target) == "aten.cat.default"
        )

    def is_inlined(self, node: Any, reads: list[Storage]) -> bool:
        """`reads` are the storages of the step that it would read."""
        result = value_of(node)
        if not is_tensor(result) or not self.is_generated(node) or self._is_reduction(node):
            return False
        readers = set(self._readers(node))
        if len(reads) > MOST_READS or not all(map(self.is_generated, readers)):
            return False
        if len(readers) == 1 and self._is_forward(*readers) == self._is_forward(node):
            return True
        read_bytes = sum(allocated_bytes(storage.tensor) for storage in reads)
        return read_bytes <= LARGER_INPUTS * allocated_bytes(result)

    def _readers(self, node: Any) -> Iterator[Any]:
        for user in node.users:
            if self._storages.is_view(user):
                yield from self._readers(user)
            elif self._storages.of(user) or user.op == "output":
                yield user

    def _is_reduction(self, node: Any) -> bool:
        size = concrete(value_of(node).numel())
        inputs = filter(is_tensor, map(value_of, node.all_input_nodes))
        return any(concrete(each.numel()) > size for each in inputs)
