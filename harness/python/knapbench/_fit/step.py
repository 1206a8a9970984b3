"""What one step held from moment to moment, by the allocator's events.

A *mark* is a moment at which a *part* of the step, a module or a compiled graph, starts or ends a
pass. The marks cut the step into stretches, of which each has a first level and a highest one.
"""

import bisect
import itertools
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import _internals
from .as_it_was import InputCopies
from .limit import Start

if TYPE_CHECKING:
    from .room import GraphPlan


@dataclass(eq=False)
class Part:
    name: str
    # These are the numbers of marks.
    start: int = 0
    end: int = 0
    backward: int | None = None
    backward_end: int | None = None  # of a graph
    replay: tuple[int, int] | None = None  # of a block that ran again
    has_gradients: bool = False
    is_block: bool = False
    is_recomputed: bool = False
    boundary_bytes: int = 0  # of a block's inputs and outputs
    plan: "GraphPlan | None" = None
    input_sizes: list[int] = field(default_factory=list)  # of a graph, in elements


class Mark(NamedTuple):
    microseconds: float
    owner: Part | None  # of what is allocated from here on
    is_backward: bool


class Token:
    """Autograd's graph holds it, so it lives while a part's backward pass is still possible."""

    has_run = False
    is_freed = False  # what the part saved


class Step:
    def __init__(self, name: str, start: Start, device_type: str, *, is_total: bool) -> None:
        self.name, self.start, self._device_type = name, start, device_type
        self.floor = 0 if is_total else start.level  # from which its figure is counted
        self.marks = [Mark(0, None, False)]
        self.parts: list[Part] = []
        self.calls: list[tuple[Any, ...]] = []  # the sizes of each outermost call
        self.events: list[tuple[float, int]] = []
        self.positions: list[int] = []  # for each mark, of the first event after it
        self.levels: list[int] = []
        self.highs: list[int] = []
        self.input_copies = InputCopies()
        self.tokens: weakref.WeakSet[Token] = weakref.WeakSet()
        self._first_token: weakref.ref[Token] | None = None
        self._is_open = True
        # A thread can have one profiler, and the user's comes first.
        self.is_measured = not _internals.is_profiling()
        if self.is_measured:
            _internals.start_allocation_events()

    def mark(self, owner: Part | None, *, is_backward: bool = False) -> int:
        if self._is_open:
            self.marks.append(Mark(time.time_ns() / 1000, owner, is_backward))
        return len(self.marks) - 1

    def follow_backward(self, part: Part, nodes: set[Any]) -> None:
        """`nodes` are autograd's, for the part's outputs."""
        token, step = Token(), weakref.ref(self)
        self.tokens.add(token)
        if nodes and self._first_token is None:
            self._first_token = weakref.ref(token)

        def begin(_: Any) -> None:
            token.has_run = True
            if part.backward is None and (alive := step()):
                part.backward = alive.mark(part, is_backward=True)

        def end(*_: Any) -> None:
            if alive := step():
                part.backward_end = alive.mark(None, is_backward=True)

        for node in nodes:
            node.metadata[Token] = token
            node.register_prehook(_internals.uncompiled(begin))
            if part.plan:
                node.register_hook(_internals.uncompiled(end))
        part.has_gradients = bool(nodes)

    @property
    def awaits_backward(self) -> bool:
        return bool(self.tokens)

    @property
    def has_lost_its_start(self) -> bool:
        """As in a loop of forward passes, where each result takes the last one's place."""
        return self._first_token is not None and self._first_token() is None and len(self.calls) > 2

    @contextmanager
    def paused(self) -> Iterator[int]:
        """Gives the bytes that the step has added so far."""
        if self.is_measured:
            self.events += _internals.stop_allocation_events(self._device_type)
        try:
            yield sum(change for _, change in self.events)
        finally:
            if self.is_measured:
                _internals.start_allocation_events()

    def give_way(self) -> None:
        """To the user's profiler. What has been measured so far still counts."""
        if self.is_measured:
            self.events += _internals.stop_allocation_events(self._device_type)
        self.is_measured = False

    def close(self) -> None:
        self._is_open = False
        if self.is_measured:
            self.events += _internals.stop_allocation_events(self._device_type)
        self.events.sort(key=lambda event: event[0])
        times = [moment for moment, _ in self.events]
        changes = (change for _, change in self.events)
        held = list(itertools.accumulate(changes, initial=self.start.level))
        places = (bisect.bisect(times, mark.microseconds) for mark in self.marks)
        self.positions = [*itertools.accumulate(places, max), len(times)]
        self.levels = [held[position] for position in self.positions]
        self.highs = [max(held[a : b + 1]) for a, b in itertools.pairwise(self.positions)]

    def high(self, first: int, last: int) -> int:
        """The highest level from the one mark to the other."""
        return max(self.highs[first:last], default=self.levels[first])

    @property
    def is_lean(self) -> bool:
        """It recomputed all that it could."""
        return not any(
            (part.is_block and not part.is_recomputed) or (part.plan and not part.plan.is_lean)
            for part in self.parts
            if part.has_gradients
        )

    @property
    def figure(self) -> int:
        """Its peak, counted as the limit is."""
        return max(self.highs) - self.floor


def has_unseen_graph(roots: Any) -> bool:
    """Whether the autograd graph behind these tensors has compiled code, and no part of any step."""
    reached = set()
    waiting = [getattr(root, "grad_fn", None) or getattr(root, "node", None) for root in roots]
    while waiting:
        node = waiting.pop()
        if node is not None and node not in reached:
            if Token in node.metadata:
                return False
            reached.add(node)
            waiting.extend(source for source, _ in node.next_functions)
    return any(map(_internals.is_compiled_node, reached))
