"""Computes a last linear layer and its cross-entropy together, some rows at a time.

With a real vocabulary the logits are most of a step's peak, and recomputing cannot lower it. But
each row's loss and gradient depend on that row alone:

    loss = log sum exp(z) - z[target],  d loss / dz = softmax(z) - onehot(target),  z = h W' + b

So one pass over the rows gives the loss and the gradients of h, W and b, with no more products than
usual. The backward pass only scales them.
"""

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch.nn import functional

from .. import _internals, _scratch
from .._shapes import Call, concrete, is_tensor, leaves

LEAST_ROWS = 32  # with fewer, the time goes to reading the weights
USUAL_ROWS = 256
LEAST_WIDENING = 2  # classes for each feature, below which the logits are no burden
CASTS = ("float", "to", "type_as", "contiguous")
RESHAPES = ("view", "reshape", "flatten")
LOSS_OPTIONS = {
    "weight": None,
    "size_average": None,
    "ignore_index": -100,
    "reduce": None,
    "reduction": "mean",
    "label_smoothing": 0.0,
}


def _wide(dtype: Any) -> Any:
    return torch.promote_types(dtype, torch.float32)


def _empty_results(
    hidden: torch.Tensor, weight: torch.Tensor, wanted: Sequence[bool]
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]:
    classes = weight.shape[0]
    return (
        hidden.new_empty((), dtype=_wide(hidden.dtype)),
        hidden.new_empty(hidden.shape if wanted[0] else 0),
        weight.new_empty(weight.shape if wanted[1] else 0),
        weight.new_empty(classes if wanted[2] else 0),
        hidden.new_empty((hidden.shape[0], classes) if wanted[3] else 0),
    )


@torch.library.custom_op("knapbench::loss_in_parts", mutates_args=())  # type: ignore[untyped-decorator]
def loss_in_parts(
    hidden: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor | None,
    target: torch.Tensor,
    ignored: int,
    smoothing: float,
    wanted: list[bool],
    rows: int,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]:
    """The sum of the losses and, as `wanted`, the three gradients and the logits."""
    results = total, of_hidden, of_weight, of_bias, logits = _empty_results(hidden, weight, wanted)
    # Many parts added up in 16 bits would lose precision.
    weight_sum, bias_sum = (each.zero_().to(total.dtype) for each in (of_weight, of_bias))
    total.zero_()
    narrow = weight.to(hidden.dtype)  # under autocast
    space = hidden.new_empty(min(rows, len(hidden)), len(weight))
    for first in range(0, len(hidden), rows):
        here = slice(first, first + rows)
        scores = torch.mm(hidden[here], narrow.T, out=space[: len(hidden[here])])
        if bias is not None:
            scores += bias.to(scores.dtype)
        if wanted[3]:
            logits[here] = scores
        losses, slopes = _cross_entropy(scores.to(total.dtype), target[here], ignored, smoothing)
        total += losses
        slopes = scores.copy_(slopes) if slopes.dtype != scores.dtype else slopes
        if wanted[0]:
            torch.mm(slopes, narrow, out=of_hidden[here])
        if wanted[1] and weight_sum.dtype == slopes.dtype:
            weight_sum.addmm_(slopes.T, hidden[here])
        elif wanted[1]:
            weight_sum += slopes.T @ hidden[here]
        if wanted[2]:
            bias_sum += slopes.sum(0)
    of_weight.copy_(weight_sum)
    of_bias.copy_(bias_sum)
    return results


def _cross_entropy(scores: Any, target: Any, ignored: int, smoothing: float) -> tuple[Any, Any]:
    """The sum over the rows, and its gradient, which overwrites the scores."""
    counts = (target != ignored).unsqueeze(1)
    target = target.unsqueeze(1) * counts
    scores -= scores.amax(1, keepdim=True)
    chosen = scores.gather(1, target)
    if smoothing:
        chosen = chosen.lerp(scores.mean(1, keepdim=True), smoothing)
    sums = scores.exp_().sum(1, keepdim=True)
    losses = torch.where(counts, sums.log() - chosen, 0).sum()
    shares = counts.to(scores.dtype)
    scores.mul_(shares / sums).scatter_add_(1, target, shares * (smoothing - 1))
    if smoothing:
        scores -= shares * (smoothing / scores.shape[1])
    return losses, scores


loss_in_parts.register_fake(
    lambda hidden, weight, bias, target, ignored, smoothing, wanted, rows: _empty_results(
        hidden, weight, wanted
    )
)
OPERATION = torch.ops.knapbench.loss_in_parts.default
ROWS_ARGUMENT = 7


def row_bytes(call: Call) -> int:
    hidden, weight = call.arguments[:2]
    wide = _wide(hidden.dtype)
    small = 64  # a row's sums, its target and the like
    return int(weight.shape[0] * sum(each.itemsize for each in {hidden.dtype, wide}) + small)


def _scratch_bytes(call: Call) -> int:
    hidden, weight = call.arguments[:2]
    rows = min(call.arguments[ROWS_ARGUMENT], hidden.shape[0])
    narrow, wide = hidden.dtype.itemsize, _wide(hidden.dtype).itemsize
    sizes = [narrow] if hidden.dtype != weight.dtype else []  # the weights, under autocast
    if narrow < wide and call.arguments[6][1]:
        # One part's gradient, that widened, and their sum unless it is the result itself.
        sizes += [narrow, wide, wide if weight.dtype.itemsize < wide else 0]
    casts = sum(sizes) * math.prod(weight.shape)
    return int((rows + 1) * row_bytes(call) + casts)


_scratch.formulas[OPERATION] = _scratch_bytes


class _Loss(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, hidden: Any, weight: Any, bias: Any, *rest: Any) -> Any:
        total, *gradients, logits = loss_in_parts(hidden, weight, bias, *rest, USUAL_ROWS)
        context.save_for_backward(*gradients)
        context.mark_non_differentiable(logits)
        return total, logits

    @staticmethod
    def backward(context: Any, scale: Any, _: Any) -> Any:
        pairs = zip(context.saved_tensors, context.needs_input_grad, strict=False)
        return (*(each * scale if is_needed else None for each, is_needed in pairs), *[None] * 4)


def loss_and_logits(
    layer: Any, target: Any, types: Any, options: Any, with_logits: bool
) -> tuple[Any, Any]:
    """What stands in Dynamo's graph, and is traced through."""
    hidden, weight, bias = layer
    ignored, smoothing, reduction = options
    wanted = [torch.is_grad_enabled() and getattr(each, "requires_grad", False) for each in layer]
    total, logits = _Loss.apply(
        hidden.reshape(-1, hidden.shape[-1]).to(types[0]),
        weight,
        bias,
        target,
        ignored,
        smoothing,
        [*wanted, with_logits],
    )
    if reduction == "mean":
        count = (target != ignored).sum()
        total = total / count.clamp(min=1) + torch.where(count == 0, torch.nan, 0)
    return total.to(types[1]), logits.view(*hidden.shape[:-1], -1) if with_logits else None


class _Logits(torch.autograd.Function):  # type: ignore[misc]
    """Inside the graph, logits that nobody differentiates would get a gradient of zeroes."""

    @staticmethod
    def forward(context: Any, logits: list[Any], hidden: Any, weight: Any, bias: Any) -> Any:
        context.save_for_backward(hidden, weight)
        return logits[0].detach()

    @staticmethod
    def backward(context: Any, slopes: Any) -> Any:
        hidden, weight = context.saved_tensors
        _, *needed = context.needs_input_grad
        rows, inputs = slopes.reshape(-1, len(weight)), hidden.reshape(-1, hidden.shape[-1])
        return (
            None,
            slopes @ weight.to(slopes.dtype) if needed[0] else None,
            rows.T @ inputs.to(slopes.dtype) if needed[1] else None,
            rows.sum(0) if needed[2] else None,
        )


class Returned(NamedTuple):
    """Logits that a graph returns. It has one more output, their layer's input."""

    positions: list[int]  # among its outputs
    weight: int  # among its inputs
    bias: int | None

    def attach(self, outputs: list[Any], inputs: Sequence[Any]) -> None:
        hidden, bias = outputs.pop(), None if self.bias is None else inputs[self.bias]
        for at in self.positions:
            outputs[at] = _Logits.apply([outputs[at]], hidden, inputs[self.weight], bias)


def _example(node: Any) -> Any:
    return node.meta.get("example_value") if isinstance(node, torch.fx.Node) else None


def _name(node: Any) -> str:
    is_ours = node.op == "call_method" or node.target in (torch.flatten, torch.reshape)
    return str(getattr(node.target, "__name__", node.target)) if is_ours else ""


def _is_slice_of_rows(node: Any) -> bool:
    index = node.args[1] if node.target is operator.getitem else None
    is_plain = isinstance(index, slice | tuple) and all(
        each is ... or isinstance(each, slice) for each in leaves(index)
    )
    return is_plain and _example(node.args[0]).dim() > 1 and leaves(index)[-1] == slice(None)


def _way_to_layer(logits: Any) -> list[Any] | None:
    """From the linear layer to the loss's input, if each step keeps whole rows of logits."""
    way = [logits]
    classes = concrete(_example(logits).shape[-1])
    while way[0].target is not functional.linear:
        node = way[0]
        if not (_name(node) in CASTS + RESHAPES or _is_slice_of_rows(node)):
            return None
        before = _example(node.args[0])
        if not before.dim() or concrete(before.shape[-1]) != classes:
            return None
        is_narrowed = _example(node).dtype.itemsize < before.dtype.itemsize
        if before.device != _example(node).device or is_narrowed:
            return None
        way.insert(0, node.args[0])
    kinds = [_name(node) in RESHAPES for node in way if _name(node) not in CASTS]
    return way if kinds == sorted(kinds) else None  # slices come before any reshaping


def _named(node: Any, names: Sequence[str]) -> dict[str, Any]:
    return {**dict(zip(names, node.args, strict=False)), **node.kwargs}


def _split_loss(graph: Any, loss: Any) -> Returned | None:
    given = LOSS_OPTIONS | _named(loss, ["input", "target", *LOSS_OPTIONS])
    options = given["ignore_index"], given["label_smoothing"], given["reduction"]
    is_plain = all(given[name] is None for name in ("weight", "size_average", "reduce"))
    is_plain &= options[2] != "none" and not any(isinstance(x, torch.fx.Node) for x in options)
    logits, target = _example(given["input"]), _example(given["target"])
    if not is_plain or logits is None or (logits.dim(), target.dim()) != (2, 1):
        return None
    way = _way_to_layer(given["input"])
    layer = {"bias": None, **_named(way[0], ["input", "weight", "bias"])} if way else {}
    if not way or not _is_worth_it(_example(layer["weight"]), logits, target):
        return None
    output, inputs = graph.output_node(), graph.find_nodes(op="placeholder")
    others = {user for node in way for user in node.users} - {*way, loss, output}
    if not _has_one_use(way, others, layer, loss):
        return None
    slices = list(filter(_is_slice_of_rows, way))
    returned = [at for at, node in enumerate(output.args[0]) if node in way]
    whole = concrete(_example(way[0])).shape
    if returned and (
        any(concrete(_example(output.args[0][at])).shape != whole for at in returned)
        or any(each not in (*inputs, None) for each in (layer["weight"], layer["bias"]))
    ):
        return None

    with graph.inserting_before(loss):
        hidden = layer["input"]
        for node in slices:
            hidden = graph.call_function(operator.getitem, (hidden, node.args[1]))
        types = _example(way[0]).dtype, _example(loss).dtype
        parts = [hidden, layer["weight"], layer["bias"]]
        if not logits.requires_grad:  # the layer may have run under no_grad
            parts = [each and graph.call_method("detach", (each,)) for each in parts]
        with_logits = bool(returned) and not slices
        both = graph.call_function(
            loss_and_logits, (parts, given["target"], types, options, with_logits)
        )
        both.meta["nn_module_stack"] = way[0].meta.get("nn_module_stack", {})
        loss.replace_all_uses_with(graph.call_function(operator.getitem, (both, 0)))
    graph.erase_node(loss)
    if not returned:
        return None
    with graph.inserting_before(output):
        outputs = list(output.args[0])
        made = graph.call_function(operator.getitem, (both, 1)) if with_logits else way[0]
        for at in returned:
            cast = graph.call_method("to", (made, _example(outputs[at]).dtype))
            outputs[at] = graph.call_method("detach", (cast,))
        output.args = ((*outputs, layer["input"]),)
    bias = None if layer["bias"] is None else inputs.index(layer["bias"])
    return Returned(returned, inputs.index(layer["weight"]), bias)


def _has_one_use(way: list[Any], others: set[Any], layer: dict[str, Any], loss: Any) -> bool:
    """Nothing else differentiates the logits, and nothing changes them or what they are made of."""
    is_read = all(
        each is not None and not getattr(each, "requires_grad", False)
        for each in leaves(list(map(_example, others)))
    )
    makers = list(filter(None, layer.values()))
    users = {user for node in makers for user in node.users if way[0] < user < loss}
    is_changed = any(_internals.version_of(_example(node)) for node in way) or (
        bool(users) and any(_internals.version_of(_example(node)) for node in makers)
    )
    return is_read and not is_changed


def _is_worth_it(weight: Any, logits: Any, target: Any) -> bool:
    if not is_tensor(weight) or _internals.is_wrapper(weight) or weight.dim() != 2:
        return False
    classes, features = concrete(weight).shape
    is_large = classes >= LEAST_WIDENING * features and concrete(logits.shape[0]) > 2 * LEAST_ROWS
    return bool(is_large and target.dtype == torch.int64)


def split_losses(graph: Any) -> list[Returned]:
    """Rewrites Dynamo's graph. The results are to be attached last to first."""
    losses = graph.find_nodes(op="call_function", target=functional.cross_entropy)
    return list(filter(None, (_split_loss(graph, loss) for loss in losses)))
