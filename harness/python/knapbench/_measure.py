"""The real peak and time of a training step, as PyTorch's allocator and the clock see them."""

import itertools
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from . import _internals


class Allocations(NamedTuple):
    """Bytes above what was allocated before a call."""

    peak: int
    left: int  # once it has returned, with its result still held


class StepMeasurement(NamedTuple):
    peak: int  # bytes
    seconds: float  # the median of `samples`
    samples: list[float]


def graph_pool_bytes(device: Any) -> int:
    """A CUDA graph's replay allocates nothing: it works in the free part of a pool of its own."""
    return sum(
        each["total_size"] - each["allocated_size"]
        for each in torch.cuda.memory_snapshot()
        if each["device"] == device.index and tuple(each["segment_pool_id"]) != (0, 0)
    )


def peak_of(call: Callable[[], Any], device: Any) -> int:
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
        before = torch.cuda.memory_allocated(device)
        call()
        return int(torch.cuda.max_memory_allocated(device) - before) + graph_pool_bytes(device)
    if device.type != "cpu":
        raise ValueError(f"knapbench measures memory on cpu and cuda, not on {device.type}")
    if _internals.is_profiling():
        raise RuntimeError("knapbench cannot measure memory on a CPU while a profiler is running")
    return allocations_of(call, device).peak


def allocations_of(call: Callable[[], Any], device: Any) -> Allocations:
    _internals.start_allocation_events()
    try:
        result = call()
    finally:
        events = _internals.stop_allocation_events(device.type)
    del result
    held = list(itertools.accumulate((change for _, change in events), initial=0))
    return Allocations(max(held), held[-1])


def seconds_of(call: Callable[[], Any], device: Any) -> float:
    def now() -> float:
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        return time.perf_counter()

    started = now()
    call()
    return now() - started


def measure_step(model: Any, step: Callable[[], Any], repetitions: int = 5) -> StepMeasurement:
    """Measures `step`, a function that runs the model's forward and backward passes.

    It is called once to compile and warm up, `repetitions` times for the time, and once for the
    peak. The model's gradients are cleared before each call, and the last call's are left. The peak
    is the most bytes that tensors hold on the model's device, above what they held before the call.
    """
    if repetitions < 1:
        raise ValueError(f"repetitions is {repetitions}, but must be at least 1")
    devices = {parameter.device for parameter in model.parameters()}
    if len(devices) != 1:
        raise ValueError(f"the model's parameters must be on one device, not on {len(devices)}")
    (device,) = devices

    def afresh(measure: Callable[[Callable[[], Any], Any], Any]) -> Any:
        model.zero_grad(set_to_none=True)
        return measure(step, device)

    afresh(seconds_of)
    samples = [afresh(seconds_of) for _ in range(repetitions)]
    peak = afresh(peak_of)
    return StepMeasurement(peak, statistics.median(samples), samples)
