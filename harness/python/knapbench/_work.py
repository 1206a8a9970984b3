"""What an operation costs to run: its floating-point operations, plus a price for each byte it moves.

It is a count and not a time, so every machine and every rank makes the same plan from it.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

from torch.utils.flop_counter import flop_registry

from . import _random
from ._shapes import Call, frozen, is_tensor, leaves, moved_bytes, thawed, value_of

# The operations that a processor does in the time that memory takes for one byte. A GPU's matrix
# units, which work on 16 bits, do far more than anything else.
WORK_PER_BYTE = 20
WORK_PER_BYTE_IN_HALF = 300
WORK_PER_DRAW = 200

Shapes = list[tuple[int, ...]]


def _attention(products: int, query: tuple[int, ...], key: tuple[int, ...]) -> int:
    return 2 * products * math.prod(query) * key[-2]


def _transform(shapes: Shapes) -> int:
    return 5 * math.prod(shapes[0]) * max(shapes[0]).bit_length()


# From the shapes of the tensors that it is given, where PyTorch's own counter has no formula, or
# one that fails. By how the operation's name starts and ends.
FORMULAS: dict[tuple[str, str], Callable[[Shapes], int]] = {
    ("_scaled_dot_product", "backward"): lambda shapes: _attention(5, shapes[1], shapes[2]),
    ("_scaled_dot_product", ""): lambda shapes: _attention(2, shapes[0], shapes[1]),
    ("_grouped_mm", ""): lambda shapes: 2 * math.prod(shapes[0]) * shapes[1][-1],
    ("mv", "mv"): lambda shapes: 2 * math.prod(shapes[0]),
    ("addmv", ""): lambda shapes: 2 * math.prod(shapes[1]),
    ("_fft_", ""): _transform,
    ("loss_in_parts", ""): lambda shapes: 6 * shapes[0][0] * math.prod(shapes[1]),
}


def flops(node: Any) -> int:
    packet = getattr(node.target, "overloadpacket", None)
    name = getattr(packet, "__name__", "")
    for (start, end), formula in FORMULAS.items():
        if name.startswith(start) and name.endswith(end):
            given = (value_of(each) for each in leaves(node.args) if hasattr(each, "meta"))
            return formula([frozen(each).shape for each in given if is_tensor(each)])
    if packet not in flop_registry:
        return 0
    call = Call.of_node(node)
    arguments, keywords, result = thawed(
        (call.arguments, call.keywords, frozen(value_of(node))), lambda each: each.empty("meta")
    )
    return int(flop_registry[packet](*arguments, **dict(keywords), out_val=result))


def work_per_byte(tensor: Any) -> int:
    is_half = tensor.device.type == "cuda" and tensor.dtype.itemsize == 2
    return WORK_PER_BYTE_IN_HALF if is_half else WORK_PER_BYTE


def work(node: Any, inputs: Iterable[Any]) -> int:
    """`inputs` are the nodes that it reads from memory."""
    tensors = list(filter(is_tensor, leaves([value_of(each) for each in (node, *inputs)])))
    draws = math.prod(frozen(tensors[0]).shape) if tensors and _random.is_random(node) else 0
    moving = sum(work_per_byte(each) * moved_bytes(each) for each in tensors)
    return flops(node) + WORK_PER_DRAW * draws + moving
