"""How much of the limit a compiled graph may use.

A graph that is the whole step gets all that is left. Any other first runs on its leanest plan.
The measured step then shows what is held around it, and how much slack there is:

    slack = ceiling - the step's highest level

Each call of a graph gets a share of the slack, in proportion to what it recomputes, and the graph
is compiled again. Its own peak and the bytes that it saves must both leave the others their shares.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from .limit import Start
from .step import Part, Step

AIM = 0.99  # of the room, so that a little more can be resident without a new plan
# Compiling again must win back this share of what a graph recomputes, and use this much of the room.
LEAST_GAIN, LEAST_USE = 0.05, 0.02
LARGER = 1.4  # a measurement on inputs this much larger says more


class Room(NamedTuple):
    """Bytes, above what is held as the graph starts."""

    peak: int
    saved: int  # between its passes


@dataclass(eq=False)
class GraphPlan:
    key: str  # the same for each compilation of one graph
    peak: int = 0
    saved: int = 0
    unsaved: int = 0  # what it would save besides if it recomputed nothing
    outputs: int = 0  # held to the end, unless the caller drops them
    is_lean: bool = True
    is_whole_step: bool = False
    is_planned: bool = False  # it has a backward pass, and its backend asked for a plan
    level: int = 0  # the start that it was planned from
    need: int = 0  # the room above that start without which it no longer holds
    input_sizes: list[int] = field(default_factory=list)  # as compiled, in elements
    at_peak: dict[str, int] = field(default_factory=dict)  # bytes, by module
    between_passes: dict[str, int] = field(default_factory=dict)


class Surroundings(NamedTuple):
    """Of a graph, in a step in which all were lean. Levels leave out the graph's own bytes."""

    level: int  # at the step's start
    highest: int  # of the whole step, with them
    during: int
    between: int
    saved: int
    share: float
    input_sizes: list[int]

    def room(self, start: Start, input_sizes: list[int]) -> Room:
        """For larger inputs, all that the step adds is taken to grow as the one that grows most."""
        pairs = zip(input_sizes, self.input_sizes, strict=True)
        growth = max([1.0, *(new / max(old, 1) for new, old in pairs)])
        room = AIM * (start.room_above(self.level) - self.level)
        slack = max(room - growth * (self.highest - self.level), 0)
        room -= (1 - self.share) * slack
        saved = room - growth * (self.between - self.level)
        if self.share < 1:
            saved = min(saved, growth * self.saved + self.share * slack)
        return Room(int(room - growth * (self.during - self.level)), int(saved))


def _surroundings(step: Step, part: Part, share: float) -> Surroundings:
    assert part.plan is not None
    levels, last = step.levels, len(step.highs)
    backward = last if part.backward is None else part.backward
    saved = levels[part.end] - levels[part.start]
    measured = max(step.high(part.start, part.end), step.high(backward, part.backward_end or last))
    # A kernel that the plan knows nothing of shows as the rest of the measured peak.
    during = max(levels[part.start], levels[backward] - saved, measured - part.plan.peak)
    between = step.high(part.end, backward) - saved
    return Surroundings(
        step.start.level, max(step.highs), during, between, saved, share, part.input_sizes
    )


class GraphRooms:
    def __init__(self) -> None:
        self.surroundings: dict[str, Surroundings] = {}
        self.retired: set[GraphPlan] = set()  # these are to be compiled again
        self.not_whole: set[str] = set()  # graphs that seemed to be the whole step

    def learn(self, step: Step) -> None:
        calls = [(part, part.plan) for part in step.parts if part.plan and part.plan.is_planned]
        if step.start.ceiling is None or not step.is_lean:
            return
        room = step.start.room_above(step.start.level)
        slack, unsaved = room - max(step.highs), sum(plan.unsaved for _, plan in calls)
        if slack <= LEAST_GAIN * unsaved:
            return
        for plan in {plan for _, plan in calls}:
            parts = [part for part, each in calls if each is plan]
            is_small = plan.unsaved * len(parts) < LEAST_USE * (room - step.start.level)
            if plan.unsaved == 0 or (is_small and plan.unsaved < LEAST_GAIN * unsaved):
                continue
            each = [_surroundings(step, part, plan.unsaved / unsaved) for part in parts]
            found = each[0]._replace(
                during=max(one.during for one in each),
                between=max(one.between for one in each),
                saved=min(one.saved for one in each),
                input_sizes=min(one.input_sizes for one in each),
            )
            known = self.surroundings.get(plan.key)
            pairs = zip(found.input_sizes, known.input_sizes if known else (), strict=False)
            if not known or any(new >= LARGER * max(old, 1) for new, old in pairs):
                self.surroundings[plan.key] = found
                self.retired.add(plan)

    def forget(self, step: Step) -> None:
        """After a step that did not fit."""
        for plan in (part.plan for part in step.parts if part.plan):
            self.surroundings.pop(plan.key, None)
            self.not_whole.add(plan.key)
            self.retired |= set() if plan.is_lean else {plan}
