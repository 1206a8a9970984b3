"""Keeps each training step within a limit on its memory.

watcher      follows each step through the calls of modules, compiled graphs and `backward`
step         what one step held, from moment to moment
limit        what is counted against the limit
graphs       compiles a graph under a plan, and `room` says how much of the limit it may use
blocks       runs again the blocks that are called outside any graph; `block_plan` says which
"""

from contextlib import ExitStack, suppress
from typing import Any

from .. import _hook, _internals
from .._sizes import parse_bytes
from . import interception
from .limit import Limit
from .watcher import Watcher


class Fit(ExitStack):
    """What `fit` returns."""

    def __init__(self, watcher: Watcher) -> None:
        super().__init__()
        self._watcher = watcher

    @property
    def peak(self) -> int:
        """The bytes of the highest step so far, counted as the limit is."""
        return self._watcher.highest.figure if self._watcher.highest else 0

    def report(self) -> str:
        """What was alive at that peak, by module."""
        return self._watcher.report()


def _bytes_of(size: float | str) -> int | None:
    if size == "min":
        return None
    with suppress(ValueError):
        # 1.0 is PyTorch's whole budget, and not one byte.
        if (limit := parse_bytes(size)) > (0 if isinstance(size, int) else 1):
            return limit
    raise ValueError(
        f"{size!r} is not a size such as 4096 or '6GiB', nor 'min'; knapbench.fit takes no shares"
    )


def fit(
    peak: float | str | None = None,
    *,
    total: float | str | None = None,
    model: Any = None,
    optimizer: Any = None,
) -> Fit:
    """Makes each training step recompute as little as it can while it keeps to a limit.

    A limit is bytes, a size such as "6GiB", or "min" for the least that can be found. `total` bounds
    all that training holds: the `model`, its gradients, the `optimizer` and the step. `peak` bounds
    only what a step adds to what was allocated before it.

    Every step is measured, and one that does not fit raises PeakLimitError.

    It takes effect at once, in this thread. Leaving a `with` block on the result, or calling its
    `close`, puts everything back.
    """
    size = peak if total is None else total
    if size is None or (peak is not None and total is not None):
        raise ValueError("knapbench.fit takes one limit: a peak, or total=")
    if total is not None and model is None:
        raise ValueError("knapbench.fit needs model= in order to count a total")
    _internals.check_version("fit")
    limit = Limit(_bytes_of(size), is_total=total is not None)
    limit.note_model(model, optimizer)
    watcher = Watcher(limit, model)
    block = Fit(watcher)
    _hook.hold_open(block)
    block.enter_context(interception.following(watcher))
    return block
