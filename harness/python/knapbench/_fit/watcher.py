"""Follows each step, from its first module or compiled graph to the end of its backward pass.

It asks `block_plan` and `room` what to recompute, judges the measured step, and lets them learn
from it. A call with no backward pass is a step by itself, and so is an optimizer's under a total.
"""

import gc
import logging
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from .. import _internals
from .._limit_error import PeakLimitError
from .._sizes import format_bytes
from . import key_value_cache, report
from .block_plan import ALL, BlockPlans, bytes_saved_by_blocks
from .blocks import blocks_of
from .graphs import Compiled, Request, Situation, compile_graph
from .limit import Limit, Start, bytes_of, own_bytes
from .ranks import Ranks
from .room import GraphPlan, GraphRooms
from .step import Part, Step, Token, has_unseen_graph
from .values import tensors_in

log = logging.getLogger("knapbench")

UNSEEN = (
    "knapbench.fit did not see the forward pass of this step. It must run inside the block, and in "
    "the block's thread. If it was compiled before the block, call torch.compiler.reset() first."
)
OPTIMIZER = "the optimizer's step"


class Place(NamedTuple):
    """Of a module in its model."""

    name: str
    is_block: bool


class Model(NamedTuple):
    """What is known of a module that is called from outside any other."""

    ranks: Ranks
    cache_settings: list[Any]


class Watcher:
    def __init__(self, limit: Limit, model: Any) -> None:
        self.limit = limit
        self.highest: Step | None = None
        self.step: Step | None = None
        # Inside a block, a graph or a backward pass, calls are left alone.
        self.is_inside = False
        self.has_compiled = False  # since the last backward pass
        self._running: list[Part] = []
        self._is_optimizing = False
        # Of graphs that have outlived their steps, and the bytes that those steps left.
        self._pending: weakref.WeakSet[Token] = weakref.WeakSet()
        self._carried = 0
        self._places: weakref.WeakKeyDictionary[Any, Place] = weakref.WeakKeyDictionary()
        self._models: weakref.WeakKeyDictionary[Any, Model] = weakref.WeakKeyDictionary()
        self._ranks: Ranks | None = None  # of the step's model
        self._groups: list[Any] = []
        self._old_buckets = 0
        self._caches_off: list[Any] = []
        self._block_plans, self._rooms = BlockPlans(), GraphRooms()
        self._to_recompute = ALL
        if model is not None:
            self._note_places(model)

    def _note_places(self, model: Any) -> None:
        blocks = set(blocks_of(model))
        for name, module in model.named_modules():
            place = Place(name or "the model's own code", module in blocks)
            self._places.setdefault(module, place)

    # A step's beginning and end.

    def _start(self) -> Start:
        return self.step.start if self._has_step() and self.step else self._next_start(())

    def _next_start(self, inputs: Sequence[Any]) -> Start:
        buckets = sum(model.ranks.bucket_bytes for model in self._models.values())
        is_held = any(not token.is_freed for token in self._pending)
        return self.limit.start(inputs, buckets, self._carried if is_held else 0)

    def _has_step(self) -> bool:
        return self.step is not None and (bool(self._running) or self.step.awaits_backward)

    def _begin(self, inputs: Sequence[Any], name: str = report.OUTSIDE) -> Step:
        """Goes on with the open step, unless no backward pass can follow it."""
        if not self._has_step() or (
            self.step and self.step.has_lost_its_start and not self._running
        ):
            self.finish()
            start = self._next_start(inputs)
            self.step = Step(name, start, self.limit.device_type, is_total=self.limit.is_total)
            self._to_recompute, self._groups = 0, []
        assert self.step is not None
        return self.step

    def drop_step(self) -> None:
        if self.step:
            self.step.close()
        self.step, self._running, self.is_inside = None, [], False
        key_value_cache.turn_on(self._caches_off)

    def finish(self, groups: Sequence[Any] = ()) -> None:
        """Judges the open step, if there is one. The ranks of `groups` do so together."""
        if (step := self.step) is None:
            return
        self.drop_step()
        self._pending = weakref.WeakSet(t for t in (*self._pending, *step.tokens) if not t.is_freed)
        self._carried = 0
        if self._pending:
            self._carried = max(step.levels[-1] - self._next_start(()).level, 0)
        if not self.highest or step.figure > self.highest.figure:
            self.highest = step
            log.info("the highest step so far has %s", format_bytes(step.figure))
        figure = self._ranks.largest(groups, step.figure) if self._ranks else step.figure
        if self.limit.size and figure > self.limit.size:
            self._block_plans.forget()
            self._rooms.forget(step)
            raise self._overrun(step, figure, self.limit.size)
        has_backward = any(part.backward is not None for part in step.parts)
        if step.is_measured and has_backward and not (self._ranks and self._ranks.is_settling):
            self._learn(step)

    def _learn(self, step: Step) -> None:
        """The slack goes to the blocks or to the graphs, whichever could use more of it."""
        plans = [part.plan for part in step.parts if part.plan and part.has_gradients]
        is_for_graphs = sum(plan.unsaved for plan in plans) > bytes_saved_by_blocks(step)
        if is_for_graphs or not all(plan.is_lean for plan in plans):
            self._rooms.learn(step)
        else:
            self._block_plans.learn(step)

    def _overrun(self, step: Step, figure: int, size: int) -> PeakLimitError:
        lines = [f"knapbench.fit measured {format_bytes(figure)} in this step."]
        lines += [f"The limit is {format_bytes(size)}."]
        if figure > step.figure:
            lines += [f"That was on another rank. This one had {format_bytes(step.figure)}."]
        if step.start.coming and step.name != OPTIMIZER:
            lines += [f"The optimizer's state will add {format_bytes(step.start.coming)}."]
        if not step.is_lean:
            lines += ["If you go on, the next step will recompute more."]
        message = " ".join(lines) + f" Alive at the peak:\n{report.table(report.largest(step))}"
        coming = step.start.coming if step.name != OPTIMIZER else 0
        return PeakLimitError(size, figure + coming, message)

    def report(self) -> str:
        if not self.highest:
            return "No step has been measured."
        heading = f"The highest step had {format_bytes(self.highest.figure)}. Alive at the peak:"
        return f"{heading}\n{report.table(report.largest(self.highest))}"

    # Parts.

    def _enter(self, step: Step, part: Part) -> Part:
        part.start = step.mark(part)
        step.parts.append(part)
        self._running.append(part)
        self.is_inside = part.is_block or part.plan is not None
        return part

    def leave(self, part: Part, result: Any) -> None:
        step, outputs = self.step, tensors_in(result)
        if step is None or part not in self._running:
            return  # a backward pass has run inside it
        self._running.pop()
        self.is_inside = False
        part.end = step.mark(self._running[-1] if self._running else None)
        part.boundary_bytes += bytes_of(outputs) if part.is_block else 0
        nodes = {each.grad_fn for each in outputs} - {None}
        step.follow_backward(part, _graph_nodes(nodes) if part.plan else nodes)
        if self._running:
            return
        key_value_cache.turn_on(self._caches_off)
        self.limit.note_outputs(outputs)
        if self._old_buckets and self._ranks and not self._ranks.old_bucket_bytes:
            if self.limit.device_type == "cpu":  # which shows no release of a block so old
                step.events.append((step.marks[part.start].microseconds, -self._old_buckets))
            self._old_buckets = 0
        if not step.awaits_backward:
            self.finish()

    def abandon(self, part: Part) -> None:
        """It has raised an exception."""
        if part in self._running:
            del self._running[self._running.index(part) :]
        self.is_inside = False
        key_value_cache.turn_on([] if self._running else self._caches_off)
        if not self._has_step():
            self.drop_step()

    def enter_module(self, module: Any, given: Any) -> Part:
        if self._running and self.step:
            step = self.step
        else:
            step = self._enter_model(module, tensors_in(given))
        place = self._places.get(module) or Place(type(module).__name__, is_block=False)
        part = Part(place.name, is_block=place.is_block)
        if place.is_block:
            part.boundary_bytes = bytes_of(tensors_in(given)[:1])
            is_due = sum(each.is_block for each in step.parts) < self._to_recompute
            # The user's own checkpoint would run the block again without ours.
            is_free = torch.is_grad_enabled() and not _internals.has_saved_tensor_hooks()
            part.is_recomputed = is_due and is_free
        return self._enter(step, part)

    def _enter_model(self, model: Any, inputs: list[Any]) -> Step:
        if model not in self._models:
            self._note_places(model)
            self.limit.note_model(model)
            self._models[model] = Model(Ranks(model), key_value_cache.settings_of(model))
        ranks, cache_settings = self._models[model]
        step = self._begin(inputs)
        if not step.parts or ranks.is_data_parallel or ranks.groups():
            self._ranks = ranks
        if torch.is_grad_enabled():
            self._caches_off = key_value_cache.turn_off(cache_settings if model.training else [])
            ranks.steps += 1
            self._old_buckets = ranks.old_bucket_bytes
            setting = id(model), model.training, torch.is_autocast_enabled(self.limit.device_type)
            sizes = [size for each in inputs if not each.is_nested for size in each.shape]
            step.calls.append((setting, self.limit.trained_bytes(), *sizes))
            wanted = self._block_plans.recomputed_for(step.calls, step.start)
            self._groups = ranks.groups() or self._groups
            self._to_recompute = max(self._to_recompute, ranks.largest(ranks.groups(), wanted))
        return step

    def enter_graph(self, plan: GraphPlan, inputs: Sequence[Any]) -> Part:
        tensors = list(filter(torch.is_tensor, inputs))
        if not self._running:
            self.limit.note_parameters(e for e in tensors if isinstance(e, torch.nn.Parameter))
        step = self._begin(tensors)
        sizes = [each.numel() for each in tensors]
        size = self.limit.size
        if size and plan.is_lean and plan.is_whole_step and sizes == plan.input_sizes:
            figure = step.start.level - step.floor + plan.peak
            if figure - plan.outputs > size:
                self.drop_step()
                raise _refusal(step, plan, size, figure + step.start.coming)
        name = self._running[-1].name if self._running else report.OUTSIDE
        return self._enter(step, Part(name, plan=plan, input_sizes=sizes))

    # Compiling.

    def compile(self, request: Request) -> Compiled:
        is_lean = _internals.has_saved_tensor_hooks()  # they may copy all that is saved
        if self.step and self._has_step():
            is_first = not any(part.has_gradients for part in self.step.parts)
            is_first &= not (self._ranks and self._ranks.is_data_parallel)
            with self.step.paused() as added:
                situation = Situation(self.step.start, added if is_first else None, is_lean)
                return compile_graph(request, situation, self._rooms)
        self.finish()
        batch = [each for each in request.inputs if not isinstance(each, torch.nn.Parameter)]
        self.limit.note_parameters(e for e in request.inputs if isinstance(e, torch.nn.Parameter))
        added = sum(map(own_bytes, filter(torch.is_tensor, batch))) if self.limit.is_total else 0
        return compile_graph(request, Situation(self._start(), added, is_lean), self._rooms)

    def allows(self, plan: GraphPlan) -> bool:
        """Whether a graph may run under the plan that it has."""
        if self.is_inside:
            return True
        if plan in self._rooms.retired:
            return False
        return plan.is_lean or (
            not _internals.has_saved_tensor_hooks()
            and self._start().room_above(plan.level) >= plan.need
        )

    # The backward pass, and the optimizer.

    def before_backward(self, roots: Any) -> None:
        if not self._has_step():
            if has_unseen_graph(roots):
                raise RuntimeError(UNSEEN)
            self._begin(())
        assert self.step is not None
        if self.has_compiled:
            gc.collect()  # Dynamo's garbage holds real tensors, such as the logits
        self.has_compiled = False
        self.step.mark(None, is_backward=True)
        self.is_inside = True

    def after_backward(self, *, is_retained: bool, ends_step: bool) -> None:
        self.is_inside = False
        for token in (*self._pending, *(self.step.tokens if self.step else ())):
            token.is_freed |= token.has_run and not is_retained
            token.has_run = False
        if ends_step:
            self.finish(self._groups)
        if ends_step and self._is_optimizing:  # it has called a closure, and goes on
            self._begin((), OPTIMIZER)

    def before_optimizer(self, optimizer: Any) -> None:
        self.limit.note_optimizer(optimizer)
        self.finish()
        self._begin((), OPTIMIZER)
        self._is_optimizing = True

    def after_optimizer(self) -> None:
        self._is_optimizing = False
        self.finish()


def _graph_nodes(nodes: set[Any]) -> set[Any]:
    """A compiled graph's own node in autograd, which may lie behind a view's."""
    found = set()
    for node in nodes:
        while node is not None and not _internals.is_compiled_node(node):
            is_view = len(node.next_functions) == 1
            node = node.next_functions[0][0] if is_view else None
        found.add(node)
    return found - {None} or nodes


def _refusal(step: Step, plan: GraphPlan, size: int, figure: int) -> PeakLimitError:
    held = plan.at_peak | (step.start.resident if step.floor == 0 else {})
    held["the optimizer's state"] = held.get("the optimizer's state", 0) + step.start.coming
    return PeakLimitError(
        size,
        figure,
        f"knapbench.fit found no plan with a peak of at most {format_bytes(size)}. The least peak "
        f"that it found is {format_bytes(figure)}. Alive at that peak:\n"
        + report.table({name: each for name, each in held.items() if each}),
    )
