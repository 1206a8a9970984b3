"""What is alive at a step's peak, by module.

The allocator's events give only sizes. So a release is matched with the latest allocation of its
size, and an allocation belongs to the part that was running. A compiled graph's bytes are divided
as its plan's are. The total is exact, and the division is close.
"""

import re
from collections import Counter, defaultdict
from typing import Any

from .._sizes import format_size
from .._step_graph import StepGraph
from .step import Step

MOST_ROWS = 5
GRADIENTS = "new gradients"
OUTSIDE = "code outside any module"


def _general(name: str) -> str:
    """The same for each of a model's layers."""
    return re.sub(r"(?<![^.])\d+(?![^.])", "*", name.replace("_orig_mod.", ""))


def _module_of(node: Any) -> str:
    stack = node.meta.get("nn_module_stack") or node.meta.get("fwd_nn_module_stack")
    if not stack:
        return OUTSIDE
    path = re.sub(r"^\w*\('|^[LG]\['|\._modules|'\)?\]?", "", list(stack.values())[-1][0])
    return _general(path.replace("[", ".").replace("]", "").removeprefix("self."))


def by_module(step: StepGraph, saved: tuple[int, ...], moment: int) -> dict[str, int]:
    """The bytes that are held during one operation of a step under a plan."""
    forward, operations = step.data["forward"], step.data["forward"] + step.data["backward"]
    made = [(at, size) for at, each in enumerate(operations) for size in each.get("writes", ())]
    results = set(step.data["results"])
    kept = results | {*saved, *step.data["must_save"]}
    born = {number: at for number, (at, _) in enumerate(made)}
    last = born | dict.fromkeys(results, len(operations))
    is_backward = moment >= len(forward)
    again: set[int] = set()
    for at, operation in enumerate(operations):
        waiting = list(operation.get("reads", ()))
        while waiting:
            number = waiting.pop()
            writer = made[number][0]
            is_remade = at >= len(forward) > writer and number not in kept
            if is_remade and is_backward and number not in again:
                again.add(number)
                born[number] = at
                waiting.extend(operations[writer].get("reads", ()))
            if is_backward or not is_remade:
                last[number] = max(last[number], at)
    held: Counter[str] = Counter()
    for number, (writer, size) in enumerate(made):
        if born[number] <= moment <= last[number]:
            node = step.nodes.get(operations[writer]["name"])
            is_gradient = node is None or (number in results and writer >= len(forward))
            held[GRADIENTS if is_gradient else _module_of(node)] += size
    if (node := step.nodes.get(operations[moment]["name"])) is not None:
        held[_module_of(node)] += operations[moment].get("scratch", 0)
    return dict(+held)


def between_passes(step: StepGraph, saved: tuple[int, ...]) -> dict[str, int]:
    held = by_module(step, saved, len(step.data["forward"]))
    return {name: size for name, size in held.items() if name != GRADIENTS}


def _alive(step: Step, stretch: int) -> Counter[int]:
    """The bytes at the highest moment of that stretch, by the mark after which they were made."""
    owners: defaultdict[int, list[int]] = defaultdict(list)
    alive: Counter[int] = Counter()
    level = step.start.level
    for mark in range(stretch + 1):
        for _, change in step.events[step.positions[mark] : step.positions[mark + 1]]:
            if mark == stretch and level == step.highs[stretch]:
                break
            level += change
            if change > 0:
                owners[change].append(mark)
                alive[mark] += change
            else:
                alive[owners[-change].pop() if owners[-change] else -1] += change
    return alive


def largest(step: Step) -> dict[str, int]:
    stretch = step.highs.index(max(step.highs))
    alive = _alive(step, stretch)
    held = Counter(step.start.resident if step.floor == 0 else {})
    if held:
        held[max(("gradients that are held", "earlier outputs"), key=held.__getitem__)] += alive[-1]
    by_part: Counter[Any] = Counter()
    for mark, size in alive.items():
        by_part[step.marks[mark].owner, step.marks[mark].is_backward] += size * (mark >= 0)
    running = step.marks[stretch].owner
    for (part, is_backward), size in by_part.items():
        shares = {_general(part.name) if part else step.name: 1}
        if part and (plan := part.plan) and plan.at_peak:
            shares = plan.at_peak if part is running else plan.between_passes or shares
        if is_backward and part is not running:
            shares = {GRADIENTS: 1}
        for name, share in shares.items():
            held[name] += size * share // sum(shares.values())
    return dict(+held)


def table(held: dict[str, int]) -> str:
    rows = Counter(held).most_common(MOST_ROWS)
    rest = sum(held.values()) - sum(size for _, size in rows)
    rows += [("the rest", rest)] if rest > 0 else []
    return "\n".join(f"{format_size(size):>12}  {name}" for name, size in rows)
