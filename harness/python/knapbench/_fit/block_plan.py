"""Chooses how many of a step's blocks to recompute, from steps that were measured before.

The first ones are recomputed and the rest are kept, since a later block is held for less long.
Keeping one adds what it saves to every level from its forward pass to its backward pass. A step is
planned from one that was at least as large in every size. Without such a step, all are recomputed.
"""

import math
import sys
from typing import Any, NamedTuple

from .limit import Start
from .step import Part, Step

ALL = sys.maxsize
AIM = 0.98  # of the room, since sizes that depend on the data move a little
# A kept block may run compiled where a recomputed one did not, so at first they get half the room.
FIRST_SHARE = 0.5
MOST_REFERENCES = 256

Call = tuple[Any, ...]  # what must be equal, and then sizes


class Block(NamedTuple):
    first: int  # the stretches over which it holds what it saves
    last: int
    saved: int | None  # None if the step did not show it


class Reference(NamedTuple):
    calls: list[Call]
    level: int  # at its start
    highs: list[int]
    blocks: list[Block]
    recomputed: int


def covers(known: list[Call], calls: list[Call]) -> bool:
    """Whether a step that starts with these calls is, so far, no larger than the known one."""
    return len(calls) <= len(known) and all(
        old[0] == new[0] and len(old) == len(new) and all(map(int.__ge__, old[1:], new[1:]))
        for old, new in zip(known, calls, strict=False)
    )


def _block(step: Step, part: Part) -> Block:
    if not part.has_gradients:
        return Block(part.start, part.start, 0)
    if part.replay:
        start, end = part.replay
        return Block(part.start, start, max(step.levels[end] - step.levels[start], 0))
    if part.is_recomputed or part.backward is None:
        return Block(part.start, part.start, None)
    held = step.levels[part.end] - step.levels[part.start]
    return Block(part.end, part.backward, max(held - part.boundary_bytes, 0))


def bytes_saved_by_blocks(step: Step) -> int:
    return sum(_block(step, part).saved or 0 for part in step.parts if part.is_block)


def _plan_from(reference: Reference, start: Start) -> int:
    highs, count, blocks = reference.highs.copy(), reference.recomputed, reference.blocks
    room = start.room_above(reference.level)
    room -= int((1 - AIM) * (room - reference.level))
    caution = int((1 - FIRST_SHARE) * max(room - max(highs), 0)) if count == len(blocks) else 0

    def add(block: Block, sign: int) -> None:
        for at in range(block.first, block.last):
            highs[at] += sign * (block.saved or 0)

    if max(highs) > start.room_above(reference.level):
        while max(highs) > room and count < len(blocks):
            add(blocks[count], -1)
            count += 1
        return count if count < len(blocks) else ALL
    while count > 0 and (block := blocks[count - 1]).saved is not None:
        if max(highs[block.first : block.last], default=0) + block.saved > room:
            break
        add(block, 1)
        count, room, caution = count - 1, room - caution, 0
    return count if count < len(blocks) else ALL


class BlockPlans:
    def __init__(self) -> None:
        self._references: dict[Any, Reference] = {}

    def recomputed_for(self, calls: list[Call], start: Start) -> int:
        """How many, from the first."""

        def distance(reference: Reference) -> tuple[float, int]:
            size = sum(math.prod(call[1:]) for call in reference.calls)
            return size, abs(reference.level - start.level)

        known = [each for each in self._references.values() if covers(each.calls, calls)]
        if not known or start.ceiling is None:
            return ALL
        return _plan_from(min(known, key=distance), start)

    def learn(self, step: Step) -> None:
        parts = [part for part in step.parts if part.is_block]
        recomputed = sum(part.is_recomputed for part in parts)
        if not parts or not all(part.is_recomputed for part in parts[:recomputed]):
            return
        key = tuple(step.calls), step.start.resident["gradients that are held"] > 0
        blocks = [_block(step, part) for part in parts]
        self._references.pop(key, None)
        self._references[key] = Reference(
            step.calls, step.start.level, step.highs, blocks, recomputed
        )
        if len(self._references) > MOST_REFERENCES:
            del self._references[next(iter(self._references))]

    def forget(self) -> None:
        self._references.clear()
