"""Keeps the ranks of a distributed model to one plan and one verdict.

A block that runs again repeats its collectives, so every rank must run the same ones again. A
compiled graph never repeats a collective.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import distributed
from torch.nn.parallel import DistributedDataParallel

from .. import _internals
from .limit import bytes_of

# DistributedDataParallel makes its buckets anew in its second step, which so stays lean.
SETTLING_STEPS = 2


class Ranks:
    """Of one model."""

    def __init__(self, model: Any) -> None:
        wrappers = [each for each in model.modules() if isinstance(each, DistributedDataParallel)]
        self._wrapper = wrappers[0] if wrappers else None
        meshes = dict.fromkeys(getattr(each, "device_mesh", None) for each in model.parameters())
        self._groups = [group for mesh in meshes if mesh for group in mesh.get_all_groups()]
        self._device = next((each.device for each in model.parameters()), None)
        self.steps = 0
        self.bucket_bytes = 0
        if self._wrapper and not self._wrapper.gradient_as_bucket_view:
            self.bucket_bytes = bytes_of(each for each in model.parameters() if each.requires_grad)

    @property
    def is_data_parallel(self) -> bool:
        return self._wrapper is not None

    @property
    def is_settling(self) -> bool:
        return self.is_data_parallel and self.steps < SETTLING_STEPS

    @property
    def old_bucket_bytes(self) -> int:
        """Of buckets that are still to be replaced."""
        if not self._wrapper or _internals.has_rebuilt_buckets(self._wrapper):
            return 0
        return bytes_of(each for each in self._wrapper.parameters() if each.requires_grad)

    def groups(self) -> list[Any]:
        """Those whose ranks are all sure to make this step."""
        wrapper = self._wrapper
        is_in_step = (
            wrapper
            and wrapper.require_backward_grad_sync
            and not _internals.allows_uneven_inputs(wrapper)
        )
        groups = self._groups + ([wrapper.process_group] if wrapper and is_in_step else [])
        return [group for group in groups if group.size() > 1]

    def largest(self, groups: Sequence[Any], number: int) -> int:
        if not groups:
            return number
        tensor = torch.tensor(number, device=self._device)
        for group in groups:
            distributed.all_reduce(tensor, distributed.ReduceOp.MAX, group)
        return int(tensor)
