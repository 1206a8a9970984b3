"""What counts against a limit.

Memory is followed in absolute levels, which start from what is *resident* as a step begins. Under a
total that is everything. Under a peak it is only what the step might free: old gradients and
outputs. The *ceiling* is the level that the step must stay under.
"""

import copy
import weakref
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from torch.utils.weak import WeakIdKeyDictionary

from .. import _internals

STAND_IN = (8, 8)


class Start(NamedTuple):
    """How things stand as a step begins."""

    resident: dict[str, int]  # bytes, by what they are
    ceiling: int | None  # None for the least that can be found
    coming: int = 0  # the optimizer's state, while it has none

    @property
    def level(self) -> int:
        return sum(self.resident.values())

    def room_above(self, earlier_level: int) -> int:
        """For levels that were measured from another start. Whatever more is resident now stays."""
        if self.ceiling is None:
            return 0
        return self.ceiling - max(self.level + self.coming - earlier_level, 0)


def storages_of(values: Iterable[Any]) -> set[Any]:
    tensors = (each for value in values if torch.is_tensor(value) for each in _parts_of(value))
    return {each.untyped_storage() for each in tensors}


def bytes_of(values: Iterable[Any]) -> int:
    return sum(storage.nbytes() for storage in storages_of(values))


def own_bytes(tensor: Any) -> int:
    """A slice of a data set does not count as the whole."""
    return min(int(tensor.numel() * tensor.element_size()), bytes_of([tensor]))


def _parts_of(tensor: Any) -> list[Any]:
    if tensor.is_sparse and not tensor.is_coalesced():
        tensor = tensor.coalesce()
    if tensor.is_sparse:
        return [tensor.indices(), tensor.values()]
    return [each for each in _internals.inner_tensors(tensor) if each.layout == torch.strided]


def _state_to_come(optimizer: Any) -> int:
    """A copy of the optimizer takes a step on one small tensor, to show how many more it keeps."""
    total = 0
    for group in optimizer.param_groups:
        trained = [each for each in group["params"] if each.requires_grad]
        if not trained:
            continue
        stand_in = torch.ones(STAND_IN, dtype=trained[0].dtype, device=trained[0].device)
        stand_in.grad = torch.ones_like(stand_in)
        twin = copy.copy(optimizer)
        vars(twin).update(state=defaultdict(dict), param_groups=[{**group, "params": [stand_in]}])
        try:
            twin.step()
        except Exception:  # noqa: BLE001 - it may want a closure, or real parameters
            return 0  # its state is counted once it is there
        state = filter(torch.is_tensor, twin.state[stand_in].values())
        full = sum(each.nbytes for each in state if each.shape == stand_in.shape)
        total += bytes_of(trained) * full // stand_in.nbytes
    return total


class Limit:
    def __init__(self, size: int | None, *, is_total: bool) -> None:
        self.size, self.is_total = size, is_total
        self.device_type = "cpu"
        self._parameters = WeakIdKeyDictionary()
        self._modules: weakref.WeakSet[Any] = weakref.WeakSet()
        self._optimizers: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._outputs: weakref.WeakSet[Any] = weakref.WeakSet()

    @property
    def setting(self) -> tuple[int | None, bool]:
        return self.size, self.is_total

    def note_model(self, model: Any, optimizer: Any = None) -> None:
        if model is not None:
            self._modules.add(model)
            self.note_parameters(model.parameters())
        if optimizer is not None and self.is_total:
            optimizer = getattr(optimizer, "optimizer", optimizer)  # Accelerate wraps it
            self._optimizers[optimizer] = _state_to_come(optimizer)

    def note_optimizer(self, optimizer: Any) -> None:
        self._optimizers[optimizer] = 0

    def note_parameters(self, tensors: Iterable[Any]) -> None:
        for tensor in tensors:
            if tensor.device.type not in ("cpu", "cuda", "meta"):
                raise ValueError(f"knapbench.fit works on cpu and cuda, not on {tensor.device}")
            self._parameters[tensor] = None

    def note_outputs(self, tensors: Iterable[Any]) -> None:
        """A loop often holds one step's outputs until the next has made its own."""
        self._outputs |= storages_of(tensors)

    def trained_bytes(self) -> int:
        return sum(each.nbytes for each in self._parameters if each.requires_grad)

    def start(self, inputs: Iterable[Any] = (), buckets: int = 0, carried: int = 0) -> Start:
        parameters = list(self._parameters)
        self.device_type = "cuda" if any(each.is_cuda for each in parameters) else "cpu"
        kinds = {
            "gradients that are held": storages_of(p.grad for p in parameters if p.is_leaf),
            "earlier outputs": set(self._outputs),
        }
        if self.is_total:
            buffers = [each for module in self._modules for each in module.buffers()]
            states = [each for optimizer in self._optimizers for each in optimizer.state.values()]
            kinds = {
                "parameters and buffers": storages_of(parameters + buffers),
                "the optimizer's state": storages_of(v for each in states for v in each.values()),
                **kinds,
            }
        resident: dict[str, int] = {}
        counted: set[Any] = set()
        for name, storages in kinds.items():
            here = (each for each in storages - counted if each.device.type == self.device_type)
            resident[name] = sum(each.nbytes() for each in here)
            counted |= storages
        resident["earlier steps' graphs"] = carried
        if self.is_total:
            batch = (each for each in inputs if not storages_of([each]) <= counted)
            here = (each for each in batch if each.device.type == self.device_type)
            resident["the batch"] = sum(map(own_bytes, here))
        level = sum(resident.values())
        if not self.is_total:
            return Start(resident, self.size and self.size + level)
        if self.device_type == "cuda":
            resident["all else"] = max(torch.cuda.memory_allocated() - level, 0)
        else:
            resident["DistributedDataParallel's buckets"] = buckets
        coming = sum(size for optimizer, size in self._optimizers.items() if not optimizer.state)
        return Start(resident, self.size, coming)
