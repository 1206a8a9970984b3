"""Compiles one of Dynamo's graphs under a plan.

A graph with dynamic shapes is planned for sizes rounded up, and is compiled again for larger ones.
Inductor's code may need more than the plan's model of it. It is rehearsed, and if it does not fit,
compiled again with the difference taken off.
"""

import hashlib
import logging
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from .. import _hook, _internals
from .._joint_graph import JointGraph
from .._shapes import at_sizes, concrete, is_symbol, is_tensor, leaves
from . import loss_parts, planning, rehearsal
from .limit import Start
from .planning import Choice, Offer
from .room import AIM, GraphPlan, GraphRooms, Room

log = logging.getLogger("knapbench")

INDUCTOR_AIM = 0.94  # of the room; most of its code then fits at the first try
MOST_TRIES = 3


class Request(NamedTuple):
    """What a backend asked of AOTAutograd."""

    compile: Callable[..., Any]
    module: Any
    inputs: Sequence[Any]
    options: dict[str, Any]


class Situation(NamedTuple):
    start: Start
    added: int | None  # by the step so far; None if this graph cannot be all the rest of it
    must_be_lean: bool


class Compiled(NamedTuple):
    run: Callable[..., Any]
    plan: GraphPlan
    logits: list[loss_parts.Returned]


def _examples(request: Request) -> list[Any]:
    nodes = request.module.graph.find_nodes(op="placeholder")
    pairs = zip(nodes, request.inputs, strict=True)
    return [node.meta.get("example_value", given) for node, given in pairs]


def _key(request: Request) -> str:
    inputs = [(each.shape, each.requires_grad) for each in filter(is_tensor, _examples(request))]
    return hashlib.sha256(f"{request.module.code}{inputs}".encode()).hexdigest()


def _ends_in_loss(graph: Any) -> bool:
    """It returns a single number, and whatever else it returns was made on the way to that."""

    def example(node: Any) -> Any:
        return node.meta.get("example_value") if isinstance(node, torch.fx.Node) else None

    outputs = leaves(graph.output_node().args)
    outputs = [node for node in outputs if getattr(example(node), "requires_grad", False)]
    waiting, reached = [node for node in outputs if example(node).dim() == 0], set()
    while waiting:
        if (node := waiting.pop()) not in reached:
            reached.add(node)
            waiting.extend(node.all_input_nodes)
    return bool(outputs) and reached.issuperset(outputs)


def _run_region(region: Any, name: str, *arguments: Any) -> Any:
    return region(*arguments)


def _rounded_up(size: int, steps_in_octave: int) -> int:
    unit = max((1 << (size - 1).bit_length()) // (2 * steps_in_octave), 1)
    return size + -size % unit


class _Sizes:
    """The sizes that a dynamic graph leaves open."""

    def __init__(self, examples: list[Any]) -> None:
        self._tensors = list(filter(is_tensor, examples))
        sizes = [size for each in self._tensors for size in each.shape if is_symbol(size)]
        symbols = [each for each in (*examples, *sizes) if isinstance(each, torch.SymInt)]
        known = [each for each in symbols if each.node.expr.is_Symbol and each.node.hint]
        self.now = {each.node.expr: concrete(each) for each in known}
        self._open = {each.node.expr: each for each in sizes if each.node.expr in self.now}

    def candidates(self) -> list[dict[Any, int]]:
        """Up to powers of two, and up to the steps halfway between those."""
        both = [
            self.now | {symbol: _rounded_up(self.now[symbol], steps) for symbol in self._open}
            for steps in (1, 2)
        ]
        return both[:1] if both[0] == both[1] else both

    def of_inputs(self, sizes: dict[Any, int]) -> list[int]:
        with at_sizes(sizes):
            return [concrete(each.numel()) for each in self._tensors]

    def hold_up_to(self, sizes: dict[Any, int], growth: float) -> None:
        """Memory may grow by this factor. It grows at most as the square of each size."""
        for symbol, size in self._open.items():
            # Dynamo makes a guard of each comparison.
            bool(size <= int(sizes[symbol] * growth ** (0.5 / len(self._open))))


def _compile(request: Request, offers: list[Offer], plan: GraphPlan) -> tuple[Any, Offer | None]:
    is_fused = _internals.is_inside_inductor()
    # PyTorch keeps these functions. They must not keep the request, which holds a real batch.
    their_partition: Any = request.options.get("partition_fn")
    choices: list[Choice] = []
    draws: list[Any] = []
    passes: list[rehearsal.Pass] = []
    output_counts: list[int] = []

    def choose(joint: JointGraph) -> list[Any]:
        if "desc" not in joint.graph.output_node().meta:  # the body of a loop, such as `scan`'s
            return joint.made_safe(joint.pytorchs_plan(1))
        choices.append(planning.choose(joint, offers, plan, fused=is_fused))
        draws.extend(joint.replayed)
        return choices[-1].nodes

    def partition(*arguments: Any, **keywords: Any) -> Any:
        token = _hook.planner.set(choose)
        try:
            both = their_partition(*arguments, **keywords)
        finally:
            _hook.planner.reset(token)
        output_counts.append(keywords["num_fwd_outputs"])
        return _internals.replay_draws(draws, *both)

    def noting(compiler: Any) -> Any:
        def compile_pass(module: Any, inputs: Any) -> Any:
            with _internals.fusing_siblings_from(choices[-1].usual_bytes // 2 if choices else 0):
                passes.append(rehearsal.Pass(compiler(module, inputs), list(inputs)))
            return passes[-1].code

        return compile_pass

    options = dict(request.options)
    options |= {"partition_fn": partition} if their_partition else {}
    options |= {name: noting(options[name]) for name in ("fw_compiler", "bw_compiler")}
    with _hook.checked_plans, _internals.compiling_as_planned():
        run = request.compile(request.module, request.inputs, **options)
    if choices and is_fused:
        try:
            with at_sizes(choices[-1].offer.sizes):
                plan.peak, plan.saved = rehearsal.peak_and_saved(
                    passes[0], passes[1], output_counts[-1], choices[-1].gradient_copy_bytes
                )
            log.info("Inductor's code for it peaks at %d bytes", plan.peak)
        except Exception:  # the step's measurement still checks it
            log.info("Inductor's code for it cannot be rehearsed", exc_info=True)
    offer = choices[-1].offer if choices else None
    for each in (choices, draws, passes):
        each.clear()
    return run, offer


def _rooms(sizes: _Sizes, plan: GraphPlan, situation: Situation, rooms: GraphRooms) -> list[Offer]:
    start, known = situation.start, rooms.surroundings.get(plan.key)
    if situation.must_be_lean or start.ceiling is None or not (known or plan.is_whole_step):
        return []
    if known:
        plan.level = known.level
        return [Offer(at, known.room(start, sizes.of_inputs(at))) for at in sizes.candidates()]
    room = start.room_above(0) - (situation.added or 0)
    room = int(AIM * room)
    return [Offer(at, Room(room, room)) for at in sizes.candidates()]


def compile_graph(request: Request, situation: Situation, rooms: GraphRooms) -> Compiled:
    graph, examples = request.module.graph, _examples(request)
    plan, sizes = GraphPlan(_key(request)), _Sizes(examples)
    plan.input_sizes = sizes.of_inputs(sizes.now)
    plan.is_whole_step = (
        situation.added is not None
        and not situation.must_be_lean
        and plan.key not in rooms.not_whole
        and all(each.is_leaf for each in filter(is_tensor, examples))
        and _ends_in_loss(graph)
    )
    for node in filter(_internals.is_nested_region, graph.nodes):
        node.target = _run_region  # so that each call can have its own plan
    logits = loss_parts.split_losses(graph)
    request.module.recompile()

    offers = _rooms(sizes, plan, situation, rooms)
    aim = INDUCTOR_AIM if _internals.is_inside_inductor() else 1.0
    for tries in range(MOST_TRIES + 1):
        aimed = [
            Offer(at, Room(int(aim * room.peak), int(aim * room.saved)))
            for at, room in (offers if tries < MOST_TRIES else [])
            if room
        ]
        run, taken = _compile(request, [*aimed, Offer(sizes.now, None)], plan)
        if not taken or plan.is_lean:
            break
        at, room = offers[aimed.index(taken)]
        assert room is not None
        spare = min(room.peak - plan.peak, room.saved - plan.saved)
        if spare >= -(1 - AIM) * room.peak * plan.is_whole_step:
            given = situation.start.room_above(plan.level)
            plan.need = given - max(spare + int((1 - AIM) * room.peak), 0)
            growth = max(room.peak / max(plan.peak, 1), 1) if plan.is_whole_step else 1
            plan.need = given if growth > 1 and at else plan.need
            sizes.hold_up_to(at, growth)
            break
        aim *= INDUCTOR_AIM * min(room.peak / plan.peak, room.saved / max(plan.saved, 1))
    return Compiled(run, plan, logits)
